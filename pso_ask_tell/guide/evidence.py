"""The trials that the guide learns from."""

from typing import NamedTuple

from pso_ask_tell._types import Floats, Mask


class Evidence(NamedTuple):
    units: Floats
    """(trials, parameters), NaN where a parameter is inactive."""
    losses: Floats
    """(trials, objectives), NaN where a trial gave no usable loss."""
    margins: Floats
    """Above 0 where constraints are violated, NaN where a trial reported none."""
    is_feasible: Mask
    has_failed: Mask
