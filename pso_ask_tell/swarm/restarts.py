"""Restart rules: when a swarm gives up its personal bests and scatters again."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from pso_ask_tell import _checks
from pso_ask_tell.swarm.flock import Flock


@runtime_checkable
class Restart(Protocol):
    def is_due(self, flock: Flock) -> bool: ...


@dataclass(frozen=True)
class NoRestart:
    """Never scatter the swarm again."""

    def is_due(self, flock: Flock) -> bool:
        """False, whatever the swarm's state, `flock`."""
        return False


@dataclass(frozen=True)
class RestartOnStagnation:
    """Restart after `patience` generations without a better loss. The best found is kept."""

    patience: int = 50

    def __post_init__(self) -> None:
        _checks.integer("patience", self.patience, 1)

    def is_due(self, flock: Flock) -> bool:
        """Whether the swarm's state, `flock`, has stalled for long enough."""
        return flock.stalled >= self.patience
