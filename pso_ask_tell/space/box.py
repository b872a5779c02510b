"""A finite range for numbers that may have no bounds, which grows as the search needs it."""

import numpy as np
from numpy.typing import ArrayLike

from pso_ask_tell._types import Floats, Mask
from pso_ask_tell.space.parameters import MAX_INT, Float, Int, Parameter

_FIRST_RADIUS = 3  # in sigmas
_LOOSE = 10  # a bound more sigmas away than this says little of where to look
_LOOSE_IF_UNIFORM = 2000  # the width, in sigmas, at which a whole range grows too coarse to search


class Box:
    """One range a number: its own bounds where they are near, or else around `initial`.

    A side whose bound is infinite or loose is *open*, and grows up to that bound. `is_uniform` says
    that the whole of the bounds was meant to be sampled, so only far wider ones count as loose.
    """

    is_uniform = False  # for the boxes that the first release pickled

    def __init__(
        self,
        initial: Floats,
        lower: Floats,
        upper: Floats,
        sigma: Floats,
        *,
        is_log: bool,
        is_integer: bool,
        is_uniform: bool,
    ) -> None:
        self.initial, self._is_log, self._is_integer = initial, is_log, is_integer
        self._centre = self._scaled(initial)
        lower, upper = (self._scaled(bound) for bound in (lower, upper))
        sigma = np.maximum(sigma, is_integer / _FIRST_RADIUS)
        is_whole = is_uniform & (upper - lower <= _LOOSE_IF_UNIFORM * sigma)
        is_far = np.abs(np.array([lower, upper]) - self._centre) > _LOOSE * sigma
        self._is_open = is_far & ~is_whole
        self.is_uniform = is_uniform
        limit = float(self._scaled(MAX_INT if is_integer else 1e150))
        self._lower = np.where(np.isfinite(lower), lower, 0 if is_log and is_integer else -limit)
        self._upper = np.where(np.isfinite(upper), upper, limit)
        self._radius = _FIRST_RADIUS * sigma

    def parameters(self) -> list[Parameter]:
        pairs = zip(*(edge.tolist() for edge in self._edges()), strict=True)
        if self._is_integer:
            return [Int(int(low), int(high), log=self._is_log) for low, high in pairs]
        return [Float(low, high, log=self._is_log) for low, high in pairs]

    def nearest(self, values: ArrayLike) -> list[float]:
        return np.ravel(values).clip(*self._edges()).tolist()

    @property
    def needs_probes(self) -> bool:
        """Whether some of the bounds that were meant to be sampled still lie outside."""
        short = np.abs(np.array([self._lower, self._upper]) - self._centre) > self._radius
        return self.is_uniform and bool((self._is_open & short).any())

    def is_past(self, values: ArrayLike, reach: float) -> Mask:
        """Which `values` lie past the share `reach` of an open side."""
        offsets = self._offsets(values)
        is_open: Mask = np.where(offsets < 0, self._is_open[0], self._is_open[1])
        return is_open & (np.abs(offsets) > reach * self._radius)

    def make_room(self, values: ArrayLike, reach: float) -> bool:
        """Widen where `values` lie past the share `reach` of an open side. Say whether any do."""
        is_tight = self.is_past(values, reach)
        self._radius = np.where(is_tight, 3 * np.abs(self._offsets(values)), self._radius)
        return bool(is_tight.any())

    def _offsets(self, values: ArrayLike) -> Floats:
        return self._scaled(np.ravel(values)).clip(self._lower, self._upper) - self._centre

    def _edges(self) -> tuple[Floats, Floats]:
        low = np.where(
            self._is_open[0], np.maximum(self._centre - self._radius, self._lower), self._lower
        )
        high = np.where(
            self._is_open[1], np.minimum(self._centre + self._radius, self._upper), self._upper
        )
        low, high = self._unscaled(low), self._unscaled(high)
        if self._is_integer:
            return np.ceil(low - 1e-6), np.floor(high + 1e-6)
        return low, high

    def _scaled(self, values: ArrayLike) -> Floats:
        values = np.asarray(values, float)
        with np.errstate(divide="ignore"):
            return np.log(values) if self._is_log else values

    def _unscaled(self, values: Floats) -> Floats:
        return np.exp(values) if self._is_log else values
