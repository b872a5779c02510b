"""Every result so far, indexed for the questions that each ask puts."""

from bisect import insort
from itertools import islice
from typing import NamedTuple

import numpy as np

from pso_ask_tell._table import Table
from pso_ask_tell._types import Floats
from pso_ask_tell.guide.evidence import Evidence
from pso_ask_tell.optimizer.outcome import Outcome, Standing, Tier
from pso_ask_tell.space.space import Space

_TELLING_FAILURES = 4


class Move(NamedTuple):
    row: Floats
    particle: int | None = None
    """None for a point that no particle proposed: a starting point, or a user's own."""


class Entry(NamedTuple):
    ticket: int
    move: Move
    outcome: Outcome


class Record:
    """Results in the order told. An *index* is a position in that order."""

    def __init__(self, n_objectives: int) -> None:
        self.n_objectives = n_objectives
        self.entries: list[Entry] = []
        self.standings: list[Standing] = []
        self.front: list[int] = []
        """The complete trials that no other dominates; the first best one for one objective."""
        self.points: set[bytes] = set()
        """The fingerprints of the rows."""
        self._losses = Table(n_objectives)
        self._opening_failures = 0
        self._ranking: list[tuple[Standing, int]] = []

    def __len__(self) -> int:
        return len(self.entries)

    @property
    def best(self) -> int:
        return self._ranking[0][1]

    @property
    def since_improvement(self) -> int:
        return len(self) - 1 - self.front[-1] if self.front else len(self)

    def append(self, entry: Entry) -> int:
        index, standing = len(self.entries), entry.outcome.standing
        self.entries.append(entry)
        self.standings.append(standing)
        self._losses.append(entry.outcome.losses)
        self.points.add(fingerprint(entry.move.row))
        insort(self._ranking, (standing, index))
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

    def most_telling(self, limit: int) -> list[int]:
        """At most `limit` indices: two thirds the best, for precision, and the rest the latest.

        A long opening run of failures is left out, as it may only show a set-up since mended.
        """
        skipped = self._opening_failures if self._opening_failures > _TELLING_FAILURES else 0
        usable = range(min(skipped, len(self) - 1), len(self))
        if len(usable) <= limit:
            return list(usable)
        chosen = {index for index in self._best(2 * limit // 3) if index in usable}
        latest = (index for index in reversed(usable) if index not in chosen)
        return sorted([*chosen, *islice(latest, limit - len(chosen))])

    def evidence(self, indices: list[int], extent: Space) -> Evidence:
        entries = [self.entries[index] for index in indices]
        standings = [self.standings[index] for index in indices]
        tiers = np.array([standing[0] for standing in standings], int)
        losses = self._losses.array[indices]
        if any(entry.outcome.pruned_at is not None for entry in entries):
            # Losses at different steps cannot be compared, but their ranks can.
            ranks = {standing: rank for rank, standing in enumerate(sorted(set(standings)))}
            if self.n_objectives == 1:
                losses[:, 0] = [ranks[standing] for standing in standings]
            else:
                losses[tiers == Tier.PRUNED] = np.nan
        losses[(tiers == Tier.FAILED)[:, None] | np.isinf(losses)] = np.nan
        return Evidence(
            units=extent.to_unit(np.array([entry.move.row for entry in entries])),
            losses=losses,
            margins=np.array([entry.outcome.margin for entry in entries]),
            is_feasible=tiers <= Tier.PRUNED,
            has_failed=tiers == Tier.FAILED,
        )

    def _best(self, count: int) -> list[int]:
        """The top of the ranking, or an even spread along the Pareto front."""
        if self.n_objectives == 1 or not self.front:
            return [index for _, index in self._ranking[:count]]
        along = np.array(self.front)[self._losses.array[self.front, 0].argsort(kind="stable")]
        return along[np.linspace(0, len(along) - 1, count, dtype=int)].tolist()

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
