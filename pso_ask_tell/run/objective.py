"""A user's function as work for the scheduler: one job a trial."""

import math
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.outcome import Outcome
from pso_ask_tell.optimizer.trials import Notes
from pso_ask_tell.run.evaluator import Job, Result

Objective = Callable[[dict[str, Any]], Any]
Catch = type[Exception] | Iterable[type[Exception]]

_OUTCOME_KEYS = ("value", "constraints", "pruned_at")
_NOTES_KEYS = ("extras", "duration", "error")


class ObjectiveEvaluator:
    n_parts = 1

    def __init__(self, objective: Objective, directions: Directions, catch: Catch) -> None:
        if not callable(objective):
            raise TypeError(f"objective must be a function of a dict, not {objective!r}.")
        self._objective, self._directions = objective, directions
        self._catch = tuple(catch) if isinstance(catch, Iterable) else (catch,)
        if not all(isinstance(k, type) and issubclass(k, BaseException) for k in self._catch):
            raise TypeError(
                f"catch takes error classes, as in catch=[ValueError, MemoryError], not {catch!r}."
            )

    def job(self, number: int, params: dict[str, Any], part: int) -> Job:
        return Job(_timed, (self._objective, params), {})

    def result(self, returned: tuple[Any, float | None]) -> Result:
        value, seconds = returned
        report = {
            "duration": seconds,
            **(value if isinstance(value, Mapping) else {"value": value}),
        }
        if "value" not in report or report.keys() - {*_OUTCOME_KEYS, *_NOTES_KEYS}:
            raise TypeError(
                f"The objective returned the keys {list(value)}. It needs 'value', and may add "
                f"{[*_OUTCOME_KEYS[1:], *_NOTES_KEYS]}. Put anything else in a dict under 'extras'."
            )
        outcome = self._directions.outcome(**{key: report.get(key) for key in _OUTCOME_KEYS})
        notes = Notes.checked(**{key: report.get(key) for key in _NOTES_KEYS})
        return {"outcome": outcome._asdict(), "notes": notes._asdict()}

    def catches(self, error: BaseException) -> bool:
        # An executor that broke for another reason than a crash would fail every trial to come.
        is_fatal = isinstance(error, BrokenExecutor) and not isinstance(error, BrokenProcessPool)
        return isinstance(error, Exception) and isinstance(error, self._catch) and not is_fatal

    def failure(self, error: BaseException, seconds: float | None) -> Result:
        return self.result(({"value": math.nan, "error": error}, seconds))

    def conclude(self, number: int, results: list[Result]) -> tuple[Outcome, Notes]:
        (result,) = results
        notes = Notes(**result["notes"])
        if notes.error is not None:
            warnings.warn(f"Trial {number} failed: {notes.error}", stacklevel=6)
        return Outcome(**result["outcome"]), notes


def _timed(objective: Objective, params: dict[str, Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return objective(params), time.perf_counter() - start
