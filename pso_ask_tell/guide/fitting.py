"""The fit of a kernel's settings: the most probable ones, given their priors and the results."""

import math

import numpy as np
from scipy.optimize import minimize

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.bends import Bends
from pso_ask_tell.guide.features import Features, Points
from pso_ask_tell.guide.kernel import Hyperparameters, Kernel

_LARGEST_SCORE = 4
_SMALLEST_GAP = 1e-14


def prior_settings(
    features: Features, units: Floats, best: Floats, bends: Floats | None = None
) -> Hyperparameters:
    """As the points close in on the best one, the lengths that matter shrink with them."""
    if bends is None:
        bends = np.zeros(len(features.numbers))
    bent = Bends(bends)
    offsets = bent(units[:, features.numbers]) - bent(best[features.numbers])
    offsets = offsets[:, ~np.isnan(best[features.numbers])]
    width = math.sqrt(12 * np.nanmedian(offsets**2, axis=0).mean()) if offsets.size else 1
    zoom = min(max(2 * width, TUNED.closest_zoom), 1)  # the width of a uniform scatter is about 1
    lengths = np.where(features.is_categorical, TUNED.choice_length, TUNED.length * zoom)
    lengths *= math.sqrt(features.dimensions / 4)
    strengths = np.log([1, TUNED.detail, TUNED.slope, TUNED.noise, TUNED.memory])
    return Hyperparameters(np.log(lengths), bends, *strengths)


def missing_logs(features: Features, best: Floats) -> Floats:
    """Bends that bring the best point to the middle of each range whose end it hugs.

    A fit that starts from no bend seldom finds one so large, since short lengths do nearly as well.
    """
    numbers = best[features.numbers]
    gaps = np.minimum(numbers, 1 - numbers)
    is_hugging = (gaps > _SMALLEST_GAP) & (gaps < TUNED.hugging) & features.is_fine
    sizes = -2 * np.log(gaps, where=is_hugging, out=np.zeros_like(gaps))
    return np.where(numbers < 0.5, sizes, -sizes)


def most_probable(
    prior: Kernel, points: Points, residuals: Floats, doubts: Floats
) -> tuple[Hyperparameters, float]:
    """The settings, and the log of their posterior density, less a constant.

    The search is over scores that are standard normal under the prior, starting from 0.
    """
    medians, fixed_terms = prior.logs, prior.fixed_terms(points)
    tail = prior.features.by_width(TUNED.idle_tail)
    steps = int(prior.features.by_width(TUNED.fit_steps))

    def settings(scores: Hyperparameters) -> Hyperparameters:
        # Both have heavy tails: a few ranges are idle, or need a very large bend.
        lengths = scores.lengths * (1 + tail * scores.lengths.clip(0))
        bends = TUNED.bend * np.sinh(scores.bends)
        offsets = _correlated(scores._replace(lengths=lengths, bends=bends))
        return medians.holding(medians.vector + offsets.vector)

    def cost(vector: Floats) -> tuple[float, Floats]:
        scores = medians.holding(vector)
        kernel = type(prior)(prior.features, settings(scores))
        value, gradient = kernel.log_likelihood(points, residuals, doubts, fixed_terms)
        gradient = _correlated(gradient)
        by_score = gradient._replace(
            lengths=gradient.lengths * (1 + 2 * tail * scores.lengths.clip(0)),
            bends=gradient.bends * TUNED.bend * np.cosh(scores.bends),
        )
        return float(vector @ vector) / 2 - value, vector - by_score.vector

    start = np.zeros_like(medians.vector)
    bounds = [(-_LARGEST_SCORE, _LARGEST_SCORE)] * len(start)
    found = minimize(
        cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxfun": steps}
    )
    return settings(medians.holding(found.x)), -float(found.fun)


def _correlated(scores: Hyperparameters) -> Hyperparameters:
    """A symmetric linear map under which the lengths move more freely together than apart."""
    lengths = scores.lengths + scores.lengths.mean()
    return scores._replace(lengths=lengths, noise=TUNED.noise_spread * scores.noise)
