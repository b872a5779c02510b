"""Tune an SVM on handwritten digits with `minimize`, beside random search on the same budget."""

from scipy.stats import loguniform, randint, uniform
from sklearn.datasets import load_digits
from sklearn.model_selection import RandomizedSearchCV, cross_val_score, train_test_split
from sklearn.svm import SVC

from pso_ask_tell import Categorical, Float, Int, minimize

TRIALS = 40
X, X_test, y, y_test = train_test_split(
    *load_digits(return_X_y=True), train_size=600, random_state=0
)

space = {
    "C": Float(1e-3, 1e3, log=True),
    "gamma": Float(1e-6, 1, log=True),
    "kernel": Categorical(["rbf", "poly", "sigmoid"]),
    "degree": Int(1, 5, when={"kernel": "poly"}),
    "coef0": Float(-1, 2, when={"kernel": ["poly", "sigmoid"]}),
}


def accuracy(params):
    return cross_val_score(SVC(**params), X, y, cv=3).mean()


best = minimize(accuracy, space, n_trials=TRIALS, direction="maximize", seed=0).best

distributions = {
    "C": loguniform(1e-3, 1e3),
    "gamma": loguniform(1e-6, 1),
    "kernel": ["rbf", "poly", "sigmoid"],
    "degree": randint(1, 6),
    "coef0": uniform(-1, 3),
}
random = RandomizedSearchCV(SVC(), distributions, n_iter=TRIALS, cv=3, random_state=0).fit(X, y)

swarm_held_out = SVC(**best.params).fit(X, y).score(X_test, y_test)
random_held_out = random.score(X_test, y_test)
print(f"Best settings after {TRIALS} trials: {best.params}")
print(f"swarm:         CV accuracy {best.value:.4f}, held out {swarm_held_out:.4f}")
print(f"random search: CV accuracy {random.best_score_:.4f}, held out {random_held_out:.4f}")
