"""Models of earlier searches. What they predict is one more term of this search's trend.

So today's results decide how much each is worth, from a lot to nothing to the opposite.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pso_ask_tell._ranks import mean_ranks, normal_scores
from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.fitting import prior_settings
from pso_ask_tell.guide.kernel import Kernel, distances
from pso_ask_tell.guide.process import GaussianProcess
from pso_ask_tell.guide.warping import is_informative
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space


class EarlierResults(NamedTuple):
    rows: Floats
    """NaN where a trial had no value that fits."""
    scores: Floats
    """Lower is better."""


class EarlierModels:
    def __init__(self, space: Space, one_hot: OneHot, searches: Sequence[EarlierResults]) -> None:
        self._models: list[tuple[Floats, Features, GaussianProcess]] = []
        for rows, scores in searches:
            units = space.to_unit(rows)
            is_unset = np.isnan(units).all(axis=0)
            if not (space.is_free & ~is_unset).any():
                continue
            features = Features(space, one_hot, units)
            kept = _spread_out(features(units).coordinates, scores)
            units, scores = units[kept], normal_scores(mean_ranks(scores[kept]), len(kept))
            if is_informative(scores):
                blanks = np.where(is_unset, np.nan, 0)
                self._models.append((blanks, features, _fitted(features, units, scores)))

    def __call__(self, units: Floats) -> Floats:
        """A column for each search. It takes no notice of parameters that it never had."""
        predictions = np.empty((len(units), len(self._models)))
        for column, (blanks, features, model) in enumerate(self._models):
            predictions[:, column] = model.mean(features(units + blanks))
        return predictions


def _spread_out(coordinates: Floats, scores: Floats) -> list[int]:
    """The best trial of each cluster."""
    is_close, kept = distances(coordinates, coordinates) < TUNED.earlier_gap, list[int]()
    for index in scores.argsort(kind="stable").tolist():
        if not is_close[index, kept].any():
            kept.append(index)
    return kept


def _fitted(features: Features, units: Floats, scores: Floats) -> GaussianProcess:
    points, none = features(units), np.zeros(len(scores), bool)

    def model(kernel: Kernel) -> GaussianProcess:
        return GaussianProcess(kernel, points, scores, TUNED.pessimism, none)

    prior = Kernel(features, prior_settings(features, units, units[scores.argmin()]))
    return model(Kernel(features, model(prior).refitted(prior)[0]))
