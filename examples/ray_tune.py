"""Let Ray Tune run the trials, and the sampler choose them. Needs `pip install "ray[tune]"`."""

from pathlib import Path

import ray
from ray import tune
from ray.tune.search.optuna import OptunaSearch
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from pso_ask_tell import SymmetricPSOSampler


def train(config):
    X, y = load_digits(n_class=4, return_X_y=True)
    tune.report({"accuracy": cross_val_score(SVC(**config), X, y, cv=3).mean()})


ray.init(include_dashboard=False)
tuner = tune.Tuner(
    train,
    param_space={
        "C": tune.loguniform(1e-2, 1e3),
        "gamma": tune.loguniform(1e-6, 1e-1),
        "kernel": tune.choice(["rbf", "sigmoid"]),
    },
    tune_config=tune.TuneConfig(
        search_alg=OptunaSearch(sampler=SymmetricPSOSampler(seed=0)),
        metric="accuracy",
        mode="max",
        num_samples=16,
        max_concurrent_trials=2,  # or else Tune may ask for points long before it can run them
        reuse_actors=True,  # these trials take less time than starting a process does
    ),
    run_config=tune.RunConfig(name="svm", storage_path=str(Path("ray_results").resolve())),
)
best = tuner.fit().get_best_result()
print(f"Best settings: {best.config}, accuracy {best.metrics['accuracy']:.3f}")
