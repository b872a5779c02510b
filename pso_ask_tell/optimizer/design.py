"""Where a search looks before results can lead it."""

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.optimizer.settings import Settings, Stream
from pso_ask_tell.space.space import Space


def starting_point(number: int, space: Space, settings: Settings) -> Floats:
    """One point of a Latin hypercube of `n_particles` points. The very first is the centre.

    A parameter's values depend only on its column, so one met later leaves the others' alone.
    """
    block, slot = divmod(number, settings.n_particles)
    draws = settings.stream(Stream.DESIGN, block).random((len(space), 2, settings.n_particles))
    unit: Floats = (draws[:, 0].argsort(axis=1)[:, slot] + draws[:, 1, slot]) / settings.n_particles
    span = 0 if number == 0 else TUNED.scouted_span if settings.guide and block == 0 else 1
    return np.where(space.is_categorical, unit, 0.5 + (unit - 0.5) * span)


def scattered(known: Floats, rng: Generator) -> Floats:
    """Random unit points, those farthest from the `known` ones first."""
    units = rng.random((TUNED.scattered_points, known.shape[1]))
    if not len(known):
        return units
    clearance = np.nansum((units[:, None] - known) ** 2, axis=2).min(axis=1)
    return units[np.argsort(-clearance)]
