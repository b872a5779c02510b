"""Conditions under which a parameter is active, in terms of rows."""

import math
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from pso_ask_tell._types import Floats, Mask
from pso_ask_tell.space.parameters import Float, Int, Parameter

_SLACK = 1e-6  # in steps of a grid of floats, so that 0.1 + 0.2 is 0.3
_MAX_EXAMINED = 10_000


class Condition(NamedTuple):
    """Column `parent` is one of `codes`, or else in [low, high] and a whole `step` from `low`."""

    parent: int
    codes: tuple[float, ...] = ()
    low: float = -np.inf
    high: float = np.inf
    step: float = 0
    slack: float = 0

    def holds(self, rows: Floats) -> Mask:
        return self.admits(rows[..., self.parent])

    def nearest(self, values: Floats) -> Floats:
        """The admitted value that is closest to each."""
        if self.codes:
            return np.take(self.codes, np.abs(values[..., None] - self.codes).argmin(axis=-1))
        values = np.clip(values, self.low, self.high)
        return values - (values - self.low) % self.step if self.step else values

    def admits(self, values: Floats) -> Mask:
        if self.codes:
            return np.asarray((np.abs(values[..., None] - self.codes) <= self.slack).any(axis=-1))
        is_inside = (self.low - self.slack <= values) & (values <= self.high + self.slack)
        if not self.step:
            return is_inside
        steps = (values - self.low) / self.step
        is_on_grid: Mask = np.abs(steps - np.rint(steps)) * self.step <= _SLACK * min(self.step, 1)
        return is_inside & is_on_grid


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
    slack = _SLACK * (parent.step or 0) if isinstance(parent, Float) else 0
    if isinstance(wanted, Float | Int) and isinstance(parent, Float | Int):
        is_interval = isinstance(wanted, Int) and wanted.step == 1
        step = 0 if is_interval else wanted.step or 0
        return Condition(column, (), wanted.low, wanted.high, step, slack)
    values = wanted if isinstance(wanted, list) else [wanted]
    if not values:
        raise ValueError("the list is empty, so it can never hold. List at least one value.")
    codes = [parent.encode(value) for value in values]
    if isinstance(parent, Float) and parent.step:
        codes = [code - math.remainder(code - parent.low, parent.step) for code in codes]
    return Condition(column, tuple(codes), slack=slack)


def check_reachable(
    parameters: Mapping[str, Parameter], groups: Mapping[tuple[Condition, ...], list[int]]
) -> None:
    """Raise if a parameter's conditions, with those of its parents, can never all hold."""
    names = list(parameters)
    needs: dict[int, dict[int, frozenset[Condition]]] = {}
    for conditions, columns in groups.items():
        needed = dict(needs.get(conditions[0].parent, {}))
        added = [(c.parent, frozenset([c])) for c in conditions]
        added += [item for c in conditions[1:] for item in needs.get(c.parent, {}).items()]
        for column, more in added:
            needed[column] = needed.get(column, frozenset()) | more
            if not _can_hold(parent := parameters[names[column]], needed[column]):
                raise ValueError(
                    f"{names[columns[0]]!r} can never be active: {names[column]!r} is {parent}, "
                    "and none of its values meets the conditions. Change `when`, or that range."
                )
        needs |= dict.fromkeys(columns, needed)


def _can_hold(parent: Parameter, conditions: Collection[Condition]) -> bool:
    values = np.array([code for condition in conditions for code in condition.codes])
    if not values.size and isinstance(parent, Float | Int):
        conditions = [*conditions, _compile(-1, parent, parent)]
        low, high = max(c.low for c in conditions), min(c.high for c in conditions)
        grids = [(c.step, c.low) for c in conditions] + [(parent.step or 0, parent.low)]
        step, origin = max(grids)
        if not step or (high - low) / step > _MAX_EXAMINED:
            return low <= high
        counts = np.arange(max(math.ceil((high - low) / step) + 2, 0), dtype=float)
        values = origin + step * ((low - origin) // step + counts)
        if isinstance(parent, Int):
            values = values[np.abs(values - np.rint(values)) < _SLACK].round()
    return bool(np.all([condition.admits(values) for condition in conditions], axis=0).any())
