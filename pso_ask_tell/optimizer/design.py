"""Where a search looks before results can lead it."""

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats, Mask
from pso_ask_tell.constants import TUNED
from pso_ask_tell.optimizer.settings import Settings, Stream
from pso_ask_tell.space.parameters import Categorical
from pso_ask_tell.space.space import Space


def starting_point(number: int, space: Space, settings: Settings) -> Floats:
    """One point of a Latin hypercube of `n_particles` points.

    A parameter's values depend only on its column, so one met later leaves the others' alone.
    """
    block, slot = divmod(number, size := settings.n_particles)
    draws = settings.stream(Stream.DESIGN, block).random((len(space), 2, size))
    strata = draws[:, 0].argsort(axis=1)[:, slot]
    unit: Floats = (strata + draws[:, 1, slot]) / size
    span = TUNED.scouted_span if settings.guide and block == 0 else 1
    # Equal steps from one random start repeat no value of a list before all have had their turn.
    listed = (strata + draws[:, 1, 0]) / size
    return np.where(
        space.is_categorical | _is_list(space, TUNED.short_list), listed, 0.5 + (unit - 0.5) * span
    )


def scattered(known: Floats, rng: Generator) -> Floats:
    """Random unit points, those farthest from the `known` ones first."""
    units = rng.random((TUNED.scattered_points, known.shape[1]))
    if not len(known):
        return units
    clearance = np.nansum((units[:, None] - known) ** 2, axis=2).min(axis=1)
    return units[np.argsort(-clearance)]


def count_untried(rows: Floats, known: Floats, space: Space) -> Floats:
    """How many of each row's values no `known` row has, of those that no other can stand in for.

    These are the values of a short list, and the ends of a longer one, such as −1 or None.
    """
    columns = np.flatnonzero(_is_list(space, TUNED.written_list))
    codes, last = rows[:, columns], space.high[columns]
    is_special = np.where(last < TUNED.short_list, ~np.isnan(codes), (codes == 0) | (codes == last))
    return (is_special & (codes[:, None] != known[:, columns]).all(axis=1)).sum(axis=1)


def _is_list(space: Space, longest: int) -> Mask:
    is_list = np.array([isinstance(parameter, Categorical) for parameter in space.values()], bool)
    return is_list & (space.high < longest)
