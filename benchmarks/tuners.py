"""The tuners that are compared. A name is a sampler, or "sampler+extra"."""

import numpy as np
import optuna
from optuna import pruners, samplers

import pso_ask_tell as pso
from benchmarks.tasks.task import STEPS


class Anywhere(pso.InertiaRule):
    def advance(self, positions, velocities, limit, rng):
        positions[:] = rng.random(positions.shape)


def _ours(**fixed):
    return lambda **options: pso.SymmetricPSOSampler(**fixed, **options)


def _ours_with(rule):
    return _ours(dynamics=pso.Optimizer.DEFAULT_DYNAMICS.replace(rule=rule))


SAMPLERS = {
    "ours": _ours(),
    "no-guide": _ours(guide=False),
    "random-moves": _ours_with(Anywhere()),
    "u01-factors": _ours_with(pso.InertiaRule(w=0.15, c1=1, c2=1)),
    "random": samplers.RandomSampler,
    "tpe": samplers.TPESampler,
    "nsga2": samplers.NSGAIISampler,
    "gp": samplers.GPSampler,  # needs torch
    "cma": lambda seed: samplers.CmaEsSampler(seed=seed, with_margin=True),
}
PRUNERS = {
    "ours": lambda: pso.SymmetricPSOPruner(),
    "median": pruners.MedianPruner,  # Optuna's default
    "hyperband": lambda: pruners.HyperbandPruner(1, STEPS, 3),
    "asha": lambda: pruners.SuccessiveHalvingPruner(1, 3),
}
NEVERGRAD = {
    "ours-ng": lambda _: pso.SymmetricPSO,
    "ngopt": lambda optimizers: optimizers.NGOpt,  # needs numpy < 2.4
    "ngpso": lambda optimizers: optimizers.PSO,
}


def new_study(who, seed, objectives=1, **options):
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler, _, extra = who.partition("+")
    return optuna.create_study(
        sampler=SAMPLERS[sampler](seed=seed, **options),
        pruner=PRUNERS.get(extra, pruners.NopPruner)(),
        directions=["minimize"] * objectives,
        study_name=str(seed),  # Hyperband's brackets depend on it
    )


def new_nevergrad(who, space, seed, budget):
    import nevergrad as ng

    def parameter(kind, *args):
        if kind == "cat":
            return ng.p.Choice(args[0])
        p = (ng.p.Log if kind.startswith("log") else ng.p.Scalar)(lower=args[0], upper=args[1])
        return p.set_integer_casting() if kind.endswith("int") else p

    np.random.seed(seed)
    root = ng.p.Dict(**{name: parameter(*spec) for name, spec in space.items()})
    root.random_state.seed(seed)
    return NEVERGRAD[who](ng.optimizers)(root, budget=budget)
