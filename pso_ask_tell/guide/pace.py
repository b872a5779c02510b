"""The pace that another pruner demands, when it cuts trials off sooner than the guide would.

So early a loss says little of the final one. Left to its curves, the guide would go on believing in
slow starters, and none of them would ever finish. So keeping up is modelled as a constraint.
"""

from collections.abc import Sequence

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.curves import Mark, rung_of
from pso_ask_tell.guide.reading import Reading
from pso_ask_tell.guide.results import Results
from pso_ask_tell.guide.training_set import Sample, TrainingSet

_LARGEST_LAG = 1e9


def is_pruner_hasty(results: Results, training: TrainingSet, reading: Reading) -> bool:
    # With no whole curve, no step is known to be early.
    if reading.trusted_from == np.inf or not results.is_complete[training.indices].any():
        return False
    stops = (results.curves[index] for index in training.indices[training.is_pruned])
    early = sum(not stop or stop[-1].steps < reading.trusted_from for stop in stops)
    return early >= TUNED.hasty_stops


def lag_sample(results: Results, training: TrainingSet) -> Sample:
    """How far each trial fell behind the finished ones at its worst rung. Above 0 is too far."""
    halves = _by_rung([results.curves[index] for index in training.indices]) / 2
    has_finished = ~(training.is_pruned | training.has_failed)
    halves = halves[:, ~np.isnan(halves[has_finished]).all(axis=0)]
    gaps = halves - np.nanquantile(halves[has_finished], TUNED.pace_quantile, axis=0)
    with np.errstate(all="ignore"):
        gaps /= np.nanmedian(np.abs(gaps), axis=0) + np.finfo(float).tiny
    lags = np.fmax.reduce(gaps.clip(-_LARGEST_LAG, _LARGEST_LAG), axis=1, initial=np.nan)
    # Whatever its losses, a pruned trial did not keep up.
    lags = np.where(training.is_pruned, np.fmax(lags, 0) + TUNED.least_lag, lags)
    return Sample(training.units, np.nan_to_num(lags), is_unknown=np.isnan(lags))


def _by_rung(curves: Sequence[Sequence[Mark]]) -> Floats:
    """Each curve's lowest loss on reaching each rung, or NaN if it did not."""
    furthest = max((curve[-1].steps for curve in curves if curve), default=1)
    table = np.full((len(curves), rung_of(furthest) + 1), np.nan)
    for row, curve in zip(table, curves, strict=True):
        for mark in reversed(curve):
            row[rung_of(mark.steps)] = mark.lowest
    return table
