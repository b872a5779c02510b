import json
import os
import pickle
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import SVC

import pso_ask_tell as pso
from pso_ask_tell import Categorical, Float, Optimizer, minimize
from pso_ask_tell.optimizer import storage

FIXTURES = Path(__file__).parent / "fixtures"
SPACE = {"x": Float(0, 1), "kind": Categorical(["a", None])}


@pytest.fixture
def path(tmp_path):
    minimize(lambda p: p["x"], SPACE, 12, seed=0).save(tmp_path / "search.json")
    return tmp_path / "search.json"


def test_format_1_opens_whole():
    optimizer = Optimizer.load(FIXTURES / "optimizer-format-1.json")
    assert repr(optimizer.records()) == (FIXTURES / "optimizer-format-1.txt").read_text().strip()
    assert optimizer.space["depth"] == pso.Int(1, 9, step=2, when={"model": ["tree"]})
    assert optimizer.dynamics.neighbourhood == pso.Ring(2)
    (pending,) = optimizer.pending
    assert optimizer.tell(pending, 5.0) == optimizer.best
    assert optimizer.ask().params["rate"] == 0.125


def test_a_long_search_with_several_objectives_and_a_changed_space_resumes_exactly(path):
    def objective(p):
        return p["x"], (1 - p["x"]) ** 2 + p.get("y", 1)

    optimizer = minimize(objective, SPACE, 30, direction=["minimize"] * 2, seed=0)
    optimizer.change_space({"y": Float(0, 1), "x": Float(-1, 1)})
    minimize(objective, optimizer, 130).save(path)
    assert (
        minimize(objective, Optimizer.load(path), 150).trials
        == minimize(objective, optimizer, 150).trials
    )


def test_live_objects_must_be_passed_again(path):
    class Mine(pso.Clip):
        pass

    space = {"model": Categorical([SVC(), SVC(C=2)])}
    space["x"] = Float(0, 1, when={"model": space["model"].choices[1]})
    dynamics = pso.Dynamics(boundary=Mine())
    saved = minimize(lambda p: p.get("x", 2), space, 12, dynamics=dynamics, seed=0)
    saved.save(path)
    with pytest.raises(ValueError, match="dynamics=dynamics"):
        Optimizer.load(path, space=space)
    with pytest.raises(ValueError, match=r"'model' involves a SVC.*space=space"):
        Optimizer.load(path, dynamics=dynamics)
    with pytest.raises(ValueError, match="other choices"):
        Optimizer.load(path, dynamics=dynamics, space={"model": Categorical([SVC(), None])})
    assert Optimizer.load(path, space=space, dynamics=dynamics).ask().params == saved.ask().params


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_only_reformatted_loads(path, encoding):
    trials = Optimizer.load(path).trials
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2), encoding, newline="\r\n")
    assert Optimizer.load(path).trials == trials


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "", "cut short"),
        (lambda text: "[" * 100_000, "not JSON"),
        (lambda text: "[1]", "no optimizer saved"),
        (lambda text: text.replace('"version": ', '"version": 9'), "Upgrade"),
        (lambda text: text.replace('"version": ', '"version": 0.'), "no format version"),
        (lambda text: text.replace("0.5", "0.6"), "checksum"),
    ],
)
def test_damaged_files_are_refused_with_the_cause(path, damage, message):
    path.write_text(damage(path.read_text()))
    with pytest.raises(ValueError, match=message):
        Optimizer.load(path)


def as_javascript_writes(text):
    """Every number passes through a double, and a whole one loses its point."""

    def number(digits):
        return int(float(digits)) if float(digits).is_integer() else float(digits)

    return json.dumps(json.loads(text, parse_int=number, parse_float=number))


def through(*command):
    def rewrite(text):
        if not shutil.which(command[0]):
            pytest.skip(f"needs {command[0]}")
        return subprocess.run(
            command, input=text, capture_output=True, text=True, check=True
        ).stdout

    return rewrite


@pytest.mark.parametrize(
    "rewrite",
    [
        as_javascript_writes,
        through("jq", "."),
        through("node", "-p", "JSON.stringify(JSON.parse(require('fs').readFileSync(0)))"),
    ],
    ids=["doubles", "jq", "node"],
)
def test_a_file_survives_other_json_tools(path, rewrite):
    space = {
        "kind": Categorical([1, 1.0, True, 2**60 + 1, 1e22, -0.0]),
        "n": pso.Int(0, 2**51),
        "x": Float(1e-9, 1e30, log=True),
    }
    saved = Optimizer(space, seed=2**63 - 1)
    for value in [1.0, 1e16, 1e21, 1.2345678901234568e20, 1e-7, float("inf"), 3, 2**53]:
        saved.tell(saved.ask(), value, constraints=[-1.0], extras={"id": 2**64, "f": 2.0})
    saved.enqueue({"n": 2**51})
    saved.ask({"kind": 1.0})
    saved.save(path)
    path.write_text(rewrite(path.read_text()))
    loaded = Optimizer.load(path)
    assert repr(loaded.records()) == repr(saved.records())
    assert repr([loaded.pending, loaded.ask()]) == repr([saved.pending, saved.ask()])


def test_extras_that_a_file_cannot_hold_come_back_as_data_or_text(path):
    optimizer = Optimizer(SPACE)
    optimizer.tell(optimizer.ask(), 1, extras={"curve": np.arange(2.0), "model": SVC(C=3)})
    optimizer.save(path)
    assert Optimizer.load(path).best.extras == {"curve": [0.0, 1.0], "model": "SVC(C=3)"}
    assert pickle.loads(pickle.dumps(optimizer)).best.extras["model"].C == 3


def test_an_absurdly_large_file_is_refused_unread(path):
    os.truncate(path, 2**36)
    with pytest.raises(ValueError, match="68,719,476,736 bytes"):
        Optimizer.load(path)


@pytest.mark.parametrize(
    "edit",
    [
        lambda state: state["settings"].update(dynamics={"os.system": {"command": "exit"}}),
        lambda state: state["settings"].update(n_particles=10**12),
        lambda state: state["trials"][0].update(row=[0.5, 7]),
        lambda state: state["trials"][0].update(particle=99),
        lambda state: state["trials"][0].update(values=["a"]),
        lambda state: state.update(extent=state["extent"][:1], trials=[]),
        lambda state: state.pop("space"),
    ],
)
def test_nonsense_under_a_valid_checksum_is_refused(path, edit):
    state = storage.read(path)
    edit(state)
    storage.write(path, state)
    with pytest.raises(ValueError, match="damaged"):
        Optimizer.load(path)


def test_a_failed_write_leaves_the_previous_file_whole(path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        Optimizer(SPACE).save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_saving_keeps_a_private_file_private(path):
    path.chmod(0o600)
    Optimizer(SPACE).save(path)
    assert path.stat().st_mode & 0o777 == 0o600


SAVING_FOREVER = """
import sys
from pso_ask_tell import Optimizer
optimizer = Optimizer.load(sys.argv[1])
for step in range(10_000):
    optimizer.tell({"x": 0.5, "kind": "a"}, step)
    optimizer.save(sys.argv[1])
    print(flush=True)
"""


def test_a_process_killed_while_it_saves_leaves_a_file_that_loads(path):
    for delay in np.random.default_rng(0).uniform(0, 0.05, 6):
        before = Optimizer.load(path).n_trials
        with subprocess.Popen(
            [sys.executable, "-c", SAVING_FOREVER, path], stdout=subprocess.PIPE
        ) as saver:
            saver.stdout.readline()
            time.sleep(delay)
            saver.kill()
        assert Optimizer.load(path).n_trials > before
