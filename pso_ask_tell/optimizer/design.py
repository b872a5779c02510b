"""Where a search looks before results can lead it."""

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats, Indices, Mask
from pso_ask_tell.constants import TUNED
from pso_ask_tell.optimizer.settings import Settings, Stream
from pso_ask_tell.space.parameters import Categorical
from pso_ask_tell.space.space import Space

_RARE = 0.01  # a choice with less weight than this is owed no trial
_PRIOR_RESULTS = 100  # after so many results, weights count half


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
    is_listed = space.is_categorical | _is_list(space, TUNED.short_list)
    is_listed[list(space.weights)] = True
    return _by_weight(np.where(is_listed, listed, 0.5 + (unit - 0.5) * span), space)


def scattered(known: Floats, rng: Generator, space: Space) -> Floats:
    """Random unit points, those farthest from the `known` ones first."""
    units = _by_weight(rng.random((TUNED.scattered_points, known.shape[1])), space)
    return units[loneliest_first(units, known, space)]


def loneliest_first(units: Floats, known: Floats, space: Space) -> Indices:
    """The order of `units` by falling distance to the nearest of the `known` ones."""
    if not len(known):
        return np.arange(len(units))
    gaps = (units[:, None] - known) ** 2
    gaps[..., list(space.weights)] = 0  # a rare choice is always far from the known ones
    return np.argsort(-np.nansum(gaps, axis=2).min(axis=1))


def log_prior(rows: Floats, space: Space, n_results: int) -> Floats | float:
    """What the weights add to the log of each row's worth. They fade as results come in."""
    if not space.weights:
        return 0.0
    strength = _PRIOR_RESULTS / (_PRIOR_RESULTS + n_results)
    return strength * np.log(_weights_of(rows, space)).sum(axis=1)


def _by_weight(draws: Floats, space: Space) -> Floats:
    """Turn uniform draws into unit points whose choices follow their weights, in place."""
    if columns := list(space.weights):
        rows = space.from_unit(draws)
        for column, weights in space.weights.items():
            rows[..., column] = weights.cumsum().searchsorted(draws[..., column] * weights.sum())
        draws[..., columns] = space.to_unit(rows)[..., columns]
    return draws


def count_untried(rows: Floats, known: Floats, space: Space) -> Floats:
    """How many of each row's values no `known` row has, of those that no other can stand in for.

    These are the values of a short list, and the ends of a longer one, such as −1 or None. Only
    lists that are active in the first row count, so that no trial is owed to a poor branch.
    """
    columns = np.flatnonzero(_is_list(space, TUNED.written_list) & ~np.isnan(rows[:1]).all(axis=0))
    codes, last = rows[:, columns], space.high[columns]
    is_special = np.where(last < TUNED.short_list, ~np.isnan(codes), (codes == 0) | (codes == last))
    is_special &= _weights_of(rows, space)[:, columns] >= _RARE
    return (is_special & (codes[:, None] != known[:, columns]).all(axis=1)).sum(axis=1)


def _weights_of(rows: Floats, space: Space) -> Floats:
    """The weight of each value against its parameter's likeliest; 1 where there are none."""
    found = np.ones_like(rows)
    for column, weights in space.weights.items():
        is_active = ~np.isnan(rows[:, column])
        found[is_active, column] = weights[rows[is_active, column].astype(np.intp)]
    return found


def _is_list(space: Space, longest: int) -> Mask:
    is_list = np.array([isinstance(parameter, Categorical) for parameter in space.values()], bool)
    return is_list & (space.high < longest)
