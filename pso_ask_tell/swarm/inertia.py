"""Inertia schedules: the weight w for the next generation."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from pso_ask_tell import _checks, theory
from pso_ask_tell.swarm.flock import Flock
from pso_ask_tell.swarm.rules import InertiaRule

_PAPER_BOX_AREA = 10.24**2  # the paper gives variances for the box [−5.12, 5.12]


@runtime_checkable
class Inertia(Protocol):
    def first(self, rule: InertiaRule) -> float:
        """Return the starting weight, or raise if the schedule does not suit the rule."""

    def after(self, flock: Flock, rule: InertiaRule) -> float:
        """Return the weight that follows the generation just closed."""


@dataclass(frozen=True)
class ConstantInertia:
    """Keep the rule's own w."""

    def first(self, rule: InertiaRule) -> float:
        """The starting weight: the w of `rule`."""
        return rule.w

    def after(self, flock: Flock, rule: InertiaRule) -> float:
        """The next weight: the w of `rule`, whatever the swarm's state, `flock`."""
        return rule.w


@dataclass(frozen=True)
class LinearInertia:
    """Go from `start` to `end` in a straight line over `generations`, then stay there."""

    generations: int
    start: float = 0.9
    end: float = 0.4

    def __post_init__(self) -> None:
        _checks.integer("generations", self.generations, 1)
        _checks.real("start", self.start, 0, 10)
        _checks.real("end", self.end, 0, 10)

    def first(self, rule: InertiaRule) -> float:
        """The starting weight: `start`, whatever the `rule`."""
        return self.start

    def after(self, flock: Flock, rule: InertiaRule) -> float:
        """The weight for the generation that `flock` has reached, whatever the `rule`."""
        return self.start + (self.end - self.start) * min(flock.generation / self.generations, 1)


@dataclass(frozen=True)
class AdaptiveInertia:
    """The paper's Algorithm 1, mended as docs/paper.md explains.

    w rises by 10% while the swarm is spread wider than `wide`, falls by 10% while it is tighter
    than `tight`, and returns to the value that gives `reset_alpha` when the best loss stalls.

    Args:
        low, high: The bounds of w.
        tight, wide: Variances of the positions in the unit cube.
        reset_alpha: The α at the start and after a stall.
    """

    low: float = 0.05
    high: float = 0.3
    tight: float = 0.1 / _PAPER_BOX_AREA
    wide: float = 0.5 / _PAPER_BOX_AREA
    reset_alpha: float = 0.9

    def __post_init__(self) -> None:
        _checks.real("high", self.high, _checks.real("low", self.low, 0))
        _checks.real("wide", self.wide, _checks.real("tight", self.tight, 0))
        _checks.real("reset_alpha", self.reset_alpha, 0, 1)

    def first(self, rule: InertiaRule) -> float:
        """The starting weight: the one that gives `rule` an α of `reset_alpha`, within bounds."""
        return self._bounded(_inertia_at(self.reset_alpha, rule), rule)

    def after(self, flock: Flock, rule: InertiaRule) -> float:
        """The next weight for `rule`, by the spread and the last gain of `flock`."""
        if _has_stalled(flock):
            return self.first(rule)
        spread = flock.spread
        change = 1.1 if spread > self.wide else 0.9 if spread < self.tight else 1.0
        return self._bounded(flock.inertia * change, rule)

    def _bounded(self, w: float, rule: InertiaRule) -> float:
        return min(max(w, self.low), self.high, _inertia_at(max(self.reset_alpha, 0.99), rule))


def _inertia_at(alpha: float, rule: InertiaRule) -> float:
    return theory.inertia_for_alpha(alpha, rule.c1, rule.c2, rule.factors.variance)


def _has_stalled(flock: Flock) -> bool:
    """Whether the best gained under 1% of its lead, which no shift or scale of the loss alters."""
    losses = np.sort(flock.best_losses[np.isfinite(flock.best_losses)])
    lead = float(losses[len(losses) // 2]) - float(losses[0]) if len(losses) else 0.0
    return flock.last_gain <= 0.01 * lead
