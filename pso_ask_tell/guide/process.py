"""A Gaussian process over one warped quantity: a loss, or the constraints' margin."""

from collections.abc import Callable

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.kernel import Hyperparameters, Kernel
from pso_ask_tell.guide.training_set import Quantity, TrainingSet
from pso_ask_tell.guide.warping import Warp


class GaussianProcess:
    """`pessimism` is the prior mean, in standard deviations above the average result."""

    def __init__(self, kernel: Kernel, points: Floats, values: Floats, pessimism: float) -> None:
        self.kernel, self._pessimism = kernel, pessimism
        self._points, self._whitener = points, kernel.whitener(points)
        prior = self._prior_mean(points)
        self.warp = Warp(values, lambda t: (((t - prior) @ self._whitener.T) ** 2).mean(axis=1))
        self._residuals = self.warp.targets - prior

    def refitted(self) -> Hyperparameters:
        return self.kernel.fitted(self._points, self._residuals)

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and standard deviation of the warped value at each point."""
        whitened = self.kernel.between(points, self._points) @ self._whitener.T
        mean = self._prior_mean(points) + whitened @ (self._whitener @ self._residuals)
        variance = self.kernel.variance - np.einsum("ij,ij->i", whitened, whitened)
        return mean, np.sqrt(np.maximum(variance, 1e-12))

    def assume(self, pending: Floats) -> Floats:
        """Take the predictions at `pending` as results, so that no one else goes there."""
        if not len(pending):
            return np.empty(0)
        believed, _ = self.predict(pending)
        # A large batch must not all ride on one forecast, so its points are believed worse.
        believed += min(max(len(pending) / TUNED.small_batch - 1, 0), 1)
        self._points = np.vstack([self._points, pending])
        self._residuals = np.concatenate([self._residuals, believed - self._prior_mean(pending)])
        self._whitener = self.kernel.whitener(self._points)
        return believed

    def _prior_mean(self, points: Floats) -> Floats:
        return self._pessimism + TUNED.wall_pessimism * self.kernel.features.remoteness(points)


def processes(
    features: Features,
    training: TrainingSet,
    kernel_for: Callable[[Quantity, Floats], Kernel],
    pessimism: float,
) -> dict[Quantity, GaussianProcess]:
    """A model of each quantity that varies. Only the objectives' are pessimistic."""
    points = features(training.units)
    if not points.size:
        return {}
    return {
        key: GaussianProcess(
            kernel_for(key, values), points, values, 0 if key == "margin" else pessimism
        )
        for key, values in training.quantities().items()
    }
