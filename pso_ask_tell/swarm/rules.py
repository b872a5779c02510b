"""Velocity rules. Most are v ← w·v + c1·r1(p − x) + c2·r2(g − x) with other constants."""

import math
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from pso_ask_tell import _checks, theory
from pso_ask_tell._types import Floats, Indices
from pso_ask_tell.swarm.arrays import LARGEST_SHORT, is_within, random_shorts
from pso_ask_tell.swarm.factors import Factors, Normal, Uniform
from pso_ask_tell.swarm.flock import Flock, Movers
from pso_ask_tell.swarm.stock import for_one_move

_LARGEST_WEIGHT = 1e6  # far past any useful value, and far from overflow


@dataclass(frozen=True)
class InertiaRule:
    """Shi and Eberhart's rule: v ← w·v + c1·r1(p − x) + c2·r2(g − x).

    x is a particle's position, v its velocity, p its own best and g its leader's best. Subclass
    this and override `velocity` for a rule of your own.

    Args:
        w: The inertia, which is the share of its velocity that a particle keeps.
        c1, c2: The strengths of the pulls towards p and towards g.
        factors: The distribution of r1 and r2: a `Uniform` or a `Normal`.
    """

    w: float = 0.729
    c1: float = 1.494
    c2: float = 1.494
    factors: Factors = field(default_factory=Uniform)

    def __post_init__(self) -> None:
        for name in ("w", "c1", "c2"):
            _checks.real(name, getattr(self, name), 0, _LARGEST_WEIGHT)

    def velocity(
        self, carried: Floats, to_own_best: Floats, to_leader: Floats, rng: Generator
    ) -> Floats:
        """Return new velocities, one row a particle. The arrays may be overwritten.

        Args:
            carried, to_own_best, to_leader: w·v, p − x and g − x, in the unit cube.
            rng: The generator to draw from.
        """
        to_own_best *= self.factors.draw(self.c1, carried.shape, rng)
        to_leader *= self.factors.draw(self.c2, carried.shape, rng)
        carried += to_own_best
        carried += to_leader
        return carried

    def accelerate(self, flock: Flock, movers: Movers, rng: Generator) -> None:
        """Internal: update the movers' velocities in place."""
        positions, velocities, own_bests, leaders = movers
        velocities *= flock.inertia
        updated = self.velocity(velocities, own_bests - positions, leaders - positions, rng)
        if updated is not velocities:
            velocities[:] = updated

    def advance(self, positions: Floats, velocities: Floats, limit: float, rng: Generator) -> None:
        """Internal: hold the velocities to the speed limit and move by them, in place."""
        _clamp(velocities, limit)
        positions += velocities


@dataclass(frozen=True)
class OriginalRule(InertiaRule):
    """Kennedy and Eberhart's 1995 rule. Nothing damps it, so give it a tight speed limit.

    Args:
        w, c1, c2, factors: As in `InertiaRule`.
    """

    w: float = 1.0
    c1: float = 2.0
    c2: float = 2.0


@dataclass(frozen=True)
class ConstrictionRule(InertiaRule):
    """Clerc and Kennedy's rule: the original update, scaled by χ(c1 + c2).

    Args:
        w, c1, c2, factors: As in `InertiaRule`. c1 + c2 must be above 4.
    """

    w: float = 1.0
    c1: float = 2.05
    c2: float = 2.05

    def __post_init__(self) -> None:
        super().__post_init__()
        theory.constriction_factor(self.c1 + self.c2)

    def velocity(
        self, carried: Floats, to_own_best: Floats, to_leader: Floats, rng: Generator
    ) -> Floats:
        velocities = super().velocity(carried, to_own_best, to_leader, rng)
        velocities *= theory.constriction_factor(self.c1 + self.c2)
        return velocities


@dataclass(frozen=True)
class SymmetricRule(InertiaRule):
    """The inertia rule with zero-mean factors. The defaults are the paper's, with α = 0.8.

    Args:
        w, c1, c2, factors: As in `InertiaRule`. The factors' mean must be 0.
    """

    w: float = 0.0938
    c1: float = 0.4
    c2: float = 0.4
    factors: Factors = field(default_factory=Normal)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.factors.mean != 0:
            raise ValueError(
                f"Symmetric factors have mean 0, but {self.factors} has {self.factors.mean}. "
                "Use Normal(variance) or Uniform(-a, a), or InertiaRule for other factors."
            )

    @property
    def alpha(self) -> float:
        """These settings' α, as the function `alpha` gives it."""
        return theory.alpha(self.w, self.c1, self.c2, self.factors.variance)

    @classmethod
    def from_alpha(
        cls, target: float, c1: float = 0.4, c2: float = 0.4, factors: Factors = Normal()
    ) -> Self:
        """Build the rule with these `c1`, `c2` and `factors` whose inertia gives α = `target`."""
        rule = cls(c1=c1, c2=c2, factors=factors)
        return replace(rule, w=theory.inertia_for_alpha(target, c1, c2, factors.variance))


@dataclass(frozen=True)
class DifferentialRule(InertiaRule):
    """From its own best p, a particle steps by w·v + r(c1(a − b) + c2(g − p)).

    a and b are the bests of two random particles, as in differential evolution, so steps take the
    size and slant of the valley that the swarm lies in. r is one factor a particle, a random part
    of the coordinates takes no new step, and v carries on only after a step that paid.

    Args:
        w: The inertia.
        c1, c2: The weights of a − b, and of the pull towards the leader's best, g.
        factors: The distribution of r.
    """

    w: float = 0.8
    c1: float = 1.0
    c2: float = 1.0
    factors: Factors = field(default_factory=lambda: Uniform(0.5, 1.0))

    def accelerate(self, flock: Flock, movers: Movers, rng: Generator) -> None:
        positions, velocities, own_bests, leaders = movers
        shape, bests = positions.shape, flock.best_positions
        partners, gains = for_one_move(
            self, shape, rng, lambda moves: self._draw(moves, shape, len(bests), rng)
        )
        pair = bests.take(partners, axis=0)
        step, pull = pair[0], pair[1]
        step -= pull
        np.subtract(leaders, own_bests, out=pull)
        if self.c1 != 1 or self.c2 != 1:
            step *= self.c1
            pull *= self.c2
        step += pull
        step *= gains
        np.putmask(velocities, positions != own_bests, 0)
        velocities *= flock.inertia
        velocities += step
        positions[...] = own_bests

    def _draw(
        self, moves: int, shape: tuple[int, ...], n_bests: int, rng: Generator
    ) -> list[tuple[Indices, Floats]]:
        """For each move, every particle's a and b, and its r or 0 for each coordinate."""
        count, dimensions = shape
        draws = rng.random((3, moves * count))
        partners = (draws[:2] * n_bests).astype(np.intp).reshape(moves, 2, count)
        factors = self.factors.draw(1, (moves * count, 1), rng)
        # Each particle leaves out between half of its coordinates and none.
        skipped = (np.maximum(0.7 * draws[2, :, None] - 0.2, 0) * LARGEST_SHORT).astype(np.uint16)
        gains = (random_shorts((moves * count, dimensions), rng) >= skipped).astype(float)
        gains *= factors
        return list(zip(partners, gains.reshape(moves, *shape), strict=True))


@dataclass(frozen=True)
class BinaryRule(InertiaRule):
    """Binary PSO: a velocity, held to ±`clamp`, is the log-odds that its bit is 1.

    Args:
        w, c1, c2, factors: As in `InertiaRule`.
    """

    w: float = 1.0
    c1: float = 2.0
    c2: float = 2.0
    clamp: float = 4.0

    def __post_init__(self) -> None:
        super().__post_init__()
        _checks.positive("clamp", self.clamp)

    def velocity(
        self, carried: Floats, to_own_best: Floats, to_leader: Floats, rng: Generator
    ) -> Floats:
        return _clamp(super().velocity(carried, to_own_best, to_leader, rng), self.clamp)

    def advance(self, positions: Floats, velocities: Floats, limit: float, rng: Generator) -> None:
        np.less(rng.random(positions.shape), expit(velocities), out=positions)


def _clamp(velocities: Floats, limit: float) -> Floats:
    if not is_within(velocities, -limit, limit):
        velocities.clip(-limit, limit, out=velocities)
        if math.isnan(velocities.item(velocities.argmax())):  # positions stay finite under any rule
            np.nan_to_num(velocities, copy=False)
    return velocities
