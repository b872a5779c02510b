"""The `cost` option, which every interface shares."""

from collections.abc import Callable
from typing import Any, Literal

from pso_ask_tell import _checks

Cost = Literal["duration"] | Callable[[Any], float] | None


def checked_option(cost: Any) -> Cost:
    if cost is None or callable(cost) or (isinstance(cost, str) and cost == "duration"):
        return cost
    raise ValueError(f"cost must be 'duration' or a function of the finished trial, not {cost!r}.")


def checked_cost(cost: Any) -> float | None:
    """None stands for an unknown cost."""
    try:
        return None if cost is None else _checks.real("cost", cost, 0, 1e150)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{error} Give 0 or more, or None if it is unknown.") from None
