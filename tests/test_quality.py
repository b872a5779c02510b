"""Seeded guards on how well the search does. Each fails if the part that it names is lost."""

import math
from statistics import median

from pso_ask_tell import Float, minimize


def cube(dimensions):
    return {f"x{i}": Float(0, 1) for i in range(dimensions)}


def bowl(params, centre=(0.2, 0.7, 0.85, 0.4)):
    return sum((x - c) ** 2 for x, c in zip(params.values(), centre, strict=False))


def searches(objective, space, n_trials, seeds=5):
    return [minimize(objective, space, n_trials, seed=seed) for seed in range(seeds)]


def typical_best(*arguments, **options):
    return median(search.best.value for search in searches(*arguments, **options))


def test_the_guide_finds_a_bowl_in_few_trials():
    assert typical_best(bowl, cube(4), 30) < 5e-3


def test_the_trust_region_polishes_a_sharp_optimum():
    assert typical_best(lambda p: math.sqrt(bowl(p)), cube(4), 150, seeds=3) < 5e-4


def test_the_feasibility_model_keeps_trials_on_the_right_side_of_a_constraint():
    def objective(params):
        return {"value": sum(params.values()), "constraints": [bowl(params, [0.7] * 3) - 0.04]}

    assert typical_best(objective, cube(3), 50) < 2.1 - 0.2 * math.sqrt(3) + 0.02
