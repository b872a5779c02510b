"""Tells noise from fine structure, and the best result from the luckiest."""

import numpy as np

from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.kernel import distances
from pso_ask_tell.guide.models import Models


def is_noisy(models: Models) -> bool:
    """Whether the single objective would give another loss if a trial were repeated."""
    return models.objectives[0].kernel.noise > TUNED.evident_noise and _close_trials_differ(models)


def _close_trials_differ(models: Models) -> bool:
    """The model also calls noise what is too fine for it, but then close trials still agree."""
    known = models.contenders[~models.training.is_pruned[models.contenders]]
    if len(known) < 2 * TUNED.closest_pairs:
        return False
    coordinates, halves = models.points.coordinates[known], models.training.losses[known, 0] / 2
    first, second = np.triu_indices(len(known), 1)
    gaps = distances(coordinates, coordinates)[first, second]
    closest = gaps.argpartition(TUNED.closest_pairs)[: TUNED.closest_pairs]
    jitter = np.median(np.abs(halves[first[closest]] - halves[second[closest]]))
    return bool(jitter > TUNED.evident_jitter * (np.quantile(halves, 0.9) - halves.min()))
