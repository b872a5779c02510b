"""Tune a model through Nevergrad's interface."""

import nevergrad as ng
from sklearn.datasets import load_diabetes
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVR

from pso_ask_tell import SymmetricPSO

X, y = load_diabetes(return_X_y=True)


def loss(**params):
    return -cross_val_score(SVR(**params), X, y, cv=3).mean()


parametrization = ng.p.Instrumentation(
    C=ng.p.Log(lower=0.1, upper=1e4),
    epsilon=ng.p.Scalar(lower=0, upper=50),
    kernel=ng.p.Choice(["rbf", "sigmoid", "linear"]),
)
parametrization.random_state.seed(0)
best = SymmetricPSO(parametrization, budget=30).minimize(loss)
print(f"Best settings: {best.kwargs}, R² {-best.loss:.3f}")
