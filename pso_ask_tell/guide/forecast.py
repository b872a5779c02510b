"""Scores possible moves by what the models expect them to bring."""

import numpy as np
from numpy.random import Generator
from scipy.special import log_ndtr

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.acquisition import (
    log_expected_improvement,
    log_hypervolume_gain,
    log_novelty,
)
from pso_ask_tell.guide.bends import Bends
from pso_ask_tell.guide.costs import CostModel
from pso_ask_tell.guide.features import Points
from pso_ask_tell.guide.models import Models
from pso_ask_tell.guide.stance import Stance


class Forecast:
    """One ask's view of the results, with the `pending` points taken as good as known.

    `expected` holds, for each objective, the warped loss to count on from each result.
    """

    def __init__(
        self,
        models: Models,
        expected: list[Floats],
        pending: Floats,
        stance: Stance,
        costs: CostModel | None = None,
    ) -> None:
        self._models, self._stance, self._costs = models, stance, costs
        self._known = [losses[models.is_rival] for losses in expected]
        if len(pending):
            points = models.features(pending)
            self._known = [
                np.append(known, model.assume(points))
                for known, model in zip(self._known, models.objectives, strict=True)
            ]
            if models.margin is not None:
                models.margin.assume(points)
        self._pace = models.lag.warp(np.zeros(1)).item() if models.lag else 0
        self.rounds = TUNED.rounds
        """How many moves in a row the swarm should look ahead."""
        amounts = np.zeros(models.features.width)
        if len(models.objectives) == 1:
            amounts[models.features.numbers] = models.objectives[0].kernel.logs.bends
        self.bends = Bends(amounts)
        """The scale on which steps of one length matter alike."""

    def steered(self, units: Floats) -> Floats:
        """The swarm's moves, brought to where this forecast holds."""
        return units

    def score(self, units: Floats, rng: Generator) -> Floats:
        """The log of each point's worth, or −∞ where this forecast does not hold."""
        points = self._models.features(units)
        worth = self._worth(points, rng)
        if lag := self._models.lag:
            mean, spread = lag.predict(points)
            room = (self._pace - mean) / np.hypot(spread, lag.kernel.noise)
            worth += TUNED.pace_weight * log_ndtr(room)
        return worth - self._costs.log_penalty(points) if self._costs else worth

    def _worth(self, points: Points, rng: Generator) -> Floats:
        if (margin := self._models.margin) is None:
            return self._promise(points, rng)
        mean, spread = margin.predict(points)
        margins, is_feasible = margin.warp.targets, self._models.training.is_feasible
        if not is_feasible.any():
            return log_expected_improvement(mean, spread, margins.min())
        edge = (margins[is_feasible].max() + margins[~is_feasible].min()) / 2
        return self._promise(points, rng) + log_ndtr((edge - mean) / spread)

    def _promise(self, points: Points, rng: Generator) -> Floats:
        objectives = self._models.objectives
        if not objectives:
            return np.zeros(len(points.coordinates))
        if len(objectives) == 1:
            mean, spread = objectives[0].predict(points)
            boldness, earliness = self._stance
            gain = log_expected_improvement(mean, spread * boldness, self._known[0].min())
            if earliness:  # a point that was stopped stays uncertain, however often it is retried
                _, spread = objectives[0].predict(
                    points._replace(earliness=points.earliness + earliness)
                )
            return gain + log_novelty(spread, objectives[0].kernel.noise)
        hopes, known = [], []
        for model, targets in zip(objectives, self._known, strict=True):
            mean, spread = model.predict(points)
            hopes.append(model.warp.excess(mean - TUNED.optimism * spread))
            known.append(model.warp.excess(targets))
        return log_hypervolume_gain(np.column_stack(hopes), np.column_stack(known), rng)
