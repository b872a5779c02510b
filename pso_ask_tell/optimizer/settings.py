"""Everything that shapes a search, apart from its space and its record."""

import secrets
from dataclasses import dataclass, field, fields
from enum import IntEnum
from typing import Any, Self

import numpy as np
from numpy.random import Generator

from pso_ask_tell import _checks
from pso_ask_tell.swarm.boundaries import Clip
from pso_ask_tell.swarm.dynamics import Dynamics, checked_dynamics
from pso_ask_tell.swarm.mutations import GaussianKick
from pso_ask_tell.swarm.rules import SymmetricRule

GUIDED_DYNAMICS = Dynamics(
    rule=SymmetricRule(w=0.15, c1=1, c2=1),
    mutation=GaussianKick(rate=1.5, low=0.02, high=0.8),
    boundary=Clip(),
)
MAX_PARTICLES = 1_000


class Stream(IntEnum):
    """What a stream of random numbers is for."""

    DESIGN = 0
    ASK = 1
    OBSERVATION = 2


@dataclass(frozen=True)
class Settings:
    seed: int
    guide: bool
    dynamics: Dynamics
    n_particles: int
    allow_repeats: bool
    defaulted: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    """The options that were left at None. A resumed search takes them from its file."""

    @classmethod
    def checked(
        cls,
        seed: int | None = None,
        guide: bool = True,
        dynamics: Dynamics | None = None,
        n_particles: int | None = None,
        allow_repeats: bool = False,
    ) -> Self:
        """Check the options that every interface shares, and fill in their defaults."""
        if guide not in (True, False) or allow_repeats not in (True, False):
            raise TypeError(
                f"guide and allow_repeats take True or False: {guide!r}, {allow_repeats!r}."
            )
        given = {"seed": seed, "dynamics": dynamics, "n_particles": n_particles}
        if n_particles is None:
            n_particles = 5 if guide else 20
        return cls(
            seed=secrets.randbits(63) if seed is None else _checks.integer("seed", seed, 0),
            guide=bool(guide),
            dynamics=checked_dynamics(dynamics, GUIDED_DYNAMICS if guide else Dynamics()),
            n_particles=_checks.integer("n_particles", n_particles, 1, MAX_PARTICLES),
            allow_repeats=bool(allow_repeats),
            defaulted=frozenset(name for name, value in given.items() if value is None),
        )

    def options(self) -> dict[str, Any]:
        """The arguments of `checked` that give these settings."""
        return {f.name: getattr(self, f.name) for f in fields(self) if f.compare}

    def stream(self, purpose: Stream, number: int) -> Generator:
        """Random numbers that depend on the seed and the arguments alone: no state to save."""
        return np.random.default_rng((int(purpose), number, self.seed))
