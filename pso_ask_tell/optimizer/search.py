"""The search itself: a record of results in, the next move out.

A proposal is a function of the settings, its ticket, the results in the order told and the
pending points. Resuming, warm starts and workers that share only a storage all rest on that.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from itertools import islice

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats, Indices
from pso_ask_tell.guide.evidence import Evidence
from pso_ask_tell.guide.guide import Guide
from pso_ask_tell.guide.threads import one_blas_thread
from pso_ask_tell.optimizer import design
from pso_ask_tell.optimizer.outcome import Outcome, Tier
from pso_ask_tell.optimizer.particles import Particles
from pso_ask_tell.optimizer.record import Entry, Move, Record, fingerprint
from pso_ask_tell.optimizer.settings import Settings, Stream
from pso_ask_tell.space.region import Region
from pso_ask_tell.swarm.dynamics import Dynamics
from pso_ask_tell.swarm.mutations import GaussianKick

# These bound the cost of an ask, however long the search and however wide the space.
_MAX_EVIDENCE = 80
_MAX_PENDING = 64
_MAX_REFUSALS = 2_000
_SCATTER_ROUNDS = 64
_MAX_MOVES, _MIN_MOVES, _MAX_MOVED_NUMBERS = 384, 64, 50_000

_FIRST_CLOSE_UP, _PATIENCE = 22, 3  # trials in all, and since the last gain
_ESCAPE = GaussianKick(rate=2)


class Search:
    """Works on rows of `region.extent` and trusts its caller to have checked them."""

    def __init__(self, region: Region, n_objectives: int, settings: Settings) -> None:
        self.settings = settings
        self.pending: dict[int, Move] = {}
        self._pending_points: Counter[bytes] = Counter()
        self._start(region, n_objectives)

    def _start(self, region: Region, n_objectives: int) -> None:
        self.region = region
        self.record = Record(n_objectives)
        self.particles = Particles(region.extent, self.settings, self.record)
        self._guide = Guide(region.extent)
        affordable = _MAX_MOVED_NUMBERS // max(len(region.extent) + self._guide.one_hot.width, 1)
        self._n_moves = min(max(affordable, _MIN_MOVES), _MAX_MOVES)
        self._next_fit = 0
        self._fit_on: list[int] = []
        """The trials to refit the guide on at the next ask; empty if its fit is up to date."""

    def change_region(self, region: Region) -> None:
        """Propose within `region` from now on. If its extent is wider, replay the record."""
        old, extent = self.region.extent, region.extent
        if extent is old or extent == old:
            self.region = region
            return

        def widened(move: Move) -> Move:
            return move._replace(row=np.append(move.row, [np.nan] * (len(extent) - len(old))))

        entries, pending = self.record.entries, self.pending
        self.pending, self._pending_points = {}, Counter()
        self._start(region, self.record.n_objectives)
        for ticket, move, outcome in entries:
            self.land(ticket, widened(move), outcome)
        for ticket, move in pending.items():
            self.launch(ticket, widened(move))

    def propose(
        self,
        ticket: int,
        fixed: Mapping[str, float] | None = None,
        allows: Callable[[Floats], bool] | None = None,
    ) -> Move:
        """The next point to try, with the `fixed` codes held. Changes nothing."""
        region = self.region.holding(fixed) if fixed else self.region
        options = self._options(ticket, region, self.settings.stream(Stream.ASK, ticket))
        if allows is not None:
            options = (move for move in islice(options, _MAX_REFUSALS) if allows(move.row))
        with one_blas_thread() if self.settings.guide else nullcontext():
            favourite = next(options, None)
            if favourite is None:
                raise LookupError(
                    f"None of {_MAX_REFUSALS:,} points tried is allowed. Loosen the condition, "
                    "narrow the space, or tell an allowed point to start from."
                )
            if self.settings.allow_repeats or self.is_new(favourite.row):
                return favourite
            return next((move for move in options if self.is_new(move.row)), favourite)

    def launch(self, ticket: int, move: Move) -> None:
        """Note that `move` is being tried."""
        self.withdraw(ticket)
        self.pending[ticket] = move
        self._pending_points[fingerprint(move.row)] += 1

    def withdraw(self, ticket: int) -> None:
        if move := self.pending.pop(ticket, None):
            point = fingerprint(move.row)
            self._pending_points[point] -= 1
            if not self._pending_points[point]:
                del self._pending_points[point]

    def land(self, ticket: int, move: Move, outcome: Outcome) -> int | None:
        """Learn a result. Return the particle that moved there, if any."""
        index = self.record.append(Entry(ticket, move, outcome))
        self.withdraw(ticket)
        particle = self.particles.land(index)
        # Only the choice of trials is made here: a replay then pays for no fit but the last.
        if self.settings.guide and (told := len(self.record)) >= self._next_fit:
            self._next_fit = told + min(1 + told // 8, 25)
            self._fit_on = self.record.most_telling(_MAX_EVIDENCE)
        return particle

    def is_new(self, row: Floats) -> bool:
        point = fingerprint(row)
        return point not in self.record.points and point not in self._pending_points

    @property
    def is_exhausted(self) -> bool:
        return not any(map(self.is_new, self.region.all_rows()))

    def _options(self, ticket: int, region: Region, rng: Generator) -> Iterator[Move]:
        """Moves from the most wanted to the least, ending with every point of the region."""
        settings, placed = self.settings, len(self.particles)
        if placed + len(self.pending) < settings.n_particles or 2 * placed < settings.n_particles:
            start = design.starting_point(ticket, region.extent, settings)
            yield Move(region.rows(start[None], rng)[0])
        elif settings.guide:
            yield from self._guided(ticket, region, rng)
        elif self.record.standings[self.record.best].tier is not Tier.FAILED:
            yield from self._unguided(ticket % placed, region, rng)
        recent = [entry.move for entry in self.record.entries[-_MAX_EVIDENCE:]]
        known = np.vstack([self._units(recent), self._pending_units()])
        for _ in range(_SCATTER_ROUNDS):
            yield from map(Move, region.rows(design.scattered(known, rng), rng))
            known = known[:0]  # later rounds only look for any point that is left
        yield from map(Move, region.all_rows())

    def _guided(self, ticket: int, region: Region, rng: Generator) -> Iterator[Move]:
        evidence, pending = self._fitted_evidence(), self._pending_units()
        who = rng.integers(len(self.particles), size=self._n_moves)
        close_up = self._guide.close_up(evidence, pending) if self._looks_closely(ticket) else None
        if close_up and close_up.forecast.has_opinion:
            moves = self.particles.moves(who, self.settings.dynamics, rng)
            rows = region.rows(close_up.drawn_in(moves), rng)
            units = region.extent.to_unit(rows)
            near = close_up.reaches(units)
            yield from _ranked(rows[near], who[near], close_up.forecast.score(units[near], rng))
        forecast = self._guide.forecast(evidence, pending)
        if forecast.has_opinion:
            for dynamics in self._attempts():
                rows = region.rows(self.particles.moves(who, dynamics, rng), rng)
                yield from _ranked(rows, who, forecast.score(region.extent.to_unit(rows), rng))

    def _looks_closely(self, ticket: int) -> bool:
        """Once gains have dried up, two asks in three refine the best point."""
        record = self.record
        is_stalled = len(record) >= _FIRST_CLOSE_UP and record.since_improvement >= _PATIENCE
        return is_stalled and ticket % 3 > 0

    def _unguided(self, particle: int, region: Region, rng: Generator) -> Iterator[Move]:
        for dynamics, count in zip(self._attempts(), (1, _MIN_MOVES), strict=True):
            for row in region.rows(
                self.particles.moves(np.full(count, particle), dynamics, rng), rng
            ):
                yield Move(row.copy(), particle)

    def _attempts(self) -> Iterator[Dynamics]:
        """The usual moves, then stronger kicks in case all of those repeat known points."""
        yield self.settings.dynamics
        yield self.settings.dynamics.replace(mutation=_ESCAPE)

    def _fitted_evidence(self) -> Evidence:
        """What the guide should see now, once its fit is up to date."""
        record, extent = self.record, self.region.extent
        if self._fit_on:
            self._guide.fit(record.evidence(self._fit_on, extent))
            self._fit_on = []
        return record.evidence(record.most_telling(_MAX_EVIDENCE), extent)

    def _pending_units(self) -> Floats:
        return self._units(list(islice(reversed(self.pending.values()), _MAX_PENDING)))

    def _units(self, moves: list[Move]) -> Floats:
        extent = self.region.extent
        return extent.to_unit(
            np.array([move.row for move in moves]).reshape(len(moves), len(extent))
        )


def _ranked(rows: Floats, who: Indices, scores: Floats) -> Iterator[Move]:
    for pick in np.argsort(-scores):
        yield Move(rows[pick].copy(), int(who[pick]))
