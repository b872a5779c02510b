"""Choose a model and its settings in one Optuna study."""

import optuna
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor

from pso_ask_tell import SymmetricPSOSampler

X, y = load_diabetes(return_X_y=True)


def objective(trial):
    if trial.suggest_categorical("model", ["ridge", "neighbours"]) == "ridge":
        model = Ridge(trial.suggest_float("alpha", 1e-4, 100, log=True))
    else:
        weights = trial.suggest_categorical("weights", ["uniform", "distance"])
        model = KNeighborsRegressor(trial.suggest_int("k", 1, 100, log=True), weights=weights)
    return cross_val_score(model, X, y).mean()


study = optuna.create_study(direction="maximize", sampler=SymmetricPSOSampler(seed=0))
study.optimize(objective, n_trials=30)
print(f"Best settings: {study.best_params}, R² {study.best_value:.3f}")
