"""The guide: it is handed results, and alone decides what to learn from and how to score."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.forecast import Forecast
from pso_ask_tell.guide.kernel import Hyperparameters, Kernel
from pso_ask_tell.guide.models import Models
from pso_ask_tell.guide.noise import expected_losses, is_noisy
from pso_ask_tell.guide.outliers import FalseBests
from pso_ask_tell.guide.results import Results
from pso_ask_tell.guide.training_set import Quantity, TrainingSet, most_telling
from pso_ask_tell.guide.trust_region import TrustRegion
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space


class Advice(NamedTuple):
    forecast: Forecast
    leader: int | None
    """The result that is expected to be best, if there is a single one."""


class Guide:
    def __init__(self, space: Space) -> None:
        self._space, self.one_hot = space, OneHot(space)
        self._false_bests = FalseBests(space)
        self._fitted: dict[Quantity, Hyperparameters] = {}
        self._next_fit = 0
        self._fit_on: list[int] = []
        """The results to refit on at the next ask; empty if the fit is up to date."""

    def observe(self, results: Results) -> None:
        """Note a new result. A fit is only planned here, so a replay pays for none but the last."""
        lost_its_best = results.losses.shape[1] == 1 and self._false_bests.observe(results)
        if (told := len(results.rows)) >= self._next_fit or lost_its_best:
            self._next_fit = told + min(1 + int(told * TUNED.refit_growth), TUNED.max_refit_gap)
            self._fit_on = self._chosen(results, TUNED.training_size)

    def advise(
        self, results: Results, pending: Floats, number: int, rng: Generator
    ) -> Iterator[Advice]:
        """Ways to score the moves of ask `number`, to be tried in turn; none to look elsewhere."""
        if rng.random() < _chance_to_look_elsewhere(results):
            return
        if self._fit_on:
            self._fitted, self._fit_on = self._fit(results, self._fit_on), []
        models = self._models(results, self._chosen(results, TUNED.training_size), self._fitted)
        if not models.has_opinion:
            return
        pending, leader = self._space.to_unit(pending), None
        expected = [model.warp.targets for model in models.objectives]
        if (contenders := models.contenders).size:
            if has_noise := is_noisy(models):
                expected = [expected_losses(models)]
            best = contenders[expected[0][contenders].argmin()]
            leader, centre = int(models.training.indices[best]), models.training.units[best]
            # Steps finer than the wide model's would drown in the noise.
            is_refining = not has_noise and _is_time_to_refine(results, number)
            if is_refining and (local := TrustRegion.around(centre, models, pending)):
                yield Advice(local, leader)
        yield Advice(Forecast(models, expected, pending), leader)

    def recommend(self, results: Results) -> int:
        """The index of the complete result that is expected to be best. There must be one."""
        chosen = self._chosen(results, TUNED.recommend_size)
        models = self._models(results, chosen, self._fit(results, chosen))
        contenders = models.contenders[results.is_complete[chosen][models.contenders]]
        if not (contenders.size and is_noisy(models)):
            return results.ranking[0]
        return chosen[contenders[expected_losses(models)[contenders].argmin()]]

    def _chosen(self, results: Results, limit: int) -> list[int]:
        return most_telling(results, limit, self._false_bests.indices)

    def _fit(self, results: Results, chosen: list[int]) -> dict[Quantity, Hyperparameters]:
        """Fit the kernels from their priors, so that a fit depends on its training set alone."""
        return self._models(results, chosen, {}).fitted()

    def _models(
        self, results: Results, chosen: list[int], fitted: Mapping[Quantity, Hyperparameters]
    ) -> Models:
        training = TrainingSet.of(results, chosen, self._space)
        features = Features(self._space, self.one_hot, training.units)
        kernels = {key: Kernel(features, logs) for key, logs in fitted.items()}
        return Models(features, training, kernels, TUNED.pessimism)


def _chance_to_look_elsewhere(results: Results) -> float:
    """High on a plateau, where trials only tie with the best, and rising in any long stall."""
    if len(results.front) != 1:
        return 0
    recent = results.losses[-TUNED.plateau_window :]
    ties = np.count_nonzero((recent == results.losses[results.front[0]]).all(axis=1))
    plateau = TUNED.plateau_chance * (ties - TUNED.chance_ties) / len(recent)
    stall = min(results.since_improvement / TUNED.long_stall - 1, 1) * TUNED.stall_chance
    return min(max(plateau, stall), TUNED.max_chance)


def _is_time_to_refine(results: Results, number: int) -> bool:
    return (
        len(results.rows) >= TUNED.trust_after
        and results.since_improvement >= TUNED.trust_patience
        and number % TUNED.trust_period > 0
    )
