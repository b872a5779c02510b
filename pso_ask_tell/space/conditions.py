"""Conditions under which a parameter is active, in terms of rows."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from pso_ask_tell._types import Floats, Mask
from pso_ask_tell.space.parameters import Float, Int, Parameter


class Condition(NamedTuple):
    """Column `parent` lies in [low, high] and, if any `codes` are given, is one of them."""

    parent: int
    codes: tuple[float, ...] = ()
    low: float = -np.inf
    high: float = np.inf

    def holds(self, rows: Floats) -> Mask:
        values = rows[..., self.parent]
        if self.codes:
            return np.asarray((values[..., None] == self.codes).any(axis=-1))
        return (self.low <= values) & (values <= self.high)


def compile_conditions(
    parameters: Mapping[str, Parameter],
) -> dict[tuple[Condition, ...], list[int]]:
    """Group the conditional columns by their conditions, with parents before their children."""
    columns: dict[str, int] = {}
    groups: dict[tuple[Condition, ...], list[int]] = {}
    for column, (name, parameter) in enumerate(parameters.items()):
        conditions = []
        for parent, wanted in (parameter.when or {}).items():
            if parent not in columns:
                raise ValueError(
                    f"{name!r} depends on {parent!r}, so declare {parent!r} before it."
                )
            try:
                conditions.append(_compile(columns[parent], parameters[parent], wanted))
            except (TypeError, ValueError) as error:
                raise ValueError(f"The condition of {name!r} on {parent!r}: {error}") from None
        if conditions:
            groups.setdefault(tuple(conditions), []).append(column)
        columns[name] = column
    return groups


def _compile(column: int, parent: Parameter, wanted: Any) -> Condition:
    if isinstance(wanted, Float | Int) and isinstance(parent, Float | Int):
        return Condition(column, low=wanted.low, high=wanted.high)
    values = wanted if isinstance(wanted, list) else [wanted]
    if not values:
        raise ValueError("the list is empty, so it can never hold. List at least one value.")
    return Condition(column, codes=tuple(parent.encode(value) for value in values))
