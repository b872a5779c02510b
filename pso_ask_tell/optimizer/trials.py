"""What an `Optimizer` hands out: candidates to try, finished trials, and its particles."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from traceback import format_exception_only
from typing import Any, NamedTuple, Self

from pso_ask_tell import _checks
from pso_ask_tell._plain import copied


@dataclass(frozen=True, eq=False)
class Candidate:
    """A point to evaluate, from `Optimizer.ask`. It may be pickled, and a copy may be told.

    Attributes:
        number: Counts from 0 in the order asked. It may be told in the candidate's place.
        params: The value of each active parameter, by name.
    """

    number: int
    params: dict[str, Any]
    _stamp: tuple[str, bytes] = field(repr=False)

    def is_from(self, search_id: str) -> bool:
        """Internal: whether that search handed this out."""
        return self._stamp[0] == search_id

    def is_at(self, point: bytes) -> bool:
        """Internal: whether this was handed out for that point."""
        return point.startswith(self._stamp[1])  # a row grows at its end with the space


class Notes(NamedTuple):
    """What is kept of a trial for its users. No proposal depends on it."""

    duration: float | None = None
    error: str | None = None
    extras: dict[str, Any] | None = None
    folds: list[dict[str, Any]] | None = None
    """The scores and times of each fit of a cross-validation."""

    @classmethod
    def checked(cls, duration: object = None, error: object = None, extras: object = None) -> Self:
        if isinstance(error, BaseException):
            error = "".join(format_exception_only(error)).strip()
        if not isinstance(error, str | None):
            raise TypeError(f"error must be an exception or its text, not {error!r}.")
        if extras is not None:
            if not (isinstance(extras, Mapping) and all(isinstance(key, str) for key in extras)):
                raise TypeError(f"extras must be a dict such as {{'f1': 0.9}}, not {extras!r}.")
            extras = copied(dict(extras))
        seconds = None if duration is None else _checks.real("duration", duration, 0)
        return cls(seconds, error, extras or None)


@dataclass(frozen=True)
class Trial:
    """A point and its result.

    Attributes:
        number: That of its candidate.
        params: The value of each active parameter, by name.
        values: One for each objective, as told.
        state: From best to worst: "complete"; "pruned", if it was stopped early; "infeasible", if
            a constraint is above 0 or unknown; "failed", if it ran without giving finite values.
            Only a complete trial can be the best.
        constraints: As told. Each is met if it is at most 0.
        pruned_at: The step at which it was stopped early, or None.
        duration: In seconds, if known.
        error: Why it failed, if that was told.
        extras: Whatever else was told with it, by name.
        curve: (step, value) as reported: the first 16 steps, 8 in each doubling after that, the
            best and the last.
        cost: What it cost, if the search was given costs.
    """

    number: int
    params: dict[str, Any]
    values: tuple[float, ...]
    state: str
    constraints: tuple[float, ...] = ()
    pruned_at: int | None = None
    duration: float | None = field(default=None, compare=False)
    error: str | None = None
    extras: dict[str, Any] = field(default_factory=dict, compare=False)
    curve: tuple[tuple[int, float], ...] = field(default=(), compare=False)
    cost: float | None = field(default=None, compare=False)

    @property
    def value(self) -> float:
        """The value of the single objective."""
        if len(self.values) > 1:
            raise ValueError("This trial has several objectives. Read `values` instead.")
        return self.values[0]

    def __setstate__(self, state: dict[str, Any]) -> None:
        Trial.__init__(self, **state)  # the first release's trials lack the later fields

    def __repr__(self) -> str:
        result = f"value={self.value!r}" if len(self.values) == 1 else f"values={self.values!r}"
        return (
            f"Trial(number={self.number}, {result}, state={self.state!r}, params={self.params!r})"
        )


class Particle(NamedTuple):
    """One member of the swarm.

    Attributes:
        position: The parameters of its latest trial.
        velocity: For a number, a share of its range; for a categorical, one log-odds a choice.
        best: The best trial that it has made.
    """

    position: dict[str, Any]
    velocity: dict[str, float | tuple[float, ...]]
    best: Trial


def as_records(trials: Iterable[Trial]) -> list[dict[str, Any]]:
    return [
        {
            "number": trial.number,
            "state": trial.state,
            **(
                {"value": trial.value}
                if len(trial.values) == 1
                else {f"value_{i}": value for i, value in enumerate(trial.values)}
            ),
            **{f"constraint_{i}": value for i, value in enumerate(trial.constraints)},
            **{
                name: value
                for name in ("pruned_at", "cost", "duration", "error")
                if (value := getattr(trial, name)) is not None
            },
            **{f"extra_{name}": value for name, value in trial.extras.items()},
            **{f"param_{name}": value for name, value in trial.params.items()},
        }
        for trial in trials
    ]
