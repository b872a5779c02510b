"""The surroundings of the best trial, for steps too fine for a model of the whole space."""

from typing import Self

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.forecast import Forecast
from pso_ask_tell.guide.kernel import Kernel, LocalKernel
from pso_ask_tell.guide.models import Models
from pso_ask_tell.guide.stance import Stance
from pso_ask_tell.guide.training_set import Quantity

_SMALLEST_RADIUS = 1e-12


class TrustRegion(Forecast):
    """A forecast from the trials nearest to `centre`, by the length scales of a `wide` kernel."""

    def __init__(
        self,
        models: Models,
        pending: Floats,
        stance: Stance,
        wide: Kernel,
        centre: Floats,
        reach: float,
    ) -> None:
        expected = [model.warp.targets for model in models.objectives]
        super().__init__(models, expected, pending, stance)
        self.rounds, self._wide, self._centre, self._reach = 1, wide, centre, reach

    @classmethod
    def around(cls, centre: Floats, wide: Models, pending: Floats, stance: Stance) -> Self | None:
        """None if the nearest trials have nothing to teach."""
        kernel, features = wide.objectives[0].kernel, wide.features
        distances = _distances(kernel, centre, wide.training.units)
        distances[wide.training.is_pruned] = np.inf
        count = round(TUNED.trust_trials_per_parameter * kernel.relevant_dimensions)
        nearest = distances.argsort(kind="stable")[: max(count, TUNED.trust_min_trials)]
        nearest = nearest[distances[nearest] < np.inf]
        radius = max(distances[nearest[-1]], _SMALLEST_RADIUS)
        local = LocalKernel(kernel, TUNED.trust_length * radius)
        kernels: dict[Quantity, Kernel] = {0: local, "margin": local}
        training = wide.training.part(nearest)
        near = Models(features, training, training.samples(), kernels, TUNED.trust_pessimism)
        if not near.has_opinion:
            return None
        pending = pending[_distances(kernel, centre, pending) <= radius]
        stance = stance._replace(earliness=0)  # these models know final losses only
        return cls(near, pending, stance, kernel, centre, TUNED.trust_reach * radius)

    def steered(self, units: Floats) -> Floats:
        """Shrink the numbers of all moves alike towards the centre, until some are in reach."""
        bent, centre = self.bends(units), self.bends(self._centre)
        steps = np.nan_to_num(bent - centre)
        steps[:, self._wide.features.choice_columns] = 0
        distances = _distances(self._wide, self._centre, self.bends.undo(centre + steps))
        typical = np.quantile(distances, TUNED.trust_share_of_moves)
        return self.bends.undo(bent - steps * (1 - self._reach / max(typical, self._reach)))

    def score(self, units: Floats, rng: Generator) -> Floats:
        scores = np.full(len(units), -np.inf)
        if (is_near := _distances(self._wide, self._centre, units) <= self._reach).any():
            scores[is_near] = super().score(units[is_near], rng)
        return scores


def _distances(kernel: Kernel, centre: Floats, units: Floats) -> Floats:
    stretched = kernel.stretched(kernel.features(np.vstack([centre, units])))
    return np.linalg.norm(stretched[1:] - stretched[0], axis=1)
