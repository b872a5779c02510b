"""Unit points as the model sees them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED, ByWidth
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space


class Points(NamedTuple):
    coordinates: Floats
    """The numbers in [0, 1], then one-hot bits, then marks for inactive numbers."""
    remoteness: Floats
    """−1 at the centre of the numeric ranges, 0 on average, and 2 in their corners."""
    slopes: Floats
    """The terms of a trend: a line for each coordinate, and a parabola for each number."""
    earliness: Floats
    """The log of how much longer a whole training is. 0 for a final loss."""
    earlier: Floats
    """What each earlier search predicts."""


class Features:
    """The marks, one for each number that `known` shows inactive, set branches apart."""

    def __init__(
        self,
        space: Space,
        one_hot: OneHot,
        known: Floats,
        earlier: Callable[[Floats], Floats] | None = None,
    ) -> None:
        self._earlier = earlier
        self.width, self._one_hot = len(space), one_hot
        self.choice_columns = one_hot.columns
        self.numbers = np.flatnonzero(space.is_free > space.is_categorical)
        self.is_fine = space.cell[self.numbers] < TUNED.hugging / 2
        """Which numbers have values enough to hug an end."""
        self._switches = one_hot.columns[one_hot.sizes == 2]
        is_inactive = np.isnan(known)
        self._marked = self.numbers[is_inactive[:, self.numbers].any(axis=0)]
        columns = np.concatenate([self.numbers, one_hot.owners, self._marked])
        self.owners = space.is_free.cumsum()[columns] - 1
        """Which free parameter each coordinate is of. Those of one share a length scale."""
        shared = np.full(int(len(self.owners) > len(self.numbers)), -1)
        self.slope_owners = np.concatenate([self.owners[: len(self.numbers)], self.owners, shared])
        """The same for each term of the trend, and −1 for the one that switches share."""
        self.is_categorical = space.is_categorical[space.is_free]
        self.dimensions = max(1, np.count_nonzero(space.is_free > is_inactive) / len(known))
        """How many parameters a trial has, on average."""
        branches = max(1, len(self.is_categorical) / self.dimensions)
        self._numbers_a_branch = len(self.numbers) / branches
        self.crowding = min(max(branches, len(self.numbers) / TUNED.uncrowded), TUNED.max_crowding)
        """How thinly the branches of a conditional space, or many numbers, spread the trials."""

    def by_width(self, constant: ByWidth) -> float:
        return float(np.interp(self._numbers_a_branch, TUNED.wide_at, constant))

    def __call__(self, units: Floats, earliness: Floats | None = None) -> Points:
        coordinates = numbers = units[:, self.numbers]
        is_inactive = np.isnan(numbers)
        numbers[is_inactive] = 0.5
        offsets = numbers - 0.5
        parabolas = 12 * offsets**2 - 1
        parabolas[is_inactive] = 0
        n_active = np.maximum(numbers.shape[1] - is_inactive.sum(axis=1), 1)
        terms = [offsets, TUNED.curvature * parabolas]
        if len(self.owners) > len(self.numbers):
            bits = self._one_hot.bits(units) * 0.5**0.5  # two choices lie 1 apart
            marks = 0.5 * np.isnan(units[:, self._marked])
            coordinates = np.hstack([numbers, bits, marks])
            # Switches often act alike, as when only so many may be on, so they share a slope too.
            switches_on = np.nansum(units[:, self._switches] - 0.5, axis=1, keepdims=True)
            terms += [TUNED.choice_slope * bits, marks, switches_on]
        slopes = np.hstack(terms) * math.sqrt(4 / self.dimensions)
        earliness = np.zeros(len(units)) if earliness is None else earliness
        earlier = self._earlier(units) if self._earlier else units[:, :0]
        return Points(coordinates, parabolas.sum(axis=1) / n_active, slopes, earliness, earlier)
