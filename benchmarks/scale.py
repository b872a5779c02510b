"""Time and memory at ten times the usual size and more.

python -m benchmarks.scale [optimizer] [curves] [priors] [interfaces]
"""

import sys
import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import nevergrad as ng
import numpy as np
import optuna
from scipy.stats import uniform
from sklearn.base import BaseEstimator
from sklearn.model_selection import RandomizedSearchCV

import pso_ask_tell as pso
from benchmarks.overhead import drive, seconds


def floats(count):
    return {f"x{i}": pso.Float(-5, 5) for i in range(count)}


def bowl(params):
    return sum((value - 1) ** 2 for value in params.values())


def suggested(trial, count=10):
    return {f"x{i}": trial.suggest_float(f"x{i}", -5, 5) for i in range(count)}


def large_searches():
    for label, space, trials, pending in [
        ("the usual: 100 trials, 10 floats", floats(10), 100, 0),
        ("10,000 trials", floats(10), 10_000, 0),
        ("500 parameters", floats(500), 300, 0),
        ("1,000 choices", floats(9) | {"choice": pso.Categorical(range(1000))}, 300, 0),
        ("64 pending", floats(10), 300, 64),
    ]:
        optimizer = pso.Optimizer(space, seed=0)
        optimizer.ask_batch(pending)
        per_trial = seconds(drive, optimizer, trials) / trials
        with TemporaryDirectory() as folder:
            path = Path(folder) / "search.json"
            save, load = seconds(optimizer.save, path), seconds(pso.Optimizer.load, path)
            tracemalloc.start()
            drive(pso.Optimizer.load(path), 30)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            print(
                f"{label}: {per_trial * 1e3:.1f} ms a trial, peak {peak / 1e6:.0f} MB, file "
                f"{path.stat().st_size / 1e6:.2f} MB, save {save:.2f} s, load {load:.2f} s"
            )


class Loop:
    def __init__(self):
        self._optimizer = pso.Optimizer(floats(10), seed=0)

    def ask(self):
        self._trial = self._optimizer.ask()
        return self._trial.params

    def should_stop(self, value, step):
        self._optimizer.report(self._trial, value, step)
        return self._optimizer.should_prune(self._trial)

    def tell(self, value):
        self._optimizer.tell(self._trial, value)


class Study:
    """Optuna copies a trial at each report, so the pruner is called, and timed, by itself."""

    def __init__(self):
        self._study = optuna.create_study(sampler=pso.SymmetricPSOSampler(seed=0))
        self._pruner = pso.SymmetricPSOPruner()

    def ask(self):
        trial = self._study.ask()
        params = suggested(trial)
        self._trial = self._study.get_trials(deepcopy=False)[trial.number]
        return params

    def should_stop(self, value, step):
        self._trial.intermediate_values[step] = value
        return self._pruner.prune(self._study, self._trial)

    def tell(self, value):
        self._study.tell(self._trial.number, value)


def long_curves(trials=1000, steps=1000):
    """Every trial runs to its end whatever it is told, which is the most that can be reported."""
    for door in (Loop(), Study()):
        costs = []
        for _ in range(trials):
            start = time.perf_counter()
            final = bowl(door.ask())
            asking = time.perf_counter() - start
            each = [seconds(door.should_stop, final + 9 / n, n) for n in range(1, steps + 1)]
            costs.append(
                [asking, np.median(each), max(each), seconds(door.tell, final + 9 / steps)]
            )
        for end in (trials // 10, trials):
            ask, usual, judged, tell = np.median(costs[end - 50 : end], axis=0) * 1e3
            print(
                f"{type(door).__name__}, trial {end}: ask {ask:.1f} ms, tell {tell:.1f} ms, "
                f"a step {usual * 1e3:.1f} µs, its slowest step {judged:.1f} ms"
            )


def large_priors():
    def study_of(trials):
        study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed=trials))
        study.optimize(lambda trial: bowl(suggested(trial)), trials)
        return study

    def start(prior):
        pso.minimize(bowl, floats(10), 6, prior=prior, seed=0)

    cold = seconds(start, None)
    for label, prior in [
        ("10,000 trials", study_of(10_000)),
        ("50 studies of 200", [study_of(200 + extra) for extra in range(50)]),
    ]:
        print(f"A prior of {label} adds {seconds(start, prior) - cold:.2f} s")


class Instant(BaseEstimator):
    def __init__(self, point=()):
        self.point = point

    def fit(self, X, y=None):
        return self

    def score(self, X, y=None):
        return -np.sum((np.array(self.point) - 1) ** 2) + np.sin(X[0]).sum()


def interfaces(trials=300, count=100):
    """Each with a prior and costs, and with pruning or a checkpoint where it has them."""
    space, table = floats(count), np.tile(np.arange(count, dtype=float), (10, 1))
    prior = pso.minimize(bowl, space, 50, seed=1)

    def train(params, trial):
        for step in range(1, 9):
            trial.report(value := bowl(params) + 9 / step, step)
            if trial.should_prune():
                break
        return value

    def minimize():
        with TemporaryDirectory() as folder:
            options = {"prior": prior, "cost": "duration", "checkpoint": Path(folder) / "run.json"}
            pso.minimize(train, space, trials, seed=0, **options)

    def study():
        sampler = pso.SymmetricPSOSampler(seed=0, prior=prior, cost="duration")
        study = optuna.create_study(sampler=sampler, pruner=pso.SymmetricPSOPruner())
        study.optimize(lambda trial: train(suggested(trial, count), trial), trials)

    def search(kind, **options):
        distributions = {"point": uniform([-5] * count, [10] * count)}
        kind(Instant(), distributions, n_iter=trials, random_state=0, **options).fit(table)

    def nevergrad():
        named = ng.p.Dict(**{name: ng.p.Scalar(lower=-5, upper=5) for name in space})
        pso.ConfiguredSymmetricPSO(prior=prior)(named, budget=trials).minimize(bowl)

    for label, work in {
        "minimize": minimize,
        "Optuna": study,
        "PSOSearchCV": lambda: search(pso.PSOSearchCV, cost="duration"),
        "RandomizedSearchCV": lambda: search(RandomizedSearchCV),
        "PSOFeatureSelector": lambda: pso.PSOFeatureSelector(Instant(), n_iter=trials).fit(table),
        "Nevergrad": nevergrad,
    }.items():
        print(f"{label}: {seconds(work) / trials * 1e3:.1f} ms a trial", flush=True)


PARTS = {
    "optimizer": large_searches,
    "curves": long_curves,
    "priors": large_priors,
    "interfaces": interfaces,
}


def main(names=PARTS):
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    for name in names:
        PARTS[name]()


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)
