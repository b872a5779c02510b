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
from pso_ask_tell.guide.pace import is_pruner_hasty, lag_sample
from pso_ask_tell.guide.reading import Reading
from pso_ask_tell.guide.results import Pending, Results
from pso_ask_tell.guide.training_set import Quantity, TrainingSet, most_telling
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space

Fit = Mapping[Quantity, Hyperparameters]


class Lesson(Enum):
    """What a model of the objective learns from."""

    FINAL_LOSSES = auto()
    CURVES = auto()
    PACED_CURVES = auto()
    """Without stops too early to tell anything. A second model learns what gets past the pruner."""


class _Material:
    """A training set, and what its curves show, which is only worked out if needed."""

    def __init__(self, results: Results, indices: list[int], space: Space) -> None:
        self.results, self.training = results, TrainingSet.of(results, indices, space)

    @cached_property
    def reading(self) -> Reading:
        return Reading.of(self.results, self.training)

    def lesson(self, pending: Pending) -> Lesson:
        """While every trial has a final loss, the way there has nothing to add."""
        has_unfinished = any(pending.curves) or self.training.is_pruned.any()
        if self.results.losses.shape[1] > 1 or not has_unfinished:
            return Lesson.FINAL_LOSSES
        is_hasty = is_pruner_hasty(self.results, self.training, self.reading)
        return Lesson.PACED_CURVES if is_hasty else Lesson.CURVES


class Modeller:
    def __init__(self, space: Space, one_hot: OneHot, earlier: Sequence[EarlierResults]) -> None:
        self._space, self._one_hot, self._earlier_results = space, one_hot, earlier
        self._false_bests = FalseBests(space)
        self._nobody = Pending(np.empty((0, len(space))), [])
        self._next_fit = 0
        self._fit_on: list[int] = []
        self._fits: dict[Lesson, Fit] = {}
        """Those that have been needed since they were planned."""
        self._material: _Material | None = None
        self._with_curves: Models | None = None

    def observe(self, results: Results) -> None:
        """Note a new result. A fit is only planned here, so a replay pays for none but the last."""
        self._material = self._with_curves = None
        lost_its_best = results.losses.shape[1] == 1 and self._false_bests.observe(results)
        if (told := len(results.rows)) >= self._next_fit or lost_its_best:
            self._next_fit = told + min(1 + int(told * TUNED.refit_growth), TUNED.max_refit_gap)
            self._fit_on, self._fits = self._chosen(results), {}

    def for_asking(self, results: Results, pending: Pending) -> Models:
        material = self._current(results)
        lesson = material.lesson(pending)
        # With trials pending, the forecast would change the shared models.
        if lesson is Lesson.CURVES and not len(pending.rows):
            return self.with_curves(results)
        return self._models(material, lesson, self._fit(results, lesson), pending)

    def with_curves(self, results: Results) -> Models:
        """An ask and the judging of its trial share these."""
        if self._with_curves is None:
            fit = self._fit(results, Lesson.CURVES)
            self._with_curves = self._models(self._current(results), Lesson.CURVES, fit)
        return self._with_curves

    def of_final_losses(self, results: Results) -> Models:
        """Freshly fitted, and to more results than an ask can afford."""
        chosen = self._chosen(results, TUNED.recommend_size)
        chosen = [index for index in chosen if not results.is_pruned[index]] or [results.ranking[0]]
        material, lesson = _Material(results, chosen, self._space), Lesson.FINAL_LOSSES
        return self._models(material, lesson, self._models(material, lesson, {}).fitted())

    def reading(self, results: Results) -> Reading:
        return self._current(results).reading

    def _chosen(self, results: Results, limit: int = TUNED.training_size) -> list[int]:
        return most_telling(results, limit, self._false_bests.indices)

    def _current(self, results: Results) -> _Material:
        if self._material is None:
            self._material = _Material(results, self._chosen(results), self._space)
        return self._material

    def _fit(self, results: Results, lesson: Lesson) -> Fit:
        """Fit the kernels from their priors, so that a fit depends on its training set alone."""
        if lesson not in self._fits:
            material = _Material(results, self._fit_on, self._space)
            self._fits[lesson] = self._models(material, lesson, {}).fitted()
        return self._fits[lesson]

    def _models(
        self, material: _Material, lesson: Lesson, fit: Fit, running: Pending | None = None
    ) -> Models:
        results, training = material.results, material.training
        samples = training.samples()
        if lesson is not Lesson.FINAL_LOSSES:
            (rows, curves), reading, first_step = running or self._nobody, material.reading, 0.0
            if lesson is Lesson.PACED_CURVES:
                samples["lag"] = lag_sample(results, training)
                first_step = 0 if reading.earned_rungs else reading.trusted_from
            units = self._space.to_unit(rows)
            samples[0] = curve_sample(results, training, reading, units, curves, first_step)
        features = Features(self._space, self._one_hot, training.units, self._earlier)
        kernels = {k: kernel_for(s, features, fit[k]) for k, s in samples.items() if k in fit}
        return Models(features, training, samples, kernels, TUNED.pessimism)

    @cached_property
    def _earlier(self) -> EarlierModels | None:
        if not self._earlier_results:
            return None
        return EarlierModels(self._space, self._one_hot, self._earlier_results)
