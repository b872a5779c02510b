"""The surroundings of the best trial, for steps too fine for a model of the whole space."""

import numpy as np

from pso_ask_tell._types import Floats, Mask
from pso_ask_tell.guide.evidence import Evidence
from pso_ask_tell.guide.forecast import Forecast
from pso_ask_tell.guide.kernel import Kernel
from pso_ask_tell.guide.surrogate import surrogates

_TRIALS_PER_PARAMETER, _FEWEST_TRIALS = 2.5, 6
_REACH, _LENGTH = 0.35, 0.6  # as shares of the distance to the furthest of those trials
_SHARE_IN_REACH = 0.25
_SMALLEST_RADIUS = 1e-12
_PESSIMISM = 0.5


class CloseUp:
    """A forecast from the trials nearest to `best`, by the length scales of the wide `kernel`."""

    def __init__(self, best: Floats, kernel: Kernel, evidence: Evidence, pending: Floats) -> None:
        self._best, self._wide_kernel = best, kernel
        self._best_point = kernel.features(best[None])
        distances = self._distances(evidence.units)
        count = max(round(_TRIALS_PER_PARAMETER * kernel.features.dimensions), _FEWEST_TRIALS)
        nearest = distances.argsort(kind="stable")[:count]
        radius = max(distances[nearest[-1]], _SMALLEST_RADIUS)
        self._reach = _REACH * radius

        near = Evidence._make(column[nearest] for column in evidence)
        zoomed = kernel.zoomed(_LENGTH * radius)
        models = surrogates(kernel.features, near, lambda *_: zoomed, _PESSIMISM)
        pending = pending[self._distances(pending) <= radius]
        self.forecast = Forecast(kernel.features, models, near.is_feasible, pending)

    def drawn_in(self, units: Floats) -> Floats:
        """Shrink the numbers of all moves alike towards the best trial, until some are in reach."""
        steps = np.nan_to_num(units - self._best)
        steps[:, self._wide_kernel.features.choice_columns] = 0
        typical = np.quantile(self._distances(self._best + steps), _SHARE_IN_REACH)
        return units - steps * (1 - self._reach / max(typical, self._reach))

    def reaches(self, units: Floats) -> Mask:
        return self._distances(units) <= self._reach

    def _distances(self, units: Floats) -> Floats:
        offsets = self._wide_kernel.features(units) - self._best_point
        return np.linalg.norm(self._wide_kernel.stretched(offsets), axis=1)
