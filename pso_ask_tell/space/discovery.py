"""Work out a space that nobody declared, from the parameters that trials turn out to use."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pso_ask_tell._table import Table
from pso_ask_tell._types import Floats, Indices, Mask
from pso_ask_tell.space.conditions import Condition
from pso_ask_tell.space.parameters import Categorical, Float, Int, Parameter, covering
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space

UNFIT = math.inf
"""The code of a value that was used, but that today's parameter cannot express."""

_MAX_PARENTS = 3
_EVIDENCE = 200  # the latest trials with, and without, a parameter that are asked to explain it
_EXACT_WIDENINGS = 2  # so many are edits by hand; more are a range that keeps growing
_HEADROOM = 0.5
_SHORT_LIFE = 5  # in trials
_MAX_FLEETING = 8  # trials whose new names were short-lived, before new names have to wait


@dataclass
class _Seen:
    """What is known of one name. `first` and `last` count trials."""

    latest: Parameter
    widest: Parameter
    widenings: int = 0
    uses: int = 0
    first: int = 0
    last: int = 0

    def declared(self, name: str, parameter: Parameter) -> _Seen:
        widest = covering(name, self.widest, parameter)
        if widest == self.widest:
            return replace(self, latest=parameter)
        if self.widenings >= _EXACT_WIDENINGS:
            widest = _with_headroom(self.widest, widest)
        return replace(self, latest=parameter, widest=widest, widenings=self.widenings + 1)


class SpaceDiscovery:
    """Learns each parameter's latest range, and the conditions under which it is used.

    A wrong guess is cheap: the trial that contradicts it also corrects it. A change of the full
    space is dear, so growing ranges get headroom, and names that come and go are left out.
    Categoricals must be declared with the indices of their choices, and no name may change kind.
    """

    def __init__(self) -> None:
        self._seen: dict[str, _Seen] = {}
        self._columns: dict[str, int] = {}
        """The names in the full space."""
        self._uses_to_enter = 1
        self._n_trials = 0
        self._rows = Table(0)
        self._last_width = 0
        self._conditions: dict[int, tuple[Condition, ...]] = {}
        self._dormant: set[int] = set()
        self._region = Region(Space({}), Space({}))
        self._built_from: tuple[dict[str, Parameter], dict[str, Parameter]] = {}, {}

    def observe(
        self, changed: Mapping[str, Parameter], codes: Mapping[str, float], *, is_whole: bool
    ) -> None:
        """Learn from a trial. Only one that ran to its end, `is_whole`, shows what it left out."""
        self._n_trials += 1
        self._declare(self._seen, changed)
        entering = []
        for name in codes:
            if seen := self._seen.get(name):
                seen.uses += 1
                seen.first, seen.last = seen.first or self._n_trials, self._n_trials
                if name not in self._columns and seen.uses >= self._uses_to_enter:
                    entering.append(name)
        if entering:
            self._columns |= {name: i for i, name in enumerate(entering, len(self._columns))}
            self._rows.widen(len(self._columns))
            self._forget_fleeting()
        if is_whole:
            self._check(np.array([codes.get(name, math.nan) for name in self._columns], float))

    def region(
        self, expected: Iterable[Mapping[str, Parameter]] = (), needed: Collection[str] = ()
    ) -> Region:
        """The best guess at today's space, in which the `needed` names are always active.

        `expected` is what unfinished trials have declared. It counts for this answer alone.
        """
        seen = {name: self._seen[name] for name in self._columns}
        for changed in expected:
            is_open = self._uses_to_enter == 1
            self._declare(seen, {n: p for n, p in changed.items() if is_open or n in seen})
        widest, active = {name: s.widest for name, s in seen.items()}, self._active(seen, needed)
        old_widest, old_active = self._built_from
        is_as_wide = list(widest.items()) == list(old_widest.items())
        if not is_as_wide or list(active.items()) != list(old_active.items()):
            full_space = self._region.full_space if is_as_wide else Space(widest)
            self._region, self._built_from = Region(full_space, Space(active)), (widest, active)
        return self._region

    def siblings(self, name: str) -> list[str]:
        """The names that seem to be used whenever this one is, itself included."""
        if name not in self._columns:
            return [name]
        own, seen = self._seen[name], self._seen
        return [n for n in self._columns if (seen[n].uses, seen[n].last) == (own.uses, own.last)]

    @staticmethod
    def _declare(seen: dict[str, _Seen], changed: Mapping[str, Parameter]) -> None:
        for name, new in changed.items():
            seen[name] = seen[name].declared(name, new) if name in seen else _Seen(new, new)

    def _forget_fleeting(self) -> None:
        """Where names keep coming and going, admit only those that outlive them."""
        known = [self._seen[name] for name in self._columns]
        fleeting = [
            seen
            for seen in (known[column] for column in self._dormant)
            if seen.last - seen.first < _SHORT_LIFE <= self._n_trials - seen.last
        ]
        if len({seen.first for seen in fleeting}) < _MAX_FLEETING:
            return
        self._uses_to_enter = max(seen.uses for seen in fleeting) + 1
        kept = {n: c for n, c in self._columns.items() if known[c].uses >= self._uses_to_enter}
        rows = self._rows.array[:, list(kept.values())]
        self._columns = {name: column for column, name in enumerate(kept)}
        self._rows, self._conditions, self._dormant = Table(len(kept)), {}, set()
        for row in rows:
            self._check(row)

    def _check(self, row: Floats) -> None:
        """Revise every guess that `row` contradicts."""
        self._rows.append(row)
        expected = np.ones(len(row), bool)
        expected[list(self._dormant)] = False
        for column, conditions in self._conditions.items():
            expected[column] = all(condition.holds(row) for condition in conditions)
        # A new name may be the mark of a new branch.
        is_new = np.arange(len(row)) >= self._last_width
        self._last_width = len(row)
        rows, guesses = self._rows.array, dict[tuple[bytes, int], tuple[Condition, ...]]()
        if not (columns := np.flatnonzero(is_new | (expected == np.isnan(row))).tolist()):
            return
        known = [self._seen[name] for name in self._columns]
        for column in columns:
            absent = np.isnan(rows[:, column])
            if (usage := (absent.tobytes(), known[column].uses)) not in guesses:
                guesses[usage] = _guess(known[column], known, rows, absent)
            self._conditions.pop(column, None)
            self._dormant.discard(column)
            if guesses[usage]:
                self._conditions[column] = guesses[usage]
            elif absent[-1]:
                self._dormant.add(column)

    def _active(self, seen: Mapping[str, _Seen], needed: Collection[str]) -> dict[str, Parameter]:
        """The parameters that a trial may use, with their conditions, parents first."""
        names, active, visited = list(seen), dict[str, Parameter](), set[int]()

        def visit(column: int) -> None:
            name = names[column]
            if column in visited or (column in self._dormant and name not in needed):
                return
            visited.add(column)
            when = {}
            for condition in () if name in needed else self._conditions.get(column, ()):
                visit(condition.parent)
                parent = names[condition.parent]
                if parent not in active or not _can_hold(condition, active[parent]):
                    return
                when[parent] = _wanted(condition)
            active[name] = seen[name].latest.given(when) if when else seen[name].latest

        for column in range(len(names)):
            visit(column)
        return active


def _with_headroom(old: Parameter, new: Parameter) -> Parameter:
    """`new`, stretched further on each side where it outgrew `old`."""
    if isinstance(old, Categorical) or isinstance(new, Categorical):
        return new
    down, up = _HEADROOM * (new.low < old.low), _HEADROOM * (new.high > old.high)
    try:
        if new.log:
            ratio = new.high / new.low
            low, high = new.low / ratio**down, new.high * ratio**up
        else:
            width = new.high - new.low
            low, high = new.low - down * width, new.high + up * width
        if isinstance(new, Int):
            low = new.low - int(new.low - low) // new.step * new.step
            return replace(new, low=low, high=int(high))
        return replace(new, low=low, high=high)
    except ValueError, OverflowError:  # no number has room for more
        return new


def _guess(child: _Seen, known: list[_Seen], rows: Floats, absent: Mask) -> tuple[Condition, ...]:
    """Conditions that explain in which `rows` the child is `absent`; none if nothing does."""
    if absent.all() or not absent.any():
        return ()
    used = _evidence(rows, np.flatnonzero(~absent))
    parents = _possible_parents(child, known, used)
    # Trials from before its first use may just predate an edit of the objective. But a few
    # conditions, or a few trials to rule out, would explain any single use.
    limit, starts = (_MAX_PARENTS, [0, int(absent.argmin())]) if len(used) > 1 else (1, [0])
    for start in starts:
        unused = _evidence(rows, start + np.flatnonzero(absent[start:]))
        if conditions := _explain(parents, used, unused, limit):
            return conditions
    return ()


def _evidence(rows: Floats, indices: Indices) -> Floats:
    latest = rows[indices[-_EVIDENCE:]]
    return latest[(latest != UNFIT).all(axis=1)]


def _possible_parents(child: _Seen, known: list[_Seen], used: Floats) -> dict[int, Parameter]:
    """By column. A parent is used whenever its child is, and more often.

    The order in which a trial asked for them is no guide, as not every storage keeps it.
    """
    columns = np.flatnonzero(~np.isnan(used).any(axis=0)).tolist() if len(used) else []
    parents = [(c, known[c].widest) for c in columns if known[c].uses > child.uses]
    # Ties go to the first option, and branches far more often hang on choices than on floats.
    parents.sort(key=lambda pair: (not isinstance(pair[1], Categorical), _is_continuous(pair[1])))
    # One trial cannot place a threshold on a float.
    return {c: p for c, p in parents if len(used) > 1 or not _is_continuous(p)}


def _is_continuous(parameter: Parameter) -> bool:
    return isinstance(parameter, Float) and parameter.step is None


def _explain(
    parents: Mapping[int, Parameter], used: Floats, unused: Floats, limit: int
) -> tuple[Condition, ...]:
    """A few conditions that hold in every row of `used` and together in none of `unused`."""
    options = [_tightest(c, parent, used[:, c], unused[:, c]) for c, parent in parents.items()]
    chosen: list[Condition] = []
    while options and len(unused) and len(chosen) < limit:
        chosen.append(min(options, key=lambda option: option.holds(unused).sum()))
        unused = unused[chosen[-1].holds(unused)]
    return () if len(unused) else tuple(chosen)


def _tightest(column: int, parent: Parameter, used: Floats, unused: Floats) -> Condition:
    if isinstance(parent, Categorical):
        return Condition(column, codes=tuple(np.unique(used).tolist()))
    low, high = float(used.min()), float(used.max())
    if (unused < low).sum() >= (unused > high).sum():
        return Condition(column, low=low)
    return Condition(column, high=high)


def _can_hold(condition: Condition, parent: Parameter) -> bool:
    """False once the parent's range has moved away from the branch."""
    if isinstance(parent, Categorical):
        return True
    return condition.low <= parent.high and parent.low <= condition.high


def _wanted(condition: Condition) -> Any:
    if condition.codes:
        return [int(code) for code in condition.codes]
    return Float(max(condition.low, -8e307), min(condition.high, 8e307))
