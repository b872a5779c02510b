"""Turns what users report into outcomes in which lower is better."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pso_ask_tell import _checks
from pso_ask_tell.guide.curves import Curve
from pso_ask_tell.optimizer.costs import checked_cost
from pso_ask_tell.optimizer.outcome import Outcome

_SIGNS = {"minimize": 1.0, "maximize": -1.0}


class Directions:
    def __init__(self, direction: str | Sequence[str]) -> None:
        names = direction if isinstance(direction, list | tuple) else [direction]
        self.names: tuple[str, ...] = tuple(map(str, names))
        if not self.names or any(name not in _SIGNS for name in self.names):
            raise ValueError(
                f"direction must be 'minimize', 'maximize' or a list of them, not {direction!r}."
            )
        self._signs = [_SIGNS[name] for name in self.names]

    def __len__(self) -> int:
        return len(self.names)

    def signed(self, values: Iterable[float]) -> tuple[float, ...]:
        """Turn values into losses, or losses back into values."""
        return tuple(value * sign for value, sign in zip(values, self._signs, strict=True))

    def signed_curve(self, curve: Iterable[tuple[int, float]]) -> Curve:
        return tuple((step, value * self._signs[0]) for step, value in curve)

    def report(self, value: Any, step: Any) -> tuple[int, float]:
        """The step and the loss of a report from a running trial."""
        if len(self) > 1:
            raise NotImplementedError(
                "report needs a single objective. With several, stop a trial by a rule of your "
                "own, and tell it with pruned_at."
            )
        (loss,) = self.outcome(value).losses
        return _checks.integer("step", step, 0, 2**53), loss

    def outcome(
        self, value: Any, constraints: Any = None, pruned_at: int | None = None, cost: Any = None
    ) -> Outcome:
        values = _numbers("value", value)
        if len(values) == 1 and math.isnan(values[0]):
            values *= len(self)
        if len(values) != len(self):
            raise ValueError(f"Expected {len(self)} value(s), one a direction, but got {value!r}.")
        return Outcome(
            self.signed(values),
            () if constraints is None else _numbers("constraints", constraints),
            None if pruned_at is None else _checks.integer("pruned_at", pruned_at, -1, 2**53),
            cost=checked_cost(cost),
        )


def _numbers(name: str, given: Any) -> tuple[float, ...]:
    is_many = isinstance(given, list | tuple) or getattr(given, "ndim", 0) == 1
    numbers = tuple(given) if is_many else (given,)
    for number in numbers:
        # `__float__` admits the scalars of NumPy, PyTorch and JAX, and keeps text out.
        is_refused = isinstance(number, bool | np.bool_ | np.flexible | np.complexfloating)
        if is_refused or not hasattr(number, "__float__") or getattr(number, "ndim", 0) > 0:
            raise TypeError(
                f"{name} must be a number or a list of numbers, not {given!r}. "
                "Report a failed trial as float('nan')."
            )
    return tuple(map(float, numbers))
