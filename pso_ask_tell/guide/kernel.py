"""The Gaussian process's covariance, and the likelihood of its settings.

k(x, y) = smooth² · Matérn52(|bend(x) − bend(y)| / lengths) + detail² · Matérn32(|x − y| / d)
          + slope² · slopes(x)·R·slopes(y) + levels(x)·levels(y) + noise² · [x is y]

The first term has a length scale and a bend for each parameter. The second is short and the same
in every direction; it takes up roughness that would otherwise shorten all the lengths of the
first. The third and fourth are a trend, which carries what is learned out to the walls. R is
each parameter's relevance by its length, so that an idle one has no slope either.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import softmax

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.bends import Bends
from pso_ask_tell.guide.features import Features, Points

_JITTERS = 1e-6, 1e-4, 1e-2, 1, 1e3


class Hyperparameters(NamedTuple):
    """A kernel's settings. All but the bends are logarithms."""

    lengths: Floats
    bends: Floats
    smooth: float
    detail: float
    slope: float
    noise: float
    memory: float = 0
    """Only a `CurveKernel` has one."""

    @property
    def vector(self) -> Floats:
        lengths, bends, *scalars = self
        return np.concatenate([lengths, bends, scalars])

    def holding(self, vector: Floats) -> Hyperparameters:
        """Settings of this shape, with the values of `vector`."""
        first, second = len(self.lengths), len(self.lengths) + len(self.bends)
        return Hyperparameters(vector[:first], vector[first:second], *vector[second:].tolist())


class Kernel:
    def __init__(self, features: Features, logs: Hyperparameters) -> None:
        self.features, self.logs = features, logs
        self.noise = math.exp(logs.noise)
        self._smooth, self._detail = math.exp(2 * logs.smooth), math.exp(2 * logs.detail)
        self._relevance = _relevance(logs.lengths)
        self._slopes = (
            math.exp(2 * logs.slope) * np.append(self._relevance, 1)[features.slope_owners]
        )
        self._scales, self._bends = np.exp(-logs.lengths[features.owners]), Bends(logs.bends)
        self.detail_length = TUNED.detail_length * math.sqrt(features.dimensions / 4)

    @property
    def relevant_dimensions(self) -> float:
        """About how many of a trial's parameters matter, counted generously."""
        dominant = len(self._relevance) / np.mean(self._relevance**2)
        return min(1 + TUNED.relevant_margin * float(dominant), self.features.dimensions)

    def variance(self, points: Points) -> Floats:
        """The prior variance of the noiseless function."""
        trend = points.slopes**2 @ self._slopes + _squares(_levels(points))
        return self._smooth + self._detail + trend

    def between(self, a: Points, b: Points) -> Floats:
        covariance, _ = _matern52(self.stretched(a), self.stretched(b))
        covariance *= self._smooth
        covariance += self._detail * self._roughness(a, b)
        covariance += (
            np.hstack([self._slopes * a.slopes, _levels(a)]) @ np.hstack([b.slopes, _levels(b)]).T
        )
        return covariance

    def stretched(self, points: Points) -> Floats:
        """Coordinates in which the function changes equally fast in every direction."""
        stretched, count = points.coordinates.copy(), len(self.logs.bends)
        stretched[:, :count] = self._bends(stretched[:, :count])
        stretched *= self._scales
        return stretched

    def fixed_terms(self, points: Points) -> tuple[Floats, Floats]:
        """The parts of the covariance whose shape no setting changes."""
        levels = _levels(points)
        return self._roughness(points, points), levels @ levels.T

    def log_likelihood(
        self, points: Points, residuals: Floats, doubts: Floats, fixed_terms: tuple[Floats, ...]
    ) -> tuple[float, Hyperparameters]:
        """The log marginal likelihood, less a constant, and its gradient.

        `doubts` are variances added to the noise of single results.
        """
        covariance, gradient_of = self._differentiable(points, fixed_terms)
        whitening = whitener(covariance, self.noise**2 + doubts)
        inverse = whitening.T @ whitening
        weights = inverse @ residuals
        # Rasmussen and Williams, equation 5.9: each derivative is ½ tr((ααᵀ − K⁻¹) ∂K).
        misfit = weights[:, None] * weights - inverse
        gradient = gradient_of(misfit)._replace(noise=self.noise**2 * misfit.trace())
        return np.log(whitening.diagonal()).sum() - residuals @ weights / 2, gradient

    def _differentiable(
        self, points: Points, fixed_terms: tuple[Floats, ...]
    ) -> tuple[Floats, Callable[[Floats], Hyperparameters]]:
        """The covariance K, and a function that takes M to the gradient of ½ tr(MK)."""
        roughness, levels = fixed_terms
        weighted = points.slopes * self._slopes
        stretched = self.stretched(points)
        smooth, falloff = _matern52(stretched, stretched)
        stretched -= stretched[0]

        def gradient(misfit: Floats) -> Hyperparameters:
            weights = falloff * misfit
            pulls = weights @ stretched - weights.sum(axis=1)[:, None] * stretched
            pulls *= 5 / 3 * self._smooth  # the derivative in each stretched coordinate
            count = len(self.logs.bends)
            bent = self._bends.slopes(points.coordinates[:, :count]) * self._scales[:count]
            by_length = np.bincount(self.features.owners, (pulls * stretched).sum(axis=0))
            by_slope = np.einsum("ij,ij->j", misfit @ points.slopes, weighted)
            # Relevances have a fixed mean, so what one parameter loses all others gain.
            by_relevance = np.bincount(self.features.slope_owners + 1, by_slope)[1:]
            by_relevance -= by_relevance.mean() * self._relevance
            return Hyperparameters(
                lengths=-(by_length + by_relevance).astype(float),
                bends=(pulls[:, :count] * bent).sum(axis=0),
                smooth=self._smooth * np.vdot(misfit, smooth),
                detail=self._detail * np.vdot(misfit, roughness),
                slope=by_slope.sum(),
                noise=0,
            )

        terms = self._smooth * smooth + self._detail * roughness + weighted @ points.slopes.T
        return terms + levels, gradient

    def _roughness(self, a: Points, b: Points) -> Floats:
        r = distances(a.coordinates, b.coordinates, 3 / self.detail_length**2)
        correlation: Floats = np.exp(-r)
        r += 1
        correlation *= r
        return correlation


class LocalKernel(Kernel):
    """The smooth term alone, with its length scales shrunk by `factor`."""

    def __init__(self, wide: Kernel, factor: float) -> None:
        lengths, noise = wide.logs.lengths + math.log(factor), math.log(TUNED.trust_noise)
        super().__init__(wide.features, wide.logs._replace(lengths=lengths, noise=noise))

    def variance(self, points: Points) -> Floats:
        return np.ones(len(points.coordinates))

    def between(self, a: Points, b: Points) -> Floats:
        return _matern52(self.stretched(a), self.stretched(b))[0]


def distances(a: Floats, b: Floats, factor: float = 1) -> Floats:
    """√(factor · |a − b|²) for every pair, through one matrix product."""
    a, b = a - b[0], b - b[0]  # the product loses digits far from the origin
    squares: Floats = a @ (-2 * factor * b.T)
    squares += factor * _squares(a)[:, None]
    squares += factor * _squares(b)
    return np.sqrt(np.abs(squares, out=squares), out=squares)  # rounding can leave a tiny minus


def whitener(covariance: Floats, noise: Floats) -> Floats:
    """The inverse Cholesky factor of the covariance of results with these noise variances."""
    for jitter in _JITTERS:  # only extreme length scales round badly enough to need a second
        jittered = covariance.copy()
        jittered.flat[:: len(covariance) + 1] += noise + jitter * covariance[0, 0]
        factor, failed = lapack.dpotrf(jittered.T, lower=True, overwrite_a=True)
        if not failed:
            break
    return lapack.dtrtri(factor, lower=True, overwrite_c=True)[0]


def _relevance(log_lengths: Floats) -> Floats:
    """The inverse squares of the lengths, scaled to a mean of 1."""
    return softmax(-2 * log_lengths) * len(log_lengths) if len(log_lengths) else log_lengths


def _levels(points: Points) -> Floats:
    """The terms of the prior mean, which results may overrule, each times its prior spread."""
    levels = np.full((len(points.remoteness), 2), TUNED.pessimism_spread)
    levels[:, 1] = TUNED.wall_spread * points.remoteness
    if count := points.earlier.shape[1]:
        return np.hstack([levels, TUNED.earlier_spread / math.sqrt(count) * points.earlier])
    return levels


def _squares(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows)


def _matern52(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """The correlations, and (1 + r)e⁻ʳ, to which their derivatives are proportional."""
    r = distances(a, b, 5)
    decay = np.exp(-r)
    decay_r = decay * r
    decay += decay_r
    r *= decay_r
    r *= 1 / 3
    r += decay
    return r, decay
