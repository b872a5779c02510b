"""The swarm of a named, mixed space. A particle moves when its result comes in.

Pending trials therefore hold no particle, and results may arrive in any order or never.
"""

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats, Indices, Mask
from pso_ask_tell.guide.bends import Bends
from pso_ask_tell.optimizer.choices import Choices
from pso_ask_tell.optimizer.outcome import Tier
from pso_ask_tell.optimizer.record import Record
from pso_ask_tell.optimizer.settings import Settings, Stream
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space
from pso_ask_tell.swarm.dynamics import Dynamics
from pso_ask_tell.swarm.flock import Flock, Movers, Resolution


class Particles:
    def __init__(self, space: Space, settings: Settings, record: Record) -> None:
        self._space, self._settings, self._record = space, settings, record
        dynamics, shape = settings.dynamics, (settings.n_particles, len(space))
        self.flock = Flock(np.full(shape, 0.5), dynamics.inertia.first(dynamics.rule))
        self._one_hot = OneHot(space)
        self.choices = Choices(self._one_hot, dynamics.choice_rule, settings.n_particles)
        self.latest: list[int] = []
        """For each particle placed so far, the index in the record of its position."""
        self.bests: list[int] = []
        """The same for its personal best."""
        # A switched-off parameter waits at its best value so far, for a move that switches it on.
        self._waiting = np.full(len(space), 0.5)
        self._waiting_source = np.full(len(space), -1)
        self._is_off = np.zeros(shape, bool)
        self._best_is_off = np.zeros(shape, bool)
        self._has_inactive = False

    def __len__(self) -> int:
        return len(self.latest)

    def movers(self, who: Indices, rng: Generator, leader: int | None = None) -> Movers:
        """The particles `who`, set to move. The result `leader` may stand in for the best one."""
        flock = self.flock
        positions, own_bests = flock.positions[who], flock.best_positions[who]
        leaders = self._leaders(who, rng)
        if leader is not None and leader != self._record.best:
            leaders = self._positions_of([leader])[0]
            own_bests[np.array(self.bests)[who] == self._record.best] = leaders
        # With many moves to choose from, half may as well set out from their particle's best.
        positions[1::2] = own_bests[1::2]
        return Movers(positions, flock.velocities[who], own_bests, leaders)

    def moves(
        self, who: Indices, movers: Movers, dynamics: Dynamics, rng: Generator, bends: Bends | None
    ) -> Floats:
        """One possible next position for each mover, taken on the scale of `bends`."""
        positions, velocities, own_bests, leaders = movers
        if self._one_hot.width:
            pulled = self.choices.pulled(who, positions, own_bests, leaders, rng)
            drawn = self.choices.draw(pulled, positions, self.flock.resolution.dimensions, rng)
        if bends:
            movers = Movers(bends(positions), velocities, bends(own_bests), bends(leaders))
        dynamics.move(self.flock, movers, rng)
        positions = bends.undo(movers.positions) if bends else movers.positions
        if self._one_hot.width:
            positions[:, self._one_hot.columns] = drawn
        return positions

    def observe(self, index: int) -> int | None:
        """Take in the record's newest entry. Return the particle that moved there, if any."""
        record, flock, move = self._record, self.flock, self._record.entries[index].move
        unit = self._space.to_unit(move.row)
        is_off = np.isnan(unit)
        if record.best == index:
            n_active = int(np.count_nonzero(self._space.is_free & ~is_off))
            flock.resolution = Resolution(max(1, n_active), self._space.cell)
        self._update_waiting(index, unit, is_off)
        np.copyto(unit, self._waiting, where=is_off)

        particle = move.particle
        if len(self) < self._settings.n_particles:
            particle = self._place(len(self), index)
        elif particle is not None:
            self._steer(particle, index, unit)
        elif record.improves_on(index, worst := max(self.bests, key=record.standings.__getitem__)):
            particle = self._place(self.bests.index(worst), index)

        if particle is not None:
            self.latest[particle] = index
            flock.positions[particle], self._is_off[particle] = unit, is_off
            if self.bests[particle] == index or record.improves_on(index, self.bests[particle]):
                self._remember(particle, index)
        if self._has_inactive:
            np.copyto(flock.positions, self._waiting, where=self._is_off)
            np.copyto(flock.best_positions, self._waiting, where=self._best_is_off)
        if len(record) % self._settings.n_particles == 0:
            self._close_generation()
        return particle

    def velocity_of(self, particle: int) -> dict[str, float | tuple[float, ...]]:
        bits, owners = self.choices.velocities[particle], self._one_hot.owners
        return {
            name: tuple(bits[owners == column].tolist())
            if self._space.is_categorical[column]
            else float(self.flock.velocities[particle, column])
            for name, column in self._space.columns.items()
        }

    def _place(self, particle: int, index: int) -> int:
        """Start a particle afresh, at rest, at a point that it did not move to."""
        self.latest[particle : particle + 1] = self.bests[particle : particle + 1] = [index]
        self.flock.velocities[particle] = self.choices.velocities[particle] = 0
        return particle

    def _steer(self, particle: int, index: int, unit: Floats) -> None:
        """Set the velocities from the step really taken, so that the record needs to hold none."""
        flock, who = self.flock, np.array([particle])
        if self._one_hot.width:
            rng = self._settings.stream(Stream.OBSERVATION, index)
            self.choices.velocities[who] = self.choices.pulled(
                who, flock.positions[who], flock.best_positions[who], self._leaders(who, rng), rng
            )
        flock.velocities[particle] = unit - flock.positions[particle]

    def _remember(self, particle: int, index: int) -> None:
        flock, standing = self.flock, self._record.standings[index]
        self.bests[particle] = index
        flock.best_positions[particle] = flock.positions[particle]
        self._best_is_off[particle] = self._is_off[particle]
        flock.best_losses[particle] = standing.loss if standing.tier is Tier.COMPLETE else np.inf

    def _leaders(self, who: Indices, rng: Generator) -> Floats:
        record = self._record
        if len(record.front) > 1:
            picks, which = np.unique(rng.choice(record.front, len(who)), return_inverse=True)
            return self._positions_of(picks.tolist())[which]
        losses = self.flock.best_losses[: len(self)]
        if losses.max() == np.inf or record.n_objectives > 1:
            standings = [(i not in record.front, record.standings[i]) for i in self.bests]
            order = sorted(range(len(self)), key=standings.__getitem__)
            losses = np.argsort(order).astype(float)
        leaders = self._settings.dynamics.neighbourhood.leaders(losses)
        return self.flock.best_positions[
            leaders[who] if isinstance(leaders, np.ndarray) else leaders
        ]

    def _positions_of(self, indices: list[int]) -> Floats:
        units = self._space.to_unit(self._record.rows[indices])
        return np.where(np.isnan(units), self._waiting, units)

    def _update_waiting(self, index: int, unit: Floats, is_off: Mask) -> None:
        standings = self._record.standings
        self._has_inactive = self._has_inactive or bool(is_off.any())
        if self._record.best == index:
            taken = ~is_off
        elif self._has_inactive:
            sources = self._waiting_source.tolist()
            beaten = {s: s < 0 or standings[index] < standings[s] for s in set(sources)}
            taken = np.array([beaten[source] for source in sources]) & ~is_off
        else:
            return
        self._waiting[taken], self._waiting_source[taken] = unit[taken], index

    def _close_generation(self) -> None:
        record = self._record
        # With several objectives, progress is a newer member of the front.
        is_single = record.n_objectives == 1
        best_loss = (
            self.flock.best_losses.min() if is_single else -max(record.front, default=-np.inf)
        )
        if self._settings.dynamics.close_generation(self.flock, float(best_loss)):
            self.latest, self.bests = [], []
