"""Kills, crashes, errors and full disks, through each door to the run loop."""

import itertools
import os
import shutil
import signal
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial

import pytest
from doors import (
    BITS,
    FORK,
    crash_on_one_point,
    each_door,
    each_estimator,
    estimator,
    exit_code,
    peak,
    run,
    started,
    x_of,
)

from pso_ask_tell import Float, Optimizer, minimize

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.FitFailedWarning",
    "ignore:One or more of the test scores",
    r"ignore:Trial \d+ failed",
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "search.json"


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def saved_trials(path):
    return Optimizer.load(path).n_trials if path.exists() else 0


def recording(seen):
    return lambda x: (seen.append(x), peak(x))[1]


def states(optimizer):
    return [trial.state for trial in optimizer.trials]


@each_door
def test_results_that_come_together_are_all_saved_before_the_next_wait(door, path):
    together, calls = threading.Barrier(8), itertools.count()

    def work(x):
        together.wait(60) if next(calls) < 8 else time.sleep(120)
        return peak(x)

    options = {"workers": 8, "checkpoint": path} | ({} if door == "minimize" else {"batch_size": 8})
    process = started(run, door, work, 16, **options)
    try:
        until(lambda: saved_trials(path) == 8)
    finally:
        process.kill()
        process.join()
    before, seen = Optimizer.load(path).trials, []
    resumed = run(door, recording(seen), 16, **options)
    assert (resumed.trials[:8], len(seen), states(resumed)) == (before, 8, ["complete"] * 16)


@each_estimator
def test_a_kill_keeps_the_fits_held_back_behind_a_slow_one(door, path):
    options = {"n": 14, "folds": 2, "batch_size": 4}
    unbroken = run(door, **options)
    slow, calls = x_of(unbroken.trials[9]), itertools.count()

    def work(x):
        if x == slow and next(calls):  # its second fold
            until(lambda: path.read_text().count("fit_time") == 2 * 13 - 1)
            os.kill(os.getpid(), signal.SIGKILL)
        return peak(x)

    assert exit_code(run, door, work, workers=3, checkpoint=path, **options) == -signal.SIGKILL
    seen = []
    assert run(door, recording(seen), checkpoint=path, **options).trials == unbroken.trials
    assert seen == [slow, *[x_of(unbroken.trials[13])] * 2]


@each_door
@pytest.mark.parametrize("workers", [1, 3])
def test_points_that_kill_the_process_fail_and_no_other(door, workers, path):
    def work(x):
        time.sleep(0.005)
        return os._exit(137) if x > 0.6 else peak(x)

    attempts = (exit_code(run, door, work, 10, workers=workers, checkpoint=path) for _ in range(40))
    assert next(code for code in attempts if code != 137) == 0
    trials = Optimizer.load(path).trials
    assert len(trials) == 10
    assert [trial.state == "failed" for trial in trials] == [x_of(trial) > 0.6 for trial in trials]
    assert "process died" in next(trial.error for trial in trials if trial.error)


@each_door
def test_a_worker_that_dies_fails_only_the_point_that_killed_it(door, tmp_path):
    work = partial(crash_on_one_point, tmp_path)
    optimizer = run(door, work, 5, workers=2, backend="loky", catch=True)
    failed = [x_of(trial) for trial in optimizer.trials if trial.state != "complete"]
    assert (optimizer.n_trials, failed) == (5, [float((tmp_path / "culprit").readlink().name)])


def test_a_crash_that_is_not_caught_is_raised_once(path):
    options = {"workers": 2, "backend": "loky", "checkpoint": path}
    work = partial(crash_on_one_point, path.parent)
    with pytest.raises(BrokenProcessPool):
        run("minimize", work, 5, **options)
    assert sorted(states(run("minimize", work, 5, **options))) == ["complete"] * 4 + ["failed"]


def die(params):
    os._exit(137)


def test_a_pool_that_cannot_be_replaced_leaves_its_points_pending():
    class Mine(ProcessPoolExecutor):
        pass

    with Mine(2, FORK) as pool, pytest.raises(BrokenProcessPool) as caught:
        minimize(die, {"x": Float(0, 1)}, 9, executor=pool, n_workers=2, catch=Exception)
    assert (caught.value.optimizer.n_trials, len(caught.value.optimizer.pending)) == (0, 2)


@each_door
def test_when_one_job_raises_the_others_finish_and_are_kept(door, path):
    together, calls = threading.Barrier(4), itertools.count()

    def work(x):
        is_first = next(calls) == 0
        together.wait(60)
        if is_first:
            raise KeyError("one of four")
        time.sleep(0.1)
        return peak(x)

    with pytest.raises(KeyError, match="one of four") as caught:
        run(door, work, 4, workers=4, checkpoint=path)
    assert states(caught.value.optimizer) == ["complete"] * 3
    seen = []
    assert run(door, recording(seen), 4, checkpoint=path).n_trials == 4
    assert len(seen) == 1


@each_door
@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_saves_and_raises_with_the_search_so_far(door, workers, path):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts deaf to it
    calls = itertools.count(1)

    def work(x):
        if next(calls) == 6:
            until(lambda: saved_trials(path) >= 2)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.02)
        return peak(x)

    for _ in range(2):  # two of them make no suspect
        calls = itertools.count(1)
        with pytest.raises(KeyboardInterrupt) as caught:
            run(door, work, 40, workers=workers, checkpoint=path)
        assert 2 <= saved_trials(path) <= caught.value.optimizer.n_trials < 40
    assert states(run(door, n=40, checkpoint=path)) == ["complete"] * 40


@each_estimator
def test_an_interrupted_estimator_has_its_optimizer_but_is_not_fitted(door):
    calls = itertools.count(1)

    def work(x):
        if next(calls) == 16:
            raise KeyboardInterrupt
        return peak(x)

    twice = estimator(door, work).fit(BITS)
    with pytest.raises(KeyboardInterrupt):
        twice.fit(BITS)
    assert twice.optimizer_.n_trials == 3
    assert not hasattr(twice, "best_score_")
    assert not twice.__sklearn_is_fitted__()


def hang(x):
    time.sleep(120)


@each_door
def test_a_second_search_on_a_checkpoint_is_refused_until_the_first_is_killed(door, path):
    holder = started(run, door, hang, checkpoint=path)
    try:
        until(path.exists)
        with pytest.raises(RuntimeError, match=r"Another search is running.*To share one"):
            run(door, pytest.fail, checkpoint=path)
    finally:
        holder.kill()
        holder.join()
    assert states(run(door, checkpoint=path)) == ["complete"] * 12


def test_workers_that_outlive_a_killed_search_do_not_hold_its_lock(path):
    def holder():
        os.setsid()
        run("minimize", partial(mark_and_hang, path.parent), **options)

    options = {"workers": 2, "backend": "loky", "checkpoint": path}
    process = started(holder)
    try:
        until((path.parent / "running").exists)
        process.kill()
        until(lambda: process.exitcode is not None)
        assert run("minimize", checkpoint=path).n_trials == 12
    finally:
        os.killpg(process.pid, signal.SIGKILL)


def mark_and_hang(folder, x):
    (folder / "running").touch()
    hang(x)


@each_door
def test_a_search_of_nothing_but_errors_runs_again(door, path):
    def out_of_memory(x):
        raise MemoryError

    with suppress(ValueError):  # scikit-learn's "All the fits failed"
        run(door, out_of_memory, catch=True, checkpoint=path)
    assert states(Optimizer.load(path)) == ["failed"] * 12
    assert states(run(door, catch=True, checkpoint=path)) == ["complete"] * 12


@each_door
@pytest.mark.parametrize("accident", ["folder goes", "disk fills"])
def test_a_checkpoint_that_cannot_be_written_costs_no_result(door, accident, tmp_path, monkeypatch):
    (folder := tmp_path / "runs").mkdir()
    calls = itertools.count(1)

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    def work(x):
        if (call := next(calls)) == 3 and accident == "folder goes":
            shutil.rmtree(folder)
        elif call == 3:
            monkeypatch.setattr(os, "fsync", full_disk)
        elif call == 9:
            folder.mkdir(exist_ok=True)
            monkeypatch.undo()
        return peak(x)

    with pytest.warns(UserWarning, match="Cannot save") as warned:
        optimizer = run(door, work, checkpoint=folder / "search.json")
    assert len(warned) == 1
    assert optimizer.trials == Optimizer.load(folder / "search.json").trials == run(door).trials


@each_door
def test_the_path_is_fixed_at_the_start(door, path, monkeypatch):
    (elsewhere := path.parent / "elsewhere").mkdir()
    monkeypatch.chdir(path.parent)
    run(door, lambda x: os.chdir(elsewhere) or x, checkpoint=path.name)
    assert (saved_trials(path), list(elsewhere.iterdir())) == (12, [])


@each_door
def test_the_next_run_clears_the_drafts_of_a_save_that_was_killed(door, tmp_path):
    def killed_while_saving(name):
        os.fsync = lambda descriptor: os.kill(os.getpid(), signal.SIGKILL)
        run(door, checkpoint=tmp_path / name)

    for name in ["[a].json", "a.json"]:
        assert exit_code(killed_while_saving, name) == -signal.SIGKILL
    assert len(list(tmp_path.glob("*.tmp"))) == 2
    run(door, checkpoint=tmp_path / "[a].json")
    assert [draft.name[:7] for draft in tmp_path.glob("*.tmp")] == [".a.json"]
