"""Finds moves that pass a user's test, even if it allows only a sliver of the space."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats
from pso_ask_tell.optimizer.design import loneliest_first
from pso_ask_tell.optimizer.record import Move, fingerprint
from pso_ask_tell.space.region import Region

Allows = Callable[[Floats], bool]

_MAX_COUNTED = 20_000
_TARGETS = 16
_SHARES = 0.7 ** np.arange(40)  # of the way from an allowed point to a random one


class NothingAllowedError(LookupError):
    """Unlike another `LookupError`, this cannot have come from the user's own test."""


class Filter:
    def __init__(self, allows: Allows, region: Region) -> None:
        self._allows, self._region = allows, region
        self._verdicts: dict[bytes, bool] = {}

    def passed(self, moves: Iterable[Move], known: Floats, rng: Generator) -> Iterator[Move]:
        """The allowed `moves`, then allowed points around the `known` units, then any at all."""
        yield from (move for move in moves if self._is_allowed(move.row))
        yield from map(Move, self._around_allowed(known, rng))
        space = self._region.space
        if space.step[space.is_free].all():
            rows = islice(self._region.all_rows(), _MAX_COUNTED)
            yield from map(Move, filter(self._is_allowed, rows))

    def _around_allowed(self, known: Floats, rng: Generator) -> Floats:
        """Points as far from an allowed one as the test lets them be, the loneliest first."""
        region, width = self._region, known.shape[1]
        landmarks = np.repeat([[0.0], [0.5], [1.0]], width, axis=1)
        starts = region.rows(np.vstack([np.nan_to_num(known, nan=0.5), landmarks]), rng)
        anchors = region.full_space.to_unit(starts[list(map(self._is_allowed, starts))])
        found: list[Floats] = []
        for target in rng.random((_TARGETS if len(anchors) else 0, width)):
            anchor = anchors[rng.integers(len(anchors))]
            path = target + np.nan_to_num(anchor - target) * (1 - _SHARES[:, None])
            found += islice(filter(self._is_allowed, region.rows(path, rng)), 1)
        rows, space = np.reshape(found, (len(found), width)), region.full_space
        return rows[loneliest_first(space.to_unit(rows), known, space)]

    def _is_allowed(self, row: Floats) -> bool:
        if (point := fingerprint(row)) not in self._verdicts:
            self._verdicts[point] = bool(self._allows(row))
        return self._verdicts[point]
