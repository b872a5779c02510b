"""Constraint violations inside a `Chaining`, a `ConfPortfolio` or any other outer optimizer.

An outer optimizer passes on only the loss plus a penalty. That penalty shrinks with the loss and
is 0 for a negative one, so infeasible points would win. The violations are kept nowhere but in the
outer `tell`, which is still running, so they are read from its frame.
"""

import inspect
from typing import Any

from nevergrad.optimization import base
from nevergrad.parametrization.core import Parameter


def as_first_told(candidate: Parameter, loss: Any) -> tuple[Any, Any]:
    """The loss without an outer optimizer's penalty, and the violations, or None for none."""
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_code is base.Optimizer.tell.__code__:
            told = frame.f_locals
            if told["candidate"] is candidate and "violation" in told:
                return loss - told["violation"], told["constraint_violation"]
    return loss, None
