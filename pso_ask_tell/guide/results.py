"""What the guide is handed."""

from collections.abc import Sequence
from typing import NamedTuple

from pso_ask_tell._types import Floats, Mask
from pso_ask_tell.guide.curves import Mark


class Results(NamedTuple):
    """Every result so far. Arrays have one entry a result, in the order told."""

    rows: Floats
    losses: Floats
    """(results, objectives), as reported."""
    margins: Floats
    """Above 0 where constraints are violated, NaN where a trial reported none."""
    is_complete: Mask
    is_feasible: Mask
    is_pruned: Mask
    has_failed: Mask
    curves: Sequence[Sequence[Mark]]
    """Empty for a trial that reported no steps."""
    costs: Floats
    """NaN where unknown."""
    ranking: Sequence[int]
    """The indices from best to worst."""
    front: Sequence[int]
    since_improvement: int
    opening_failures: int
    """How many failed before any did not."""


class Pending(NamedTuple):
    """The latest trials that have been proposed, and have no result yet."""

    rows: Floats
    curves: Sequence[Sequence[Mark]]
