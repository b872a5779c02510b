"""The results that the guide learns from: few enough to bound the cost of an ask."""

from collections.abc import Set
from itertools import islice
from typing import Literal, NamedTuple, Self

import numpy as np

from pso_ask_tell._types import Floats, Indices, Mask
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.outliers import without_blow_ups
from pso_ask_tell.guide.results import Results
from pso_ask_tell.space.space import Space

type Quantity = int | Literal["margin", "lag"]
"""An objective's index, the constraints' margin, or the lag behind a pruner's pace."""


class Sample(NamedTuple):
    """What one Gaussian process learns from."""

    units: Floats
    values: Floats
    """NaN for a failure."""
    is_unknown: Mask
    earliness: Floats | None = None
    """None unless some of the values are from the middle of a training."""


class TrainingSet(NamedTuple):
    indices: Indices
    units: Floats
    """(trials, parameters), NaN where a parameter is inactive."""
    losses: Floats
    """(trials, objectives), NaN where a trial gave no usable loss."""
    margins: Floats
    is_feasible: Mask
    is_pruned: Mask
    has_failed: Mask

    @classmethod
    def of(cls, results: Results, indices: list[int], space: Space) -> Self:
        losses, has_failed = results.losses[indices], results.has_failed[indices]
        is_pruned, is_feasible = results.is_pruned[indices], results.is_feasible[indices]
        losses[has_failed[:, None] | np.isinf(losses)] = np.nan
        if losses.shape[1] > 1:  # a step's losses say nothing certain of the final trade-off
            losses[is_pruned & is_feasible] = np.nan
        for column in losses.T:
            column[:] = without_blow_ups(column)
        units, margins = space.to_unit(results.rows[indices]), results.margins[indices]
        return cls(np.array(indices), units, losses, margins, is_feasible, is_pruned, has_failed)

    def part(self, places: Indices) -> TrainingSet:
        return TrainingSet._make(column[places] for column in self)

    def samples(self) -> dict[Quantity, Sample]:
        """The final losses and, if any trial was infeasible or failed, the constraints' margins."""
        nowhere = np.zeros(len(self.units), bool)
        samples: dict[Quantity, Sample] = {
            key: Sample(self.units, losses, nowhere) for key, losses in enumerate(self.losses.T)
        }
        is_missing = np.isnan(self.margins)
        # Where others have constraints, a trial may have been stopped before it could tell its own.
        is_cut_short = self.is_pruned & ~is_missing.all()
        is_unknown = is_missing & (~self.is_feasible | is_cut_short) & ~self.has_failed
        if not (self.is_feasible | is_unknown).all():  # a failure counts as the worst violation
            margins = np.where(self.has_failed, np.nan, np.nan_to_num(self.margins, posinf=np.nan))
            samples["margin"] = Sample(self.units, margins, is_unknown)
        return samples


def most_telling(results: Results, limit: int, left_out: Set[int]) -> list[int]:
    """At most `limit` indices: of the best results, for precision, and of the latest."""
    count, failures = len(results.rows), results.opening_failures
    usable = range(min(failures if failures > TUNED.max_opening_failures else 0, count - 1), count)
    best = _best(results, int(TUNED.best_share * limit)) if len(usable) > limit else []
    chosen = {index for index in best if index in usable and index not in left_out}
    latest = (index for index in reversed(usable) if index not in chosen and index not in left_out)
    return sorted([*chosen, *islice(latest, limit - len(chosen))])


def _best(results: Results, count: int) -> list[int]:
    """The top of the ranking, or an even spread along the Pareto front."""
    if results.losses.shape[1] == 1 or not results.front:
        return list(results.ranking[:count])
    front = np.array(results.front)
    along = front[results.losses[front, 0].argsort(kind="stable")]
    return along[np.linspace(0, len(along) - 1, count, dtype=int)].tolist()
