"""A search on a real local Dask cluster."""

import joblib
from distributed import Client, LocalCluster
from sklearn.datasets import load_iris
from sklearn.svm import SVC

from pso_ask_tell import Float, PSOSearchCV


def test_a_cluster_runs_the_fits_and_gives_the_same_result():
    X, y = load_iris(return_X_y=True)
    search = PSOSearchCV(
        SVC(), {"C": Float(1e-3, 10, log=True)}, n_iter=12, batch_size=3, cv=2, random_state=0
    )
    local = search.fit(X, y).cv_results_
    cluster = LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as client, joblib.parallel_config(backend="dask", scatter=[X, y]):
        remote = search.set_params(n_jobs=-1).fit(X, y).cv_results_
        assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 4
    assert remote["params"] == local["params"]
    assert (remote["mean_test_score"] == local["mean_test_score"]).all()
