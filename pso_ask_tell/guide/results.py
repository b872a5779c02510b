"""What the guide is handed."""

from collections.abc import Sequence
from typing import NamedTuple

from pso_ask_tell._types import Floats, Mask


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
    standings: Sequence[tuple[float, ...]]
    """Keys that sort the results from best to worst."""
    ranking: Sequence[int]
    """The indices in that order."""
    front: Sequence[int]
    since_improvement: int
    opening_failures: int
    """How many failed before any did not."""
