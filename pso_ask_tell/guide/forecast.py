"""Scores possible moves by what the models expect them to bring."""

import numpy as np
from numpy.random import Generator
from scipy.special import log_ndtr

from pso_ask_tell._types import Floats, Indices, Mask
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.acquisition import (
    log_expected_improvement,
    log_hypervolume_gain,
    log_novelty,
)
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.process import GaussianProcess
from pso_ask_tell.guide.training_set import Quantity


class Forecast:
    """One ask's view of the results, with the `pending` points taken as good as known."""

    attempts = 2
    """How many draws of moves are worth scoring, should all of the first repeat known points."""

    def __init__(
        self,
        features: Features,
        models: dict[Quantity, GaussianProcess],
        is_feasible: Mask,
        pending: Floats,
    ) -> None:
        self._features, self._is_feasible = features, is_feasible
        self._objectives = [model for key, model in models.items() if key != "margin"]
        self._margin = models.get("margin")
        points = features(pending)
        self._known = [
            np.concatenate([model.warp.targets[is_feasible], model.assume(points)])
            for model in self._objectives
        ]
        if self._margin is not None:
            self._margin.assume(points)

    @property
    def has_opinion(self) -> bool:
        """False while every trial has failed or tied."""
        return bool(self._margin or (self._objectives and self._is_feasible.any()))

    def steered(self, units: Floats) -> Floats:
        """The swarm's moves, brought to where this forecast holds."""
        return units

    def ranking(self, units: Floats, rng: Generator) -> Indices:
        """The indices of the points worth a trial, from the most promising to the least."""
        return np.argsort(-self._score(units, rng))

    def _score(self, units: Floats, rng: Generator) -> Floats:
        points = self._features(units)
        if self._margin is None:
            return self._promise(points, rng)
        mean, spread = self._margin.predict(points)
        margins = self._margin.warp.targets
        if not self._is_feasible.any():
            return log_expected_improvement(mean, spread, margins.min())
        edge = (margins[self._is_feasible].max() + margins[~self._is_feasible].min()) / 2
        return self._promise(points, rng) + log_ndtr((edge - mean) / spread)

    def _promise(self, points: Floats, rng: Generator) -> Floats:
        if not self._objectives:
            return np.zeros(len(points))
        if len(self._objectives) == 1:
            mean, spread = self._objectives[0].predict(points)
            gain = log_expected_improvement(mean, spread, self._known[0].min())
            return gain + log_novelty(spread, self._objectives[0].kernel.noise)
        hopes, known = [], []
        for model, targets in zip(self._objectives, self._known, strict=True):
            mean, spread = model.predict(points)
            hopes.append(model.warp.excess(mean - TUNED.optimism * spread))
            known.append(model.warp.excess(targets))
        return log_hypervolume_gain(np.column_stack(hopes), np.column_stack(known), rng)
