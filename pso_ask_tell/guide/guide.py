"""The guide: it is handed results, and alone decides what to learn from and how to score."""

from collections.abc import Iterator

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.forecast import Forecast
from pso_ask_tell.guide.kernel import Hyperparameters, Kernel
from pso_ask_tell.guide.process import GaussianProcess, processes
from pso_ask_tell.guide.results import Results
from pso_ask_tell.guide.training_set import Quantity, TrainingSet, most_telling
from pso_ask_tell.guide.trust_region import TrustRegion
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space


class Guide:
    def __init__(self, space: Space) -> None:
        self._space, self.one_hot = space, OneHot(space)
        self._fitted: dict[Quantity, Hyperparameters] = {}
        self._next_fit = 0
        self._fit_on: list[int] = []
        """The results to refit on at the next ask; empty if the fit is up to date."""

    def observe(self, results: Results) -> None:
        """Note a new result. A fit is only planned here, so a replay pays for none but the last."""
        if (told := len(results.rows)) >= self._next_fit:
            self._next_fit = told + min(1 + int(told * TUNED.refit_growth), TUNED.max_refit_gap)
            self._fit_on = most_telling(results)

    def forecasts(self, results: Results, pending: Floats, number: int) -> Iterator[Forecast]:
        """Ways to score the moves of ask `number`, to be tried in turn."""
        self._refit(results)
        training = TrainingSet.of(results, most_telling(results), self._space)
        features = self._features(training)
        pending = self._space.to_unit(pending[: TUNED.max_pending])
        losses = training.losses[training.is_feasible]
        has_best = losses.shape[1] == 1 and not np.isnan(losses).all() and 0 in self._fitted
        if has_best and _is_time_to_refine(results, number):
            best = training.units[training.is_feasible][np.nanargmin(losses)]
            local = TrustRegion(best, Kernel(features, self._fitted[0]), training, pending)
            if local.has_opinion:
                yield local
        wide = Forecast(features, self._models(features, training), training.is_feasible, pending)
        if wide.has_opinion:
            yield wide

    def _refit(self, results: Results) -> None:
        """Fit the kernels from their priors, so that a fit depends on its training set alone."""
        if self._fit_on:
            training = TrainingSet.of(results, self._fit_on, self._space)
            self._fitted = {}
            models = self._models(self._features(training), training)
            self._fitted = {key: model.refitted() for key, model in models.items()}
            self._fit_on = []

    def _features(self, training: TrainingSet) -> Features:
        return Features(self._space, self.one_hot, training.units)

    def _models(self, features: Features, training: TrainingSet) -> dict[Quantity, GaussianProcess]:
        def kernel_for(key: Quantity, values: Floats) -> Kernel:
            if key in self._fitted:
                return Kernel(features, self._fitted[key])
            best = training.units[np.nanargmin(values)]
            return Kernel.prior(features, features.cluster_width(training.units, best))

        return processes(features, training, kernel_for, TUNED.pessimism)


def _is_time_to_refine(results: Results, number: int) -> bool:
    return (
        len(results.rows) >= TUNED.trust_after
        and results.since_improvement >= TUNED.trust_patience
        and number % TUNED.trust_period > 0
    )
