"""What a trial is expected to cost."""

from typing import Self

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.features import Points
from pso_ask_tell.guide.models import Models
from pso_ask_tell.guide.reading import Reading
from pso_ask_tell.guide.results import Results


class CostModel:
    """A ridge regression of log cost. A stopped trial's earliness says how much it was spared."""

    def __init__(self, points: Points, costs: Floats, spent: float) -> None:
        self._floor = TUNED.negligible_cost * spent
        logs = np.log(costs + 1e-3 * np.median(costs[costs > 0])) + points.earliness
        terms = np.column_stack([points.slopes, TUNED.fixed_cost_spread * points.earliness])
        means = terms.mean(axis=0)
        terms -= means
        gram = terms @ terms.T + TUNED.cost_ridge * np.eye(len(terms))
        weights = terms.T @ np.linalg.solve(gram, logs - logs.mean())
        self._weights, self._offset = weights[:-1], logs.mean() - means @ weights

    @classmethod
    def of(cls, results: Results, models: Models, reading: Reading | None) -> Self | None:
        """None unless costs are known and differ. A quick failure is no bargain, so is left out."""
        training, points = models.training, models.points
        costs = np.where(training.has_failed, np.nan, results.costs[training.indices])
        if training.is_pruned.any() and not np.isnan(costs).all():
            curves = (results.curves[index] for index in training.indices)
            steps = np.array([curve[-1].steps if curve else np.nan for curve in curves])
            earliness = reading.earliness(steps) if reading else np.nan
            points = points._replace(earliness=np.where(training.is_pruned, earliness, 0))
        is_known = ~np.isnan(costs + points.earliness)
        if not is_known.any() or not np.ptp(costs[is_known]):
            return None
        points = Points._make(column[is_known] for column in points)
        return cls(points, costs[is_known], np.nansum(results.costs))

    def log_penalty(self, points: Points) -> Floats:
        """Against all that has been spent, one tiny cost is as good as another.

        So the penalty fades as the search goes on, and costly regions get their turn.
        """
        logs = points.slopes @ self._weights + self._offset
        return TUNED.thrift * np.logaddexp(logs, np.log(self._floor))
