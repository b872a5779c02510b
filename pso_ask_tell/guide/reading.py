"""What a study's finished trials show about how its curves lead to its final losses."""

import math
from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple, Self

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.curves import Mark
from pso_ask_tell.guide.results import Results
from pso_ask_tell.guide.training_set import TrainingSet

_LARGEST = 1e150  # its square is finite


class Scale(NamedTuple):
    """Takes reported losses to the scale of the final ones."""

    keeps_lowest: bool = False
    """Whether a final loss is its curve's best point, not its last."""
    factor: float = 1
    shift: float = 0
    distance: float = 0
    """Earliness added to every point, if the final loss is another metric."""

    @classmethod
    def of(cls, ends: Sequence[tuple[float, float, float]]) -> Self:
        """`ends` has the last, the lowest and the final loss of each whole training."""
        table = np.reshape(ends, (-1, 3))
        lasts, lowests, finals = table[(np.abs(table) < _LARGEST).all(axis=1)].T
        keeps_lowest = bool(np.abs(finals - lowests).sum() < np.abs(finals - lasts).sum() / 2)
        reported = lowests if keeps_lowest else lasts
        if np.allclose(reported, finals, rtol=1e-6, atol=0):
            return cls(keeps_lowest)
        factor = 1.0
        if min(reported.std(), finals.std()) > 0:
            is_opposed = len(finals) > 2 and np.corrcoef(reported, finals)[0, 1] < -0.5
            factor = float(finals.std() / reported.std()) * (-1 if is_opposed else 1)
        shift = float(np.median(finals - factor * reported))
        return cls(keeps_lowest, factor, shift, TUNED.other_metric)


class Reading(NamedTuple):
    horizon: int
    """The steps of the longest whole training."""
    trusted_from: float
    """Earlier steps are not known to rank trials as later ones do."""
    finite_from: int
    """By this step, every whole training had a finite loss."""
    usual_end: float
    """The steps that the latest trials got to run. A whole training counts as the horizon."""
    scale: Scale

    @classmethod
    def of(cls, results: Results, training: TrainingSet) -> Self:
        curves = [results.curves[index] for index in training.indices]
        finals = np.where(training.is_pruned, np.nan, training.losses[:, 0]).tolist()
        whole = [(c, f) for c, f in zip(curves, finals, strict=True) if c and not math.isnan(f)]
        stops = [
            c[-1].steps if c and p else math.inf
            for c, p in zip(curves, training.is_pruned, strict=True)
        ]
        curves = list(filter(None, curves))
        # With no whole curve, the furthest that a trial has got is taken to be half way.
        furthest = max((curve[-1].steps for curve in curves), default=1)
        horizon = max((curve[-1].steps for curve, _ in whole), default=2 * furthest)
        return cls(
            horizon,
            _trusted_from(curves, horizon) if whole else math.inf,
            max((curve[0].steps for curve, _ in whole), default=1),
            min(median_low(stops[-TUNED.recent_stops :]), horizon),
            Scale.of([(curve[-1].loss, curve[-1].lowest, final) for curve, final in whole]),
        )

    @property
    def earned_rungs(self) -> float:
        """How many rungs sooner than in any other study the steps of this one can be trusted."""
        return math.log2(max(self.horizon / TUNED.first_rung / self.trusted_from, 1))

    @property
    def usual_earliness(self) -> float:
        """That of the loss which a new trial is likely to end on."""
        return self.earliness(np.array(self.usual_end)).item() * (self.usual_end < self.horizon)

    def earliness(self, steps: Floats) -> Floats:
        """The log of how much longer a whole training is."""
        return np.log(np.maximum(self.horizon / steps, 1)) + self.scale.distance

    def __call__(self, marks: Sequence[Mark]) -> tuple[Floats, Floats]:
        """The earliness of each mark, and its loss on the scale of the final ones."""
        steps, losses, lowests = np.array(marks, float).reshape(-1, 3).T
        keeps_lowest, factor, shift, _ = self.scale
        with np.errstate(over="ignore"):
            losses = factor * (lowests if keeps_lowest else losses) + shift
        return self.earliness(steps), np.where(np.isfinite(losses), losses, np.nan)


def _trusted_from(curves: Sequence[Sequence[Mark]], horizon: int) -> float:
    """Go back a rung at a time, while it orders the trials that went far as their later losses do.

    Those are the good trials, and among them a quick start often misleads, even where it tells the
    good from the bad.
    """
    trusted = horizon / TUNED.first_rung
    far = [curve for curve in curves if curve[-1].steps * TUNED.far_rung >= horizon]
    if len(far := far[-TUNED.far_trials :]) < TUNED.min_far_trials:
        return trusted
    lengths = np.array([curve[-1].steps for curve in far])

    def order_at(steps: float) -> Floats:
        halves = np.array([next((m.loss / 2 for m in c if m.steps >= steps), np.nan) for c in far])
        return np.sign(halves[:, None] - halves)

    later, shared = np.full((len(far), len(far)), np.nan), np.minimum.outer(lengths, lengths)
    for steps in set(lengths.tolist()):
        np.copyto(later, order_at(steps), where=shared == steps)
    np.fill_diagonal(later, np.nan)
    while trusted > max(1, horizon / TUNED.earliest_rung):
        votes = order_at(trusted / 2) * later
        if np.nansum(votes) <= TUNED.agreement * np.count_nonzero(~np.isnan(votes)):  # Kendall's τ
            break
        trusted /= 2
    return trusted
