"""Distributions of the random factors r1 and r2 that scale a particle's two pulls."""

import math
from dataclasses import dataclass
from typing import Protocol

from numpy.random import Generator

from pso_ask_tell import _checks
from pso_ask_tell._types import Floats
from pso_ask_tell.swarm.arrays import LARGEST_SHORT, random_shorts


class Factors(Protocol):
    @property
    def mean(self) -> float: ...

    @property
    def variance(self) -> float: ...

    def draw(self, scale: float, shape: tuple[int, ...], rng: Generator) -> Floats:
        """Return `scale` times random factors that broadcast to (particles, dimensions)."""


@dataclass(frozen=True)
class Uniform:
    """Factors from `low` to `high`, in 65,536 even steps. `Uniform(-a, a)` is symmetric."""

    low: float = 0.0
    high: float = 1.0

    def __post_init__(self) -> None:
        _checks.real("high", self.high, _checks.real("low", self.low))

    @property
    def mean(self) -> float:
        """The middle of the range."""
        return (self.low + self.high) / 2

    @property
    def variance(self) -> float:
        """The square of the range's width, over 12."""
        return (self.high - self.low) ** 2 / 12

    def draw(self, scale: float, shape: tuple[int, ...], rng: Generator) -> Floats:
        """Return an array of this `shape`: `scale` times factors drawn from `rng`."""
        factors = random_shorts(shape, rng).astype(float)
        factors *= scale * (self.high - self.low) / LARGEST_SHORT
        if self.low:
            factors += scale * self.low
        return factors


@dataclass(frozen=True)
class Normal:
    """Symmetric factors from a normal distribution of this `variance`."""

    variance: float = 0.25

    def __post_init__(self) -> None:
        _checks.positive("variance", self.variance)

    @property
    def mean(self) -> float:
        """Always 0."""
        return 0.0

    def draw(self, scale: float, shape: tuple[int, ...], rng: Generator) -> Floats:
        """Return an array of this `shape`: `scale` times factors drawn from `rng`."""
        factors = rng.standard_normal(shape)
        factors *= scale * math.sqrt(self.variance)
        return factors
