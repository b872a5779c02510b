"""Speed limits: the longest step along any coordinate, as a share of the box's width."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from pso_ask_tell import _checks


@runtime_checkable
class SpeedLimit(Protocol):
    def at(self, generation: int) -> float:
        """Return the limit for this generation, in [0, 1]."""


@dataclass(frozen=True)
class ConstantLimit:
    """Hold each step along a coordinate to this `share` of its range."""

    share: float = 1.0

    def __post_init__(self) -> None:
        _checks.real("share", _checks.positive("share", self.share), high=1)

    def at(self, generation: int) -> float:
        """The limit, which is the same in every `generation`."""
        return self.share


@dataclass(frozen=True)
class DecayingLimit:
    """Shrink from `start` by the factor `decay` each generation, down to `end`.

    The limit is the longest step along a coordinate, as a share of its range.
    """

    start: float = 1.0
    end: float = 0.01
    decay: float = 0.99

    def __post_init__(self) -> None:
        _checks.real("start", self.start, _checks.positive("end", self.end), 1)
        _checks.real("decay", self.decay, 0, 1)

    def at(self, generation: int) -> float:
        """The limit in this `generation`."""
        return max(self.start * self.decay**generation, self.end)
