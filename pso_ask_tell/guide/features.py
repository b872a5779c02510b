"""Unit points as the model sees them."""

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space


class Features:
    """Numbers centred on 0, then one-hot bits. An inactive parameter is all zeros."""

    def __init__(self, space: Space) -> None:
        self._numbers = np.flatnonzero(space.is_free & ~space.is_categorical)
        self._one_hot = OneHot(space)
        columns, self.owners = np.unique(
            np.concatenate([self._numbers, self._one_hot.owners]), return_inverse=True
        )
        """`owners` numbers the parameter of each feature: bits of one share a length scale."""
        self.is_categorical = space.is_categorical[columns]

    def __call__(self, units: Floats) -> Floats:
        numbers = units[:, self._numbers] - 0.5
        numbers[np.isnan(numbers)] = 0
        if not self._one_hot.width:
            return numbers
        return np.hstack([numbers, self._one_hot.bits(units) * 0.5**0.5])  # choices lie 1 apart

    def remoteness(self, features: Floats) -> Floats:
        """−1 at the centre of the numeric ranges, 0 on average, and 2 in their corners."""
        numbers = features[:, : len(self._numbers)]
        squares: Floats = np.einsum("ij,ij->i", numbers, numbers)
        return squares * (12 / max(len(self._numbers), 1)) - 1
