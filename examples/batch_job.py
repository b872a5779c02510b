"""One of many batch jobs that share a study: `python batch_job.py [JOURNAL] [TRIALS]`.

Start as many as you like, at any time, on machines that all see the journal file.
"""

import argparse

import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.study import MaxTrialsCallback
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

from pso_ask_tell import SymmetricPSOSampler

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("journal", nargs="?", default="study.journal", help="the shared file")
parser.add_argument("trials", nargs="?", type=int, default=30, help="of all the jobs together")
arguments = parser.parse_args()

X, y = load_wine(return_X_y=True)


def objective(trial):
    tree = DecisionTreeClassifier(
        max_depth=trial.suggest_int("max_depth", 1, 12),
        ccp_alpha=trial.suggest_float("ccp_alpha", 1e-4, 0.3, log=True),
        max_features=trial.suggest_float("max_features", 0.1, 1),
        random_state=0,
    )
    return cross_val_score(tree, X, y).mean()


study = optuna.create_study(
    study_name="tree",
    storage=JournalStorage(JournalFileBackend(arguments.journal)),
    load_if_exists=True,  # whichever job comes first creates it
    direction="maximize",
    sampler=SymmetricPSOSampler(seed=0),  # jobs with one seed still try different points
)
finished = [optuna.trial.TrialState.COMPLETE]
if len(study.get_trials(states=finished)) < arguments.trials:  # a late job has nothing to do
    study.optimize(objective, callbacks=[MaxTrialsCallback(arguments.trials, finished)])
print(f"Best settings: {study.best_params}, accuracy {study.best_value:.3f}")
