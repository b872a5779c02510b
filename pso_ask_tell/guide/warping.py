"""Box-Cox warps that make losses of any size and skew look Gaussian to the model."""

from collections.abc import Callable

import numpy as np

from pso_ask_tell._types import Floats, Mask
from pso_ask_tell.constants import TUNED

_POWERS = np.array([1, 0.5, 0.01, -0.5])[:, None]  # 0.01 stands in for the logarithm
_LARGEST_LOG = 50.0


class Warp:
    """The likeliest of a family of increasing maps from losses to standardised targets.

    `misfit` takes one row of targets a candidate warp, and returns the mean square of each
    row's whitened residuals under the model. NaN, a failure, maps just above the worst loss.
    The losses that are `is_late` in their training set where the map begins to flatten.
    """

    def __init__(self, losses: Floats, is_late: Mask, misfit: Callable[[Floats], Floats]) -> None:
        is_known = ~np.isnan(losses)
        halves = np.sort(losses[is_known]) / 2  # halved, so that differences cannot overflow
        self._floor, late = halves[0], np.sort(losses[is_known & is_late]) / 2
        gaps = (late if late.size and late[-1] > self._floor else halves) - self._floor
        gaps = gaps[round(TUNED.warp_knee * (len(gaps) - 1)) :]
        self._knee = gaps[gaps > 0][0] if gaps[-1] > 0 else 1.0

        logs = self._logs(losses)
        logs[~is_known] = self._failure = logs[is_known].max() + 0.5
        warped = np.expm1(_POWERS * logs) / _POWERS
        means = warped.mean(axis=1, keepdims=True)
        spreads = np.sqrt(((warped - means) ** 2).mean(axis=1, keepdims=True))
        targets = (warped - means) / spreads

        log_slopes = (_POWERS - 1) * logs.mean() - np.log(spreads)
        best = (log_slopes[:, 0] - 0.5 * np.log(misfit(targets))).argmax()
        self._power, self._mean, self._spread = _POWERS[best, 0], means[best, 0], spreads[best, 0]
        self.targets: Floats = targets[best]

    def __call__(self, losses: Floats) -> Floats:
        """The targets of other losses. Below the lowest known one, the warp is a line."""
        logs = np.nan_to_num(self._logs(np.maximum(losses, 2 * self._floor)), nan=self._failure)
        with np.errstate(over="ignore"):
            below = np.fmin(losses / 2 - self._floor, 0) / self._knee
        warped = np.expm1(self._power * logs) / self._power + np.maximum(below, -_LARGEST_LOG)
        return (warped - self._mean) / self._spread

    def excess(self, targets: Floats) -> Floats:
        """Undo the warp, up to a shift and a scale: 0 at the best loss, and linear below it."""
        warped = targets * self._spread + self._mean
        logs = np.log(np.maximum(1 + self._power * warped, 1e-12)) / self._power
        return np.where(warped > 0, np.expm1(np.minimum(logs, _LARGEST_LOG)), warped)

    def _logs(self, losses: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):
            logs = np.logaddexp(0, np.log(losses / 2 - self._floor) - np.log(self._knee))
        return np.minimum(logs, _LARGEST_LOG)


def is_informative(losses: Floats) -> bool:
    """Whether the losses differ at all, counting a failure as different from a success."""
    known = losses[~np.isnan(losses)] / 2
    return known.size > 0 and (known.size < losses.size or bool(known.min() < known.max()))
