"""Run the trials of `minimize` on a Dask cluster, through the client's executor."""

from distributed import Client, LocalCluster
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from pso_ask_tell import Float, minimize

SPACE = {"C": Float(1e-2, 1e3, log=True), "gamma": Float(1e-6, 1e-1, log=True)}


def accuracy(params):
    X, y = load_digits(n_class=4, return_X_y=True)  # on the worker, so no data travels
    return cross_val_score(SVC(**params), X, y, cv=3).mean()


if __name__ == "__main__":
    # For a cluster that is already running, use Client("tcp://scheduler:8786").
    cluster = LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with cluster, Client(cluster) as client:
        # Without pure=False, Dask takes a repeated call for the same task, and runs it once.
        executor, n_workers = client.get_executor(pure=False), sum(client.nthreads().values())
        best = minimize(
            accuracy, SPACE, 20, direction="maximize", executor=executor, n_workers=n_workers
        ).best
    print(f"Best settings: {best.params}, accuracy {best.value:.3f}")
