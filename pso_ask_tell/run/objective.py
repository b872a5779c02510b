"""A user's function as work for the scheduler: one job a trial."""

import inspect
import math
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from pso_ask_tell.optimizer.curves import Training
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.outcome import Outcome
from pso_ask_tell.optimizer.trials import Notes
from pso_ask_tell.run.evaluator import Job, Result
from pso_ask_tell.run.running_trial import RunningTrial

Objective = Callable[[dict[str, Any]], Any] | Callable[[dict[str, Any], RunningTrial], Any]
Catch = type[Exception] | Iterable[type[Exception]]

_OUTCOME_KEYS = ("value", "constraints", "pruned_at", "cost")
_NOTES_KEYS = ("extras", "duration", "error")


class ObjectiveEvaluator:
    n_parts = 1

    def __init__(self, objective: Objective, optimizer: Optimizer, catch: Catch) -> None:
        if not callable(objective):
            raise TypeError(f"objective must be a function of a dict, not {objective!r}.")
        self._objective, self._optimizer = objective, optimizer
        self._takes_trial = _takes_two(objective)
        self._catch = tuple(catch) if isinstance(catch, Iterable) else (catch,)
        if not all(isinstance(k, type) and issubclass(k, BaseException) for k in self._catch):
            raise TypeError(
                f"catch takes error classes, as in catch=[ValueError, MemoryError], not {catch!r}."
            )

    def job(self, number: int, params: dict[str, Any], part: int) -> Job:
        if not self._takes_trial:
            return Job(_timed, (self._objective, params), {})
        search = self._optimizer.search
        rule = search.stopping_rule(search.pending[number].row)
        trial = RunningTrial(number, search.directions, rule)
        return Job(_timed, (self._objective, params, trial), {})

    def result(self, returned: tuple[Any, float | None, Training]) -> Result:
        value, seconds, training = returned
        report = {
            "duration": seconds,
            **(value if isinstance(value, Mapping) else {"value": value}),
        }
        if "value" not in report or report.keys() - {*_OUTCOME_KEYS, *_NOTES_KEYS}:
            raise TypeError(
                f"The objective returned the keys {list(value)}. It needs 'value', and may add "
                f"{[*_OUTCOME_KEYS[1:], *_NOTES_KEYS]}. Put anything else in a dict under 'extras'."
            )
        given = {key: report.get(key) for key in _OUTCOME_KEYS if key != "cost"}
        outcome = training.concluded(self._optimizer.search.directions.outcome(**given))
        outcome = outcome._replace(cost=report.get("cost"))  # a bad one must not lose the result
        notes = Notes.checked(**{key: report.get(key) for key in _NOTES_KEYS})
        return {"outcome": outcome._asdict(), "notes": notes._asdict()}

    def catches(self, error: BaseException) -> bool:
        # An executor that broke for another reason than a crash would fail every trial to come.
        is_fatal = isinstance(error, BrokenExecutor) and not isinstance(error, BrokenProcessPool)
        return isinstance(error, Exception) and isinstance(error, self._catch) and not is_fatal

    def failure(self, error: BaseException, seconds: float | None) -> Result:
        return self.result(({"value": math.nan, "error": error}, seconds, Training()))

    def conclude(self, number: int, results: list[Result]) -> tuple[Outcome, Notes]:
        (result,) = results
        notes = Notes(**result["notes"])
        if notes.error is not None:
            warnings.warn(f"Trial {number} failed: {notes.error}", stacklevel=6)
        return Outcome(**result["outcome"]), notes


def _takes_two(objective: Objective) -> bool:
    try:
        parameters = inspect.signature(objective).parameters.values()
    except ValueError:  # a built-in function may have no signature
        return False
    return sum(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters) == 2


def _timed(
    objective: Callable[..., Any], params: dict[str, Any], *trial: RunningTrial
) -> tuple[Any, float, Training]:
    start = time.perf_counter()
    value = objective(params, *trial)
    return value, time.perf_counter() - start, trial[0].training if trial else Training()
