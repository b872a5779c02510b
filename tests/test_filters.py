"""A proposal is always in the space, passes `where`, and is new."""

import random

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from pso_ask_tell import Bool, Categorical, Float, Int, Optimizer

CUBE = {f"x{i}": Float(0, 1) for i in range(8)}
TREE = {
    "model": Categorical(["linear", "tree", "net"]),
    "layers": Int(1, 9, when={"model": "net"}),
    "skip": Bool(when={"layers": Int(6, 8, step=2)}),
    "alpha": Float(0, 1, when={"model": ["linear", "tree"]}),
}


@pytest.mark.parametrize("seed", range(3))
def test_a_sliver_of_the_space_gets_distinct_spread_points(seed):
    optimizer = Optimizer(CUBE, seed=seed)
    asked = [optimizer.ask(where=lambda p: sum(p.values()) <= 1) for _ in range(6)]
    points = np.array([list(candidate.params.values()) for candidate in asked])
    assert points.sum(axis=1).max() <= 1
    assert pdist(points).min() > 0.05


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("follow", [Optimizer.enqueue, lambda o, point: o.tell(point, 1.0)])
def test_the_advice_of_the_error_works(follow, seed):
    def is_near(params):
        return all(abs(x - 0.23) < 0.05 for x in params.values())

    optimizer = Optimizer(CUBE, seed=seed)
    with pytest.raises(LookupError, match="enqueue or tell one allowed point"):
        optimizer.ask(where=is_near)
    follow(optimizer, dict.fromkeys(CUBE, 0.23))
    for _ in range(8):
        candidate = optimizer.ask(where=is_near)
        assert is_near(optimizer.tell(candidate, sum(candidate.params.values())).params)
    assert pdist([list(trial.params.values()) for trial in optimizer.trials]).min() > 1e-3


def test_used_up_allowed_points_are_reported():
    optimizer = Optimizer({"a": Int(1, 60), "b": Int(1, 60)}, seed=0)
    asked = [optimizer.ask(where=lambda p: p["a"] * p["b"] == 49).params["a"] for _ in range(3)]
    assert sorted(asked) == [1, 7, 49]
    with pytest.raises(LookupError, match="has been tried or is pending"):
        optimizer.ask(where=lambda p: p["a"] * p["b"] == 49)


def test_a_queued_point_waits_for_an_ask_that_allows_it():
    optimizer = Optimizer({"x": Float(0, 1)}, seed=0)
    optimizer.enqueue({"x": 0.9})
    optimizer.enqueue({"x": 0.1})
    asked = [optimizer.ask(where=lambda p: p["x"] < 0.5).params["x"] for _ in range(2)]
    assert asked[0] == 0.1 != asked[1] < 0.5
    assert optimizer.ask().params == {"x": 0.9}


def test_the_filters_own_lookup_error_is_not_swallowed():
    optimizer = Optimizer({"x": Float(0, 1)})
    optimizer.enqueue({"x": 0.9})
    with pytest.raises(KeyError, match="typo"):
        optimizer.ask(where=lambda params: params["typo"])


def test_a_queued_value_follows_a_narrowed_range():
    optimizer = Optimizer({"x": Float(0, 10)})
    optimizer.enqueue({"x": 9})
    optimizer.change_space({"x": Float(0, 1)})
    assert optimizer.ask().params == {"x": 1}


@pytest.mark.parametrize("seed", range(10))
def test_given_values_come_back_under_parents_that_switch_them_on(seed):
    rng, optimizer = random.Random(seed), Optimizer(TREE, seed=seed)
    for _ in range(8):
        given = rng.choice([{"skip": True}, {"layers": rng.randint(1, 9)}, {"alpha": rng.random()}])
        optimizer.enqueue(given)
        for candidate in optimizer.ask(), optimizer.ask(given):
            assert given.items() <= candidate.params.items()
            assert Optimizer(TREE).tell(candidate.params, 0).params == candidate.params
            optimizer.tell(candidate, rng.random())


def test_a_value_that_its_given_parent_switches_off_is_left_out():
    assert Optimizer(TREE).ask({"model": "tree", "alpha": 0.5, "layers": 3}).params == {
        "model": "tree",
        "alpha": 0.5,
    }
