"""Decides which results the models learn from, and when their kernels are fitted again."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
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
from pso_ask_tell.guide.survival import are_most_cut_off, verdict_sample
from pso_ask_tell.guide.training_set import Quantity, TrainingSet, most_telling
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space

Fit = Mapping[Quantity, Hyperparameters]


class Lesson(Enum):
    """What a model of the objective learns from."""

    FINAL_LOSSES = auto()
    CURVES = auto()
    VERDICTS = auto()


class Modeller:
    def __init__(self, space: Space, one_hot: OneHot, earlier: Sequence[EarlierResults]) -> None:
        self._space, self._one_hot, self._earlier_results = space, one_hot, earlier
        self._false_bests = FalseBests(space)
        self._nobody = Pending(np.empty((0, len(space))), [])
        self._next_fit = 0
        self._fit_on: list[int] = []
        self._fits: dict[Lesson, Fit] = {}
        """Those that have been needed since they were planned."""
        self._training_set: TrainingSet | None = None
        self._with_curves: Models | None = None

    def observe(self, results: Results) -> None:
        """Note a new result. A fit is only planned here, so a replay pays for none but the last."""
        self._training_set = self._with_curves = None
        lost_its_best = results.losses.shape[1] == 1 and self._false_bests.observe(results)
        if (told := len(results.rows)) >= self._next_fit or lost_its_best:
            self._next_fit = told + min(1 + int(told * TUNED.refit_growth), TUNED.max_refit_gap)
            self._fit_on, self._fits = self._chosen(results), {}

    def for_asking(self, results: Results, pending: Pending) -> Models:
        training = self._training(results)
        lesson = _lesson_for(results, training, pending)
        # With trials pending, the forecast would change the shared models.
        if lesson is Lesson.CURVES and not len(pending.rows):
            return self.with_curves(results)
        return self._models(results, training, lesson, self._fit(results, lesson), pending)

    def with_curves(self, results: Results) -> Models:
        """An ask and the judging of its trial share these."""
        if self._with_curves is None:
            fit = self._fit(results, Lesson.CURVES)
            self._with_curves = self._models(results, self._training(results), Lesson.CURVES, fit)
        return self._with_curves

    def of_final_losses(self, results: Results) -> Models:
        """Freshly fitted, and to more results than an ask can afford."""
        chosen = self._chosen(results, TUNED.recommend_size)
        chosen = [index for index in chosen if not results.is_pruned[index]] or [results.ranking[0]]
        training, lesson = TrainingSet.of(results, chosen, self._space), Lesson.FINAL_LOSSES
        fit = self._models(results, training, lesson, {}).fitted()
        return self._models(results, training, lesson, fit)

    def _chosen(self, results: Results, limit: int = TUNED.training_size) -> list[int]:
        return most_telling(results, limit, self._false_bests.indices)

    def _training(self, results: Results) -> TrainingSet:
        if self._training_set is None:
            self._training_set = TrainingSet.of(results, self._chosen(results), self._space)
        return self._training_set

    def _fit(self, results: Results, lesson: Lesson) -> Fit:
        """Fit the kernels from their priors, so that a fit depends on its training set alone."""
        if lesson not in self._fits:
            training = TrainingSet.of(results, self._fit_on, self._space)
            self._fits[lesson] = self._models(results, training, lesson, {}).fitted()
        return self._fits[lesson]

    def _models(
        self,
        results: Results,
        training: TrainingSet,
        lesson: Lesson,
        fit: Fit,
        running: Pending | None = None,
    ) -> Models:
        samples = training.samples()
        if lesson is Lesson.CURVES:
            rows, curves = running or self._nobody
            samples[0] = curve_sample(results, training, self._space.to_unit(rows), curves)
        elif lesson is Lesson.VERDICTS:
            samples[0] = verdict_sample(training)
        features = Features(self._space, self._one_hot, training.units, self._earlier)
        kernels = {k: kernel_for(s, features, fit[k]) for k, s in samples.items() if k in fit}
        return Models(features, training, samples, kernels, TUNED.pessimism)

    @cached_property
    def _earlier(self) -> EarlierModels | None:
        if not self._earlier_results:
            return None
        return EarlierModels(self._space, self._one_hot, self._earlier_results)


def _lesson_for(results: Results, training: TrainingSet, pending: Pending) -> Lesson:
    """While every trial has a final loss, the way there has nothing to add."""
    if results.losses.shape[1] > 1 or not (any(pending.curves) or training.is_pruned.any()):
        return Lesson.FINAL_LOSSES
    return Lesson.VERDICTS if are_most_cut_off(results, training) else Lesson.CURVES
