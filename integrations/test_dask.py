"""The search and the selector on a real local Dask cluster."""

import os
import time

import dask
import joblib
import pytest
from distributed import Client, LocalCluster
from doors import BITS, each_estimator, estimator, peak, run, x_of
from sklearn.datasets import load_iris
from sklearn.exceptions import FitFailedWarning
from sklearn.svm import SVC

from pso_ask_tell import Float, PSOSearchCV


@pytest.fixture(scope="module")
def client():
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        LocalCluster(
            n_workers=2, threads_per_worker=3, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def test_a_cluster_runs_the_fits_and_gives_the_same_result(client):
    X, y = load_iris(return_X_y=True)
    search = PSOSearchCV(
        SVC(), {"C": Float(1e-3, 10, log=True)}, n_iter=12, batch_size=3, cv=2, random_state=0
    )
    local = search.fit(X, y).cv_results_
    with joblib.parallel_config(backend="dask", scatter=[X, y]):
        remote = search.set_params(n_jobs=-1).fit(X, y).cv_results_
    assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 24
    assert remote["params"] == local["params"]
    assert (remote["mean_test_score"] == local["mean_test_score"]).all()


@each_estimator
def test_by_default_it_fills_the_cluster(door, client, tmp_path):
    def work(x):
        (tmp_path / repr(x)).touch()
        deadline = time.monotonic() + 30
        while len(list(tmp_path.iterdir())) < 6:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return peak(x)

    client.wait_for_workers(2)
    assert (
        run(door, work, 14, workers=-1, backend="dask").trials == run(door, n=14, workers=6).trials
    )


def test_a_fit_that_kills_its_worker_fails_and_the_search_ends(client):
    culprit = x_of(run("selector", n=3).trials[1])
    selector = estimator("selector", lambda x: os._exit(1) if x == culprit else x, 3, batch_size=1)
    with joblib.parallel_config(backend="dask"), pytest.warns(FitFailedWarning, match="Killed"):
        trials = selector.fit(BITS).optimizer_.trials
    assert [trial.state for trial in trials] == ["complete", "failed", "complete"]
