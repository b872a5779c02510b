"""Whether a running trial's next steps are worth as much as a new trial's would be."""

import math

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.acquisition import log_expected_improvement
from pso_ask_tell.guide.curves import Curve, marks_of, rung_of
from pso_ask_tell.guide.models import Models
from pso_ask_tell.guide.reading import Reading


def never_hopeless(curve: Curve) -> bool:
    return False


class Judge:
    """The `models` must have learned from curves, and have a complete contender."""

    def __init__(self, models: Models, reading: Reading) -> None:
        self._model, self._features, self._reading = models.objectives[0], models.features, reading
        expected = models.expected[models.contenders]
        self._lead = expected.min()
        """The best final loss that is expected of any trial, had it been left to finish."""
        self._held = expected[~models.training.is_pruned[models.contenders]].min()
        """The best that is in hand."""
        self._last_step = reading.horizon / TUNED.last_rung

    def is_hopeless(self, unit: Floats, curve: Curve) -> bool:
        reading = self._reading
        marks = [mark for mark in marks_of(curve) if mark.steps >= reading.trusted_from]
        if not marks or marks[-1].steps > self._last_step:
            return False
        now, seen = marks[-1].steps, len(marks)
        if math.isnan(marks[-1].loss):
            return now >= reading.finite_from

        ahead = 2 ** np.arange(rung_of(now) + 1, rung_of(int(self._last_step)) + 1)
        steps = np.array([*(mark.steps for mark in marks), *ahead, reading.horizon], float)
        earliness = np.append(reading.earliness(steps[:-1]), 0)
        points = self._features(np.tile(unit, (len(steps), 1)), earliness)
        means, factor = self._model.predict_jointly(points)
        # The Cholesky factor's last row says how far each rung in turn moves the final forecast.
        lessons, own = factor[-1], self._model.warp(reading(marks)[1])
        surprises = np.linalg.solve(factor[:seen, :seen], own - means[:seen])
        forecast = means[-1] + lessons[:seen] @ surprises
        if forecast - TUNED.hopeless * np.linalg.norm(lessons[seen:]) > self._held:
            return True
        # This point was the best to try, so its worth before it began is that of a new trial.
        anew = self._log_worth_a_step(means[-1], lessons, steps)
        onward = self._log_worth_a_step(forecast, lessons[seen:], steps[seen:] - now)
        return onward < anew + math.log(TUNED.leniency)

    def _log_worth_a_step(self, forecast: float, lessons: Floats, steps: Floats) -> float:
        """Of training on to the best of the rungs that lie so many `steps` away.

        A rung is worth what it may change about who leads, and the last also yields a result.
        """
        spreads = np.sqrt(np.cumsum(lessons**2)) + 1e-9
        gaps = np.full(len(steps), abs(forecast - self._lead))
        worths = log_expected_improvement(gaps, spreads, 0)
        result = log_expected_improvement(np.array([forecast]), spreads[-1:], self._held)
        worths[-1:] = np.logaddexp(worths[-1:], result)
        return float((worths - np.log(steps)).max())
