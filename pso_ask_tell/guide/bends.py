"""Input warps, which stretch the end of a range where the loss changes fastest.

A bend of b maps u in [0, 1] to log(1 + (eᵇ − 1)u) / b. So 0 changes nothing, a large b is the log
scale that the user left out, and −b does the same from the upper end.
"""

import numpy as np

from pso_ask_tell._types import Floats


class Bends:
    """One bend for each column of unit points."""

    def __init__(self, amounts: Floats) -> None:
        self._is_mirrored = (amounts < 0).astype(float)
        self._sign = 1 - 2 * self._is_mirrored
        self._size = np.maximum(np.abs(amounts), 1e-6)
        self._gain = np.expm1(self._size)

    def __call__(self, units: Floats) -> Floats:
        # Both ways divide by the value at the far end, so that the ends map to themselves exactly.
        share = np.log1p(self._gain * np.abs(units - self._is_mirrored)) / np.log1p(self._gain)
        return self._is_mirrored + self._sign * share

    def undo(self, bent: Floats) -> Floats:
        share = np.expm1(self._size * np.abs(bent - self._is_mirrored)) / self._gain
        return (self._is_mirrored + self._sign * share).clip(0, 1)

    def slopes(self, units: Floats) -> Floats:
        """The derivative of each bent value with respect to its bend."""
        from_end = np.abs(units - self._is_mirrored)
        grown = self._gain * from_end
        return ((grown + from_end) / (1 + grown) - np.log1p(grown) / self._size) / self._size
