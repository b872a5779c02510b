"""`PSOFeatureSelector` against greedy and genetic selection: at most 10 features, 3 folds.

    python -m benchmarks.feature_selection [WHO ...]     record these (default: pso), then compare

Each seed draws other folds. A curve holds the best CV loss after each subset scored.
"""

import random
import sys
from functools import partial

import numpy as np
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.metrics import get_scorer
from sklearn.model_selection import StratifiedKFold

from benchmarks import measure
from pso_ask_tell import PSOFeatureSelector

CAP, FOLDS = 10, 3
SEEDS = {"genetic": 5, "pso": 5}  # they are slow; greedy selection gets 15
TASKS = {
    "30 features": lambda: datasets.load_breast_cancer(return_X_y=True),
    "200 features": lambda: datasets.make_classification(
        400, 200, n_informative=8, n_redundant=8, random_state=0
    ),
}


def pso(model, budget, seed, **options):
    return PSOFeatureSelector(model, max_features=CAP, n_iter=budget, random_state=seed, **options)


def sequential(model, budget, seed, **options):
    return SequentialFeatureSelector(model, n_features_to_select=CAP, **options)


def genetic(model, budget, seed, **options):
    from sklearn_genetic import GAFeatureSelectionCV

    random.seed(seed)
    np.random.seed(seed)
    return GAFeatureSelectionCV(
        model,
        max_features=CAP,
        population_size=30,
        generations=budget // 30,
        verbose=False,
        **options,
    )


SELECTORS = {"pso": pso, "sequential": sequential, "genetic": genetic}


def run(who, task, seed):
    X, y = TASKS[task]()
    budget = sum(X.shape[1] - chosen for chosen in range(CAP))  # what greedy selection needs
    scorer, losses = get_scorer("neg_log_loss"), []

    def recording(model, X, y):
        score = scorer(model, X, y)
        losses.append(-score if X.shape[1] <= CAP else np.inf)
        return score

    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    SELECTORS[who](LinearDiscriminantAnalysis(), budget, seed, scoring=recording, cv=folds).fit(
        X, y
    )
    curve = np.minimum.accumulate(np.reshape(losses, (-1, FOLDS)).mean(axis=1))[:budget]
    return np.pad(curve, (0, budget - len(curve)), mode="edge")


def main(whos=("pso",)):
    for who in whos:
        measure.store(who, "selection", measure.runs(partial(run, who), TASKS, SEEDS.get(who, 15)))
    ours = measure.stored("pso", "selection") or {}
    for peer in ("sequential", "genetic"):
        theirs = measure.stored(peer, "selection")
        for task in ours:
            finals = [np.median(side[task][:, -1]) for side in (ours, theirs)]
            speedup = measure.describe({task: ours[task]}, theirs)
            print(
                f"pso vs {peer}, {task}: {speedup}; "
                f"log loss {finals[0]:.4f} against {finals[1]:.4f}"
            )


if __name__ == "__main__":
    main(sys.argv[1:] or ["pso"])
