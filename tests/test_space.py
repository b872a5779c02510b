import math
import pickle
from collections import Counter
from contextlib import nullcontext

import numpy as np
import optuna
import pytest

from pso_ask_tell import (
    Bool,
    Categorical,
    Float,
    Int,
    Optimizer,
    Ordered,
    SymmetricPSOSampler,
    minimize,
)
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space


def all_points(space, **options):
    trials = minimize(lambda p: len(repr(p)), space, 500, seed=0, **options).trials
    return [trial.params for trial in trials]


@pytest.mark.parametrize(
    ("parameter", "values"),
    [
        (Float(0, 0.35, step=0.1), [0.0, 0.1, 0.2, 0.3]),
        (Float(-0.15, 0.15, step=0.15), [-0.15, 0.0, 0.15]),
        (Float(2, 2), [2.0]),
        (Float(3, 3, log=True), [3.0]),
        (Float(1, math.nextafter(1, 2)), [1.0, math.nextafter(1, 2)]),
        (Int(-3, 4, step=3), [-3, 0, 3]),
        (Int(1, 40, log=True), list(range(1, 41))),
        (Int(2**51 - 2, 2**51), [2**51 - 2, 2**51 - 1, 2**51]),
        (Bool(), [False, True]),
        (Ordered([1, 10, 100]), [1, 10, 100]),
    ],
)
def test_every_value_comes_once_and_with_its_type(parameter, values):
    seen = sorted(point["x"] for point in all_points({"x": parameter}))
    assert list(map(repr, seen)) == list(map(repr, values))


def test_choices_are_handed_back_as_given():
    choices = [None, (1, 2), {"a": 1}, [3], 1, True, 1.0, math.nan, object(), np.zeros(2), len]
    seen = [point["x"] for point in all_points({"x": Categorical(choices)})]
    assert sorted(map(repr, seen)) == sorted(map(repr, choices))
    objects = [choice for choice in choices if type(choice) not in (list, dict, tuple)]
    assert set(map(id, objects)) <= set(map(id, seen))


def test_told_choices_are_matched_by_type_and_value():
    choices = pickle.loads(pickle.dumps(Categorical([1, True, (1,), (True,), 2.0, {"a": None}])))
    told = [True, np.int64(1), (True,), 2, {"a": None}]
    assert list(map(choices.encode, told)) == [1, 0, 3, 4, 5]
    with pytest.raises(ValueError, match="not in"):
        Categorical([0, 1]).encode(True)


def test_integers_own_equal_cells():
    rows = Space({"n": Int(1, 4)}).from_unit((np.arange(400)[:, None] + 0.5) / 400)
    assert Counter(rows.ravel()) == {1: 100, 2: 100, 3: 100, 4: 100}


def test_the_centre_of_a_log_range_is_its_geometric_mean():
    assert Space({"x": Float(1e-4, 1, log=True)}).from_unit(np.array([0.5])) == pytest.approx(1e-2)


@pytest.mark.parametrize(
    "number",
    [
        Int(0, 2**62),
        Int(0, 2**63 - 1),
        Int(-(2**62) - 1, 2**62, step=3),
        Int(1, 2**64, step=2**60 + 1),
        Int(1, 2**128, log=True),
        Int(2**62 + 1, 2**62 + 1),
    ],
    ids=repr,
)
@pytest.mark.parametrize("sign", [1, -1])
def test_huge_integers_are_searched_saved_and_told_back(number, sign, tmp_path):
    optimizer = minimize(lambda p: sign * math.asinh(p["n"]), {"n": number}, 14, seed=0)
    seen = [trial.params["n"] for trial in optimizer.trials]
    assert all(n in range(number.low, number.high + 1, number.step) for n in seen)
    assert len(set(seen)) == (14 if number.low < number.high else 1)
    optimizer.save(tmp_path / "saved.json")
    loaded = Optimizer.load(tmp_path / "saved.json")
    assert [trial.params["n"] for trial in loaded.trials] == seen
    assert [loaded.tell({"n": n}, 0).params["n"] for n in seen] == seen


def test_a_told_huge_integer_is_never_changed():
    optimizer = Optimizer({"n": Int(-(2**62), 2**62)})
    assert optimizer.tell({"n": 5}, 0).params == {"n": 5}
    with pytest.raises(ValueError, match=f"nearest that it can is {2**60}"):
        optimizer.tell({"n": 2**60 + 1}, 0)


@pytest.mark.parametrize("high", [2**62, 2**63 - 1])
def test_huge_integers_through_optuna(high):
    study = optuna.create_study(sampler=SymmetricPSOSampler(seed=0), direction="maximize")
    study.optimize(lambda trial: trial.suggest_int("seed", 0, high) / high, 15)
    assert 0.99 * high < study.best_params["seed"] <= high


@pytest.mark.parametrize("kind", [Categorical, Ordered])
def test_weights_set_the_odds_of_the_scouts_and_are_saved(kind, tmp_path):
    space = {"x": kind(["a", "b", "a", "c"], weights=[4, 2, 3, 1]), "y": Float(0, 1)}
    optimizer = Optimizer(space, seed=0)
    counts = Counter(candidate.params["x"] for candidate in optimizer.ask_batch(300))
    assert counts == pytest.approx({"a": 210, "b": 60, "c": 30}, abs=12)
    optimizer.save(tmp_path / "saved.json")
    for copy in (Optimizer.load(tmp_path / "saved.json"), pickle.loads(pickle.dumps(optimizer))):
        assert copy.space["x"].weights == (7, 2, 1)
    optimizer.change_space(space | {"x": kind(["a", "b", "c"], weights=[1, 1, 1e6])})
    assert optimizer.ask().params["x"] == "c"


@pytest.mark.parametrize(
    ("parent", "wanted", "active"),
    [
        (Int(1, 7), Int(2, 6, step=2), [2, 4, 6]),
        (Int(1, 7), Int(2, 4), [2, 3, 4]),
        (Int(0, 3000, step=1000), Int(1001, 2999), [2000]),
        (Float(0, 1, step=0.1), Float(0.1, 0.8, step=0.3), [0.1, 0.4, 0.7]),
        (Float(0, 1, step=0.1), 0.1 + 0.2, [0.3]),
        (Float(0, 1, step=0.1), [0.1 * 6, 0.1 * 7], [0.6, 0.7]),
        (Float(0, 1, step=0.1), Float(0.1 + 0.2, 0.7 - 0.3), [0.3, 0.4]),
        (Float(0, 1, step=1 / 3), 1 - 1 / 3, [2 / 3]),
    ],
)
def test_a_condition_holds_at_exactly_its_values(parent, wanted, active):
    space = {"a": parent, "child": Bool(when={"a": wanted})}
    Space(space).check_conditions()
    assert sorted({point["a"] for point in all_points(space) if "child" in point}) == active


@pytest.mark.parametrize(
    ("parent", "when"),
    [
        (Int(1, 6), {"a": Int(10, 20)}),
        (Int(1, 9, step=2), {"a": Int(2, 8, step=2)}),
        (Int(1, 6), {"a": Float(2.2, 2.8)}),
        (Float(0, 1), {"a": Float(2, 3)}),
        (Int(1, 6), {"a": Int(3, 6), "if_1": True}),
    ],
)
def test_a_condition_that_can_never_hold_is_refused_by_name(parent, when):
    space = Space({"a": parent, "if_1": Bool(when={"a": 1}), "child": Bool(when=when)})
    with pytest.raises(ValueError, match="'child' can never be active: 'a' is"):
        Optimizer(dict(space))


def test_conditions_on_random_grids_agree_with_sets():
    rng = np.random.default_rng(0)
    for _ in range(300):
        grids = [range(low, low + n, step) for low, n, step in rng.integers(1, [9, 12, 5], (3, 3))]
        a, first, second = (Int(grid[0], grid[-1], step=grid.step) for grid in grids)
        space = Space(
            {"a": a, "b": Bool(when={"a": first}), "c": Bool(when={"b": True, "a": second})}
        )
        active = {row[0] for row in Region(space, space).all_rows() if not math.isnan(row[2])}
        assert active == set.intersection(*map(set, grids))
        with nullcontext() if active else pytest.raises(ValueError, match="never be active"):
            space.check_conditions()


@pytest.mark.parametrize("guide", [True, False])
def test_conditions_nest_and_inactive_parameters_make_no_new_points(guide):
    space = {
        "model": Categorical(["a", "b"]),
        "layers": Int(1, 3, when={"model": "a"}),
        "wide": Bool(when={"layers": Int(2, 3)}),
    }
    assert sorted(tuple(point.values()) for point in all_points(space, guide=guide)) == [
        ("a", 1), ("a", 2, False), ("a", 2, True), ("a", 3, False), ("a", 3, True), ("b",),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Float(1, 0), "Swap them"),
        (lambda: Float(0, 1, log=True), "above 0"),
        (lambda: Float(0, math.inf), "finite"),
        (lambda: Float("0", 1), "must be a number"),
        (lambda: Float(-1e308, 1e308), "overflows"),
        (lambda: Float(1, 2, log=True, step=0.1), "not both"),
        (lambda: Float(0, 1, step=0), "above 0"),
        (lambda: Int(0.5, 3), "must be an integer"),
        (lambda: Int(0, 2**2000), "at most"),
        (lambda: Categorical([1, 2], weights=[1]), "Give one each"),
        (lambda: Categorical([1, 2], weights=[1, 0]), "above 0"),
        (lambda: Categorical([]), "empty"),
        (lambda: Categorical("abc"), "must be a list"),
        (lambda: Categorical(range(10**12)), "At most 10,000"),
        (lambda: Optimizer({}), "empty"),
        (lambda: Optimizer({"x": (0, 1)}), "Wrap it in Float"),
        (lambda: Optimizer(dict.fromkeys(map(str, range(10_001)), Bool())), "at most 10,000"),
        (lambda: Optimizer({"x": Bool(when={"y": True}), "y": Bool()}), "declare 'y' before"),
        (lambda: Optimizer({"y": Bool(), "x": Bool(when={"y": "yes"})}), "condition of 'x'"),
    ],
)
def test_bad_spaces_are_explained(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.mark.parametrize(
    "parameter", [Float(10, 1000, log=True), Float(0.1, 0.3), Float(-0.7, 0.1)]
)
def test_a_move_that_stops_at_a_wall_has_the_bound_itself(parameter):
    rows = Space({"x": parameter}).from_unit(np.array([[0.0], [1.0]]))
    assert rows.ravel().tolist() == [parameter.low, parameter.high]
