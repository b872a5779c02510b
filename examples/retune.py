"""Retune LightGBM on twice the rows from an earlier search, and then against the clock."""

from lightgbm import LGBMRegressor
from scipy.stats import loguniform
from sklearn.datasets import make_friedman1

from pso_ask_tell import Int, PSOSearchCV

X, y = make_friedman1(1000, noise=1, random_state=0)
model = LGBMRegressor(n_estimators=40, max_bin=31, n_jobs=1, verbose=-1)
space = {
    "learning_rate": loguniform(1e-3, 1),
    "num_leaves": Int(2, 64, log=True),
    "min_child_samples": Int(2, 100, log=True),
    "reg_lambda": loguniform(1e-3, 1e3),
}


def search(label, rows, space, n_iter, **options):
    fitted = PSOSearchCV(model, space, n_iter=n_iter, cv=2, random_state=0, **options)
    fitted.fit(X[:rows], y[:rows])
    seconds = fitted.n_splits_ * fitted.cv_results_["mean_fit_time"].sum()
    print(f"{label}: R² {fitted.best_score_:.3f} from {n_iter} candidates, {seconds:.1f} s of fits")
    return fitted


earlier = search("Half the rows", 500, space, 25)
search("All rows, from nothing", 1000, space, 6)
search("All rows, from the earlier search", 1000, space, 6, prior=earlier)

with_trees = space | {"n_estimators": Int(10, 1000, log=True)}
search("Number of trees too", 1000, with_trees, 20, prior=earlier)
best = search("The same, minding the clock", 1000, with_trees, 20, prior=earlier, cost="duration")
print(f"Best settings: {best.best_params_}")
