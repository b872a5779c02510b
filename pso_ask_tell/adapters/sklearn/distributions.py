"""`param_distributions` as a space."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.space.parameters import Categorical, Float, Int, Ordered, Parameter
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space

_BRANCH = "grid"
_LEVELS = 4096  # the most values kept of a distribution or a long list of numbers
_SAMPLED_OBJECTS = 64


class Grids:
    """A dict of distributions, or a list of them as the branches of one conditional space."""

    def __init__(self, distributions: Any, starts: list[dict[str, Any]]) -> None:
        grids = [distributions] if isinstance(distributions, Mapping) else list(distributions)
        if not grids or not all(isinstance(grid, Mapping) for grid in grids):
            raise TypeError(
                f"param_distributions must be a dict or a list of dicts: {distributions!r}."
            )
        self._grids, self._is_branched = grids, len(grids) > 1 or not grids[0]
        self.space: dict[str, Parameter] = {}
        if self._is_branched:
            self.space[_BRANCH] = Categorical(range(len(grids)))
        for branch, grid in enumerate(grids):
            for name, values in grid.items():
                parameter = _parameter(name, values, [s[name] for s in starts if name in s])
                when = {self._name(branch, k): v for k, v in (parameter.when or {}).items()}
                when |= {_BRANCH: branch} if self._is_branched else {}
                self.space[self._name(branch, name)] = parameter.given(when or None)

    def settings(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """Turn a point of the space into arguments for `set_params`."""
        if not self._is_branched:
            return dict(params)
        return {name.split("/", 1)[1]: value for name, value in params.items() if name != _BRANCH}

    def row(self, settings: Mapping[str, Any], given: Iterable[str]) -> Floats | None:
        """The point with these settings, if a grid with all the `given` names holds it."""
        space = Space(self.space)
        for branch, grid in enumerate(self._grids):
            if set(given) <= grid.keys():
                point = {
                    self._name(branch, name): settings[name] for name in grid if name in settings
                }
                point |= {_BRANCH: branch} if self._is_branched else {}
                with suppress(TypeError, ValueError):
                    return Region(space, space).complete_row(space.encode(point))
        return None

    def _name(self, branch: int, name: str) -> str:
        return f"{branch}/{name}" if self._is_branched else name


def _parameter(name: str, values: Any, starts: list[Any]) -> Parameter:
    if isinstance(values, Float | Int | Categorical):
        return values
    if any(hasattr(values, method) for method in ("ppf", "icdf", "rvs")):
        return _from_distribution(values, starts)
    if isinstance(values, str) or not isinstance(values, Iterable) or not (values := list(values)):
        raise TypeError(f"{name!r} needs a list of values or a distribution, not {values!r}.")
    return _from_list(values)


def _from_distribution(distribution: Any, starts: list[Any]) -> Parameter:
    family = getattr(getattr(distribution, "dist", None), "name", None)
    if family in ("uniform", "randint", "loguniform", "reciprocal"):
        low, high = distribution.support()
        if family == "randint":
            return Int(int(low), int(high))
        if family == "uniform" or math.isclose(distribution.median(), math.sqrt(abs(low * high))):
            return Float(low, high, log=family != "uniform")
    # Even steps through the quantiles keep the distribution's shape, and stay finite.
    if quantile := getattr(distribution, "ppf", None) or getattr(distribution, "icdf", None):
        levels = np.asarray(quantile((np.arange(_LEVELS) + 0.5) / _LEVELS))
        values = (levels.astype(int) if (levels % 1 == 0).all() else levels).tolist()
    else:
        rng = np.random.RandomState(0)
        values = [distribution.rvs(random_state=rng) for _ in range(_SAMPLED_OBJECTS)]
        if not all(map(_is_number, values)):
            return Categorical(values)
        values += [distribution.rvs(random_state=rng) for _ in range(_LEVELS // 4)]
    values += [x for x in starts if type(x) is type(values[0]) and min(values) <= x <= max(values)]
    return Ordered(sorted(values))


def _from_list(values: list[Any]) -> Parameter:
    numbers = sorted(filter(_is_number, values))
    others = [value for value in values if not _is_number(value)]
    if len(numbers) < 3:
        return Categorical(values)
    if len(numbers) > _LEVELS:
        numbers = [numbers[i] for i in np.linspace(0, len(numbers) - 1, _LEVELS, dtype=int)]
    return Ordered(numbers + others)  # None and "auto" mostly mean "no limit", so they go last


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and not math.isnan(value)
