"""The package as a user meets it: imports, examples and the code in the docs."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import joblib
import pytest

ROOT = Path(__file__).parents[1]
CODE_BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if CODE_BLOCK.search(page.read_text("utf-8"))
]
EXAMPLES = sorted(ROOT.glob("examples/*.*"))
RUN_ELSEWHERE = {
    "first_search.py",  # cut short below
    "batch_job.py",  # this and the next by integrations/test_batch_jobs.py
    "batch_job.sbatch",
    "ray_tune.py",  # by integrations/test_ray.py
}

LEAVES_NO_TRACE = """
import logging, pickle, random, sys
import numpy as np
def state():
    logs = logging.root.handlers, logging.root.level
    return pickle.dumps((random.getstate(), np.random.get_state(), logs))
before = state()
from pso_ask_tell import *
minimize(lambda p: p["x"], {"x": Float(0, 1), "b": Bool()}, 15)
Swarm([0], [1]).ask()
assert state() == before
assert not {"optuna", "sklearn", "nevergrad", "matplotlib"} & sys.modules.keys()
"""


def python(*arguments, cwd):
    return subprocess.run(
        [sys.executable, *arguments], cwd=cwd, capture_output=True, text=True, timeout=300
    )


def test_the_core_imports_no_host_and_leaves_no_trace(tmp_path):
    result = python("-c", LEAVES_NO_TRACE, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("SymmetricPSOSampler", "optuna", "optuna"),
        ("PSOSearchCV", "sklearn", "sklearn"),
        ("SymmetricPSO", "nevergrad", "nevergrad"),
        ("plot", "matplotlib", "plot"),
    ],
)
def test_a_missing_host_names_its_extra(name, module, extra, tmp_path):
    result = python(
        "-c",
        f"import sys; sys.modules[{module!r}] = None; from pso_ask_tell import {name}",
        cwd=tmp_path,
    )
    assert f"pso_ask_tell[{extra}]" in result.stderr


@pytest.mark.parametrize(
    "script", [path for path in EXAMPLES if path.name not in RUN_ELSEWHERE], ids=lambda p: p.name
)
def test_example(script, tmp_path):
    result = python(script, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert "Best settings" in result.stdout


def test_the_first_search_reports_what_its_studies_found(capsys):
    example = runpy.run_path(ROOT / "examples" / "first_search.py")
    with joblib.parallel_config("sequential"):
        studies = example["run_studies"](range(1), n_trials=6)
    example["compare"](studies)
    rows = {row[0]: row[1:] for row in map(str.split, capsys.readouterr().out.splitlines()[-2:])}
    target = max(study.best_value for (study,) in studies.values())
    for name, (study,) in studies.items():
        needed = next(trial.number + 1 for trial in study.trials if trial.value <= target)
        assert rows[name][:2] == [str(needed), f"{study.best_value:.4f}"]


def test_the_manual_links_every_example():
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    assert [path.name for path in EXAMPLES if f"(../examples/{path.name})" not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_the_code_of_a_page_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("page.py").write_text("\n".join(CODE_BLOCK.findall(page.read_text("utf-8"))), "utf-8")
    runpy.run_path("page.py")
