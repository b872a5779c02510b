"""Time per trial or generation on trivial objectives, beside each host's own choice.

python -m benchmarks.overhead [optuna] [swarm] [plain] [sklearn]
"""

import sys
import time
import tracemalloc

import numpy as np

import pso_ask_tell as pso
from benchmarks.swarm_quality import pyswarms_optimizer


def seconds(work, *arguments, repeats=1, **options):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work(*arguments, **options)
        times.append(time.perf_counter() - start)
    return min(times)


def sphere(positions):
    return np.einsum("ij,ij->i", positions, positions)


def drive(optimizer, trials):
    for _ in range(trials):
        candidate = optimizer.ask()
        optimizer.tell(candidate, sum(v * v for v in candidate.params.values()))


def optuna_samplers():
    """The mean over 50 trials around each size. All samplers go on from one history: ours."""
    import optuna

    def objective(trial):
        return sum((trial.suggest_float(f"x{i}", -5, 5) - 1) ** 2 for i in range(10))

    def per_trial(sampler, history):
        study = optuna.create_study(sampler=sampler)
        study.add_trials(history)
        study.optimize(objective, 1)
        return seconds(study.optimize, objective, 50) / 50 * 1e3

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    source = optuna.create_study(sampler=pso.SymmetricPSOSampler(seed=0))
    source.optimize(objective, 5000)
    kinds = pso.SymmetricPSOSampler, optuna.samplers.TPESampler, optuna.samplers.RandomSampler
    for size in (100, 1000, 5000):
        history = source.get_trials(deepcopy=False)[: size - 25]
        ours, tpe, floor = (
            min(per_trial(kind(seed=s), history) for s in range(3)) for kind in kinds
        )
        print(
            f"trial {size}: {ours:.2f} ms, TPE {tpe:.2f} "
            f"({ours / tpe:.2f} of it), random {floor:.2f}"
        )


def swarm_generations():
    def fly(swarm, generations):
        for _ in range(generations):
            swarm.tell(sphere(swarm.ask()))

    same_rule = pso.Dynamics(rule=pso.InertiaRule(), boundary=pso.Clip())
    for particles, dimensions, generations in [(30, 30, 300), (1000, 100, 30), (10_000, 1000, 3)]:
        box = np.full(dimensions, -5.0), np.full(dimensions, 5.0)
        rounds = [
            [
                seconds(
                    pyswarms_optimizer(particles, *box).optimize, sphere, generations, verbose=False
                ),
                seconds(fly, pso.Swarm(*box, particles, dynamics=same_rule), generations),
                seconds(fly, pso.Swarm(*box, particles), generations),
            ]
            for _ in range(9 if particles < 10_000 else 2)
        ]
        theirs, same, default = np.min(rounds, axis=0) / generations * 1e3
        tracemalloc.start()
        fly(pso.Swarm(*box, particles), generations)
        arrays = tracemalloc.get_traced_memory()[1] / (8 * particles * dimensions)
        tracemalloc.stop()
        print(
            f"{particles} x {dimensions}: PySwarms {theirs:.3f} ms, its rule {same:.3f} "
            f"({theirs / same:.1f}x), our default {default:.3f} ({theirs / default:.1f}x); "
            f"peak memory {arrays:.1f} arrays"
        )


def plain_optimizer():
    import nevergrad as ng

    def drive_nevergrad(parametrization, trials):
        optimizer = ng.optimizers.PSO(parametrization, budget=trials)
        for _ in range(trials):
            candidate = optimizer.ask()
            value = candidate.value
            optimizer.tell(
                candidate,
                sum(v * v for v in (value.values() if isinstance(value, dict) else value.tolist())),
            )

    space = {f"x{i}": pso.Float(-5, 5) for i in range(30)}
    ours = seconds(lambda: drive(pso.Optimizer(space, guide=False), 1000), repeats=7) / 1000
    named = ng.p.Dict(**{name: ng.p.Scalar(lower=-5, upper=5) for name in space})
    array = ng.p.Array(shape=(30,), lower=-5, upper=5)
    for label, parametrization, trials in [
        ("named scalars", named, 100),
        ("one array", array, 1000),
    ]:
        theirs = seconds(drive_nevergrad, parametrization, trials, repeats=5) / trials
        print(
            f"{ours * 1e6:.0f} µs, Nevergrad's PSO on {label} "
            f"{theirs * 1e6:.0f} ({theirs / ours:.1f}x)"
        )


def sklearn_share():
    from scipy.stats import uniform
    from sklearn.base import BaseEstimator
    from sklearn.model_selection import RandomizedSearchCV

    class Sleeper(BaseEstimator):
        def __init__(self, a=0, b=0, c=0, d=0, e=0):
            self.a, self.b, self.c, self.d, self.e = a, b, c, d, e

        def fit(self, X, y=None):
            time.sleep(0.05)
            return self

        def score(self, X, y=None):
            return -sum((value - 0.3) ** 2 for value in vars(self).values())

    for kind in (pso.PSOSearchCV, RandomizedSearchCV):
        search = kind(Sleeper(), dict.fromkeys("abcde", uniform()), n_iter=60, refit=False)
        total = seconds(search.fit, np.zeros((100, 2)))
        fitting = search.n_splits_ * search.cv_results_["mean_fit_time"].sum()
        print(f"{kind.__name__}: {1 - fitting / total:.1%} of {total:.1f} s is not fitting")


PARTS = {
    "optuna": optuna_samplers,
    "swarm": swarm_generations,
    "plain": plain_optimizer,
    "sklearn": sklearn_share,
}


def main(names=PARTS):
    for name in names:
        PARTS[name]()


if __name__ == "__main__":
    main(sys.argv[1:] or PARTS)
