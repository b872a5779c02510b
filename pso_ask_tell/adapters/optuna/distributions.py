"""Optuna's distributions and values as the core's parameters and codes.

A number is its own code. A choice's code is its index in one distribution, and means nothing in
another: `code_of` is the one way from a user's value to a code.
"""

import math
from functools import lru_cache
from numbers import Real
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from pso_ask_tell.space.discovery import UNFIT
from pso_ask_tell.space.parameters import MAX_INT, Categorical, Float, Int, Parameter

_MAX_FLOAT = 1e307  # the widest range, with headroom, still has a finite width


def parameter_of(distribution: BaseDistribution) -> Parameter:
    """A grid too fine for floats to count through is searched as a continuous range."""
    if isinstance(distribution, CategoricalDistribution):
        return _indices(len(distribution.choices))
    if not isinstance(distribution, FloatDistribution | IntDistribution):
        raise TypeError(
            f"{distribution} is not supported. Use a float, int or categorical distribution."
        )
    low, high, log, step = distribution.low, distribution.high, distribution.log, distribution.step
    if _is_exact_int(distribution):
        return Int(int(low), int(high), log=log, step=int(step or 1))
    low, high = (float(min(max(end, -_MAX_FLOAT), _MAX_FLOAT)) for end in (low, high))
    if isinstance(distribution, IntDistribution) or (step and max(-low, high) / step > MAX_INT):
        step = None
    return Float(low, high, log=log, step=step)


def parameter_around(distribution: BaseDistribution, code: float) -> Parameter:
    """The narrowest parameter of this distribution's kind that holds `code`."""
    parameter = parameter_of(distribution)
    if isinstance(parameter, Int):
        return Int(int(code), int(code), log=parameter.log)
    return Float(code, code, log=parameter.log) if isinstance(parameter, Float) else parameter


def is_alike(one: BaseDistribution, other: BaseDistribution) -> bool:
    """Whether a code means the same in both: they differ at most in bounds and step."""
    if one is other:
        return True
    if isinstance(one, CategoricalDistribution) and isinstance(other, CategoricalDistribution):
        return one == other or _is_same_choice(one.choices, other.choices)
    return _kind(one) == _kind(other)


def is_same(one: BaseDistribution, other: BaseDistribution) -> bool:
    return is_alike(one, other) if isinstance(one, CategoricalDistribution) else one == other


def code_of(distribution: BaseDistribution, value: Any) -> float:
    """`UNFIT` if no distribution of this kind has such a value. Bounds do not count."""
    if isinstance(distribution, CategoricalDistribution):
        try:
            return float(distribution.to_internal_repr(value))
        except ValueError:
            choices = enumerate(distribution.choices)
            return next((float(i) for i, c in choices if _is_same_choice(c, value)), UNFIT)
    try:
        code = float(value)
    except TypeError, ValueError, OverflowError:
        return UNFIT
    _, is_int, is_log = _kind(distribution)
    if not abs(code) <= (MAX_INT if is_int else _MAX_FLOAT):
        return UNFIT
    code = float(round(code)) if is_int else code
    return UNFIT if is_log and code <= 0 else code


def recoded(code: float, source: BaseDistribution, target: BaseDistribution) -> float:
    if code == UNFIT or is_alike(source, target):
        return code
    return code_of(target, source.to_external_repr(code))


def value_of(distribution: BaseDistribution, code: float) -> Any:
    if isinstance(distribution, FloatDistribution):
        return float(min(max(code, distribution.low), distribution.high))
    if not isinstance(distribution, IntDistribution):
        return distribution.to_external_repr(code)
    low, high, step = distribution.low, distribution.high, distribution.step
    # Storages keep an integer as a float, and the float nearest to a huge bound may lie past it.
    if code >= high and float(high) > high:
        code = math.nextafter(high, -math.inf)
    elif code <= low and float(low) < low:
        code = math.nextafter(low, math.inf)
    return min(max(low + (round(code) - low + step // 2) // step * step, low), high)


def allows(distribution: BaseDistribution, code: float) -> bool:
    """Whether Optuna would take this code of an alike distribution."""
    if not isinstance(distribution, FloatDistribution | IntDistribution):
        return True
    steps = (code - distribution.low) / distribution.step if distribution.step else 0
    return distribution.low <= code <= distribution.high and abs(steps - round(steps)) < 1e-8


@lru_cache(maxsize=256)
def _indices(count: int) -> Categorical:
    return Categorical(range(count))


def _is_exact_int(distribution: BaseDistribution) -> bool:
    return (
        isinstance(distribution, IntDistribution)
        and max(-distribution.low, distribution.high) <= MAX_INT
    )


def _kind(distribution: BaseDistribution) -> tuple[type, bool, bool]:
    return type(distribution), _is_exact_int(distribution), getattr(distribution, "log", False)


def _is_same_choice(one: Any, other: Any) -> bool:
    """Equal, but for a trip through JSON, which turns tuples into lists and keys into text."""
    if isinstance(one, tuple | list) and isinstance(other, tuple | list):
        return len(one) == len(other) and all(map(_is_same_choice, one, other, strict=False))
    if isinstance(one, dict) and isinstance(other, dict):
        return _is_same_choice(*([(str(k), v) for k, v in d.items()] for d in (one, other)))
    if isinstance(one, Real) and isinstance(other, Real):
        return bool(one == other or (one != one and other != other))
    return one is other or (one == other) is True
