"""A region of booleans in which between one and `cap` are true."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats
from pso_ask_tell.space.parameters import Bool
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space


class Subsets(Region):
    def __init__(self, names: Iterable[str], cap: int) -> None:
        space = Space(dict.fromkeys(names, Bool()))
        super().__init__(space, space)
        self.cap = cap

    def rows(self, units: Floats, rng: Generator) -> Floats:
        """Drop random members of a subset that is too large, and add one to an empty one."""
        rows = super().rows(units, rng)
        members_first = np.argsort(rng.random(rows.shape) - rows, axis=1)
        np.put_along_axis(rows, members_first[:, self.cap :], 0, axis=1)
        np.put_along_axis(rows, members_first[:, :1], 1, axis=1)
        return rows

    def all_rows(self) -> Iterator[Floats]:
        for count in range(1, self.cap + 1):
            for members in combinations(range(len(self.space)), count):
                row = np.zeros(len(self.space))
                row[list(members)] = 1
                yield row
