"""Picks the next point: the swarm draws moves, and the guide ranks them."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats, Indices
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.guide import Advice, Guide
from pso_ask_tell.guide.threads import one_blas_thread
from pso_ask_tell.optimizer import design
from pso_ask_tell.optimizer.outcome import Tier
from pso_ask_tell.optimizer.particles import Particles
from pso_ask_tell.optimizer.record import Move, Record
from pso_ask_tell.optimizer.settings import Settings, Stream
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space
from pso_ask_tell.swarm.dynamics import Dynamics
from pso_ask_tell.swarm.flock import Movers
from pso_ask_tell.swarm.mutations import GaussianKick

_MAX_REFUSALS = 2_000
_SCATTER_ROUNDS = 64


class _Moves(NamedTuple):
    who: Indices
    units: Floats
    """Unlike the rows, these have a value for inactive parameters too."""
    rows: Floats
    scores: Floats


class Proposer:
    """Follows a record, whose rows are those of `full_space`."""

    def __init__(self, full_space: Space, settings: Settings, record: Record) -> None:
        self._space, self._settings, self._record = full_space, settings, record
        self.particles = Particles(full_space, settings, record)
        self._guide = Guide(full_space)
        affordable = TUNED.max_moved_numbers // max(len(full_space) + self._guide.one_hot.width, 1)
        self._n_moves = min(max(affordable, TUNED.min_moves), TUNED.max_moves)

    def observe(self, index: int) -> int | None:
        """Take in the record's newest entry. Return the particle that moved there, if any."""
        particle = self.particles.observe(index)
        if self._settings.guide:
            self._guide.observe(self._record.results())
        return particle

    def propose(self, number: int, region: Region, allows: Callable[[Floats], bool] | None) -> Move:
        settings, is_new = self._settings, self._record.is_new
        options = self._options(number, region, settings.stream(Stream.ASK, number))
        if allows is not None:
            options = (move for move in islice(options, _MAX_REFUSALS) if allows(move.row))
        with one_blas_thread() if settings.guide else nullcontext():
            favourite = next(options, None)
            if favourite is None:
                raise LookupError(
                    f"None of {_MAX_REFUSALS:,} points tried is allowed. Loosen the condition, "
                    "narrow the space, or tell an allowed point to start from."
                )
            if settings.allow_repeats or is_new(favourite.row):
                return favourite
            return next((move for move in options if is_new(move.row)), favourite)

    def recommend(self) -> int:
        """The index of the complete result that is expected to be best. There must be one."""
        with one_blas_thread():
            return self._guide.recommend(self._record.results())

    def _options(self, number: int, region: Region, rng: Generator) -> Iterator[Move]:
        """Moves from the most wanted to the least, ending with every point of the region."""
        settings, record, placed = self._settings, self._record, len(self.particles)
        if placed + len(record.pending) < settings.n_particles or 2 * placed < settings.n_particles:
            start = design.starting_point(number, self._space, settings)
            yield Move(region.rows(start[None], rng)[0])
        elif settings.guide:
            yield from self._guided(number, region, rng)
        elif record.standings[record.best].tier is not Tier.FAILED:
            yield from self._unguided(number % placed, region, rng)
        recent = [record.rows[-TUNED.training_size :], record.latest_pending(TUNED.max_pending)]
        known = self._space.to_unit(np.vstack(recent))
        for _ in range(_SCATTER_ROUNDS):
            yield from map(Move, region.rows(design.scattered(known, rng), rng))
            known = known[:0]  # later rounds only look for any point that is left
        yield from map(Move, region.all_rows())

    def _guided(self, number: int, region: Region, rng: Generator) -> Iterator[Move]:
        record = self._record
        pending = record.latest_pending(TUNED.max_pending)
        advice = None
        for advice in self._guide.advise(record.results(), pending, number, rng):
            yield from self._ranked(advice, self._settings.dynamics, region, rng)
        if advice is not None:
            yield from self._ranked(advice, self._escaping, region, rng)

    def _ranked(
        self, advice: Advice, dynamics: Dynamics, region: Region, rng: Generator
    ) -> Iterator[Move]:
        """Let the swarm move over the forecast, each round from the best places so far."""
        forecast, particles = advice.forecast, self.particles

        def moved(who: Indices, movers: Movers) -> _Moves:
            units = forecast.steered(particles.moves(who, movers, dynamics, rng, forecast.bends))
            rows = region.rows(units, rng)
            return _Moves(who, units, rows, forecast.score(self._space.to_unit(rows), rng))

        who = rng.integers(len(particles), size=self._n_moves)
        moves = moved(who, particles.movers(who, rng, advice.leader))
        for _ in range(forecast.rounds - 1):
            best = np.argsort(-moves.scores)[: TUNED.survivors]
            starts, others = best[rng.integers(len(best), size=(2, self._n_moves))]
            units = moves.units
            movers = Movers(
                units[starts], np.zeros_like(units[starts]), units[others], units[best[0]]
            )
            onward = moved(moves.who[starts], movers)
            moves = _Moves._make(map(np.concatenate, zip(moves, onward, strict=True)))
        order = np.argsort(-moves.scores)[: np.count_nonzero(moves.scores > -np.inf)]
        if len(self._record) < TUNED.list_trials:
            known = np.vstack([self._record.rows, self._record.latest_pending(TUNED.max_pending)])
            untried = design.count_untried(moves.rows[order], known, self._space)
            order = order[np.argsort(untried == 0, kind="stable")]
        for pick in order:
            yield Move(moves.rows[pick].copy(), int(moves.who[pick]))

    def _unguided(self, particle: int, region: Region, rng: Generator) -> Iterator[Move]:
        for dynamics, count in (self._settings.dynamics, 1), (self._escaping, TUNED.min_moves):
            who = np.full(count, particle)
            units = self.particles.moves(who, self.particles.movers(who, rng), dynamics, rng, None)
            for row in region.rows(units, rng):
                yield Move(row.copy(), particle)

    @cached_property
    def _escaping(self) -> Dynamics:
        """Stronger kicks, in case all the usual moves repeat known points."""
        return self._settings.dynamics.replace(mutation=GaussianKick(TUNED.escape_rate))
