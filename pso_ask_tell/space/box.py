"""A finite range for numbers that may have no bounds, which grows as the search needs it."""

import numpy as np
from numpy.typing import ArrayLike

from pso_ask_tell._types import Floats
from pso_ask_tell.space.parameters import MAX_INT, Float, Int, Parameter

_FIRST_RADIUS = 3  # in sigmas
_INSET = 1e-12  # some hosts' transforms are infinite at a bound, or round past it


class Box:
    """One range a number: its own bounds where it has them (not NaN), or else around `initial`."""

    def __init__(
        self,
        initial: Floats,
        lower: Floats,
        upper: Floats,
        sigma: Floats,
        *,
        is_log: bool,
        is_integer: bool,
    ) -> None:
        self.initial, self._is_log, self._is_integer = initial, is_log, is_integer
        self._centre = self._scaled(initial)
        lower, upper = (self._scaled(bound) for bound in (lower, upper))
        lower, upper = np.where(lower > upper, (upper, lower), (lower, upper))
        self._is_open = ~np.isfinite([lower, upper])
        limit = float(self._scaled(MAX_INT if is_integer else 1e150))
        self._lower = np.where(self._is_open[0], 0 if is_log and is_integer else -limit, lower)
        self._upper = np.where(self._is_open[1], limit, upper)
        self._radius = np.maximum(_FIRST_RADIUS * sigma, is_integer)

    def parameters(self) -> list[Parameter]:
        pairs = zip(*(edge.tolist() for edge in self._edges()), strict=True)
        if self._is_integer:
            return [Int(int(low), int(high), log=self._is_log) for low, high in pairs]
        return [Float(low, high, log=self._is_log) for low, high in pairs]

    def nearest(self, values: ArrayLike) -> list[float]:
        return np.ravel(values).clip(*self._edges()).tolist()

    def settable(self, values: Floats) -> Floats:
        """`values`, held a hair inside the true bounds."""
        low, high = self._unscaled(self._lower), self._unscaled(self._upper)
        inset = _INSET * np.where(
            self._is_open, 0, np.abs([low, high]) + (not self._is_log) * self._radius
        )
        return values.clip(low + inset[0], high - inset[1])

    def make_room(self, values: ArrayLike, reach: float) -> bool:
        """Widen where `values` lie past the share `reach` of an open side. Say whether any do."""
        offsets = self._scaled(np.ravel(values)).clip(self._lower, self._upper) - self._centre
        is_open = np.where(offsets < 0, *self._is_open)
        is_tight = is_open & (np.abs(offsets) > reach * self._radius)
        self._radius = np.where(is_tight, 3 * np.abs(offsets), self._radius)
        return bool(is_tight.any())

    def _edges(self) -> tuple[Floats, Floats]:
        low = np.where(
            self._is_open[0], np.maximum(self._centre - self._radius, self._lower), self._lower
        )
        high = np.where(
            self._is_open[1], np.minimum(self._centre + self._radius, self._upper), self._upper
        )
        low, high = self._unscaled(low), self._unscaled(high)
        if self._is_integer:
            return np.ceil(low - 1e-6), np.minimum(np.floor(high + 1e-6), MAX_INT)
        return low, high

    def _scaled(self, values: ArrayLike) -> Floats:
        values = np.asarray(values, float)
        with np.errstate(divide="ignore"):
            return np.log(values) if self._is_log else values

    def _unscaled(self, values: Floats) -> Floats:
        return np.exp(values) if self._is_log else values
