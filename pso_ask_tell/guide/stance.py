"""How one ask weighs what is unknown against what is known to be good."""

from typing import NamedTuple, Self

import numpy as np

from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.reading import Reading


class Stance(NamedTuple):
    boldness: float
    """The factor on the spread of a forecast."""
    earliness: float
    """That of the loss which the trial is likely to end on."""

    @classmethod
    def of(cls, n_results: int, reading: Reading | None) -> Self:
        boldness = float(np.interp(n_results, TUNED.boldness_at, TUNED.boldness))
        if reading is None:
            return cls(boldness, 0)
        # Early stops make long shots cheap, but a search may be short, or counted in trials.
        if n_results >= TUNED.long_shots_after and n_results % 2 == 0:
            boldness *= TUNED.boldness_a_rung**reading.earned_rungs
        return cls(boldness, reading.usual_earliness)
