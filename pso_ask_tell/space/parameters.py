"""The parameter types that users declare."""

import copy
import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from pso_ask_tell import _checks, _fingerprints
from pso_ask_tell._plain import copied, is_plain

MAX_CHOICES = 10_000
MAX_ORDERED = 1_000_000
MAX_INT = 2**51  # half-integers are still exact floats here
_MAX_BITS = 1000


@dataclass(frozen=True, repr=False)
class _Base:
    when: Mapping[str, Any] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.when is not None and not isinstance(self.when, Mapping):
            raise TypeError(f"when must be a dict such as {{'model': 'svm'}}, not {self.when!r}.")

    def given(self, when: Mapping[str, Any] | None) -> Self:
        """Return a copy with `when` in place of its own conditions."""
        other = copy.copy(self)
        object.__setattr__(other, "when", when)
        return other

    def _describe(self, *arguments: object, **options: object) -> str:
        named = [f"{k}={v!r}" for k, v in {**options, "when": self.when}.items() if v]
        return f"{type(self).__name__}({', '.join([*map(repr, arguments), *named])})"


@dataclass(frozen=True, repr=False)
class _Number(_Base):
    low: float
    high: float
    log: bool = field(default=False, kw_only=True)
    step: float | None = field(default=None, kw_only=True)

    def _settle(self, low: float, high: float, step: float | None) -> None:
        """Check the bounds against each other, and lower `high` onto the grid."""
        super().__post_init__()
        if low > high:
            raise ValueError(f"low ({low}) is above high ({high}). Swap them.")
        if self.log and low <= 0:
            raise ValueError(f"A log scale needs low above 0, not {low}. Raise it, or drop log.")
        if not math.isfinite(high - low):
            raise ValueError(f"The range from {low} to {high} overflows a float. Narrow it.")
        if isinstance(step, int):
            high -= (high - low) % step
        elif step is not None:
            if max(abs(low), abs(high)) / step > MAX_INT:
                raise ValueError(f"step ({step}) is too fine for floats of this size. Drop it.")
            first, last, stride = (Decimal(repr(number)) for number in (low, high, step))
            # The slack keeps a top value such as 2/3, which no decimal holds, on the grid.
            count = int((last - first) / stride + Decimal("1e-9"))
            high = min(high, float(first + count * stride))
        for name, value in {"low": low, "high": high, "step": step, "log": bool(self.log)}.items():
            object.__setattr__(self, name, value)

    def encode(self, value: object) -> float:
        """Internal: check a value, and return the number that stands for it."""
        number = _checks.real("the value", value)
        slack = 1e-8 * (self.step or 0)
        if not self.low - slack <= number <= self.high + slack:
            raise ValueError(f"{value!r} is outside {self}. Widen the range or change the value.")
        if self.step and abs(math.remainder(number - self.low, self.step)) > 1e-3 * self.step:
            raise ValueError(f"{value!r} is not on the grid of {self}. Round it to a step.")
        return number


@dataclass(frozen=True, repr=False)
class Float(_Number):
    """A real number.

    Args:
        low, high: The bounds, both included.
        log: Whether to search it on a log scale, as suits a learning rate. `low` must be above 0.
        step: Allows only low, low + step, low + 2·step and so on. Not together with `log`.
        when: Makes it conditional, as in `when={"kernel": "poly"}`. It is active only while each
            named, earlier parameter has that value, one of that list of values, or a value in that
            `Int` or `Float` range. An inactive parameter is left out of a trial's `params`.
    """

    def __post_init__(self) -> None:
        if self.log and self.step is not None:
            raise ValueError("A Float takes log or step, not both. Drop one.")
        step = None if self.step is None else _checks.positive("step", self.step)
        self._settle(_checks.real("low", self.low), _checks.real("high", self.high), step)

    def decode(self, code: float) -> float:
        """Internal: the value that a code stands for."""
        return code

    def __repr__(self) -> str:
        return self._describe(self.low, self.high, log=self.log, step=self.step)


@dataclass(frozen=True, repr=False)
class Int(_Number):
    """An integer. Past 2⁵³, only those nearest to a float can be proposed or told.

    Args:
        low, high: The bounds, both included.
        log: Whether to search it on a log scale, as suits a layer's width. `low` must be above 0.
        step: Allows only low, low + step, low + 2·step and so on. Not together with `log`.
        when: The values of earlier parameters under which it is active, as in `Float`.
    """

    low: int
    high: int
    step: int = field(default=1, kw_only=True)

    def __post_init__(self) -> None:
        step = _checks.integer("step", self.step, 1)
        if self.log and step != 1:
            raise ValueError("An Int takes log or step, not both. Drop one.")
        low, high = _checks.integer("low", self.low), _checks.integer("high", self.high)
        if max(abs(low), abs(high), step).bit_length() > _MAX_BITS:
            raise ValueError(f"An Int holds at most {_MAX_BITS:,} bits. Narrow its range.")
        self._settle(low, high, step)

    @property
    def is_huge(self) -> bool:
        """Internal: whether sums of its codes, which are floats, may be rounded."""
        return self.high > MAX_INT or self.low < -MAX_INT

    @property
    def code_range(self) -> tuple[float, float]:
        """Internal: the bounds as floats, rounded inwards if any float lies between them."""
        low, high = float(self.low), float(self.high)
        first = low if low >= self.low else math.nextafter(low, math.inf)
        last = high if high <= self.high else math.nextafter(high, -math.inf)
        return (first, last) if first <= last else (low, low)

    def encode(self, value: Any) -> float:
        if not self.is_huge:
            return super().encode(value)
        first, last = self.code_range
        code = min(max(_checks.real("the value", value), first), last)
        if (nearest := self.decode(code)) != int(value) or value % 1:
            raise ValueError(f"{self} cannot hold {value!r}. The nearest that it can is {nearest}.")
        return code

    def decode(self, code: float) -> int:
        """Internal: the value that a code stands for."""
        if not self.is_huge:
            return int(code)
        steps = (int(code) - self.low + self.step // 2) // self.step
        return min(max(self.low + steps * self.step, self.low), self.high)

    def __repr__(self) -> str:
        return self._describe(self.low, self.high, log=self.log, step=self.step > 1 and self.step)


@dataclass(frozen=True, repr=False, init=False, eq=False)
class Categorical(_Base):
    """One of any objects, unordered. 1, 1.0 and True are distinct.

    Args:
        choices: Lists, dicts and sets are handed back as copies, and other objects as they are.
        weights: How likely each choice is to be tried, until results say otherwise. None if all
            are equal.
        when: The values of earlier parameters under which it is active, as in `Float`.

    Attributes:
        fingerprints: Internal: what a file knows live objects by, taken before a trial can change
            them.
    """

    _MAX_CHOICES: ClassVar[int] = MAX_CHOICES

    choices: tuple[Any, ...]
    weights: tuple[float, ...] | None
    fingerprints: tuple[str | None, ...]

    def __init__(
        self,
        choices: Iterable[Any],
        *,
        weights: Iterable[float] | None = None,
        when: Mapping[str, Any] | None = None,
    ) -> None:
        if isinstance(choices, str | bytes | set | frozenset) or not isinstance(choices, Iterable):
            # A set's order changes between processes, and the search would change with it.
            raise TypeError(f"choices must be a list such as ['a', 'b'], not {choices!r}.")
        distinct: dict[Hashable, Any] = {}
        keys = []
        for choice in choices:
            keys.append(identity(choice))
            distinct.setdefault(keys[-1], choice)
            if len(distinct) > self._MAX_CHOICES:
                raise ValueError(f"At most {self._MAX_CHOICES:,} choices fit. Use Int for a range.")
        if not distinct:
            raise ValueError("choices is empty. Give at least one.")
        totals = None if weights is None else _totals(keys, list(weights))
        choices = copied(tuple(distinct.values()))
        self.__setstate__({"choices": choices, "weights": totals, "when": when})

    def encode(self, value: object) -> float:
        """Internal: check a value, and return its index."""
        index = self._indices.get(identity(value))
        if index is None:
            index = next((i for i, c in enumerate(self.choices) if _is_equal(c, value)), None)
        if index is None:
            raise ValueError(f"{value!r} is not in {self}. Pass one of its choices.")
        return float(index)

    def decode(self, code: float) -> Any:
        """Internal: the choice at an index."""
        return copied(self.choices[int(code)])

    @cached_property
    def _indices(self) -> dict[Hashable, int]:
        return {identity(choice): index for index, choice in enumerate(self.choices)}

    def __getstate__(self) -> dict[str, Any]:
        # `_indices` holds object addresses, which a copy does not share.
        return {f.name: getattr(self, f.name) for f in fields(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        fingerprints = state.get("fingerprints") or tuple(
            None if is_plain(choice) else _fingerprints.of_choice(choice)
            for choice in state["choices"]
        )
        object.__setattr__(self, "choices", state["choices"])
        object.__setattr__(self, "weights", state.get("weights"))
        object.__setattr__(self, "fingerprints", fingerprints)
        super().__init__(when=state["when"])

    def has_choices_of(self, other: Categorical) -> bool:
        """Internal: whether an index means the same in both."""
        is_same_kind = isinstance(self, Ordered) == isinstance(other, Ordered)
        return is_same_kind and (self.choices is other.choices or self._indices == other._indices)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Categorical):
            return NotImplemented
        is_alike = self.when == other.when and self.weights == other.weights
        return is_alike and self.has_choices_of(other)

    def __hash__(self) -> int:
        return hash(tuple(self._indices))

    def __repr__(self) -> str:
        return self._describe(list(self.choices), weights=list(self.weights or ()))


class Bool(Categorical):
    """False or True.

    Args:
        when: The values of earlier parameters under which it is active, as in `Float`.
    """

    def __init__(self, *, when: Mapping[str, Any] | None = None) -> None:
        super().__init__((False, True), when=when)

    def __repr__(self) -> str:
        return self._describe()


class Ordered(Categorical):
    """One of any objects, searched like a number: neighbours in the list are taken to be alike.

    Args:
        choices, weights, when: As in `Categorical`.
    """

    _MAX_CHOICES = MAX_ORDERED


type Parameter = Float | Int | Categorical


def identity(choice: object) -> Hashable:
    """A key that is equal for plain data of the same type and value, or for the same object."""
    if isinstance(choice, np.generic):
        choice = choice.item()
    if choice is None or isinstance(choice, int | float | str | bytes):
        return type(choice).__qualname__, repr(choice)
    if isinstance(choice, tuple | list):
        return type(choice), *map(identity, choice)
    if type(choice) is set:
        return set, frozenset(map(identity, choice))
    if isinstance(choice, dict):
        return dict, frozenset((identity(k), identity(v)) for k, v in choice.items())
    return id(choice)


def _totals(keys: list[Hashable], weights: list[float]) -> tuple[float, ...] | None:
    """The weight of each distinct choice."""
    if len(weights) != len(keys):
        raise ValueError(f"Got {len(weights)} weights for {len(keys)} choices. Give one each.")
    totals = dict.fromkeys(keys, 0.0)
    for key, weight in zip(keys, weights, strict=True):
        totals[key] += _checks.positive("A weight", weight)
    return tuple(totals.values()) if len(set(totals.values())) > 1 else None


def _is_equal(choice: object, value: object) -> bool:
    if isinstance(choice, Real) and isinstance(choice, bool) != isinstance(value, bool):
        return False
    return not isinstance(choice, np.ndarray | list | tuple | dict) and (choice == value) is True


def covering(name: str, old: Parameter, new: Parameter) -> Parameter:
    """The narrowest unconditional parameter that holds every value of both."""
    if old is new and not new.when:
        return new
    if isinstance(old, Categorical) and isinstance(new, Categorical):
        if old.has_choices_of(new):
            return new.given(None)
    elif isinstance(old, _Number) and type(new) is type(old) and old.log == new.log:
        low, high = min(old.low, new.low), max(old.high, new.high)
        if isinstance(old, Int) and isinstance(new, Int):
            step = math.gcd(old.step, new.step, old.low - new.low)
            return Int(int(low), int(high), log=old.log, step=step)
        same_grid = (old.low, old.step) == (new.low, new.step)
        return Float(low, high, log=old.log, step=old.step if same_grid else None)
    raise ValueError(
        f"{name!r} cannot change from {old} to {new}: only bounds and steps may change. "
        "Give the new parameter a new name."
    )
