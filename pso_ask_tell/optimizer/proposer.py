"""Picks the next point: the swarm draws moves, and the guide ranks them."""

from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats, Indices
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.earlier import EarlierResults
from pso_ask_tell.guide.guide import Advice, Guide
from pso_ask_tell.guide.pruning import Judge, never_hopeless
from pso_ask_tell.guide.results import Pending
from pso_ask_tell.guide.threads import one_blas_thread
from pso_ask_tell.optimizer import design
from pso_ask_tell.optimizer.curves import StoppingRule
from pso_ask_tell.optimizer.filtering import Allows, Filter, NothingAllowedError
from pso_ask_tell.optimizer.outcome import Tier
from pso_ask_tell.optimizer.particles import Particles
from pso_ask_tell.optimizer.record import Move, Record
from pso_ask_tell.optimizer.settings import Settings, Stream
from pso_ask_tell.prior.prior import Prior, Scored
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space
from pso_ask_tell.swarm.dynamics import Dynamics
from pso_ask_tell.swarm.flock import Movers
from pso_ask_tell.swarm.mutations import GaussianKick

_SCATTER_ROUNDS = 64


class _Moves(NamedTuple):
    who: Indices
    units: Floats
    """Unlike the rows, these have a value for inactive parameters too."""
    rows: Floats
    scores: Floats


class Proposer:
    """Follows a record, whose rows are those of `full_space`."""

    def __init__(self, full_space: Space, settings: Settings, record: Record, prior: Prior) -> None:
        self._space, self._settings, self._record = full_space, settings, record
        self._prior, self.particles = prior, Particles(full_space, settings, record)
        self._guide = self._new_guide()
        affordable = TUNED.max_moved_numbers // max(len(full_space) + self._guide.one_hot.width, 1)
        self._n_moves = min(max(affordable, TUNED.min_moves), TUNED.max_moves)

    def observe(self, index: int) -> int | None:
        """Take in the record's newest entry. Return the particle that moved there, if any."""
        particle = self.particles.observe(index)
        if self._settings.guide:
            self._guide.observe(self._record.results())
        self.__dict__.pop("_judge", None)
        return particle

    def propose(self, number: int, region: Region, allows: Allows | None) -> Move:
        """A new point, unless repeats are allowed or no other is left."""
        settings, is_new = self._settings, self._record.is_new
        rng = settings.stream(Stream.ASK, number)
        options = self._options(number, region, rng)
        if allows is None:
            options = chain(options, map(Move, region.all_rows()))
        else:
            options = Filter(allows, region).passed(options, self._recent_units(), rng)
        with one_blas_thread() if settings.guide else nullcontext():
            favourite = next(options, None)
            if favourite is None:
                raise NothingAllowedError(
                    "No point that was tried passes the condition. Loosen it, or enqueue or tell "
                    "one allowed point, and the search will spread out from there."
                )
            if settings.allow_repeats or is_new(favourite.row):
                return favourite
            return next((move for move in options if is_new(move.row)), favourite)

    def stopping_rule(self, row: Floats) -> StoppingRule:
        if self._judge is None:
            return never_hopeless
        return partial(self._judge.is_hopeless, self._space.to_unit(row))

    def recommend(self) -> int:
        """The index of the complete result that is expected to be best. There must be one."""
        with one_blas_thread():
            return self._guide.recommend(self._record.results())

    @cached_property
    def _judge(self) -> Judge | None:
        if not self._record.front or self._record.n_objectives > 1:
            return None
        guide, results = self._guide, self._record.results()
        if not self._settings.guide:  # it has not been following
            guide = self._new_guide()
            guide.observe(results)
        with one_blas_thread():
            return guide.judge(results)

    def _new_guide(self) -> Guide:
        def results(group: list[Scored]) -> EarlierResults:
            rows = [[point.get(name, np.nan) for name in self._space] for point, _ in group]
            return EarlierResults(np.array(rows, float), np.array([score for _, score in group]))

        return Guide(self._space, list(map(results, self._prior.groups)))

    def _options(self, number: int, region: Region, rng: Generator) -> Iterator[Move]:
        """Moves from the most wanted to the least."""
        settings, record, placed = self._settings, self._record, len(self.particles)
        yield from self._hinted(number, region, rng)
        scouts = settings.n_particles
        if settings.guide and self._prior.groups:
            scouts = min(scouts, TUNED.informed_scouts)
        if placed + len(record.pending) < scouts or 2 * placed < scouts:
            yield self._scout(number, region, rng)
        elif settings.guide:
            yield from self._guided(number, region, rng)
        elif record.standings[record.best].tier is not Tier.FAILED:
            yield from self._unguided(number % placed, region, rng)
        known = self._recent_units()
        for _ in range(_SCATTER_ROUNDS):
            yield from map(Move, region.rows(design.scattered(known, rng, self._space), rng))
            known = known[:0]  # later rounds only look for any point that is left

    def _hinted(self, number: int, region: Region, rng: Generator) -> Iterator[Move]:
        """The hints that no trial has followed. Workers that ask at once differ in the first."""
        hints, columns = self._prior.hints, self._space.columns
        for hint in hints[number:] + hints[:number]:
            move = self._scout(number, region.wanting(hint), rng)
            given = [columns[name] for name in hint if name in columns]
            if not self._record.has_like(move.row, given):
                yield move

    def _scout(self, number: int, region: Region, rng: Generator) -> Move:
        start = design.starting_point(number, self._space, self._settings)
        return Move(region.rows(start[None], rng)[0])

    def _recent_units(self) -> Floats:
        recent = self._record.rows[-TUNED.training_size :]
        return self._space.to_unit(np.vstack([recent, self._pending.rows]))

    def _guided(self, number: int, region: Region, rng: Generator) -> Iterator[Move]:
        record = self._record
        advice = None
        for advice in self._guide.advise(record.results(), self._pending, number, rng):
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
            scores = forecast.score(self._space.to_unit(rows), rng)
            scores += design.log_prior(rows, self._space, len(self._record))
            return _Moves(who, units, rows, scores)

        who = rng.integers(len(particles), size=self._n_moves)
        moves = moved(who, particles.movers(who, rng, advice.leader))
        rounds = forecast.rounds if len(self._record) < TUNED.long_search else 1
        for _ in range(rounds - 1):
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
            known = np.vstack([self._record.rows, self._pending.rows])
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

    @property
    def _pending(self) -> Pending:
        return self._record.latest_pending(TUNED.max_pending)

    @cached_property
    def _escaping(self) -> Dynamics:
        """Stronger kicks, in case all the usual moves repeat known points."""
        return self._settings.dynamics.replace(mutation=GaussianKick(TUNED.escape_rate))
