"""A trial's learning curve: as it is reported, and as it is kept."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import islice

from pso_ask_tell.guide.curves import Curve, rung_of, steps_trained
from pso_ask_tell.optimizer.outcome import Outcome

StoppingRule = Callable[[Curve], bool]

_KEPT_BITS = 4  # every step up to 16, and then 8 in each doubling


def thinned(losses: Mapping[int, float]) -> Curve:
    """Enough of a curve to learn from and to draw, with its best and last points."""
    points = sorted(losses.items())
    if not points:
        return ()
    best = min(points, key=lambda point: point[1] if math.isfinite(point[1]) else math.inf)
    kept: dict[int, tuple[int, float]] = {}
    for point in points:
        steps = steps_trained(point[0], points[0][0])
        dropped_bits = max(steps.bit_length() - _KEPT_BITS, 0)
        kept.setdefault(steps >> dropped_bits << dropped_bits, point)
    return tuple(sorted(dict([*kept.values(), best, points[-1]]).items()))


@dataclass
class Training:
    """A running trial. It is judged once on each rung, so most steps cost next to nothing."""

    losses: dict[int, float] = field(default_factory=dict)
    """By step, in the order reported."""
    judged_rung: int = -1
    stopped_at: int | None = None

    def report(self, step: int, loss: float) -> None:
        """The first report of a step stands, as in Optuna."""
        if step not in self.losses:
            self.losses[step], self.stopped_at = loss, None

    def should_stop(self, is_hopeless: StoppingRule) -> bool:
        if not self.losses:
            return False
        step = next(reversed(self.losses))
        rung = rung_of(steps_trained(step, next(iter(self.losses))))
        if rung > self.judged_rung and not self._may_be_a_glitch:
            self.judged_rung = rung
            self.stopped_at = step if is_hopeless(thinned(self.losses)) else None
        return self.stopped_at == step

    def concluded(self, outcome: Outcome) -> Outcome:
        """The trial's outcome with its curve. One that ends when told to stop was pruned."""
        pruned_at = self.stopped_at if outcome.pruned_at is None else outcome.pruned_at
        return outcome._replace(curve=thinned(self.losses), pruned_at=pruned_at)

    @property
    def _may_be_a_glitch(self) -> bool:
        """Whether the latest loss is NaN or infinite, but the one before it was not."""
        latest, *before = map(math.isfinite, islice(reversed(self.losses.values()), 2))
        return not latest and all(before)
