"""Matches earlier values to today's parameters, which may have drifted."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from numbers import Real
from typing import Any

import numpy as np

from pso_ask_tell import _fingerprints
from pso_ask_tell._plain import is_plain
from pso_ask_tell.prior.prior import Point
from pso_ask_tell.space.parameters import Categorical, Ordered, Parameter

Matcher = Callable[[Any], float | None]
"""The code nearest to a value, or None if the parameter has nothing like it."""


def coder(space: Mapping[str, Parameter]) -> Callable[[Point], Point]:
    """Turns a point into the codes of those of its values that fit."""
    matcher = cache(lambda name: _matcher(space[name]))

    def codes(point: Point) -> Point:
        matches = {name: matcher(name)(value) for name, value in point.items() if name in space}
        return {name: code for name, code in matches.items() if code is not None}

    return codes


def _matcher(parameter: Parameter) -> Matcher:
    if not isinstance(parameter, Categorical):  # a number stays as it is, as ranges may yet grow
        return lambda value: float(value) if _is_number(value) else None
    numbers = np.array([c if _is_number(c) else np.inf for c in parameter.choices], float)
    is_a_scale = isinstance(parameter, Ordered) and np.isfinite(numbers).any()

    def match(value: Any) -> float | None:
        if is_a_scale and _is_number(value):
            return float(np.abs(numbers - value).argmin())
        with suppress(ValueError):
            return parameter.encode(value)
        with suppress(ValueError):  # an estimator like the earlier one, though not that object
            if not is_plain(value):
                return float(parameter.fingerprints.index(_fingerprints.of_choice(value)))
        return None

    return match


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
