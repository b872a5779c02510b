import json
import os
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
        (lambda text: text.replace('"version": 1', '"version": 2'), "Upgrade"),
        (lambda text: text.replace("0.5", "0.6"), "checksum"),
    ],
)
def test_damaged_files_are_refused_with_the_cause(path, damage, message):
    path.write_text(damage(path.read_text()))
    with pytest.raises(ValueError, match=message):
        Optimizer.load(path)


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
