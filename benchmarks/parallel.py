"""What 32 workers gain in time, and what their wider window costs in fits.

python -m benchmarks.parallel [time] [fits]     by default, both
"""

import sys
import time
import warnings
from contextlib import contextmanager
from functools import partial

import joblib
import numpy as np
from distributed import Client, LocalCluster
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.model_selection import RandomizedSearchCV, train_test_split
from sklearn.preprocessing import scale

from benchmarks import measure
from benchmarks.sklearn_search import TASKS, TRAINING_ROWS, scipy_space
from pso_ask_tell import PSOFeatureSelector, PSOSearchCV
from pso_ask_tell.adapters.sklearn.run import window_size

WORKERS, CANDIDATES, FOLDS = 32, 100, 5
FITTED_SEEDS = 8
TIMED_SEEDS = {"equal": 1, "tenfold": 3}  # equal times leave nothing to chance
SECONDS = {"equal": (0.5, 0.5), "tenfold": (0.15, 1.5)}
DASK_STRETCH = 4  # with shorter fits, its scheduler on two cores limits both sides
SPACE = dict.fromkeys("abcd", stats.uniform(0, 1))
TABLE = np.tile(np.arange(20.0), (10, 1))


class Sleeper(BaseEstimator):
    """Sleeps for a log-uniform time that is the candidate's own, and unrelated to its score."""

    def __init__(self, seconds, a=0.0, b=0.0, c=0.0, d=0.0):
        self.seconds, self.a, self.b, self.c, self.d = seconds, a, b, c, d

    def fit(self, X, y=None):
        point = self.a, self.b, self.c, self.d
        share = np.random.default_rng(abs(hash((*point, *X[0].tolist())))).random()
        shortest, longest = self.seconds
        time.sleep(shortest * (longest / shortest) ** share)
        self.score_ = -np.sum(np.subtract(point, [0.2, 0.7, 0.4, 0.9]) ** 2) + np.sin(X[0]).sum()
        return self

    def score(self, X, y=None):
        return self.score_


def score_and_clock(model, X, y=None):
    return {"score": model.score(X) - np.sin(X[0]).sum(), "clock": time.time()}


@contextmanager
def warm_workers(backend, **options):
    with joblib.parallel_config(backend=backend, n_jobs=WORKERS, **options):
        # Starting the workers, and their imports, are left out of both sides' times.
        for _ in range(2):
            RandomizedSearchCV(Sleeper((1, 1)), SPACE, n_iter=13, refit=False).fit(TABLE)
        yield


@contextmanager
def on_dask():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=4, threads_per_worker=WORKERS // 4, **options) as cluster,
        Client(cluster),
        warm_workers("dask", scatter=[TABLE]),
    ):
        yield


def timed(estimator):
    start = time.time()
    estimator.fit(TABLE)
    return start, time.time() - start


def best_within(search, start, seconds):
    results = search.cv_results_
    ends = np.max([results[f"split{fold}_test_clock"] for fold in range(FOLDS)], axis=0)
    return -results["mean_test_score"][ends <= start + seconds].max()


def race(seconds, seed):
    """The three wall times, then both searches' least loss when the random one ends."""
    model, shared = Sleeper(seconds), {"n_iter": CANDIDATES, "cv": FOLDS, "random_state": seed}
    theirs, ours = (
        kind(model, SPACE, scoring=score_and_clock, refit=False, **shared)
        for kind in (RandomizedSearchCV, PSOSearchCV)
    )
    (their_start, their_time), (our_start, our_time) = timed(theirs), timed(ours)
    _, selector_time = timed(PSOFeatureSelector(model, **shared))
    losses = best_within(theirs, their_start, their_time), best_within(ours, our_start, their_time)
    return their_time, our_time, selector_time, *losses


def wall_times(backends=("threading", "loky", "dask")):
    for backend in backends:
        with on_dask() if backend == "dask" else warm_workers(backend):
            for name, seconds in SECONDS.items():
                stretched = tuple(s * (DASK_STRETCH if backend == "dask" else 1) for s in seconds)
                runs = np.array([race(stretched, seed) for seed in range(TIMED_SEEDS[name])])
                search, selector = np.median(runs[:, 1:3] / runs[:, :1], axis=0)
                random, _, _, their_loss, our_loss = np.median(runs, axis=0)
                print(
                    f"{backend:9} {name:7} random {random:4.1f} s, search {search:.2f}x, "
                    f"selector {selector:.2f}x; loss then {our_loss:.2g} vs {their_loss:.2g}",
                    flush=True,
                )


def curve(kind, task, seed, **options):
    estimator, load, scoring, space = TASKS[task]
    X, y = load(return_X_y=True)
    X, _, y, _ = train_test_split(scale(X), y, train_size=TRAINING_ROWS, random_state=0)
    options |= {"n_iter": CANDIDATES, "scoring": scoring, "cv": 3, "refit": False}
    search = kind(estimator, scipy_space(space), random_state=seed, **options).fit(X, y)
    return np.minimum.accumulate(-np.nan_to_num(search.cv_results_["mean_test_score"], nan=-np.inf))


def cost_in_fits():
    def curves(kind, **options):
        return measure.runs(partial(curve, kind, **options), TASKS, FITTED_SEEDS)

    random, serial = curves(RandomizedSearchCV), curves(PSOSearchCV, batch_size=1)
    print(f"window 1 vs random: {measure.describe(serial, random)}", flush=True)
    size = window_size(WORKERS, FOLDS)
    wide = curves(PSOSearchCV, batch_size=size)
    print(f"window {size} vs random: {measure.describe(wide, random)}")
    print(f"window 1 vs window {size}: {measure.describe(serial, wide)}")


def main(parts=("time", "fits")):
    warnings.simplefilter("ignore")
    for part in parts:
        {"time": wall_times, "fits": cost_in_fits}[part]()


if __name__ == "__main__":
    main(sys.argv[1:] or ["time", "fits"])
