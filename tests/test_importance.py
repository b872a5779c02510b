"""Importances against Sobol's total effects, on functions where those are known exactly."""

import math

import optuna
import pytest

from pso_ask_tell import Categorical, Float, Int, Optimizer, minimize
from pso_ask_tell.plot import parameter_importances

UNIT = Float(0, 1)  # its variance is 1/12
FOUR = dict.fromkeys("abcd", UNIT)
BRANCHED = {
    "kind": Categorical(["tree", "line"]),
    "a": Float(0, 1, when={"kind": "tree"}),
    "b": Float(0, 1, when={"kind": "line"}),
    "c": UNIT,
}


def branched(p):
    """a has a variance of 4/12 half the time. Given a, the kind has a quarter of that."""
    return (2 * p["a"] - 1 if p["kind"] == "tree" else 0) + p["c"]


BRANCHED_EFFECTS = {"kind": 1, "a": 2, "c": 1}
KNOWN = {
    "linear": (lambda p: 3 * p["a"] + 2 * p["b"] - p["c"], FOUR, {"a": 9, "b": 4, "c": 1}),
    "bowl": (lambda p: 2 * (p["a"] - 0.3) ** 2 + (p["b"] - 0.7) ** 2, FOUR, {"a": 4, "b": 1}),
    "interaction": (lambda p: (p["a"] - 0.5) * (p["b"] - 0.5), FOUR, {"a": 1, "b": 1}),
    "log scale": (
        lambda p: math.log10(p["rate"]) / 2 + p["n"] / 100,
        {"rate": Float(1e-4, 1, log=True), "n": Int(1, 100), "idle": UNIT},
        {"rate": 4, "n": 1},
    ),
    "categorical": (
        lambda p: {"x": 0, "y": 1, "z": 0.5}[p["kind"]] + p["a"],
        {"kind": Categorical(list("xyz")), "idle": Categorical(list("uvw")), "a": UNIT},
        {"kind": 2, "a": 1},
    ),
    "conditional": (branched, BRANCHED, BRANCHED_EFFECTS),
}


def assert_near(shares, effects, within=0.07):
    expected = {name: effects.get(name, 0) / sum(effects.values()) for name in shares | effects}
    assert shares == pytest.approx(expected, abs=within)
    assert list(shares.values()) == sorted(shares.values(), reverse=True)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("case", KNOWN)
def test_known_functions(case, seed):
    function, space, effects = KNOWN[case]
    assert_near(parameter_importances(minimize(function, space, 40, seed=seed)), effects)


def test_the_branches_of_another_sampler_s_study():
    def objective(trial):
        is_tree = trial.suggest_categorical("kind", ["tree", "line"]) == "tree"
        for name in "a" if is_tree else "b", "c":
            trial.suggest_float(name, 0, 1)
        return branched(trial.params)

    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, 40)
    assert_near(parameter_importances(study), BRANCHED_EFFECTS)


def test_each_objective_has_its_own():
    directions = ["minimize", "maximize"]
    run = minimize(lambda p: (p["a"], 1e200 * p["c"]), FOUR, 20, direction=directions, seed=0)
    assert_near(parameter_importances(run), {"a": 1})
    assert_near(parameter_importances(run, objective=1), {"c": 1})


def test_pruned_trials_count_by_their_curves():
    def train(p, trial):
        for epoch in range(1, 33):
            trial.report(loss := 2 * p["a"] + p["b"] + 1 / epoch, epoch)
            if trial.should_prune():
                break
        return loss

    run = minimize(train, FOUR, 30, seed=0)
    assert sum(trial.state == "pruned" for trial in run.trials) >= 5
    assert_near(parameter_importances(run), {"a": 4, "b": 1})


def test_a_parameter_that_causes_failures_matters():
    run = minimize(lambda p: math.nan if p["b"] > 0.6 else 1, FOUR, 40, seed=0)
    assert_near(parameter_importances(run), {"b": 1})


def test_a_parameter_that_makes_trials_diverge_outweighs_the_rest():
    run = minimize(lambda p: 1e6 * (p["d"] > 0.8) + p["a"], FOUR, 30, guide=False, seed=0)
    assert_near(parameter_importances(run), {"d": 1})


def test_only_today_s_ranges_count():
    run = minimize(lambda p: 2 * p["a"] + p["b"], FOUR, 20, seed=0)
    run.change_space({"a": Float(0, 0.25), "b": UNIT, "c": Float(0, 0)})
    assert_near(parameter_importances(run), {"a": 1, "b": 4})


def test_a_long_search_keeps_what_its_first_trials_showed():
    run = minimize(KNOWN["bowl"][0], FOUR, 600, guide=False, seed=0)
    assert_near(parameter_importances(run), KNOWN["bowl"][2])


@pytest.mark.parametrize("value", [1, math.nan])
def test_trials_that_do_not_differ_are_refused(value):
    optimizer = Optimizer(FOUR, seed=0)
    optimizer.tell_batch(optimizer.ask_batch(3), [value] * 3)
    with pytest.raises(ValueError, match="do not differ"):
        parameter_importances(optimizer)
