import json
import math
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import pso_ask_tell as pso
from pso_ask_tell import Bool, Categorical, Float, Int, Optimizer, minimize

SQUARE = {"x": Float(0, 1), "y": Float(0, 1)}
MIXED = {
    "lr": Float(1e-5, 1, log=True),
    "depth": Int(1, 12),
    "act": Categorical(["relu", "tanh", "gelu"]),
    "bias": Bool(),
}


def bowl(p):
    return (p["x"] - 0.8) ** 2 + (p["y"] - 0.15) ** 2


def mixed(p):
    return (
        (math.log10(p["lr"]) + 4) ** 2
        + (p["depth"] - 10) ** 2 / 9
        + (p["act"] != "tanh")
        + p["bias"]
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("direction", "sign"), [("minimize", 1), ("maximize", -1)])
def test_it_finds_a_mixed_optimum(direction, sign, seed):
    best = minimize(lambda p: sign * mixed(p), MIXED, 50, direction=direction, seed=seed).best
    assert best.params == {
        "lr": pytest.approx(1e-4, rel=0.2),
        "depth": 10,
        "act": "tanh",
        "bias": False,
    }
    assert best.value == sign * mixed(best.params)


def test_booleans_alone():
    space = {f"b{i}": Bool() for i in range(20)}
    assert minimize(lambda p: sum(p.values()), space, 70, seed=0).best.value == 0


def test_without_the_guide_the_plain_swarm_converges():
    assert minimize(bowl, SQUARE, 1500, guide=False, seed=0).best.value < 1e-4


@pytest.mark.parametrize("guide", [True, False])
@pytest.mark.parametrize(
    "part",
    [
        {"rule": pso.ConstrictionRule()},
        {"rule": pso.DifferentialRule()},
        {"neighbourhood": pso.Ring()},
        {"inertia": pso.LinearInertia(5)},
        {"speed_limit": pso.DecayingLimit(0.1)},
        {"boundary": pso.Clip(), "rule": pso.OriginalRule()},
        {"mutation": pso.GaussianKick()},
        {"restart": pso.RestartOnStagnation(1)},
        {"choice_rule": pso.BinaryRule()},
    ],
    ids=repr,
)
def test_every_kind_of_part_takes_effect(part, guide):
    def trials(**parts):
        return minimize(
            mixed, MIXED, 40, dynamics=pso.Dynamics(**parts), guide=guide, n_particles=4, seed=1
        ).trials

    assert trials(**part) != trials()


def test_particles_can_be_inspected():
    optimizer = minimize(mixed, MIXED, 20, seed=0)
    before = optimizer.particles
    candidate = optimizer.ask()
    optimizer.tell(candidate, -1)
    ((old, new),) = [
        pair for pair in zip(before, optimizer.particles, strict=True) if pair[0] != pair[1]
    ]
    assert new.position == candidate.params
    assert new.best == optimizer.best
    assert new.velocity["depth"] * 12 == pytest.approx(
        new.position["depth"] - old.position["depth"]
    )
    assert len(new.velocity["act"]) == 3


@pytest.mark.parametrize("told", [0, 12])
def test_many_pending_points_are_spread_out(told):
    optimizer = Optimizer(SQUARE, seed=0)
    for _ in range(told):
        candidate = optimizer.ask()
        optimizer.tell(candidate, bowl(candidate.params))
    batch = optimizer.ask_batch(30)
    distances = pdist([list(candidate.params.values()) for candidate in batch])
    assert distances.min() > 0.003
    assert np.median(distances) > 0.1
    optimizer.tell_batch(batch[::-1], [bowl(candidate.params) for candidate in batch[::-1]])
    assert (optimizer.n_trials, optimizer.pending) == (told + 30, [])


def test_a_candidate_can_travel_to_another_process():
    optimizer = Optimizer(MIXED, seed=0)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        travelled = pool.submit(pickle.loads, pickle.dumps(optimizer.ask())).result()
    assert optimizer.tell(travelled, 1).params == travelled.params


def test_an_abandoned_point_comes_again_and_a_used_up_space_repeats():
    optimizer = Optimizer({"n": Int(1, 3)}, seed=0)
    first, *_ = optimizer.ask_batch(3)
    assert optimizer.is_exhausted
    optimizer.abandon(first)
    assert optimizer.ask().params == first.params
    assert optimizer.ask().params["n"] in (1, 2, 3)


def test_noisy_objectives_may_repeat_good_points():
    rng = np.random.default_rng(0)
    space = {"n": Int(1, 30)}
    optimizer = minimize(
        lambda p: abs(p["n"] - 7) + rng.normal(), space, 60, allow_repeats=True, seed=0
    )
    assert sum(abs(trial.params["n"] - 7) <= 2 for trial in optimizer.trials) > 20


def test_a_warm_start_leads_the_search():
    optimizer = Optimizer(SQUARE, seed=0)
    points = [{"x": x, "y": y} for x, y in np.random.default_rng(0).random((30, 2))]
    optimizer.tell_batch(points, map(bowl, points))
    assert bowl(optimizer.ask().params) < 0.02


def test_queued_and_fixed_values_are_used():
    optimizer = Optimizer(MIXED, seed=0)
    optimizer.enqueue({"lr": 0.01, "depth": 3, "act": "gelu", "bias": True})
    optimizer.enqueue({"depth": 12})
    assert optimizer.ask({"act": "relu"}).params["act"] == "relu"
    assert optimizer.ask().params == {"lr": 0.01, "depth": 3, "act": "gelu", "bias": True}
    assert optimizer.ask().params["depth"] == 12


def test_a_cheap_condition_filters_candidates():
    optimizer = Optimizer(SQUARE, seed=0)
    for _ in range(30):
        candidate = optimizer.ask(where=lambda p: p["x"] < p["y"])
        assert candidate.params["x"] < candidate.params["y"]
        optimizer.tell(candidate, bowl(candidate.params))
    with pytest.raises(LookupError, match="Loosen"):
        optimizer.ask(where=lambda p: False)
    assert optimizer.pending == []


@pytest.mark.parametrize("failure", [math.nan, math.inf, -math.inf])
def test_failures_rank_last_and_steer_the_search_away(failure):
    optimizer = minimize(lambda p: failure if p["y"] > 0.4 else bowl(p), SQUARE, 50, seed=0)
    assert 0 <= optimizer.best.value < 1e-3
    assert sum(trial.state == "failed" for trial in optimizer.trials[20:]) <= 7  # by chance, 18


@pytest.mark.parametrize("guide", [True, False])
def test_a_run_that_starts_with_only_failures_recovers(guide):
    optimizer = minimize(lambda p: math.nan, SQUARE, 30, guide=guide, seed=0)
    with pytest.raises(ValueError, match="no best trial yet"):
        _ = optimizer.best
    assert minimize(bowl, optimizer, 70 if guide else 600).best.value < 2e-3


@pytest.mark.parametrize(
    "warp",
    [
        lambda v: v * 1e300,
        lambda v: v * 1e-300,
        lambda v: 1.7e308 * math.tanh(9 * v - 1),
        lambda v: 1e12 + v,
        lambda v: math.exp(400 * v),
        lambda v: -1 / (v + 1e-9),
        lambda v: round(v, 2),
    ],
    ids=["huge", "tiny", "all floats", "offset", "heavy upper tail", "heavy lower tail", "tied"],
)
def test_extreme_losses_still_lead_to_the_optimum(warp):
    assert bowl(minimize(lambda p: warp(bowl(p)), SQUARE, 50, seed=0).best.params) < 5e-3


def test_a_constant_loss_leads_to_an_even_scatter():
    trials = minimize(lambda p: 3, SQUARE, 40, seed=0).trials
    assert len({(int(t.params["x"] * 3), int(t.params["y"] * 3)) for t in trials}) == 9


def test_a_long_search_converges_finely():
    assert minimize(bowl, SQUARE, 400, seed=0).best.value < 1e-6


def test_constraints_put_feasible_first_and_are_learned():
    def objective(p):
        return {
            "value": p["x"] + p["y"],
            "constraints": [math.hypot(p["x"] - 0.8, p["y"] - 0.8) - 0.1],
        }

    optimizer = minimize(objective, SQUARE, 60, seed=0)
    assert optimizer.best.value == pytest.approx(1.6 - 0.1 * 2**0.5, abs=0.01)
    assert optimizer.best.constraints[0] <= 0


@pytest.mark.parametrize("seed", range(3))
def test_pruned_trials_are_never_best_but_still_lead(seed):
    optimizer = Optimizer(SQUARE, seed=seed)
    complete = optimizer.tell(optimizer.ask(), 100)
    for _ in range(50):
        candidate = optimizer.ask()
        optimizer.tell(candidate, bowl(candidate.params), pruned_at=3)
    assert optimizer.best == complete
    assert min(trial.value for trial in optimizer.trials) < 2e-3


def test_several_objectives_cover_the_front():
    def objective(p):
        return p["x"], -((1 - p["x"]) ** 2) - 3 * (p["y"] - 0.2) ** 2

    optimizer = minimize(objective, SQUARE, 70, direction=["minimize", "maximize"], seed=0)
    losses = np.array([trial.values for trial in optimizer.trials]) * [1, -1]
    undominated = [
        i for i, a in enumerate(losses) if not ((losses <= a).all(1) & (losses < a).any(1)).any()
    ]
    assert [trial.number for trial in optimizer.pareto_front] == undominated
    close = sorted(t.params["x"] for t in optimizer.pareto_front if abs(t.params["y"] - 0.2) < 0.06)
    assert np.diff([0, *close, 1]).max() < 0.25
    with pytest.raises(ValueError, match="pareto_front"):
        _ = optimizer.best


def test_changing_the_space_keeps_history_and_pending_candidates():
    optimizer = minimize(bowl, {"x": Float(0, 0.5), "y": Float(0, 1)}, 20, seed=0)
    before, waiting = optimizer.trials, optimizer.ask()
    optimizer.change_space({"z": Bool(), "x": Float(0.6, 1), "y": Float(0, 1)})
    optimizer.tell(waiting, bowl(waiting.params))
    minimize(bowl, optimizer, 45)
    assert optimizer.trials[:20] == before
    assert all(t.params["x"] >= 0.6 and "z" in t.params for t in optimizer.trials[21:])
    assert optimizer.best.value < 1e-3


def test_misuse_is_explained_and_changes_nothing():
    optimizer, twin = Optimizer(MIXED, seed=0), Optimizer(MIXED, seed=0)
    (told, waiting), (foreign, _) = optimizer.ask_batch(2), twin.ask_batch(2)
    optimizer.tell(told, 1)
    state = pickle.dumps(optimizer)
    for call, message in [
        (lambda: optimizer.tell(told, 1), "already told"),
        (lambda: optimizer.abandon(told), "already told"),
        (lambda: optimizer.tell(foreign, 1), "another optimizer"),
        (lambda: optimizer.tell(waiting, "0.5"), "must be a number"),
        (lambda: optimizer.tell(waiting, None), "must be a number"),
        (lambda: optimizer.tell(waiting, 1j), "must be a number"),
        (lambda: optimizer.tell(waiting, [1, 2]), "Expected 1 value"),
        (lambda: optimizer.tell(waiting, 1, constraints=["a"]), "constraints must be"),
        (lambda: optimizer.tell_batch([waiting, waiting], [1, 2]), "twice"),
        (lambda: optimizer.tell_batch([waiting, told], [1, 2]), "already told"),
        (lambda: optimizer.tell({"lr": 0.1}, 1), "'depth' is missing"),
        (lambda: optimizer.tell(told.params | {"depth": 13}, 1), "'depth': 13 is outside"),
        (lambda: optimizer.enqueue({"depth": 2.5}), "not on the grid"),
        (lambda: optimizer.ask({"rate": 1}), "Unknown parameter 'rate'"),
        (lambda: optimizer.change_space({"lr": Bool()}), "only bounds and steps"),
        (lambda: Optimizer(MIXED, direction="max"), "'maximize'"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            call()
    assert pickle.dumps(optimizer) == state


def test_history_exports_and_prints():
    optimizer = minimize(mixed, MIXED, 5, seed=0)
    frame = pd.DataFrame(optimizer.records())
    assert frame["value"].min() == optimizer.best.value
    assert frame["param_act"].tolist() == [trial.params["act"] for trial in optimizer.trials]
    assert f"5 trials, 0 pending, best {optimizer.best.value:.6g}" in repr(optimizer)


def test_a_candidate_travels_as_json_and_is_told_by_its_number():
    optimizer = Optimizer({"x": Float(0, 1)})
    sent = [json.dumps([c.number, c.params]) for c in optimizer.ask_batch(4)]
    (first, params), (second, _), (third, _), _ = map(json.loads, sent)
    trial = optimizer.tell(first, 2.0, extras={"host": "a"}, duration=60)
    assert (trial.params, trial.extras, trial.duration) == (params, {"host": "a"}, 60)
    assert optimizer.tell_batch([second], [1.0])[0].duration > 0
    optimizer.abandon(third)
    for number, message in [(first, "already told"), (9, "another optimizer"), (True, "integer")]:
        with pytest.raises((TypeError, ValueError), match=message):
            optimizer.tell(number, 0.0)
    for options in [{"extras": [1]}, {"duration": -1}, {"error": 3}, {"constraint": [1]}]:
        with pytest.raises((TypeError, ValueError), match=next(iter(options))):
            optimizer.tell(3, 0.0, **options)
    assert [candidate.number for candidate in optimizer.pending] == [3]
