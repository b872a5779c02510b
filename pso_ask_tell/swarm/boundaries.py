"""Boundary rules: what happens to a particle that leaves the unit cube."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats


@runtime_checkable
class Boundary(Protocol):
    def confine(self, positions: Floats, velocities: Floats, rng: Generator) -> None:
        """Bring positions from [−1, 2] back into [0, 1], in place. Called if any has left."""


@dataclass(frozen=True)
class Clip:
    """Stop at the wall and keep the velocity. Favours the walls."""

    def confine(self, positions: Floats, velocities: Floats, rng: Generator) -> None:
        """Clip `positions` to the unit cube, in place. `velocities` and `rng` are not used."""
        positions.clip(0.0, 1.0, out=positions)


@dataclass(frozen=True)
class Reflect:
    """Bounce off the wall like a billiard ball, which favours no part of the box."""

    def confine(self, positions: Floats, velocities: Floats, rng: Generator) -> None:
        """Turn `positions` and `velocities` back at the walls, in place. `rng` is not used."""
        nearest = positions.clip(0.0, 1.0)
        velocities *= 1 - 2 * (nearest != positions).view(np.int8)
        nearest *= 2
        np.subtract(nearest, positions, out=positions)


@dataclass(frozen=True)
class Redraw:
    """Draw each coordinate that left afresh, at rest. Slow to reach an optimum on a wall."""

    def confine(self, positions: Floats, velocities: Floats, rng: Generator) -> None:
        """Draw stray `positions` again from `rng`, and zero their `velocities`, in place."""
        outside = (positions < 0) | (positions > 1)
        positions[outside] = rng.random(np.count_nonzero(outside))
        velocities[outside] = 0
