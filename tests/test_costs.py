"""`cost=`, through each door."""

import math
import time
from statistics import median
from types import SimpleNamespace

import optuna
import pytest
from doors import BITS, FOLD, Model

from pso_ask_tell import Float, Optimizer, PSOSearchCV, SymmetricPSOSampler, minimize

SPACE = {"x": Float(0, 1), "other": Float(0, 1)}


def loss(params):
    return abs(params["x"] - 0.7)


def price(params):
    return 1000 ** params["other"]


def through_tell(n_trials, cost, seed=0):
    optimizer = Optimizer(SPACE, seed=seed)
    for _ in range(n_trials):
        asked = optimizer.ask()
        optimizer.tell(asked, loss(asked.params), cost=cost and cost(asked))
    return optimizer.trials


def through_minimize(n_trials, cost, seed=0):
    return minimize(loss, SPACE, n_trials, cost=cost, seed=seed).trials


def study_with(cost, seed=0):
    return optuna.create_study(sampler=SymmetricPSOSampler(seed=seed, cost=cost))


def suggested(trial):
    return loss({name: trial.suggest_float(name, 0, 1) for name in SPACE})


def through_optuna(n_trials, cost, seed=0):
    study = study_with(cost, seed)
    study.optimize(suggested, n_trials)
    return study.trials


def through_sklearn(n_trials, cost, seed=0):
    grids = [SPACE, {"x": [0.0], "other": [0.0]}]  # the core has other names for these
    search = PSOSearchCV(Model(), grids, n_iter=n_trials, cv=[FOLD], cost=cost, random_state=seed)
    return [SimpleNamespace(params=p) for p in search.fit(BITS).cv_results_["params"]]


each_door = pytest.mark.parametrize(
    "door", [through_tell, through_minimize, through_optuna, through_sklearn]
)


@each_door
def test_cheap_trials_are_preferred(door):
    def spent(cost):
        runs = (door(20, cost, seed)[6:] for seed in range(3))
        return median(sum(price(trial.params) for trial in trials) for trials in runs)

    assert spent(lambda trial: price(trial.params)) < spent(None) / 2


@each_door
@pytest.mark.parametrize("amount", [0, 2.5, None])
def test_equal_or_unknown_costs_change_nothing(door, amount):
    assert [t.params for t in door(10, lambda _: amount)] == [t.params for t in door(10, None)]


def test_some_costs_may_be_zero():
    trials = through_minimize(25, lambda trial: max(trial.params["other"] - 0.5, 0))
    assert min(trial.value for trial in trials) < 0.01


def test_a_costly_optimum_is_still_found():
    def objective(params):
        value = (params["x"] - 0.7) ** 2 + (params["other"] - 0.95) ** 2
        return {"value": value, "cost": price(params)}

    assert median(minimize(objective, SPACE, 40, seed=s).best.value for s in range(3)) < 1e-3


def test_a_stopped_trial_does_not_make_its_region_look_cheap():
    def objective(params, trial):
        for step in range(1, 33):
            trial.report(value := (params["x"] - 0.7) ** 2 + 1 / step, step)
            if trial.should_prune():
                break
        return {"value": value, "cost": step * price(params)}

    found = minimize(objective, SPACE, 40, seed=0)
    assert any(trial.state == "pruned" for trial in found.trials)
    assert loss(found.best.params) < 0.05
    assert median(trial.params["other"] for trial in found.trials) < 0.4


def test_duration_is_the_time_that_a_trial_took():
    def slow(params):
        time.sleep(0.01)
        return 0

    searches = [
        minimize(slow, SPACE, 2, cost="duration"),
        PSOSearchCV(Model(), SPACE, n_iter=2, cv=[FOLD], cost="duration").fit(BITS).optimizer_,
    ]
    assert all(t.cost == t.duration > 0 for search in searches for t in search.trials)
    study = study_with("duration")
    study.optimize(suggested, 2)
    with study.sampler.synced(study) as known:
        costs = [known.search.trial(index).cost for index in range(2)]
    assert costs == [trial.duration.total_seconds() for trial in study.trials]


def test_optunas_function_sees_the_finished_trial_once():
    seen = []
    study = study_with(lambda trial: seen.append((trial.state, trial.value, bool(trial.duration))))
    study.optimize(suggested, 3)
    assert seen == [(trial.state, trial.value, True) for trial in study.trials]


@pytest.mark.parametrize("bad", [-1, math.nan, math.inf, "3"])
def test_a_bad_cost_is_refused_and_the_result_is_kept(bad, tmp_path):
    refused = pytest.raises((ValueError, TypeError), match="cost must be")
    optimizer = Optimizer(SPACE)
    candidate = optimizer.ask()
    with refused:
        optimizer.tell(candidate, 1.0, cost=bad)
    assert optimizer.tell(candidate, 1.0, cost=2).cost == 2

    for name, objective, cost in [
        ("returned", lambda _: {"value": 1.0, "cost": bad}, None),
        ("computed", lambda _: 1.0, lambda _: bad),
    ]:
        with refused:
            minimize(objective, SPACE, 5, cost=cost, checkpoint=tmp_path / name)
        assert Optimizer.load(tmp_path / name).best.value == 1

    search = PSOSearchCV(Model(), SPACE, cv=[FOLD], cost=lambda _: bad)
    with refused:
        search.fit(BITS)
    assert search.optimizer_.n_trials == 1

    study = study_with(lambda _: bad)
    with refused:
        study.optimize(suggested, 5)
    assert [trial.state for trial in study.trials] == [optuna.trial.TrialState.COMPLETE]


@pytest.mark.parametrize("door", [through_minimize, through_optuna, through_sklearn])
def test_an_unknown_option_is_refused(door):
    with pytest.raises(ValueError, match="'duration'"):
        door(1, "seconds")


def test_costs_are_saved(tmp_path):
    options = {"cost": lambda trial: price(trial.params), "seed": 0}
    minimize(loss, SPACE, 7, checkpoint=tmp_path / "search.json", **options)
    resumed = minimize(loss, SPACE, 12, checkpoint=tmp_path / "search.json", **options)
    assert resumed.trials == minimize(loss, SPACE, 12, **options).trials
    assert [row["cost"] for row in resumed.records()] == [price(t.params) for t in resumed.trials]
