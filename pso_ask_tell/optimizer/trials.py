"""What an `Optimizer` hands out: candidates to try, finished trials, and its particles."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.search import Search


@dataclass(frozen=True, eq=False)
class Candidate:
    """A point to evaluate. It may be pickled, and a copy may be told."""

    number: int
    params: dict[str, Any]
    _stamp: tuple[str, bytes] = field(repr=False)


@dataclass(frozen=True)
class Trial:
    """A point and its result."""

    number: int
    params: dict[str, Any]
    values: tuple[float, ...]
    state: str
    """From best to worst: complete, pruned, infeasible or failed."""
    constraints: tuple[float, ...] = ()
    pruned_at: int | None = None

    @property
    def value(self) -> float:
        if len(self.values) > 1:
            raise ValueError("This trial has several objectives. Read `values` instead.")
        return self.values[0]

    def __repr__(self) -> str:
        result = f"value={self.value!r}" if len(self.values) == 1 else f"values={self.values!r}"
        return (
            f"Trial(number={self.number}, {result}, state={self.state!r}, params={self.params!r})"
        )


class Particle(NamedTuple):
    position: dict[str, Any]
    velocity: dict[str, float | tuple[float, ...]]
    """For a number, a share of its range; for a categorical, one log-odds a choice."""
    best: Trial


def trial_of(search: Search, index: int, directions: Directions) -> Trial:
    number, move, (losses, constraints, pruned_at) = search.record.entries[index]
    state = search.record.standings[index].tier.name.lower()
    params = search.region.full_space.decode(move.row)
    return Trial(number, params, directions.signed(losses), state, constraints, pruned_at)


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
            **({} if trial.pruned_at is None else {"pruned_at": trial.pruned_at}),
            **{f"param_{name}": value for name, value in trial.params.items()},
        }
        for trial in trials
    ]
