"""One search through each door to the run loop: `work` scores a number x between 0 and 1."""

import os
import random
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import partial
from multiprocessing import get_context

import joblib
import numpy as np
import pytest
from sklearn.base import BaseEstimator

from pso_ask_tell import Float, PSOFeatureSelector, PSOSearchCV, minimize

BITS = np.tile(0.5 ** np.arange(1, 9), (4, 1))
"""The columns of any subset add up to an x of its own."""
FOLD = np.arange(2), np.arange(2, 4)
FORK = get_context("fork")

each_door = pytest.mark.parametrize("door", ["minimize", "search", "selector"])
each_estimator = pytest.mark.parametrize("door", ["search", "selector"])


def peak(x):
    return -abs(x - 0.7)


def unsteady(x):
    time.sleep(random.SystemRandom().uniform(0, 0.01))
    return peak(x)


def crash_on_one_point(folder, x):
    """The point of the first call is the one. The others run for long enough to be hit."""
    with suppress(FileExistsError):
        (folder / "culprit").symlink_to(repr(x))
    if (folder / "culprit").readlink().name == repr(x):
        time.sleep(0.05)
        os._exit(137)
    time.sleep(0.1)
    return peak(x)


class Model(BaseEstimator):
    work = staticmethod(peak)

    def __init__(self, x=None, other=None):
        self.x, self.other = x, other

    def fit(self, X, y=None):
        self.score_ = self.work(float(X[0].sum()) if self.x is None else self.x)
        return self

    def score(self, X, y=None):
        return self.score_


def estimator(door, work=peak, n=12, *, other=None, folds=1, seed=0, **options):
    # As an argument, `work` would be one of the settings that a checkpoint compares.
    model = type("Model", (Model,), {"work": staticmethod(work)})(other=other)
    options = {"n_iter": n, "cv": [FOLD] * folds, "random_state": seed} | options
    if door == "selector":
        return PSOFeatureSelector(model, **options)
    return PSOSearchCV(model, options.pop("space", {"x": Float(0, 1)}), refit=False, **options)


def run(door, work=peak, n=12, *, workers=1, backend="threading", catch=False, **options):
    """Return the optimizer."""
    if door != "minimize":
        options |= {"n_jobs": workers, "error_score": np.nan if catch else "raise"}
        with joblib.parallel_config(backend=backend):
            return estimator(door, work, n, **options).fit(BITS).optimizer_
    pools = {"threading": ThreadPoolExecutor, "loky": partial(ProcessPoolExecutor, mp_context=FORK)}
    with pools[backend](workers) if workers > 1 else nullcontext() as pool:
        return minimize(
            partial(_at_x, work),
            options.pop("space", {"x": Float(0, 1)}),
            n,
            executor=pool,
            n_workers=pool and workers,
            catch=Exception if catch else (),
            **{"direction": "maximize", "seed": 0} | options,
        )


def _at_x(work, params):
    return work(params["x"])


def x_of(trial):
    params = trial.params
    return params["x"] if "x" in params else BITS[0][list(params.values())].sum()


def started(function, *args, **kwargs):
    process = FORK.Process(target=function, args=args, kwargs=kwargs)
    process.start()
    return process


def exit_code(function, *args, **kwargs):
    process = started(function, *args, **kwargs)
    process.join(120)
    process.kill()
    return process.exitcode
