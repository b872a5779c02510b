import itertools
import re
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from operator import itemgetter

import numpy as np
import pytest

from pso_ask_tell import Categorical, Float, Optimizer, minimize
from pso_ask_tell.optimizer.particles import Particles

SPACE = {"x": Float(0, 1)}
identity = itemgetter("x")


def raising_at(call, error):
    calls = itertools.count(1)

    def objective(params):
        if next(calls) == call:
            raise error
        return params["x"]

    return objective


def test_each_limit_ends_the_search():
    assert minimize(identity, SPACE, 7).n_trials == 7
    assert minimize(identity, SPACE, timeout=0).n_trials == 1
    assert minimize(lambda p: 1, SPACE, patience=5).n_trials == 6
    assert minimize(lambda p: float("nan"), SPACE, patience=5).n_trials == 5
    assert (
        minimize(identity, SPACE, 99, callbacks=[lambda _, trial: trial.number == 3]).n_trials == 4
    )


def test_the_progress_bar_shows_only_when_asked(capsys):
    minimize(identity, SPACE, 3)
    assert capsys.readouterr().err == ""
    minimize(lambda p: 0.25, SPACE, 3, progress=True)
    assert re.search(r"3/3.*best=0.25", capsys.readouterr().err)


def test_a_slow_trial_holds_up_no_other():
    others_done, calls = threading.Event(), itertools.count()

    def objective(params):
        if next(calls) == 0:
            assert others_done.wait(60)
        return params["x"]

    def release(optimizer, trial):
        if optimizer.n_trials == 19:
            others_done.set()

    with ThreadPoolExecutor(2) as pool:
        optimizer = minimize(objective, SPACE, 20, executor=pool, n_workers=2, callbacks=[release])
    assert optimizer.trials[-1].number in (0, 1)


def test_worker_processes():
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        optimizer = minimize(identity, SPACE, 20, executor=pool, n_workers=2)
    assert [trial.value for trial in optimizer.trials] == [t.params["x"] for t in optimizer.trials]
    assert optimizer.n_trials == 20


def test_ctrl_c_loses_nothing_and_the_checkpoint_resumes_exactly(tmp_path):
    options = {"n_trials": 25, "seed": 0, "checkpoint": tmp_path / "search.json"}
    with pytest.raises(KeyboardInterrupt) as caught:
        minimize(raising_at(15, KeyboardInterrupt), SPACE, **options)
    assert caught.value.optimizer.n_trials == 14
    resumed = minimize(raising_at(12, AssertionError("ran a finished trial")), SPACE, **options)
    assert resumed.trials == minimize(identity, SPACE, 25, seed=0).trials


def test_ctrl_c_in_the_middle_of_a_tell_loses_nothing(monkeypatch):
    observe, interrupt = Particles.observe, raising_at(5, KeyboardInterrupt)
    monkeypatch.setattr(
        Particles, "observe", lambda *arguments: (interrupt({"x": 0}), observe(*arguments))[1]
    )
    with pytest.raises(KeyboardInterrupt) as caught:
        minimize(identity, SPACE, 20, seed=0)
    optimizer = caught.value.optimizer
    assert optimizer.n_trials == 5
    assert minimize(identity, optimizer, 20).trials == minimize(identity, SPACE, 20, seed=0).trials


def test_the_checkpoint_is_written_while_the_search_runs(tmp_path):
    path, saved = tmp_path / "search.json", []
    minimize(
        identity,
        SPACE,
        1,
        checkpoint=path,
        callbacks=[lambda *_: saved.append(Optimizer.load(path).n_trials)],
    )
    assert saved == [1]


def test_an_error_carries_the_finished_trials_unless_it_is_caught():
    with pytest.raises(MemoryError) as caught:
        minimize(raising_at(4, MemoryError()), SPACE, 9)
    assert caught.value.optimizer.n_trials == 3
    with pytest.warns(UserWarning, match="Trial 3 failed"):
        trials = minimize(raising_at(4, MemoryError()), SPACE, 9, catch=MemoryError).trials
    assert [trial.number for trial in trials if trial.state == "failed"] == [3]


@pytest.mark.parametrize("kind", [list, set, iter])
def test_catch_takes_any_iterable_and_the_trial_keeps_the_error(kind):
    def objective(params):
        raise RuntimeError("diverged")

    with pytest.warns(UserWarning, match="diverged"):
        records = minimize(objective, SPACE, 2, catch=kind([KeyError, RuntimeError])).records()
    assert [record["error"] for record in records] == ["RuntimeError: diverged"] * 2


def test_a_trial_keeps_its_duration_and_extras_through_a_checkpoint(tmp_path):
    def objective(params):
        time.sleep(0.01)
        return {"value": 1, "extras": {"f1": np.float32(0.5), "model": tmp_path / "model.pt"}}

    (record,) = minimize(objective, SPACE, 1, checkpoint=tmp_path / "search.json").records()
    assert record["duration"] >= 0.01
    assert (record["extra_f1"], record["extra_model"]) == (0.5, tmp_path / "model.pt")
    assert Optimizer.load(tmp_path / "search.json").records() == [record]


@pytest.mark.parametrize("report", [{"value": 1, "constraint": [2]}, {"loss": 1}])
def test_a_misspelt_key_is_refused(report):
    with pytest.raises(TypeError, match=r"'constraints'.*under 'extras'"):
        minimize(lambda params: report, SPACE, 2, catch=Exception)


def test_verbose_prints_a_line_a_trial(capsys):
    minimize(lambda params: 0.25, SPACE, 3, verbose=True)
    pattern = r"Trial \d complete in \S+ s: 0.25 at \{'x': \S+\} best=0.25\n"
    assert re.fullmatch(f"({pattern}){{3}}", capsys.readouterr().out)


def test_the_objective_may_change_the_containers_that_it_is_given():
    def objective(params):
        params["layers"].append(1)
        params["options"]["drop"].add(2)
        return params["layers"][0]

    space = {"layers": Categorical([[8], [16]]), "options": Categorical([{"drop": {1}}])}
    optimizer = minimize(objective, space, 5)
    assert optimizer.best.params == {"layers": [8], "options": {"drop": {1}}}
    assert space["layers"].choices == ([8], [16])
    assert optimizer.tell(optimizer.best.params, 8).params == optimizer.best.params


def test_bad_arguments_fail_before_any_trial(tmp_path):
    minimize(identity, SPACE, 2, checkpoint=tmp_path / "old.json")
    for space, options, message in [
        (SPACE, {"n_trials": None}, "never end"),
        (SPACE, {"n_workers": 2}, "together"),
        (SPACE, {"catch": "RuntimeError"}, "error classes"),
        (SPACE, {"catch": [RuntimeError()]}, "error classes"),
        (SPACE, {"catch": None}, "error classes"),
        (SPACE, {"callbacks": [3]}, "list of functions"),
        (SPACE, {"checkpoint": tmp_path / "no" / "search.json"}, "create the folder"),
        (
            SPACE,
            {"checkpoint": tmp_path / "old.json", "direction": "maximize"},
            "another direction",
        ),
        ({"y": Float(0, 2)}, {"checkpoint": tmp_path / "old.json"}, "another space"),
        (Optimizer(SPACE), {"seed": 1}, "existing Optimizer"),
    ]:
        with pytest.raises((OSError, TypeError, ValueError), match=message):
            minimize(pytest.fail, space, **{"n_trials": 5} | options)
