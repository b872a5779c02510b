"""Run a search's fits on a Dask cluster, through joblib's backend."""

import joblib
from distributed import Client, LocalCluster
from scipy.stats import loguniform
from sklearn.datasets import load_digits
from sklearn.svm import SVC

from pso_ask_tell import PSOSearchCV

if __name__ == "__main__":
    X, y = load_digits(n_class=4, return_X_y=True)
    distributions = {"C": loguniform(1e-2, 1e3), "gamma": loguniform(1e-6, 1e-1)}
    search = PSOSearchCV(SVC(), distributions, n_iter=16, cv=3, n_jobs=-1, random_state=0)
    cluster = LocalCluster(n_workers=2, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    # `scatter` sends the data to every worker once, before the first fit.
    with cluster, Client(cluster), joblib.parallel_config(backend="dask", scatter=[X, y]):
        search.fit(X, y)
    print(f"Best settings: {search.best_params_}, accuracy {search.best_score_:.3f}")
