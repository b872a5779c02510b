"""`param_distributions` as a space."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rv_continuous, rv_discrete

from pso_ask_tell._types import Floats
from pso_ask_tell.prior.matching import coder
from pso_ask_tell.prior.prior import Point
from pso_ask_tell.space.parameters import (
    MAX_CHOICES,
    MAX_INT,
    MAX_ORDERED,
    Categorical,
    Float,
    Int,
    Ordered,
    Parameter,
    identity,
)
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space

_BRANCH = "grid"
_LEVELS = 4096  # the quantiles kept of a distribution
_INSET = 1e-6  # the share of a flat distribution that is left out at each end
_REACH = 8192  # the integers on each side of a median whose probabilities are looked up
_NEGLIGIBLE = 1e-9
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
        self._shapes: list[dict[str, tuple[int, ...]]] = [{} for _ in grids]
        """For each grid, the settings that are arrays. Each element is a parameter."""
        self.space: dict[str, Parameter] = {}
        if self._is_branched:
            self.space[_BRANCH] = Categorical(range(len(grids)))
        for branch, given in enumerate(grids):
            grid = self._split(branch, given)
            flat_starts = [self._flat(branch, start) for start in starts]
            for name, values in grid.items():
                parameter = _parameter(name, values, [s[name] for s in flat_starts if name in s])
                when = {self._name(branch, k): v for k, v in (parameter.when or {}).items()}
                when |= {_BRANCH: branch} if self._is_branched else {}
                self.space[self._name(branch, name)] = parameter.given(when or None)
        Space(self.space).check_conditions()

    def settings(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """Turn a point of the space into arguments for `set_params`."""
        branch, settings = 0, dict(params)
        if self._is_branched:
            branch = settings.pop(_BRANCH)
            settings = {name.split("/", 1)[1]: value for name, value in settings.items()}
        for name, shape in self._shapes[branch].items():
            settings[name] = np.reshape(list(map(settings.pop, _element_names(name, shape))), shape)
        return settings

    def row(self, settings: Mapping[str, Any], given: Iterable[str]) -> Floats | None:
        """The point with these settings, if a grid with all the `given` names holds it."""
        space = Space(self.space)
        for branch, grid in enumerate(self._grids):
            if set(given) <= grid.keys():
                flat = self._flat(branch, {n: settings[n] for n in grid if n in settings})
                point = {self._name(branch, name): value for name, value in flat.items()}
                point |= {_BRANCH: branch} if self._is_branched else {}
                with suppress(TypeError, ValueError):
                    return Region(space, space).complete_row(space.encode(point))
        return None

    @property
    def names(self) -> list[str]:
        return list({name: None for grid in self._grids for name in grid})

    def coder(self) -> Callable[[Point], Point]:
        """Turns any settings into the codes of those that fit, in the grid where most do."""
        codes = coder(self.space)

        def in_grid(branch: int, settings: Point) -> Point:
            flat = self._flat(branch, settings)
            fitting = codes({self._name(branch, name): value for name, value in flat.items()})
            return fitting | {_BRANCH: branch} if fitting and self._is_branched else fitting

        return lambda settings: max(
            (in_grid(b, settings) for b in range(len(self._grids))), key=len
        )

    def _split(self, branch: int, grid: Mapping[str, Any]) -> dict[str, Any]:
        """The grid with a distribution for each element of an array. Notes the arrays' shapes."""
        split: dict[str, Any] = {}
        for name, values in grid.items():
            if (elements := _elements(values)) is None:
                split[name] = values
            else:
                self._shapes[branch][name] = elements.shape
                split.update(zip(_element_names(name, elements.shape), elements.flat, strict=True))
        return split

    def _flat(self, branch: int, settings: Mapping[str, Any]) -> dict[str, Any]:
        flat = dict(settings)
        for name, shape in self._shapes[branch].items():
            if (array := np.array(flat.get(name), object)).shape == shape:
                del flat[name]
                flat.update(zip(_element_names(name, shape), array.flat, strict=True))
        return flat

    def _name(self, branch: int, name: str) -> str:
        return f"{branch}/{name}" if self._is_branched else name


def _parameter(name: str, values: Any, starts: list[Any]) -> Parameter:
    """`starts` are the initial settings, which a distribution's values are widened to hold."""
    if isinstance(values, Float | Int | Categorical):
        return values
    if any(hasattr(values, method) for method in ("ppf", "icdf", "rvs")):
        return _from_distribution(values, list(filter(_is_number, starts)))
    if isinstance(values, range) and values[_LEVELS:]:
        return _integers(values if values.step > 0 else values[::-1])
    if isinstance(values, str) or not isinstance(values, Iterable) or not (values := list(values)):
        raise TypeError(f"{name!r} needs a list of values or a distribution, not {values!r}.")
    return _from_list(values)


def _integers(values: range) -> Parameter:
    number = Int(values[0], values[-1], step=values.step)
    # An `Int` skips some huge integers, which matters only where there are few.
    return Ordered(values) if number.is_huge and not values[MAX_CHOICES:] else number


def _from_list(values: list[Any]) -> Parameter:
    """A value that is listed several times weighs as much more."""
    numbers = sorted(filter(_is_number, values))
    others = [value for value in values if not _is_number(value)]
    if len(numbers) < 3:
        kind = Categorical if len(set(map(identity, values))) <= MAX_CHOICES else Ordered
        return kind(values, weights=[1] * len(values))
    if len(values) > MAX_ORDERED:
        kept = np.linspace(0, len(numbers) - 1, MAX_ORDERED - len(others), dtype=int)
        numbers = [numbers[index] for index in kept]
    values = numbers + others  # None and "auto" mostly mean "no limit", so they go last
    return Ordered(values, weights=[1] * len(values))


def _from_distribution(distribution: Any, starts: list[Any]) -> Parameter:
    if (bounded := _as_range(distribution, starts)) is not None:
        return bounded
    values = _typical_values(distribution)
    if not all(map(_is_number, values)):
        return Categorical(values, weights=[1] * len(values))
    weights = _masses(distribution, values) or dict[Any, float](Counter(values))
    low, high, least = min(weights), max(weights), min(weights.values())
    for start in starts:
        if type(start) is type(low) and low <= start <= high:
            weights.setdefault(start, least)
    values = sorted(weights)
    return Ordered(values, weights=[weights[value] for value in values])


def _as_range(distribution: Any, starts: list[Any]) -> Parameter | None:
    """The range of a distribution that is flat on a linear or a log scale."""
    family = getattr(getattr(distribution, "dist", None), "name", None)
    if family not in ("uniform", "randint", "loguniform", "reciprocal"):
        return None
    low, high = distribution.support()
    if not low <= high:  # NaN for a scale of 0
        return None
    if family == "randint":
        return _integers(range(int(low), int(high) + 1))
    if family != "uniform" and not math.isclose(distribution.median(), math.sqrt(abs(low * high))):
        return None
    # A draw never lands on an end, and many estimators refuse one, such as C=0.
    ends = [*distribution.ppf([_INSET, 1 - _INSET]), *(x for x in starts if low <= x <= high)]
    return Float(min(ends), max(ends), log=family != "uniform")


def _typical_values(distribution: Any) -> list[Any]:
    """Equally likely values: even steps through the quantiles if they can be had, or else draws."""
    rng = np.random.RandomState(0)
    family = getattr(distribution, "dist", distribution)
    quantile = getattr(distribution, "ppf", None) or getattr(distribution, "icdf", None)
    # Without a `_ppf` of its own, a discrete family sums its way to a quantile, maybe for hours.
    if quantile and getattr(type(family), "_ppf", None) is not rv_discrete._ppf:
        levels = np.asarray(quantile((np.arange(_LEVELS) + 0.5) / _LEVELS))
        if np.isfinite(levels).all():
            if hasattr(distribution, "rvs"):
                is_whole = isinstance(distribution.rvs(random_state=rng), Integral)
            else:
                is_whole = (levels % 1 == 0).all() and np.abs(levels).max() < MAX_INT
            return list(map(int if is_whole else float, levels))
    draws = [distribution.rvs(random_state=rng) for _ in range(_SAMPLED_OBJECTS)]
    if all(map(_is_number, draws)):
        draws += [distribution.rvs(random_state=rng) for _ in range(_LEVELS // 4)]
    return draws


def _masses(distribution: Any, typical: list[Any]) -> dict[Any, float]:
    """Each value of a discrete distribution, with its probability. Empty if there are too many."""
    family = getattr(distribution, "dist", distribution)
    if hasattr(family, "xk"):  # `rv_discrete(values=...)`, perhaps shifted
        shifted = family.xk + (distribution.support()[0] - family.xk[0])
        pairs = zip(map(type(typical[0]), shifted), family.pk.tolist(), strict=True)
        return {value: mass for value, mass in pairs if mass > 0}
    if not (hasattr(distribution, "pmf") and isinstance(typical[0], Integral)):
        return {}
    middle = int(sorted(typical)[len(typical) // 2])
    drawn = set(map(int, typical))
    values = sorted(drawn.union(range(middle - _REACH, middle + _REACH)))
    pairs = zip(values, distribution.pmf(np.array(values, float)).tolist(), strict=True)
    masses = {value: mass for value, mass in pairs if mass > (0 if value in drawn else _NEGLIGIBLE)}
    return masses if sum(masses.values()) > 0.99 else {}


def _elements(distribution: Any) -> NDArray[np.object_] | None:
    """A SciPy distribution with arrays for arguments, as an array of plain distributions."""
    family = getattr(distribution, "dist", None)
    if not isinstance(family, rv_continuous | rv_discrete):
        return None
    if not (shape := np.shape(distribution.support()[0])):
        return None
    elements = np.empty(shape, object)
    for index in np.ndindex(shape):
        args = [np.broadcast_to(arg, shape)[index] for arg in distribution.args]
        kwds = {key: np.broadcast_to(arg, shape)[index] for key, arg in distribution.kwds.items()}
        elements[index] = family(*args, **kwds)
    return elements


def _element_names(name: str, shape: tuple[int, ...]) -> list[str]:
    return [f"{name}{list(index)}" for index in np.ndindex(shape)]


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and not math.isnan(value)
