"""Many workers: all are busy, and the result does not depend on their timing."""

import re
import threading
import time

import joblib
import pytest
import sklearn
from doors import BITS, Model, each_door, each_estimator, estimator, run, unsteady
from sklearn.callback import FitCallback

from pso_ask_tell import Float, PSOSearchCV


@each_estimator
def test_by_default_every_worker_gets_a_fit(door):
    together = threading.Barrier(16)
    optimizer = run(door, lambda x: together.wait(30) * 0 + x, 16, workers=16, folds=3)
    assert [trial.state for trial in optimizer.trials] == ["complete"] * 16


@each_estimator
def test_workers_go_on_behind_a_slow_fit(door):
    calls, others = iter(range(99)), threading.Semaphore(0)

    def work(x):
        if next(calls) == 0:
            assert all(others.acquire(timeout=30) for _ in range(7))
        others.release()
        return x

    assert run(door, work, workers=4, folds=2).n_trials == 12


@each_estimator
def test_a_seed_and_a_worker_count_fix_the_result(door):
    first, second = (run(door, unsteady, 25, workers=4, folds=2).trials for _ in range(2))
    assert first == second != run(door, n=25, folds=2).trials


@each_estimator
@pytest.mark.parametrize("backend", ["threading", "loky"])
@pytest.mark.parametrize("batch_size", [1, 5])
def test_a_batch_size_fixes_it_for_any_workers(door, backend, batch_size):
    options = {"n": 16, "folds": 2, "batch_size": batch_size}
    many = run(door, unsteady, workers=2, backend=backend, **options)
    assert many.trials == run(door, **options).trials


def test_a_backend_that_cannot_stream_gives_the_same_result():
    search = PSOSearchCV(Model(), {"x": Float(0, 1)}, n_iter=14, cv=2, batch_size=3, random_state=0)
    alone = search.fit(BITS).optimizer_.trials
    with joblib.parallel_config(backend="multiprocessing"):
        assert search.set_params(n_jobs=2).fit(BITS).optimizer_.trials == alone


def test_pre_dispatch_limits_the_fits_under_way():
    one_at_a_time = threading.Lock()

    def work(x):
        assert one_at_a_time.acquire(blocking=False)
        time.sleep(0.005)
        one_at_a_time.release()
        return x

    assert run("search", work, workers=4, pre_dispatch="n_jobs // 4").n_trials == 12


@each_estimator
@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_scikit_learns_settings_reach_the_workers(door, backend):
    def work(x):
        return sklearn.get_config()["working_memory"]

    with sklearn.config_context(working_memory=77):
        assert run(door, work, 2, workers=2, backend=backend).best.value == 77


def test_scikit_learns_callbacks_follow_fits_in_other_processes(tmp_path):
    class Marking(FitCallback):
        def on_fit_task_end(self, estimator, context):
            if context.task_name == "candidate-split-evaluation":
                (tmp_path / f"{context.parent.task_id}-{context.task_id}").touch()

    estimator("search", n=6, folds=2, n_jobs=2).set_callbacks(Marking()).fit(BITS)
    marks = {path.name for path in tmp_path.iterdir()}
    assert marks == {f"{candidate}-{fold}" for candidate in range(6) for fold in range(2)}


@each_door
def test_the_progress_bar_shows_the_best_score_also_after_resuming(door, tmp_path, capsys):
    options = {"progress": True, "checkpoint": tmp_path / "search.json"}
    run(door, lambda x: 0.25, 3, **options)
    assert re.search(r"3/3.*best=0.25", capsys.readouterr().err)
    run(door, lambda x: 0, 5, **options)
    assert re.search(r"5/5.*best=0.25", capsys.readouterr().err)
