"""Decides which results the models learn from, and when their kernels are fitted again."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.curve_sample import curve_sample
from pso_ask_tell.guide.earlier import EarlierModels, EarlierResults
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.kernel import Hyperparameters
from pso_ask_tell.guide.models import Models, kernel_for
from pso_ask_tell.guide.outliers import FalseBests
from pso_ask_tell.guide.results import Pending, Results
from pso_ask_tell.guide.training_set import Quantity, TrainingSet, most_telling
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space

Fit = Mapping[Quantity, Hyperparameters]


class Modeller:
    def __init__(self, space: Space, one_hot: OneHot, earlier: Sequence[EarlierResults]) -> None:
        self._space, self._one_hot, self._earlier_results = space, one_hot, earlier
        self._false_bests = FalseBests(space)
        self._nobody = Pending(np.empty((0, len(space))), [])
        self._next_fit = 0
        self._fit_on: list[int] = []
        self._fits: dict[bool, Fit] = {}
        """Those that have been needed since they were planned: with curves, and without."""
        self._with_curves: Models | None = None

    def observe(self, results: Results) -> None:
        """Note a new result. A fit is only planned here, so a replay pays for none but the last."""
        self._with_curves = None
        lost_its_best = results.losses.shape[1] == 1 and self._false_bests.observe(results)
        if (told := len(results.rows)) >= self._next_fit or lost_its_best:
            self._next_fit = told + min(1 + int(told * TUNED.refit_growth), TUNED.max_refit_gap)
            self._fit_on, self._fits = self._chosen(results), {}

    def for_asking(self, results: Results, pending: Pending) -> Models:
        """While every trial has a final loss, the way there has nothing to add."""
        chosen = self._chosen(results)
        has_unfinished = any(pending.curves) or results.is_pruned[chosen].any()
        if results.losses.shape[1] > 1 or not has_unfinished:
            return self._models(results, chosen, self._fit(results, with_curves=False))
        if not len(pending.rows):  # or else the forecast would change the shared models
            return self.with_curves(results)
        return self._models(results, chosen, self._fit(results, with_curves=True), pending)

    def with_curves(self, results: Results) -> Models:
        """An ask and the judging of its trial share these."""
        if self._with_curves is None:
            fit = self._fit(results, with_curves=True)
            self._with_curves = self._models(results, self._chosen(results), fit, self._nobody)
        return self._with_curves

    def of_final_losses(self, results: Results) -> Models:
        """Freshly fitted, and to more results than an ask can afford."""
        chosen = self._chosen(results, TUNED.recommend_size)
        chosen = [index for index in chosen if not results.is_pruned[index]] or [results.ranking[0]]
        return self._models(results, chosen, self._models(results, chosen, {}).fitted())

    def _chosen(self, results: Results, limit: int = TUNED.training_size) -> list[int]:
        return most_telling(results, limit, self._false_bests.indices)

    def _fit(self, results: Results, *, with_curves: bool) -> Fit:
        """Fit the kernels from their priors, so that a fit depends on its training set alone."""
        if with_curves not in self._fits:
            models = self._models(results, self._fit_on, {}, self._nobody if with_curves else None)
            self._fits[with_curves] = models.fitted()
        return self._fits[with_curves]

    def _models(
        self, results: Results, chosen: list[int], fit: Fit, running: Pending | None = None
    ) -> Models:
        """Given the `running` trials, they learn from all curves; or else from final losses."""
        training = TrainingSet.of(results, chosen, self._space)
        samples = training.samples()
        if running is not None:
            units = self._space.to_unit(running.rows)
            samples[0] = curve_sample(results, training, units, running.curves)
        features = Features(self._space, self._one_hot, training.units, self._earlier)
        kernels = {k: kernel_for(s, features, fit[k]) for k, s in samples.items() if k in fit}
        return Models(features, training, samples, kernels, TUNED.pessimism)

    @cached_property
    def _earlier(self) -> EarlierModels | None:
        if not self._earlier_results:
            return None
        return EarlierModels(self._space, self._one_hot, self._earlier_results)
