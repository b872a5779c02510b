"""The state of a swarm's particles, in the unit cube."""

import math
from typing import Any, NamedTuple

import numpy as np

from pso_ask_tell._types import Floats


class Resolution(NamedTuple):
    """What a mutation needs to know of the space."""

    dimensions: int
    """How many coordinates affect the loss at a time."""
    cell: Floats
    """For each coordinate, the step that reaches its next value; 0 if it is continuous."""


Grain = Resolution
"""Its name in swarms pickled by version 0.1."""


class Movers(NamedTuple):
    """Some particles about to move, one a row. `leaders` may be one row for all."""

    positions: Floats
    velocities: Floats
    own_bests: Floats
    leaders: Floats


class Flock:
    """What the parts of `Dynamics` read and change. Arrays have one row a particle."""

    def __init__(self, positions: Floats, inertia: float) -> None:
        self.positions = positions
        self.velocities = np.zeros_like(positions)
        self.best_positions = positions.copy()
        self.best_losses: Floats = np.full(len(positions), np.inf)
        self.resolution = Resolution(positions.shape[1], np.zeros(positions.shape[1]))
        self.inertia = inertia
        self.generation = 0
        self.best_loss = math.inf
        self.last_gain = 0.0
        """How much the last generation lowered the best loss."""
        self.stalled = 0
        """Generations since the best loss last fell."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, "resolution" if name == "grain" else name, value)

    @property
    def spread(self) -> float:
        """The positions' variance, averaged over coordinates. A uniform scatter has 1/12."""
        return float(self.positions.var(axis=0).mean()) if self.positions.size else 0.0

    def close_generation(self, best_loss: float) -> None:
        self.last_gain = self.best_loss - best_loss if best_loss < self.best_loss else 0.0
        self.stalled = 0 if self.last_gain else self.stalled + 1
        self.best_loss = best_loss
        self.generation += 1

    def forget(self) -> None:
        """Drop all velocities and personal bests, as for a restart."""
        self.velocities[:] = 0
        self.best_losses[:] = self.best_loss = math.inf
        self.stalled = 0
