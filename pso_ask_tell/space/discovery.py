"""Work out a space that nobody declared, from the parameters that trials turn out to use."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from pso_ask_tell._table import Table
from pso_ask_tell._types import Floats
from pso_ask_tell.space.conditions import Condition
from pso_ask_tell.space.parameters import Float, Parameter
from pso_ask_tell.space.space import Space

_MAX_PARENTS = 3
_EVIDENCE = 200  # the latest trials with, and without, a parameter that are asked to explain it


class SpaceDiscovery:
    """Learns each parameter's latest range, and the conditions under which it is used.

    A wrong guess is cheap: the trial that contradicts it also corrects it. Categoricals must be
    declared with the indices of their choices.
    """

    def __init__(self) -> None:
        self.declared = Space({})
        """Every parameter met so far, in order of appearance, without conditions."""
        self._rows = Table(0)
        self._conditions: dict[int, tuple[Condition, ...]] = {}
        self._dormant: set[int] = set()
        self._space: Space | None = None

    def declare(self, parameters: Mapping[str, Parameter]) -> None:
        if any(self.declared.get(name) != parameter for name, parameter in parameters.items()):
            self.declared = Space({**self.declared, **parameters})
            self._rows.widen(len(self.declared))
            self._space = None

    def observe(self, row: Floats) -> None:
        """Learn from the row of a trial that ran to its end."""
        self._rows.append(row)
        expected = np.ones(len(row), bool)
        expected[list(self._dormant)] = False
        for column, conditions in self._conditions.items():
            expected[column] = all(condition.holds(row) for condition in conditions)
        for column in np.flatnonzero(expected == np.isnan(row)).tolist():
            self._revise(column)
            self._space = None

    def space(self, needed: str | None = None) -> Space:
        """The best guess at today's space, in which the parameter `needed` is always active."""
        if self._space is None:
            self._space = self._build(None)
        if needed is None or (needed in self._space and not self._space[needed].when):
            return self._space
        return self._build(needed)

    def _revise(self, column: int) -> None:
        rows = self._rows.array
        absent = np.isnan(rows[:, column])
        self._conditions.pop(column, None)
        self._dormant.discard(column)
        if absent.any() and not absent.all():
            first_use = int(absent.argmin())
            used = rows[~absent][-_EVIDENCE:, :column]
            # Trials from before its first use may just predate an edit of the objective.
            for start in (0, first_use):
                unused = rows[start:][absent[start:]][-_EVIDENCE:, :column]
                if conditions := self._explain(used, unused):
                    self._conditions[column] = conditions
                    return
        if absent[-1]:
            self._dormant.add(column)

    def _explain(self, used: Floats, unused: Floats) -> tuple[Condition, ...]:
        """A few conditions that hold in every row of `used` and together in none of `unused`."""
        parents = np.flatnonzero(~np.isnan(used).any(axis=0)).tolist()
        # Ties go to the first option, and branches far more often hang on choices than on floats.
        parents.sort(key=lambda c: (not self.declared.is_categorical[c], not self.declared.step[c]))
        options = [self._tightest(parent, used[:, parent], unused[:, parent]) for parent in parents]
        chosen: list[Condition] = []
        while options and len(unused) and len(chosen) < _MAX_PARENTS:
            chosen.append(min(options, key=lambda option: option.holds(unused).sum()))
            unused = unused[chosen[-1].holds(unused)]
        return () if len(unused) else tuple(chosen)

    def _tightest(self, parent: int, used: Floats, unused: Floats) -> Condition:
        if self.declared.is_categorical[parent]:
            return Condition(parent, codes=tuple(np.unique(used).tolist()))
        low, high = float(used.min()), float(used.max())
        if (unused < low).sum() >= (unused > high).sum():
            return Condition(parent, low=low)
        return Condition(parent, high=high)

    def _build(self, needed: str | None) -> Space:
        names, parameters = list(self.declared), dict[str, Parameter]()
        for column, (name, parameter) in enumerate(self.declared.items()):
            conditions = () if name == needed else self._conditions.get(column, ())
            is_awake = name == needed or column not in self._dormant
            if is_awake and all(names[c.parent] in parameters for c in conditions):
                when = {names[c.parent]: _wanted(c) for c in conditions}
                parameters[name] = parameter.given(when) if when else parameter
        return Space(parameters)


def _wanted(condition: Condition) -> Any:
    if condition.codes:
        return [int(code) for code in condition.codes]
    return Float(max(condition.low, -1e300), min(condition.high, 1e300))
