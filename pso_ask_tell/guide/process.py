"""A Gaussian process over one warped quantity: a loss, or the constraints' margin."""

import numpy as np

from pso_ask_tell._types import Floats, Mask
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.features import Points
from pso_ask_tell.guide.fitting import most_probable
from pso_ask_tell.guide.kernel import Hyperparameters, Kernel, whitener
from pso_ask_tell.guide.outliers import doubts_about
from pso_ask_tell.guide.warping import Warp

_NO_INFORMATION = 1e8  # a variance


class GaussianProcess:
    """`pessimism` is the prior mean, in standard deviations above the average result.

    A value of NaN is a failure, unless it `is_unknown`, and then it teaches nothing.
    """

    def __init__(
        self, kernel: Kernel, points: Points, values: Floats, pessimism: float, is_unknown: Mask
    ) -> None:
        self.kernel, self._points, self._pessimism = kernel, points, pessimism
        self._doubts = np.where(is_unknown, _NO_INFORMATION, 0.0)
        covariance, prior = kernel.between(points, points), self._prior_mean(points)
        self._whitening = whitener(covariance, self._noises)
        self.warp = Warp(
            values,
            points.earliness < TUNED.late,
            lambda t: (((t - prior) @ self._whitening.T) ** 2).mean(axis=1),
        )
        self._residuals = self.warp.targets - prior
        if (is_missing := np.isnan(values) & ~is_unknown).any():
            self._doubts += doubts_about(is_missing, self._whitening, self._residuals)
            self._whitening = whitener(covariance, self._noises)

    def refitted(self, prior: Kernel) -> tuple[Hyperparameters, float]:
        return most_probable(prior, self._points, self._residuals, self._doubts)

    def mean(self, points: Points) -> Floats:
        weights = self._whitening.T @ (self._whitening @ self._residuals)
        return self._prior_mean(points) + self.kernel.between(points, self._points) @ weights

    def predict(self, points: Points) -> tuple[Floats, Floats]:
        """The mean and standard deviation of the warped value at each point."""
        mean, whitened = self._conditioned(points)
        variance = self.kernel.variance(points) - np.einsum("ij,ij->i", whitened, whitened)
        return mean, np.sqrt(np.maximum(variance, 1e-12))

    def predict_jointly(self, points: Points) -> tuple[Floats, Floats]:
        """The means of the values to be measured, and the Cholesky factor of their covariance."""
        mean, whitened = self._conditioned(points)
        covariance = self.kernel.between(points, points) - whitened @ whitened.T
        whitening = whitener(covariance, np.full(len(mean), self.kernel.noise**2))
        return mean, np.asarray(np.linalg.inv(whitening), float)

    def assume(self, pending: Points) -> Floats:
        """Take the predictions at `pending` as results, so that no one else goes there."""
        believed, _ = self.predict(pending)
        # A large batch must not all ride on one forecast, so its points are believed worse.
        believed += min(max(len(believed) / TUNED.small_batch - 1, 0), 1)
        self._points = Points(*map(np.concatenate, zip(self._points, pending, strict=True)))
        self._residuals = np.append(self._residuals, believed - self._prior_mean(pending))
        self._doubts = np.append(self._doubts, np.zeros(len(believed)))
        self._whitening = whitener(self.kernel.between(self._points, self._points), self._noises)
        return believed

    def _conditioned(self, points: Points) -> tuple[Floats, Floats]:
        """The means at `points`, and their whitened covariances with the results."""
        whitened = self.kernel.between(points, self._points) @ self._whitening.T
        return self._prior_mean(points) + whitened @ (self._whitening @ self._residuals), whitened

    @property
    def _noises(self) -> Floats:
        return self.kernel.noise**2 + self._doubts

    def _prior_mean(self, points: Points) -> Floats:
        # The more thinly the trials are spread, the fewer can be spent on the walls.
        at_walls = TUNED.wall_pessimism * self.kernel.features.crowding
        return self._pessimism + at_walls * points.remoteness
