import math
import pickle
from collections import Counter

import numpy as np
import pytest

from pso_ask_tell import Bool, Categorical, Float, Int, Optimizer, Ordered, minimize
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
    assert Optimizer({"x": Float(1e-4, 1, log=True)}).ask().params["x"] == pytest.approx(1e-2)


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
        (lambda: Int(0, 2**60), "at most"),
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
