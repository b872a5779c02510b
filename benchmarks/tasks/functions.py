"""Synthetic functions."""

import zlib
from dataclasses import replace

import numpy as np

from benchmarks.tasks.task import Task


def coco(suite_name, function, dim, instance):
    import cocoex

    suite = cocoex.Suite(
        suite_name, f"instances:{instance}", f"dimensions:{dim} function_indices:{function}"
    )
    problem = suite.get_problem(0)
    n_int = problem.number_of_integer_variables
    # Off-centre boxes: several functions are nearly solved at the origin, which would pay
    # a lucky first guess.
    space = {
        f"x{i:02}": ("int", int(lo), int(hi))
        if i < n_int
        else ("float", lo - 4.0 * (i % 2), hi + 4.0 * (1 - i % 2))
        for i, (lo, hi) in enumerate(zip(problem.lower_bounds, problem.upper_bounds, strict=True))
    }
    return Task(space, lambda p, _keep=suite: float(problem([p[k] for k in space])))


def sparse(dim, _, *name):
    """A function's parameters, shuffled among others that do nothing."""
    task = coco(*name)
    idle = ((f"idle{i}", ("float", 0.0, 1.0)) for i in range(int(dim) - len(task.space)))
    items = [*task.space.items(), *idle]
    order = np.random.default_rng(0).permutation(len(items))
    return replace(task, space=dict(items[i] for i in order))


def noisy(_, *name):
    """Gaussian noise, with half the spread that the best tenth of random points have."""
    task = coco(*name)
    spread = np.ptp(np.quantile(task.random_losses(), [0, 0.1])) / 2

    def measured(p, _):
        return task.loss(p) + np.random.default_rng(zlib.crc32(repr(p).encode())).normal(0, spread)

    return replace(task, measured=measured)


def flags(n, k):
    """Booleans that interact in groups of k, as in an NK landscape, and two floats."""
    n, k, rng = int(n), int(k), np.random.default_rng(0)
    groups = np.array(
        [[i, *rng.choice(np.delete(np.arange(n), i), k - 1, replace=False)] for i in range(n)]
    )
    tables = rng.random((n, 2**k)) * rng.exponential(size=(n, 1))
    space = {f"b{i}": ("cat", [False, True]) for i in range(n)}

    def loss(p):
        bits = np.array([p[f"b{i}"] for i in range(n)])
        landscape = float(tables[np.arange(n), bits[groups] @ 2 ** np.arange(k)].sum())
        return landscape + (p["x"] - 0.15) ** 2 + (p["y"] - 0.8) ** 2

    return Task(space | dict.fromkeys("xy", ("float", 0.0, 1.0)), loss)


def pymoo(name, dim):
    from pymoo.problems import get_problem

    problem = get_problem(name, n_var=int(dim), **({"n_obj": 2} if "dtlz" in name else {}))
    # DTLZ2's optimum has most variables at 0.5, which would pay a first guess at the centre.
    space = {
        f"x{i}": ("float", 0.3 if name == "dtlz2" and i else 0.0, 1.0) for i in range(int(dim))
    }
    return Task(
        space,
        lambda p: tuple(problem.evaluate(np.array([p[k] for k in space])).tolist()),
        objectives=2,
    )
