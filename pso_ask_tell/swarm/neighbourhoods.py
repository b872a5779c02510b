"""Neighbourhoods: whose personal best each particle follows."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol, runtime_checkable

import numpy as np

from pso_ask_tell import _checks
from pso_ask_tell._types import Floats, Indices


@runtime_checkable
class Neighbourhood(Protocol):
    def leaders(self, losses: Floats) -> Indices | int:
        """Return the index of each particle's leader, or one index for all. Lower is better."""


@dataclass(frozen=True)
class GlobalBest:
    """Every particle follows the best of the whole swarm."""

    def leaders(self, losses: Floats) -> int:
        """The index of the lowest of the particles' best `losses`."""
        return int(losses.argmin())


@dataclass(frozen=True)
class Elite:
    """The best `share` of the swarm lead, each an equal part of it."""

    share: float = 0.2

    def __post_init__(self) -> None:
        _checks.real("share", self.share, 0, 1)

    def leaders(self, losses: Floats) -> Indices:
        """The index of each particle's leader, given the particles' best `losses`."""
        return losses.argsort()[_leading_ranks(len(losses), self.share)]


@lru_cache(maxsize=16)
def _leading_ranks(count: int, share: float) -> Indices:
    return np.arange(count) % max(1, int(share * count))


@dataclass(frozen=True)
class Ring:
    """Each particle follows the best of itself and `reach` neighbours on either side."""

    reach: int = 1

    def __post_init__(self) -> None:
        _checks.integer("reach", self.reach, 1)

    def leaders(self, losses: Floats) -> Indices:
        """The index of each particle's leader, given the particles' best `losses`."""
        particles = np.arange(len(losses))
        reach = min(self.reach, len(losses) // 2)
        neighbours = (particles[:, None] + np.arange(-reach, reach + 1)) % len(losses)
        return neighbours[particles, losses[neighbours].argmin(axis=1)]


@dataclass(frozen=True)
class SelfOnly:
    """Each particle follows only its own best."""

    def leaders(self, losses: Floats) -> Indices:
        """Each particle's own index, whatever the `losses`."""
        return np.arange(len(losses))
