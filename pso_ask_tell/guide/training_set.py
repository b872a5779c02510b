"""The results that the guide learns from: few enough to bound the cost of an ask."""

from collections.abc import Set
from itertools import islice
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np

from pso_ask_tell._types import Floats, Indices, Mask
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.outliers import without_blow_ups
from pso_ask_tell.guide.results import Results
from pso_ask_tell.guide.warping import is_informative
from pso_ask_tell.space.space import Space

Quantity: TypeAlias = int | Literal["margin"]
"""An objective's index, or the constraints' margin."""


class TrainingSet(NamedTuple):
    indices: Indices
    units: Floats
    """(trials, parameters), NaN where a parameter is inactive."""
    losses: Floats
    """(trials, objectives), NaN where a trial gave no usable loss."""
    margins: Floats
    is_feasible: Mask
    has_failed: Mask

    @classmethod
    def of(cls, results: Results, indices: list[int], space: Space) -> Self:
        losses, has_failed = results.losses[indices], results.has_failed[indices]
        is_pruned, is_feasible = results.is_pruned[indices], results.is_feasible[indices]
        if is_pruned.any():
            # Losses at different steps cannot be compared, but their ranks can.
            standings = [results.standings[index] for index in indices]
            ranks = {standing: rank for rank, standing in enumerate(sorted(set(standings)))}
            if losses.shape[1] == 1:
                losses[:, 0] = [ranks[standing] for standing in standings]
            else:
                losses[is_pruned & is_feasible] = np.nan
        losses[has_failed[:, None] | np.isinf(losses)] = np.nan
        units = space.to_unit(results.rows[indices])
        for column in losses.T:
            column[:] = without_blow_ups(column)
        return cls(
            np.array(indices), units, losses, results.margins[indices], is_feasible, has_failed
        )

    def part(self, places: Indices) -> Self:
        return self._make(column[places] for column in self)

    @property
    def is_unchecked(self) -> Mask:
        """Which trials cannot count as feasible only because their constraints are unknown."""
        return np.isnan(self.margins) & ~self.is_feasible & ~self.has_failed

    def quantities(self) -> dict[Quantity, Floats]:
        """The values of each thing that varies at all, and so can be modelled."""
        quantities: dict[Quantity, Floats] = dict(enumerate(self.losses.T))
        if not (self.is_feasible | self.is_unchecked).all():  # a failure is the worst violation
            margins = np.nan_to_num(self.margins, posinf=np.nan)
            quantities["margin"] = np.where(self.has_failed, np.nan, margins)
        return {key: values for key, values in quantities.items() if is_informative(values)}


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
