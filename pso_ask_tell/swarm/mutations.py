"""Mutations: random kicks that free a particle when the swarm's own steps have shrunk."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

from pso_ask_tell import _checks
from pso_ask_tell._types import Floats
from pso_ask_tell.swarm.flock import Resolution


@runtime_checkable
class Mutation(Protocol):
    def kick(self, velocities: Floats, resolution: Resolution, rng: Generator) -> None:
        """Perturb velocities in place."""


@dataclass(frozen=True)
class NoMutation:
    def kick(self, velocities: Floats, resolution: Resolution, rng: Generator) -> None:
        pass


@dataclass(frozen=True)
class GaussianKick:
    """Kick about `rate` coordinates of each move, at a scale log-uniform in [low, high]."""

    rate: float = 1.0
    low: float = 0.01
    high: float = 0.5

    def __post_init__(self) -> None:
        _checks.positive("rate", self.rate)
        _checks.real("high", self.high, _checks.positive("low", self.low), 1)

    def kick(self, velocities: Floats, resolution: Resolution, rng: Generator) -> None:
        count = rng.poisson(min(self.rate / resolution.dimensions, 1) * velocities.size)
        draws = rng.random((2, count))
        places = (draws[0] * velocities.size).astype(np.intp)
        scales = self.low * (self.high / self.low) ** draws[1]
        scales = np.maximum(scales, resolution.cell[places % velocities.shape[1]])
        velocities.put(places, velocities.take(places) + scales * rng.standard_normal(count))
