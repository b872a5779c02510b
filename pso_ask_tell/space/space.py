"""A named set of parameters, converted between dicts, rows and the unit cube."""

import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.space.conditions import check_reachable, compile_conditions
from pso_ask_tell.space.parameters import Categorical, Float, Int, Ordered, Parameter, covering

MAX_PARAMETERS = 10_000
_MAX_HUGE_STEPS = 2**48


class Space(Mapping[str, Parameter]):
    """Each integer, step and choice owns a cell of its scale's unit interval.

    Cells are equal, except that those of an `Ordered` go by the roots of its weights. That gives
    the likely values room and leaves the rare ones within reach.
    """

    def __init__(self, parameters: Mapping[str, Parameter]) -> None:
        _check(parameters)
        self._parameters = dict(parameters)
        self.columns = {name: column for column, name in enumerate(parameters)}
        self.conditions = compile_conditions(parameters)
        self._decoders = [
            (name, p.decode) for name, p in parameters.items() if not isinstance(p, Float)
        ]

        axes = np.array([_axis(p) for p in parameters.values()], float).reshape(-1, 5)
        self.low, self.high, self.step, log, self._decimal_scale = axes.T.copy()
        self.is_categorical = np.array([_is_unordered(p) for p in self.values()], bool)
        self.is_free = self.low < self.high
        self._log, self._grid = np.flatnonzero(log), np.flatnonzero(self.step)
        self._decimal = np.flatnonzero(self._decimal_scale)
        # Counting whole numbers from a huge lower bound would round the small ones.
        self._origin = np.where((self.step == 1) & (self.low % 1 == 0), 0, self.low)[self._grid]
        self.high = self.snap(self.high.copy())
        self._start = self._scaled(self.low - self.step / 2)
        width = self._scaled(self.high + self.step / 2) - self._start
        self._width = np.where(width > 0, width, 1.0)
        self.cell: Floats = self.step / np.where(self.step, self.high - self.low + self.step, 1)
        """The mean width of a cell in the unit interval; 0 for continuous parameters."""
        self.weights: dict[int, Floats] = {
            column: np.divide(p.weights, max(p.weights))
            for column, p in enumerate(self.values())
            if isinstance(p, Categorical) and p.weights
        }
        """By column, the weight of each choice against the likeliest."""
        self._edges = {
            column: np.append(0, roots := np.sqrt(weights)).cumsum() / roots.sum()
            for column, weights in self.weights.items()
            if not self.is_categorical[column]
        }

    def __getitem__(self, name: str) -> Parameter:
        return self._parameters[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parameters)

    def __len__(self) -> int:
        return len(self._parameters)

    def __repr__(self) -> str:
        return repr(self._parameters)

    def check_conditions(self) -> None:
        """Refuse a parameter that is never active. A stored or inferred space may have one."""
        check_reachable(self._parameters, self.conditions)

    def covering(self, other: Space) -> Space:
        """The unconditional space that holds both. This space's columns keep their places."""
        names = self._parameters | other._parameters
        return Space({n: covering(n, self.get(n, p), p) for n, p in names.items()})

    def encode(self, params: Mapping[str, Any]) -> Floats:
        """Check `params` and return their row, with NaN for those that are missing."""
        if not isinstance(params, Mapping):
            raise TypeError(f"Expected a dict from parameter names to values, not {params!r}.")
        row = np.full(len(self), np.nan)
        for name, value in params.items():
            if name not in self.columns:
                raise ValueError(f"Unknown parameter {name!r}. The space has {list(self)}.")
            try:
                row[self.columns[name]] = self[name].encode(value)
            except (TypeError, ValueError) as error:
                raise type(error)(f"Parameter {name!r}: {error}") from None
        return self.snap(row)

    def codes(self, row: Floats) -> dict[str, float]:
        """The active entries of a row, by name."""
        codes = row.tolist()
        pairs = zip(self.columns, codes, strict=True)
        if not math.isnan(sum(codes)):
            return dict(pairs)
        return {name: code for name, code in pairs if not math.isnan(code)}

    def decode(self, row: Floats) -> dict[str, Any]:
        params: dict[str, Any] = self.codes(row)
        for name, decode in self._decoders:
            if name in params:
                params[name] = decode(params[name])
        return params

    def to_unit(self, rows: Floats) -> Floats:
        units = self._scaled(np.minimum(np.maximum(rows, self.low), self.high))
        units -= self._start
        units /= self._width
        for column, edges in self._edges.items():
            units[..., column] = np.interp(rows[..., column] + 0.5, np.arange(len(edges)), edges)
        return units

    def from_unit(self, units: Floats) -> Floats:
        rows = units * self._width
        rows += self._start
        for column, edges in self._edges.items():
            rows[..., column] = np.interp(units[..., column], edges, np.arange(len(edges))) - 0.5
        if self._log.size:
            rows[..., self._log] = np.exp(rows[..., self._log])
        # Rounding would leave a move that stops at a wall beside it, as 10.000000000000002.
        np.copyto(rows, self.low, where=units <= 0)
        np.copyto(rows, self.high, where=units >= 1)
        return self.snap(rows)

    def snap(self, rows: Floats) -> Floats:
        """Move `rows` to the nearest allowed values, in place."""
        if self._grid.size:
            origin, step = self._origin, self.step[self._grid]
            rows[..., self._grid] = origin + np.rint((rows[..., self._grid] - origin) / step) * step
        if self._decimal.size:  # 0.3, not 0.30000000000000004
            scale = self._decimal_scale[self._decimal]
            rows[..., self._decimal] = np.rint(rows[..., self._decimal] * scale) / scale
        np.maximum(rows, self.low, out=rows)
        return np.minimum(rows, self.high, out=rows)

    def _scaled(self, values: Floats) -> Floats:
        if self._log.size:
            values[..., self._log] = np.log(values[..., self._log])
        return values


def _check(parameters: object) -> None:
    if not isinstance(parameters, Mapping):
        raise TypeError(f"A space is a dict such as {{'x': Float(0, 1)}}, not {parameters!r}.")
    if len(parameters) > MAX_PARAMETERS:
        raise ValueError(
            f"A space holds at most {MAX_PARAMETERS:,} parameters. Use Swarm for more."
        )
    for name, parameter in parameters.items():
        if not isinstance(name, str):
            raise TypeError(f"Parameter names must be strings, not {name!r}.")
        if not isinstance(parameter, Float | Int | Categorical):
            raise TypeError(
                f"Parameter {name!r} is {parameter!r}. Wrap it in Float, Int, Categorical or Bool."
            )


def _is_unordered(parameter: Parameter) -> bool:
    return isinstance(parameter, Categorical) and not isinstance(parameter, Ordered)


def _axis(parameter: Parameter) -> tuple[float, float, float, bool, float]:
    """Low, high, step, log and decimal scale."""
    if isinstance(parameter, Categorical):
        return 0, len(parameter.choices) - 1, 1, False, 0
    if isinstance(parameter, Int) and parameter.is_huge:
        low, high = parameter.code_range
        # Where floats cannot follow the grid, `decode` alone puts values on it.
        is_coarse = max(-low, high) / parameter.step < _MAX_HUGE_STEPS
        return low, high, parameter.step if is_coarse else 1, parameter.log, 0
    return (
        parameter.low,
        parameter.high,
        parameter.step or 0,
        parameter.log,
        _decimal_scale(parameter),
    )


def _decimal_scale(number: Float | Int) -> float:
    """The power of ten that makes a grid of short decimals whole; 0 for any other parameter."""
    if isinstance(number, Int) or number.step is None:
        return 0
    places = max(-int(Decimal(repr(x)).as_tuple().exponent) for x in (number.low, number.step))
    is_short = 0 < places < 20 and max(abs(number.low), abs(number.high)) * 10**places < 1e14
    return 10.0**places if is_short else 0
