"""The categorical columns of unit points, as groups of bits."""

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.space.space import Space


class OneHot:
    def __init__(self, space: Space) -> None:
        self.columns = np.flatnonzero(space.is_categorical & space.is_free)
        self.sizes = space.high[self.columns].astype(np.intp) + 1
        self.starts = self.sizes.cumsum() - self.sizes
        self.width = int(self.sizes.sum())
        self.owners = np.repeat(self.columns, self.sizes)
        """The column that each bit belongs to."""
        self._bit_sizes = np.repeat(self.sizes, self.sizes)
        self._bit_choices = np.arange(self.width) - np.repeat(self.starts, self.sizes)

    def bits(self, units: Floats) -> Floats:
        """An inactive parameter has no bit set."""
        chosen = np.floor(units[..., self.owners] * self._bit_sizes)
        return (chosen == self._bit_choices).astype(float)
