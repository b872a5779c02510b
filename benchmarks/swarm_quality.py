"""`Swarm`'s defaults against other PSO libraries on the 24 BBOB functions, 1,000 × D evaluations.

python -m benchmarks.swarm_quality [WHO ...]     record these (default: swarm), then compare
"""

import sys
import tempfile
from contextlib import chdir
from functools import partial

import numpy as np

from benchmarks import measure

SEEDS = {"ngpso": 3, "swarm": 15}  # by what each can afford; the others get 5
FUNCTIONS = [f"f{number}" for number in range(1, 25)]
CHECKPOINTS = 200  # kept of each curve, evenly spaced


def run_swarm(evaluate, lower, upper, budget, seed, **settings):
    from pso_ask_tell import Swarm

    swarm = Swarm(lower, upper, seed=seed, **settings)
    while budget > 0:
        positions = swarm.ask()
        swarm.tell(evaluate(positions))
        budget -= len(positions)


def pyswarms_optimizer(n_particles, lower, upper):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):  # it opens a log file
        from pyswarms.single import GlobalBestPSO

        options = {"w": 0.729, "c1": 1.494, "c2": 1.494}
        return GlobalBestPSO(
            n_particles, len(lower), options, bounds=(lower, upper), bh_strategy="nearest"
        )


def run_pyswarms(evaluate, lower, upper, budget, seed):
    np.random.seed(seed)
    pyswarms_optimizer(30, lower, upper).optimize(evaluate, budget // 30 + 1, verbose=False)


def run_pymoo(evaluate, lower, upper, budget, seed):
    from pymoo.algorithms.soo.nonconvex.pso import PSO
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    class Objective(Problem):
        def _evaluate(self, x, out, *args, **kwargs):
            out["F"] = evaluate(x)

    problem = Objective(n_var=len(lower), xl=lower, xu=upper)
    minimize(problem, PSO(), ("n_eval", budget), seed=seed)


def run_nevergrad(evaluate, lower, upper, budget, seed):
    import nevergrad as ng

    # Given bounds, this PSO stalls within a few generations. Its sigma gives it the box instead.
    box = ng.p.Array(shape=lower.shape).set_mutation(sigma=(upper[0] - lower[0]) / 6)
    box.random_state.seed(seed)
    optimizer = ng.optimizers.PSO(box, budget=budget)
    for _ in range(budget):
        candidate = optimizer.ask()
        optimizer.tell(candidate, float(evaluate([candidate.value])[0]))


RUNNERS = {"swarm": run_swarm, "pyswarms": run_pyswarms, "pymoo": run_pymoo, "ngpso": run_nevergrad}


def curve(run, dimension, function, seed):
    import cocoex

    problem = cocoex.BareProblem("bbob", int(function.removeprefix("f")), dimension, 1)
    losses, budget = [], 1000 * dimension

    def evaluate(positions):
        losses.append(problem(np.array(positions)))
        return losses[-1]

    edge = np.full(dimension, 5.0)
    run(evaluate, -edge, edge, budget, seed)
    stride = budget // CHECKPOINTS
    return np.minimum.accumulate(np.concatenate(losses))[stride - 1 : budget : stride]


def main(whos=("swarm",)):
    for who in whos:
        for dimension in (10, 30):
            run = partial(curve, RUNNERS[who], dimension)
            measure.store(who, f"swarm{dimension}", measure.runs(run, FUNCTIONS, SEEDS.get(who, 5)))
    measure.show(["swarm"], RUNNERS, ["swarm10", "swarm30"])


if __name__ == "__main__":
    main(sys.argv[1:] or ["swarm"])
