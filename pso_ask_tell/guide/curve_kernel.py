"""The covariance of losses at any step of training.

With e the log of how much longer a whole training is, so 0 for a final loss:

k((x, e), (y, f)) = k(x, y) · Matérn32(|e − f| / memory) + level(e, f)

The memory, fitted to each study, is how far early losses can be trusted. The level is the average
curve, whatever its shape.
"""

import math
from collections.abc import Callable

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.features import Points
from pso_ask_tell.guide.kernel import Hyperparameters, Kernel


class CurveKernel(Kernel):
    def variance(self, points: Points) -> Floats:
        return super().variance(points) + _level(points.earliness, points.earliness)

    def between(self, a: Points, b: Points) -> Floats:
        early, other = a.earliness[:, None], b.earliness
        if not early.any():  # then one row of factors serves all
            early = early[:1]
        covariance, r = super().between(a, b), self._lags(early, other)
        covariance *= (1 + r) * np.exp(-r)
        covariance += _level(early, other)
        return covariance

    def _differentiable(
        self, points: Points, fixed_terms: tuple[Floats, ...]
    ) -> tuple[Floats, Callable[[Floats], Hyperparameters]]:
        early, other = points.earliness[:, None], points.earliness
        unfaded, gradient_of = super()._differentiable(points, fixed_terms)
        r = self._lags(early, other)
        decay = np.exp(-r)
        fading = (1 + r) * decay

        def gradient(misfit: Floats) -> Hyperparameters:
            by_memory = np.vdot(misfit * unfaded, r * r * decay) / 2
            return gradient_of(misfit * fading)._replace(memory=float(by_memory))

        return unfaded * fading + _level(early, other), gradient

    def _lags(self, early: Floats, other: Floats) -> Floats:
        return np.abs(early - other) * (math.sqrt(3) / math.exp(self.logs.memory))


def _level(early: Floats, other: Floats) -> Floats:
    """A constant, a line and a random walk."""
    return 1 + TUNED.curve_slope**2 * early * other + TUNED.curve_walk**2 * np.minimum(early, other)
