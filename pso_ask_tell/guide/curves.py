"""Learning curves as the guide reads them: a few losses a trial."""

import math
from typing import NamedTuple

Curve = tuple[tuple[int, float], ...]
"""(step, loss), in order of step."""


class Mark(NamedTuple):
    """A point of a curve."""

    steps: int
    """How many had been trained, so at least 1."""
    loss: float
    lowest: float
    """The lowest loss up to here."""


def rung_of(steps: int) -> int:
    """Rungs lie at the powers of 2, so that a curve of any length passes few."""
    return steps.bit_length() - 1


def steps_trained(step: int, first_step: int) -> int:
    return max(step + (first_step < 1), 1)


def marks_of(curve: Curve) -> list[Mark]:
    """The first finite loss on each rung of a curve, and its last loss."""
    marks: list[Mark] = []
    lowest, rung = math.nan, -1
    for step, loss in curve:
        steps, is_finite = steps_trained(step, curve[0][0]), math.isfinite(loss)
        if is_finite and not lowest <= loss:
            lowest = loss
        if step == curve[-1][0] or (is_finite and rung_of(steps) > rung):
            marks.append(Mark(steps, loss if is_finite else math.nan, lowest))
            rung = rung_of(steps)
    return marks
