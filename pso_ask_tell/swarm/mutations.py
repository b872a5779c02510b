"""Mutations: random kicks that free a particle when the swarm's own steps have shrunk."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

from pso_ask_tell import _checks
from pso_ask_tell._types import Floats


class Grain(NamedTuple):
    """What a mutation needs to know of the space."""

    dimensions: int
    """How many coordinates affect the loss at a time."""
    cell: Floats
    """For each coordinate, the step that reaches its next value; 0 if it is continuous."""


@runtime_checkable
class Mutation(Protocol):
    def kick(self, velocities: Floats, grain: Grain, rng: Generator) -> None:
        """Perturb velocities in place."""


@dataclass(frozen=True)
class NoMutation:
    def kick(self, velocities: Floats, grain: Grain, rng: Generator) -> None:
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

    def kick(self, velocities: Floats, grain: Grain, rng: Generator) -> None:
        moves, axes = np.nonzero(rng.random(velocities.shape) < self.rate / grain.dimensions)
        scales = np.exp(rng.uniform(math.log(self.low), math.log(self.high), len(velocities)))
        scales = np.maximum(scales[moves], grain.cell[axes])
        velocities[moves, axes] += scales * rng.standard_normal(len(moves))
