"""Scores possible moves by what the results so far suggest they would bring."""

import numpy as np
from numpy.random import Generator
from scipy.special import log_ndtr

from pso_ask_tell._types import Floats
from pso_ask_tell.guide.acquisition import log_expected_improvement, log_hypervolume_gain
from pso_ask_tell.guide.evidence import Evidence
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.kernel import Kernel
from pso_ask_tell.guide.surrogate import PESSIMISM, Surrogate
from pso_ask_tell.guide.warping import is_informative

_MARGIN = -1  # the key of the constraints' model; the objectives' are 0, 1, ...
_HOPE = 1.0  # standard deviations of optimism about each of several objectives

Kernels = dict[int, Kernel]


def fit_kernels(features: Features, evidence: Evidence) -> Kernels:
    surrogates = _surrogates(features, evidence, {})
    return {key: surrogate.refitted_kernel() for key, surrogate in surrogates.items()}


class Guide:
    """One ask's view of the evidence, with the `pending` points taken as good as known."""

    def __init__(
        self, features: Features, evidence: Evidence, kernels: Kernels, pending: Floats
    ) -> None:
        self._features, self._is_feasible = features, evidence.is_feasible
        models = _surrogates(features, evidence, kernels)
        believed = {key: model.assume(features(pending)) for key, model in models.items()}
        self._margin = models.pop(_MARGIN, None)
        self._objectives = list(models.values())
        self._known = [
            np.concatenate([model.warp.targets[self._is_feasible], believed[key]])
            for key, model in models.items()
        ]

    @property
    def has_opinion(self) -> bool:
        """False while every trial has failed or tied."""
        return bool(self._margin or (self._objectives and self._is_feasible.any()))

    def score(self, units: Floats, rng: Generator) -> Floats:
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
            return log_expected_improvement(
                *self._objectives[0].predict(points), self._known[0].min()
            )
        hopes, known = [], []
        for model, targets in zip(self._objectives, self._known, strict=True):
            mean, spread = model.predict(points)
            hopes.append(model.warp.excess(mean - _HOPE * spread))
            known.append(model.warp.excess(targets))
        return log_hypervolume_gain(np.column_stack(hopes), np.column_stack(known), rng)


def _surrogates(features: Features, evidence: Evidence, kernels: Kernels) -> dict[int, Surrogate]:
    quantities = dict(enumerate(evidence.losses.T))
    if (evidence.margins[~evidence.has_failed] > 0).any():
        margins = np.where(np.isnan(evidence.margins), 0, evidence.margins)
        quantities[_MARGIN] = np.where(
            evidence.has_failed | (margins == np.inf), np.nan, margins
        ).clip(-1e308)
    points = features(evidence.units)
    return {
        key: Surrogate(
            features,
            kernels.get(key) or Kernel.prior(features, points - points[np.nanargmin(values)]),
            points,
            values,
            pessimism=0 if key == _MARGIN else PESSIMISM,
        )
        for key, values in quantities.items()
        if len(features.owners) and is_informative(values)
    }
