"""The surroundings of the best trial, for steps too fine for a model of the whole space."""

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats, Indices
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.forecast import Forecast
from pso_ask_tell.guide.kernel import Kernel
from pso_ask_tell.guide.process import processes
from pso_ask_tell.guide.training_set import TrainingSet

_SMALLEST_RADIUS = 1e-12


class TrustRegion(Forecast):
    """A forecast from the trials nearest to `best`, by the length scales of the wide `kernel`."""

    attempts = 1

    def __init__(
        self, best: Floats, kernel: Kernel, training: TrainingSet, pending: Floats
    ) -> None:
        self._best, self._wide_kernel = best, kernel
        self._best_point = kernel.features(best[None])
        distances = self._distances(training.units)
        count = max(
            round(TUNED.trust_trials_per_parameter * kernel.features.dimensions),
            TUNED.trust_min_trials,
        )
        nearest = distances.argsort(kind="stable")[:count]
        radius = max(distances[nearest[-1]], _SMALLEST_RADIUS)
        self._reach = TUNED.trust_reach * radius

        near = TrainingSet._make(column[nearest] for column in training)
        zoomed = kernel.zoomed(TUNED.trust_length * radius)
        models = processes(kernel.features, near, lambda *_: zoomed, TUNED.trust_pessimism)
        pending = pending[self._distances(pending) <= radius]
        super().__init__(kernel.features, models, near.is_feasible, pending)

    def steered(self, units: Floats) -> Floats:
        """Shrink the numbers of all moves alike towards the best trial, until some are in reach."""
        steps = np.nan_to_num(units - self._best)
        steps[:, self._wide_kernel.features.choice_columns] = 0
        typical = np.quantile(self._distances(self._best + steps), TUNED.trust_share_of_moves)
        return units - steps * (1 - self._reach / max(typical, self._reach))

    def ranking(self, units: Floats, rng: Generator) -> Indices:
        near = np.flatnonzero(self._distances(units) <= self._reach)
        return near[super().ranking(units[near], rng)]

    def _distances(self, units: Floats) -> Floats:
        offsets = self._wide_kernel.features(units) - self._best_point
        return np.linalg.norm(self._wide_kernel.stretched(offsets), axis=1)
