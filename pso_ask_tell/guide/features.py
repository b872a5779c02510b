"""Unit points as the model sees them."""

import math

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space


class Features:
    """Numbers centred on 0, one-hot bits, and a mark for each number that `known` shows inactive.

    The marks set the branches of a conditional space apart from each other.
    """

    def __init__(self, space: Space, one_hot: OneHot, known: Floats) -> None:
        self._one_hot = one_hot
        self.choice_columns = one_hot.columns
        self._numbers = np.flatnonzero(space.is_free > space.is_categorical)
        is_inactive = np.isnan(known)
        self._marked = self._numbers[is_inactive[:, self._numbers].any(axis=0)]
        columns = np.concatenate([self._numbers, one_hot.owners, self._marked])
        self.owners = space.is_free.cumsum()[columns] - 1
        """Which free parameter each feature is of. Those of one parameter share a length scale."""
        self.is_categorical = space.is_categorical[space.is_free]
        self.dimensions = max(1, np.count_nonzero(space.is_free > is_inactive) / len(known))
        """How many parameters a trial has, on average."""

    def __call__(self, units: Floats) -> Floats:
        numbers = units[:, self._numbers] - 0.5
        numbers[np.isnan(numbers)] = 0
        if len(self.owners) == len(self._numbers):
            return numbers
        bits = self._one_hot.bits(units) * 0.5**0.5  # two choices lie 1 apart
        return np.hstack([numbers, bits, 0.5 * np.isnan(units[:, self._marked])])

    def remoteness(self, points: Floats) -> Floats:
        """−1 at the centre of the numeric ranges, 0 on average, and 2 in their corners."""
        numbers, marks = (
            points[:, : len(self._numbers)],
            points[:, len(self.owners) - len(self._marked) :],
        )
        n_active = (
            len(self._numbers) - 2 * marks.sum(axis=1) if self._marked.size else len(self._numbers)
        )
        squares: Floats = np.einsum("ij,ij->i", numbers, numbers)
        return 12 * squares / np.maximum(n_active, 1) - 1

    def cluster_width(self, units: Floats, centre: Floats) -> float:
        """How far the numbers typically lie from `centre`: about 1 for a uniform scatter."""
        active = self._numbers[~np.isnan(centre[self._numbers])]
        if not active.size:
            return 1.0
        return math.sqrt(12 * np.nanmedian((units[:, active] - centre[active]) ** 2, axis=0).mean())
