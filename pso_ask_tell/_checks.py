"""Argument checks whose errors name the argument and what it must be."""

import math
from numbers import Integral, Real


def real(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a finite float in [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    number = float(value)
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, not {value!r}.")
    _require_range(name, number, low, high)
    return number


def positive(name: str, value: object) -> float:
    """Return `value` as a finite float above zero."""
    number = real(name, value)
    if number <= 0:
        raise ValueError(f"{name} must be above 0, not {value!r}.")
    return number


def integer(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> int:
    """Return `value` as an int in [low, high]."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"{name} must be an integer, not {value!r}.")
    _require_range(name, int(value), low, high)
    return int(value)


def _require_range(name: str, value: float, low: float, high: float) -> None:
    if value < low:
        raise ValueError(f"{name} must be at least {low:,}, not {value!r}.")
    if value > high:
        raise ValueError(f"{name} must be at most {high:,}, not {value!r}.")
