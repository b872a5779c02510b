"""One part of each kind, composed into a way to move."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from numpy.random import Generator

from pso_ask_tell.swarm.arrays import is_within
from pso_ask_tell.swarm.boundaries import Boundary, Reflect
from pso_ask_tell.swarm.flock import Flock, Movers
from pso_ask_tell.swarm.inertia import ConstantInertia, Inertia
from pso_ask_tell.swarm.mutations import Mutation, NoMutation
from pso_ask_tell.swarm.neighbourhoods import GlobalBest, Neighbourhood
from pso_ask_tell.swarm.restarts import NoRestart, Restart
from pso_ask_tell.swarm.rules import BinaryRule, InertiaRule, SymmetricRule
from pso_ask_tell.swarm.speed_limits import ConstantLimit, SpeedLimit


@dataclass(frozen=True, kw_only=True)
class Dynamics:
    """How particles move. With no arguments, this is the paper's symmetric swarm.

    Args:
        rule: How a velocity changes: `InertiaRule` or one of its kinds.
        neighbourhood: Whom a particle follows: `GlobalBest`, `Ring`, `Elite` or `SelfOnly`.
        inertia: How w changes: `ConstantInertia`, `LinearInertia` or `AdaptiveInertia`.
        speed_limit: The longest step: `ConstantLimit` or `DecayingLimit`.
        boundary: What happens at a wall: `Reflect`, `Clip` or `Redraw`.
        mutation: Random kicks: `NoMutation` or `GaussianKick`.
        restart: When to scatter again: `NoRestart` or `RestartOnStagnation`.
        choice_rule: Moves categoricals and booleans. `Swarm` has none, and ignores it.
    """

    rule: InertiaRule = field(default_factory=SymmetricRule)
    neighbourhood: Neighbourhood = field(default_factory=GlobalBest)
    inertia: Inertia = field(default_factory=ConstantInertia)
    speed_limit: SpeedLimit = field(default_factory=ConstantLimit)
    boundary: Boundary = field(default_factory=Reflect)
    mutation: Mutation = field(default_factory=NoMutation)
    restart: Restart = field(default_factory=NoRestart)
    choice_rule: BinaryRule = field(default_factory=lambda: BinaryRule(w=0.15, c1=4, c2=4))

    def __post_init__(self) -> None:
        for slot in fields(self):
            part, kind = getattr(self, slot.name), slot.type
            if isinstance(kind, type) and (isinstance(part, type) or not isinstance(part, kind)):
                raise TypeError(
                    f"{slot.name} must be an instance of {kind.__name__}, not {part!r}."
                )
        self.inertia.first(self.rule)

    def replace(self, **parts: Any) -> Self:
        """Return a copy with some `parts` swapped, as in `replace(boundary=Clip())`."""
        return replace(self, **parts)

    def move(self, flock: Flock, movers: Movers, rng: Generator) -> None:
        """Internal: move the movers' positions and velocities one step, in place."""
        positions, velocities = movers.positions, movers.velocities
        self.rule.accelerate(flock, movers, rng)
        self.mutation.kick(velocities, flock.resolution, rng)
        self.rule.advance(positions, velocities, self.speed_limit.at(flock.generation), rng)
        if not is_within(positions, 0, 1):
            self.boundary.confine(positions, velocities, rng)

    def close_generation(self, flock: Flock, best_loss: float) -> bool:
        """Internal: advance the schedules. Return whether the flock must scatter again."""
        flock.close_generation(best_loss)
        flock.inertia = self.inertia.after(flock, self.rule)
        if is_due := self.restart.is_due(flock):
            flock.forget()
        return is_due


def checked_dynamics(dynamics: object, default: Dynamics) -> Dynamics:
    if dynamics is None:
        return default
    if not isinstance(dynamics, Dynamics):
        raise TypeError(f"dynamics must be Dynamics(rule=..., ...) or None, not {dynamics!r}.")
    return dynamics
