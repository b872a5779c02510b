"""`PSOSearchCV` against scikit-learn's other searches: 60 candidates, 3 folds, 15 seeds.

python -m benchmarks.sklearn_search [WHO ...]     record these (default: pso), then compare
"""

import sys
import time
from functools import partial

import numpy as np
import optuna
from lightgbm import LGBMRegressor
from scipy import stats
from sklearn import datasets, model_selection
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from benchmarks import measure
from benchmarks.tasks import trained
from pso_ask_tell import PSOSearchCV

CANDIDATES = 60
SEEDS = {"bayes": 3}  # it is slow; the others get 15
TRAINING_ROWS = 330

TASKS = {  # estimator, data, scoring, space
    "svm:digits": (
        SVC(max_iter=3000),
        datasets.load_digits,
        "accuracy",
        {
            "C": ("log", 1e-3, 1e3),
            "gamma": ("log", 1e-5, 1.0),
            "kernel": ("cat", ["rbf", "poly", "sigmoid"]),
            "degree": ("int", 1, 5),
            "coef0": ("float", -1.0, 2.0),
        },
    ),
    "lgbm:diabetes": (
        LGBMRegressor(n_estimators=40, subsample_freq=1, n_jobs=1, verbose=-1, random_state=0),
        datasets.load_diabetes,
        "r2",
        {
            "learning_rate": ("log", 1e-3, 1.0),
            "num_leaves": ("int", 2, 32),
            "min_child_samples": ("int", 2, 80),
            "subsample": ("float", 0.3, 1.0),
            "colsample_bytree": ("float", 0.2, 1.0),
            "reg_lambda": ("log", 1e-4, 1e3),
            "extra_trees": ("cat", [False, True]),
        },
    ),
    "mlp:breast_cancer": (
        MLPClassifier(max_iter=12, random_state=0),
        datasets.load_breast_cancer,
        "neg_log_loss",
        {
            "alpha": ("log", 1e-6, 10.0),
            "learning_rate_init": ("log", 1e-4, 0.5),
            "hidden_layer_sizes": ("int", 4, 64),
            "beta_1": ("float", 0.3, 0.99),
            "activation": ("cat", ["relu", "tanh", "logistic"]),
        },
    ),
    "tree:digits": (
        DecisionTreeClassifier(random_state=0),
        datasets.load_digits,
        "neg_log_loss",
        {
            "max_depth": ("int", 1, 20),
            "min_samples_leaf": ("int", 1, 60),
            "max_features": ("float", 0.05, 1.0),
            "ccp_alpha": ("log", 1e-5, 0.3),
            "criterion": ("cat", ["gini", "entropy"]),
        },
    ),
}


def _on_modeldata(model, data, scoring):
    space = {
        name: ("int", *spec[1:]) if spec[0] == "logint" else spec
        for name, spec in trained.SPACES[model].items()
    }
    return trained.estimator(model, data), lambda **_: trained.table(data), scoring, space


# Run to confirm the defaults, never to choose them.
HELD_OUT = {
    "svm:cells": _on_modeldata("svm", "cells", "roc_auc"),
    "lgbm:credit_data": _on_modeldata("lgbm", "credit_data", "neg_log_loss"),
    "mlp:concrete": _on_modeldata("mlp", "concrete", "r2"),
    "sgd:mlc_churn": _on_modeldata("sgd", "mlc_churn", "neg_log_loss"),
}
SUITES = {"search": TASKS, "new_search": HELD_OUT}


def converted(space, **makers):
    return {name: makers[kind](*args) for name, (kind, *args) in space.items()}


def scipy_space(space):
    return converted(
        space,
        log=stats.loguniform,
        float=lambda low, high: stats.uniform(low, high - low),
        int=lambda low, high: stats.randint(low, high + 1),
        cat=list,
    )


def optuna_search(estimator, space, **options):
    from optuna import distributions as d
    from optuna_integration import OptunaSearchCV

    def log(low, high):
        return d.FloatDistribution(low, high, log=True)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space = converted(
        space,
        log=log,
        float=d.FloatDistribution,
        int=d.IntDistribution,
        cat=d.CategoricalDistribution,
    )
    return OptunaSearchCV(estimator, space, n_trials=CANDIDATES, **options)


def bayes_search(estimator, space, **options):
    from skopt import BayesSearchCV
    from skopt.space import Categorical, Integer, Real

    space = converted(
        space,
        log=lambda *bounds: Real(*bounds, "log-uniform"),
        float=Real,
        int=Integer,
        cat=Categorical,
    )
    return BayesSearchCV(estimator, space, n_iter=CANDIDATES, **options)


def like_randomized(search, **fixed):
    return lambda estimator, space, **options: search(
        estimator, scipy_space(space), **fixed, **options
    )


SEARCHES = {
    "pso": like_randomized(PSOSearchCV, n_iter=CANDIDATES),
    "random": like_randomized(model_selection.RandomizedSearchCV, n_iter=CANDIDATES),
    "optuna": optuna_search,
    "halving": like_randomized(
        model_selection.HalvingRandomSearchCV, n_candidates=CANDIDATES, min_resources=100
    ),
    "bayes": bayes_search,
}


def run(who, task, seed):
    """The curve of CV losses, then seconds and the test score."""
    estimator, load, scoring, space = (TASKS | HELD_OUT)[task]
    X, y = load(return_X_y=True)
    X, X_test, y, y_test = model_selection.train_test_split(
        scale(X), y, train_size=TRAINING_ROWS, random_state=0
    )
    search = SEARCHES[who](estimator, space, scoring=scoring, cv=3, random_state=seed)
    start = time.process_time()
    search.fit(X, y)
    seconds = time.process_time() - start
    losses = -np.nan_to_num(search.cv_results_["mean_test_score"], nan=-np.inf)[:CANDIDATES]
    return np.minimum.accumulate(losses), [seconds, search.score(X_test, y_test)]


def record(who, suite):
    runs = measure.runs(partial(run, who), SUITES[suite], SEEDS.get(who, 15))
    measure.store(who, f"{suite}_results", {task: [r[1] for r in runs[task]] for task in runs})
    if who != "halving":  # its early scores are on part of the data, so they make no curve
        measure.store(who, suite, {task: [r[0] for r in runs[task]] for task in runs})


def main(whos=("pso",)):
    for suite in SUITES:
        for who in whos:
            record(who, suite)
        measure.show(["pso"], SEARCHES, [suite])
        for who in SEARCHES:
            for task, results in (measure.stored(who, f"{suite}_results") or {}).items():
                seconds, test_score = np.median(results, axis=0)
                print(f"{who:8} {task:18} {seconds:5.1f} s, test score {test_score:.4f}")


if __name__ == "__main__":
    main(sys.argv[1:] or ["pso"])
