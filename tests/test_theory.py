"""The closed forms, against the paper's values."""

import pytest

from pso_ask_tell import (
    SymmetricRule,
    Uniform,
    alpha,
    alpha_margins,
    constriction_factor,
    inertia_for_alpha,
)


@pytest.mark.parametrize(
    ("w", "c", "variance", "expected"),
    [
        (0.1, 0.4, 0.25, 0.811),
        (0.1, 0.44, 0.25, 0.960),
        (0.1, 0.48, 0.25, 1.124),
        (0.1, 0.4, 0.3, 0.953),
        (0.1, 0.4, 0.375, 1.167),
        (0.15, 0.4, 0.25, 0.903),
        (0.729, 1.5, 0.01, 2.0574),
    ],
)
def test_alpha(w, c, variance, expected):
    assert alpha(w, c, c, variance) == pytest.approx(expected, abs=6e-4)


@pytest.mark.parametrize(("target", "w"), [(0.8, 0.0938), (0.95, 0.1746), (1.0, 0.2)])
def test_inertia_for_a_target(target, w):
    assert inertia_for_alpha(target, 0.4, 0.4, 0.25) == pytest.approx(w, abs=5e-5)


def test_a_rule_built_from_a_target_has_that_alpha():
    assert SymmetricRule.from_alpha(0.7, 0.3, 0.5, Uniform(-0.6, 0.6)).alpha == pytest.approx(0.7)


def test_each_margin_brings_alpha_to_one():
    settings = {"w": 0.1, "c1": 0.4, "c2": 0.3, "variance": 0.25}
    for name, limit in alpha_margins(**settings)._asdict().items():
        assert alpha(**settings | {name: limit}) == pytest.approx(1)


def test_constriction():
    assert constriction_factor(4.1) == pytest.approx(0.7298, abs=5e-5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: inertia_for_alpha(0.5, 0.4, 0.4, 0.25), "No inertia gives"),
        (lambda: alpha(1, 0.4, 0.4, 0.25), "below 1"),
        (lambda: alpha_margins(0.3, 0.4, 0.4, 0.25), "already 1.21"),
        (lambda: constriction_factor(4), "above 4"),
    ],
)
def test_impossible_settings_are_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()
