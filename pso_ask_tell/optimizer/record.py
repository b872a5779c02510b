"""Every result so far and the pending points, indexed for the questions that each ask puts."""

from bisect import insort
from collections import Counter
from itertools import islice
from typing import NamedTuple

import numpy as np

from pso_ask_tell._table import Table
from pso_ask_tell._types import Floats
from pso_ask_tell.guide.curves import Mark, marks_of
from pso_ask_tell.guide.results import Pending, Results
from pso_ask_tell.optimizer.curves import Training, thinned
from pso_ask_tell.optimizer.outcome import Outcome, Standing, Tier


class Move(NamedTuple):
    row: Floats
    particle: int | None = None
    """None for a point that no particle proposed: a starting point, or a user's own."""


class Entry(NamedTuple):
    number: int
    move: Move
    outcome: Outcome


class Record:
    """Results in the order told. An *index* is a position in that order."""

    def __init__(self, n_parameters: int, n_objectives: int) -> None:
        self.n_objectives = n_objectives
        self.entries: list[Entry] = []
        self.standings: list[Standing] = []
        self.front: list[int] = []
        """The complete trials that no other dominates; the first best one for one objective."""
        self.pending: dict[int, Move] = {}
        self.trainings: dict[int, Training] = {}
        """Of the pending trials that have reported steps."""
        self._curves: list[list[Mark]] = []
        self._points: set[bytes] = set()
        self._pending_points: Counter[bytes] = Counter()
        self._rows, self._losses, self._margins = Table(n_parameters), Table(n_objectives), Table(1)
        self._costs, self._states = Table(1), Table(4, bool)
        self._opening_failures = 0
        self._ranking: list[int] = []

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def rows(self) -> Floats:
        return self._rows.array

    @property
    def best(self) -> int:
        return self._ranking[0]

    @property
    def since_improvement(self) -> int:
        return len(self) - 1 - self.front[-1] if self.front else len(self)

    def append(self, entry: Entry) -> int:
        index, standing = len(self.entries), entry.outcome.standing
        self.entries.append(entry)
        self.standings.append(standing)
        self.drop_pending(entry.number)
        self._curves.append(marks_of(entry.outcome.whole_curve) if self.n_objectives == 1 else [])
        self._costs.append(np.nan if entry.outcome.cost is None else entry.outcome.cost)
        self._rows.append(entry.move.row)
        self._losses.append(entry.outcome.losses)
        self._margins.append(entry.outcome.margin)
        tier, pruned_at = standing.tier, entry.outcome.pruned_at
        self._states.append(
            [tier is Tier.COMPLETE, tier <= Tier.PRUNED, pruned_at is not None, tier is Tier.FAILED]
        )
        self._points.add(fingerprint(entry.move.row))
        insort(self._ranking, index, key=self.standings.__getitem__)
        if standing.tier is Tier.FAILED and index == self._opening_failures:
            self._opening_failures += 1
        if standing.tier is Tier.COMPLETE:
            self._update_front(index)
        return index

    def improves_on(self, new: int, old: int) -> bool:
        """Whether a personal best should change: for a better trial, or an undominated one."""
        if self.standings[new] != self.standings[old] or self.n_objectives == 1:
            return self.standings[new] < self.standings[old]
        return bool((self._losses.array[new] < self._losses.array[old]).any())

    def results(self) -> Results:
        """The record as the guide takes it. Its arrays are views, so this costs nothing."""
        is_complete, is_feasible, is_pruned, has_failed = self._states.array.T
        return Results(
            rows=self.rows,
            losses=self._losses.array,
            margins=self._margins.array[:, 0],
            is_complete=is_complete,
            is_feasible=is_feasible,
            is_pruned=is_pruned,
            has_failed=has_failed,
            curves=self._curves,
            costs=self._costs.array[:, 0],
            ranking=self._ranking,
            front=self.front,
            since_improvement=self.since_improvement,
            opening_failures=self._opening_failures,
        )

    def add_pending(self, number: int, move: Move) -> None:
        self.drop_pending(number)
        self.pending[number] = move
        self._pending_points[fingerprint(move.row)] += 1

    def drop_pending(self, number: int) -> None:
        self.trainings.pop(number, None)
        if move := self.pending.pop(number, None):
            self._pending_points[fingerprint(move.row)] -= 1

    def latest_pending(self, limit: int) -> Pending:
        numbers = list(islice(reversed(self.pending), limit))
        rows = np.array([self.pending[number].row for number in numbers])
        curves = [
            marks_of(thinned(self.trainings[n].losses)) if n in self.trainings else []
            for n in numbers
        ]
        return Pending(rows.reshape(len(numbers), self.rows.shape[1]), curves)

    def is_new(self, row: Floats) -> bool:
        point = fingerprint(row)
        return point not in self._points and not self._pending_points[point]

    def has_like(self, row: Floats, columns: list[int]) -> bool:
        """Whether a result or a pending point has those of these values that are active."""
        columns = [column for column in columns if not np.isnan(row[column])]
        known = np.vstack([self.rows[:, columns], *(m.row[columns] for m in self.pending.values())])
        return not columns or bool((known == row[columns]).all(axis=1).any())

    def _update_front(self, index: int) -> None:
        if self.n_objectives == 1:
            self.front = [self.best]
            return
        new, rivals = self._losses.array[index], self._losses.array[self.front]
        if not (rivals <= new).all(axis=1).any():
            self.front = [*np.array(self.front, int)[(rivals < new).any(axis=1)].tolist(), index]


def fingerprint(row: Floats) -> bytes:
    """Equal for equal rows, whatever the sign bits of their zeros and NaNs."""
    return (np.fmin(row, np.inf) + 0.0).tobytes()
