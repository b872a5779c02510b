"""Seeded guards on how well the search does. Each fails if the part that it names is lost."""

import math
import random
from statistics import median

import pytest

from pso_ask_tell import Bool, Categorical, Float, Optimizer, minimize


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


@pytest.mark.parametrize("from_end", [lambda x: x, lambda x: 10 + 1e-8 - x], ids=["low", "high"])
def test_an_optimum_that_hugs_an_end_is_found_without_a_log_scale(from_end):
    def objective(params):
        return sum((math.log10(max(from_end(x), 1e-9)) + 2) ** 2 for x in params.values())

    assert typical_best(objective, dict.fromkeys("ab", Float(1e-8, 10)), 60) < 0.01


def test_a_blow_up_costs_no_more_than_a_failure():
    def found(bad_value):
        rng = random.Random(0)
        return typical_best(lambda p: bad_value if rng.random() < 0.2 else bowl(p), cube(4), 60)

    assert max(found(1e6), found(math.nan)) < 1e-3


def test_a_branch_that_always_scores_the_same_does_not_hold_the_search():
    real = Float(0, 1, when={"model": "real"})
    space = {"model": Categorical(["dummy", "real"]), "x": real, "y": real}
    space["unused"] = Float(0, 1, when={"model": "dummy"})

    def objective(params):
        if params.pop("model") == "dummy":
            return 1.0
        return bowl(params, (0.8, 0.15)) / 0.016

    assert all(search.best.value < 1 for search in searches(objective, space, 80, seeds=8))


def test_a_dip_near_the_rim_of_a_flat_middle_is_found():
    def objective(params):
        rim = max(abs(x - 0.5) for x in params.values())
        return min(bowl(params, (0.88, 0.12)) / 0.01, 1 + 10 * max(0, rim - 0.3))

    assert all(search.best.value < 1 for search in searches(objective, cube(2), 100, seeds=6))


def test_a_few_parameters_that_matter_are_found_among_many():
    space = {f"x{i}": Float(0, 1) for i in range(30)}

    def loss(p):
        return (p["x4"] - 0.85) ** 2 + abs(p["x11"] - 0.2) + (p["x4"] * p["x23"] - 0.3) ** 2

    bests = [minimize(loss, space, 60, seed=seed).best.value for seed in range(3)]
    assert sorted(bests)[1] < 0.005  # random search: 0.06


def test_a_few_true_among_many_booleans_are_found_and_improved():
    def objective(params):
        on = [int(name) for name, is_on in params.items() if is_on]
        return {"value": sum(on) / 240, "constraints": [len(on) - 6]}

    search = minimize(
        objective, {str(i): Bool() for i in range(240)}, 200, direction="maximize", seed=0
    )
    feasible = [trial.value for trial in search.trials if trial.state == "complete"]
    assert max(feasible) > max(feasible[0], 3.5)


def test_a_best_that_its_neighbours_contradict_stops_attracting_trials():
    for seed in range(3):
        optimizer = Optimizer(cube(2), seed=seed)
        optimizer.tell({"x0": 0.9, "x1": 0.1}, -10)
        minimize(bowl, optimizer, 50)
        assert min(trial.value for trial in optimizer.trials[1:]) < 1e-4
        assert optimizer.best.value == -10


def test_under_noise_the_recommended_trial_is_better_than_the_luckiest():
    rng = random.Random(0)
    found = searches(lambda p: bowl(p) + rng.gauss(0, 0.1), cube(3), 60, seeds=8)
    recommended = sum(bowl(search.recommend().params) for search in found)
    assert recommended < 0.7 * sum(bowl(search.best.params) for search in found)


@pytest.mark.parametrize("n_trials", [1, 4, 15, 60])
def test_without_noise_the_recommended_trial_is_the_best(n_trials):
    for search in searches(bowl, cube(4), n_trials):
        assert search.recommend() == search.best


def test_only_a_complete_and_feasible_trial_is_recommended():
    optimizer, rng = Optimizer(cube(1), seed=0), random.Random(0)
    with pytest.raises(ValueError, match="Nothing to recommend yet"):
        optimizer.recommend()
    for _ in range(60):
        x = rng.random()
        pruned_at = 3 if 0.3 < x < 0.5 else None
        optimizer.tell({"x0": x}, x + rng.gauss(0, 0.2), constraints=0.3 - x, pruned_at=pruned_at)
    assert optimizer.recommend().state == "complete"


def test_with_several_objectives_recommend_points_to_the_front():
    with pytest.raises(ValueError, match="pareto_front"):
        Optimizer(cube(1), direction=["minimize"] * 2).recommend()


def test_the_lists_of_a_poor_branch_are_owed_no_trials():
    space = {"model": Categorical(["good", "poor"]), "x": Float(0, 1, when={"model": "good"})}
    space["kind"] = Categorical(range(8), when={"model": "poor"})

    def loss(params):
        return (params["x"] - 0.3) ** 2 if "x" in params else 1 + params["kind"] / 100

    tried = [[trial.params["model"] for trial in s.trials] for s in searches(loss, space, 14)]
    assert median(models.count("poor") for models in tried) <= 5
