"""The Gaussian process's covariance, and the fit of its settings.

k(x, y) = trend² · Matérn52(|x − y| / lengths) + detail² · Matérn32(|x − y| / d) + noise² · [x is y]

The first term has one length scale a parameter. The second is short and the same in every
direction; it takes up roughness that would otherwise shorten all the lengths of the first.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import minimize

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.features import Features

_JITTERS = 1e-6, 1e-4, 1e-2, 1, 1e3


class Hyperparameters(NamedTuple):
    """The logarithms of a kernel's settings."""

    lengths: Floats
    trend: float
    detail: float
    noise: float

    @classmethod
    def of(cls, vector: Floats) -> Self:
        *lengths, trend, detail, noise = vector
        return cls(np.array(lengths), trend, detail, noise)

    @property
    def vector(self) -> Floats:
        return np.array([*self.lengths, self.trend, self.detail, self.noise])


@dataclass(frozen=True)
class Kernel:
    features: Features
    logs: Hyperparameters

    @classmethod
    def prior(cls, features: Features, cluster_width: float) -> Self:
        """As the points close in on the best one, the lengths that matter shrink with them."""
        zoom = min(max(2 * cluster_width, TUNED.closest_zoom), 1)
        lengths = np.where(features.is_categorical, TUNED.choice_length, TUNED.length * zoom)
        lengths *= math.sqrt(features.dimensions / 4)
        medians = [*lengths, TUNED.trend, TUNED.detail, TUNED.noise]
        return cls(features, Hyperparameters.of(np.log(medians)))

    def zoomed(self, factor: float) -> "Kernel":
        """The trend alone, with its length scales in the same proportions."""
        strengths = np.log([TUNED.trend, TUNED.trust_detail, TUNED.trust_noise])
        return Kernel(
            self.features, Hyperparameters(self.logs.lengths + math.log(factor), *strengths)
        )

    @property
    def detail_length(self) -> float:
        return TUNED.detail_length * math.sqrt(self.features.dimensions / 4)

    @property
    def noise(self) -> float:
        return math.exp(self.logs.noise)

    @property
    def variance(self) -> float:
        """The prior variance of the noiseless function."""
        return math.exp(2 * self.logs.trend) + math.exp(2 * self.logs.detail)

    def between(self, a: Floats, b: Floats) -> Floats:
        covariance, _ = _matern52(self.stretched(a), self.stretched(b))
        covariance *= math.exp(2 * self.logs.trend)
        covariance += math.exp(2 * self.logs.detail) * self.detail(a, b)
        return covariance

    def whitener(self, points: Floats) -> Floats:
        """The inverse Cholesky factor of the covariance of noisy results at `points`."""
        return _whitener(self.between(points, points), self.noise**2)

    def fitted(self, points: Floats, residuals: Floats) -> Hyperparameters:
        """The most probable settings given the data, with this kernel's as the prior's medians."""
        detail, medians = self.detail(points, points), self.logs.vector

        def at(scores: Floats) -> Kernel:
            return Kernel(self.features, Hyperparameters.of(medians + _correlated(scores)))

        def cost(scores: Floats) -> tuple[float, Floats]:
            value, gradient = at(scores).log_likelihood(points, residuals, detail)
            return float(scores @ scores) / 2 - value, scores - _correlated(gradient)

        start = np.zeros_like(medians)
        bounds = [(-4, 4)] * len(start)
        found = minimize(
            cost,
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options={"maxfun": TUNED.fit_steps},
        )
        return at(found.x).logs

    def log_likelihood(
        self, points: Floats, residuals: Floats, detail: Floats
    ) -> tuple[float, Floats]:
        """The log marginal likelihood, less a constant, and its gradient in `logs.vector`."""
        variances = np.exp(2 * np.array([self.logs.trend, self.logs.detail, self.logs.noise]))
        stretched = self.stretched(points)
        trend, slope = _matern52(stretched, stretched)
        whitener = _whitener(variances[0] * trend + variances[1] * detail, variances[2])
        inverse = whitener.T @ whitener
        weights = inverse @ residuals
        # Rasmussen and Williams, equation 5.9: each derivative is ½ tr((K⁻¹ − ααᵀ) ∂K).
        inverse -= weights[:, None] * weights
        slope *= inverse
        by_feature = slope.sum(axis=1) @ stretched**2 - (stretched * (slope @ stretched)).sum(
            axis=0
        )
        by_length = 5 / 3 * variances[0] * np.bincount(self.features.owners, by_feature)
        traces = np.vdot(inverse, trend), np.vdot(inverse, detail), inverse.trace()
        value = residuals @ weights / 2 - np.log(whitener.diagonal()).sum()
        return -value, -np.concatenate([by_length, variances * traces])

    def stretched(self, points: Floats) -> Floats:
        return points * np.exp(-self.logs.lengths[self.features.owners])

    def detail(self, a: Floats, b: Floats) -> Floats:
        r = _distances(a, b, 3 / self.detail_length**2)
        correlation: Floats = np.exp(-r)
        r += 1
        correlation *= r
        return correlation


def _correlated(scores: Floats) -> Floats:
    """A symmetric linear map under which the lengths move more freely together than apart."""
    named = Hyperparameters.of(scores)
    return named._replace(lengths=named.lengths + named.lengths.mean()).vector


def _matern52(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The correlations, and (1 + r)e⁻ʳ, to which their derivatives are proportional."""
    r = _distances(a, b, 5)
    decay = np.exp(-r)
    decay_r = decay * r
    decay += decay_r
    r *= decay_r
    r *= 1 / 3
    r += decay
    return r, decay


def _distances(a: Floats, b: Floats, factor: float) -> Floats:
    """√(factor · |a − b|²) for every pair, through one matrix product."""
    a, b = a - b[0], b - b[0]  # the product loses digits far from the origin
    left = np.column_stack([a, np.einsum("ij,ij->i", a, a), np.ones(len(a))])
    right = np.column_stack([-2 * b, np.ones(len(b)), np.einsum("ij,ij->i", b, b)])
    squares: Floats = left @ (factor * right.T)
    return np.sqrt(np.abs(squares, out=squares), out=squares)  # rounding can leave a tiny minus


def _whitener(covariance: Floats, noise: float) -> Floats:
    for jitter in _JITTERS:  # only extreme length scales round badly enough to need a second
        jittered = covariance.copy()
        jittered.flat[:: len(covariance) + 1] += noise + jitter * covariance[0, 0]
        factor, failed = lapack.dpotrf(jittered.T, lower=True, overwrite_a=True)
        if not failed:
            break
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]
