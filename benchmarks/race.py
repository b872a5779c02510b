"""Race optimisers on the tasks in tasks.py and compare the trials that they need.

    python -m benchmarks.race run  WHO[,WHO] SUITE[,SUITE] [SEEDS]   record curves
    python -m benchmarks.race show WHO[,WHO] PEER[,PEER] SUITE[,SUITE]

WHO is one of RUNNERS below. A recording replaces the one in curves/.
"""

import sys
import warnings
from collections import deque

import numpy as np
from joblib import Parallel, delayed

import pso_ask_tell as pso
from benchmarks import measure
from benchmarks.tasks import SUITES, Constrained, Noisy, load, random_losses

TRIALS = {"long10": 500, "short": 30}  # every other suite: 100
SEEDS = {"long10": 7}  # every other suite: 31
FIRST_FRESH_SEED = 70_000  # the fresh_ suites use seeds that no default was chosen on
WORKERS = {"parallel8": 8}  # trials pending at once; every other suite: 1


def suggest_all(trial, space):
    params = {}
    for name, (kind, *args) in space.items():
        if "/" in name and not name.startswith(params["model"] + "/"):
            continue
        if kind == "cat":
            params[name] = trial.suggest_categorical(name, args[0])
        else:
            ask = trial.suggest_int if kind.endswith("int") else trial.suggest_float
            params[name] = ask(name, *args, log=kind.startswith("log"))
    return params


def through_optuna(make_sampler):
    def run(space, loss, seed, trials, workers, objectives):
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = make_sampler(optuna.samplers, seed)
        study = optuna.create_study(sampler=sampler, directions=["minimize"] * objectives)
        pending, results = deque(), []
        while len(results) < trials:
            while len(pending) < min(workers, trials - len(results)):
                trial = study.ask()
                pending.append((trial, suggest_all(trial, space)))
            trial, params = pending.popleft()
            results.append(result := loss(params))
            if isinstance(result, Constrained):
                trial.set_constraint("cost", result.constraint)
            study.tell(trial, getattr(result, "loss", result))
        return results

    return run


def through_nevergrad(get_class):
    def run(space, loss, seed, trials, workers, objectives):
        import nevergrad as ng

        def parameter(kind, *args):
            if kind == "cat":
                return ng.p.Choice(args[0])
            p = (ng.p.Log if kind.startswith("log") else ng.p.Scalar)(lower=args[0], upper=args[1])
            return p.set_integer_casting() if kind.endswith("int") else p

        if workers > 1 or objectives > 1:
            raise ValueError("This suite runs through Optuna only.")
        np.random.seed(seed)
        root = ng.p.Dict(**{k: parameter(*s) for k, s in space.items()})
        root.random_state.seed(seed)
        optimizer, results = get_class(ng.optimizers)(root, budget=trials), []
        for _ in range(trials):
            candidate = optimizer.ask()
            results.append(loss(candidate.value))
            optimizer.tell(candidate, results[-1])
        return results

    return run


def ours(**options):
    return through_optuna(lambda _, seed: pso.SymmetricPSOSampler(seed=seed, **options))


def ours_with(**parts):
    return ours(dynamics=pso.Optimizer.DEFAULT_DYNAMICS.replace(**parts))


class Anywhere(pso.InertiaRule):
    def advance(self, positions, velocities, limit, rng):
        positions[:] = rng.random(positions.shape)


RUNNERS = {
    "ours": ours(),
    "ours-ng": through_nevergrad(lambda _: pso.SymmetricPSO),
    "no-guide": ours(guide=False),
    "random-moves": ours_with(rule=Anywhere()),
    "u01-factors": ours_with(rule=pso.InertiaRule(w=0.15, c1=1, c2=1)),
    "random": through_optuna(lambda s, seed: s.RandomSampler(seed=seed)),
    "tpe": through_optuna(lambda s, seed: s.TPESampler(seed=seed)),
    "nsga2": through_optuna(lambda s, seed: s.NSGAIISampler(seed=seed)),
    "gp": through_optuna(lambda s, seed: s.GPSampler(seed=seed)),  # needs torch
    "cma": through_optuna(lambda s, seed: s.CmaEsSampler(seed=seed, with_margin=True)),
    "ngopt": through_nevergrad(lambda o: o.NGOpt),  # needs numpy < 2.4
    "ngpso": through_nevergrad(lambda o: o.PSO),
}


def count_objectives(task):
    return 2 if task.startswith(("pareto", "pymoo")) else 1


def curves_of(task, runs):
    """For each run, how good the results are after each trial. Lower is better."""
    first, results = runs[0][0], np.array(runs)
    if isinstance(first, Constrained):
        return np.minimum.accumulate(
            np.where(results[..., 1] <= 0, results[..., 0], np.inf), axis=1
        )
    if isinstance(first, Noisy):  # the true loss of the trial that looks best
        return np.array(
            [[run[run[: n + 1, 0].argmin(), 1] for n in range(len(run))] for run in results]
        )
    if count_objectives(task) == 1:
        return np.minimum.accumulate(results, axis=1)
    from moocore import hypervolume

    reference = np.quantile(random_losses(*load(task)), 0.9, axis=0)
    return np.array(
        [[-hypervolume(run[: n + 1], ref=reference) for n in range(len(run))] for run in results]
    )


def run_task(who, suite, task, seeds):
    warnings.simplefilter("ignore")
    settings = TRIALS.get(suite, 100), WORKERS.get(suite, 1), count_objectives(task)
    first = FIRST_FRESH_SEED if suite.startswith("fresh_") else 0
    runs = [RUNNERS[who](*load(task), first + seed, *settings) for seed in range(seeds)]
    return curves_of(task, runs)


def record(who, suite, seeds=None):
    seeds = seeds or SEEDS.get(suite, 31)
    curves = Parallel(n_jobs=-1)(
        delayed(run_task)(who, suite, task, seeds) for task in SUITES[suite]
    )
    measure.store(who, suite, dict(zip(SUITES[suite], curves, strict=True)))


def main(verb, whos, *rest):
    if verb == "show":
        measure.show(whos.split(","), rest[0].split(","), rest[1].split(","))
        return
    for who in whos.split(","):
        for suite in rest[0].split(","):
            record(who, suite, *map(int, rest[1:]))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 3 else sys.exit(__doc__)
