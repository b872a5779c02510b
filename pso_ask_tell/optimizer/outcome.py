"""What a trial reported, and how that ranks. Failure is defined here and nowhere else."""

import math
from enum import IntEnum
from typing import NamedTuple

from pso_ask_tell.guide.curves import Curve


class Tier(IntEnum):
    COMPLETE = 0
    PRUNED = 1
    INFEASIBLE = 2
    FAILED = 3


class Standing(NamedTuple):
    """Sorts from best to worst."""

    tier: Tier
    handicap: float
    """Minus the step for a pruned trial; the total violation for an infeasible one."""
    loss: float
    """0 when there are several objectives, which only dominance can order."""


class Outcome(NamedTuple):
    losses: tuple[float, ...]
    """One for each objective, with the sign that makes lower better."""
    constraints: tuple[float, ...] | None = ()
    """None if the search has constraints, but this trial's are unknown."""
    pruned_at: int | None = None
    curve: Curve = ()
    cost: float | None = None

    @property
    def margin(self) -> float:
        """The total violation if there is any, else the least slack (≤ 0), or NaN if unknown."""
        if not self.constraints:
            return math.nan
        if not all(c < math.inf for c in self.constraints):
            return math.inf
        return sum(c for c in self.constraints if c > 0) or max(self.constraints)

    @property
    def whole_curve(self) -> Curve:
        """The curve, with the point at which the trial was pruned if it did not report that."""
        if self.pruned_at is None or (self.curve and self.curve[-1][0] >= self.pruned_at):
            return self.curve
        return (*self.curve, (self.pruned_at, self.losses[0]))

    @property
    def standing(self) -> Standing:
        is_finite = all(map(math.isfinite, self.losses))
        if not is_finite and self.pruned_at is None:
            return Standing(Tier.FAILED, 0, math.inf)
        loss = math.inf if not is_finite else self.losses[0] if len(self.losses) == 1 else 0
        if self.constraints is None:
            return Standing(Tier.INFEASIBLE, math.inf, loss)
        if (margin := self.margin) > 0:
            return Standing(Tier.INFEASIBLE, margin, loss)
        if self.pruned_at is not None:
            return Standing(Tier.PRUNED, -self.pruned_at, loss)
        return Standing(Tier.COMPLETE, 0, loss)
