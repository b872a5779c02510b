"""Mutations: random kicks that free a particle when the swarm's own steps have shrunk."""

from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

from pso_ask_tell import _checks
from pso_ask_tell._types import Floats, Indices
from pso_ask_tell.swarm.flock import Resolution
from pso_ask_tell.swarm.stock import for_one_move


@runtime_checkable
class Mutation(Protocol):
    def kick(self, velocities: Floats, resolution: Resolution, rng: Generator) -> None:
        """Perturb velocities in place."""


@dataclass(frozen=True)
class NoMutation:
    """Leave every move as the rule made it."""

    def kick(self, velocities: Floats, resolution: Resolution, rng: Generator) -> None:
        """Leave `velocities` as they are. `resolution` and `rng` are not used."""


@dataclass(frozen=True)
class GaussianKick:
    """Add normal noise to about `rate` coordinates of each move.

    Args:
        low, high: The bounds of a kick's log-uniform scale, as shares of a coordinate's range.
    """

    rate: float = 1.0
    low: float = 0.01
    high: float = 0.5

    def __post_init__(self) -> None:
        _checks.positive("rate", self.rate)
        _checks.real("high", self.high, _checks.positive("low", self.low), 1)

    def kick(self, velocities: Floats, resolution: Resolution, rng: Generator) -> None:
        """Kick `velocities` in place from `rng`, at scales no finer than the `resolution`."""
        size = velocities.size
        places, kicks = for_one_move(
            self, velocities.shape, rng, lambda moves: self._draw(moves, size, resolution, rng)
        )
        velocities.put(places, velocities.take(places) + kicks)

    def _draw(
        self, moves: int, size: int, resolution: Resolution, rng: Generator
    ) -> list[tuple[Indices, Floats]]:
        """For each move, the places among its `size` velocities that are kicked, and how hard."""
        counts = rng.poisson(min(self.rate / resolution.dimensions, 1) * size, moves)
        ends = [0, *accumulate(counts.tolist())]
        draws = rng.random((2, ends[-1]))
        places = (draws[0] * size).astype(np.intp)
        scales = self.low * (self.high / self.low) ** draws[1]
        kicks = np.maximum(scales, resolution.cell[places % len(resolution.cell)])
        kicks *= rng.standard_normal(ends[-1])
        return [(places[start:end], kicks[start:end]) for start, end in pairwise(ends)]
