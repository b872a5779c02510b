"""What the scheduler needs to know about the work that it runs."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from pso_ask_tell.optimizer.outcome import Outcome
from pso_ask_tell.optimizer.trials import Notes

Result = dict[str, Any]
"""What one job found, in a form that a checkpoint can hold."""


class Job(NamedTuple):
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


class Evaluator(Protocol):
    """Splits a candidate into jobs, and joins their results."""

    @property
    def n_parts(self) -> int:
        """Jobs for each candidate."""

    def job(self, number: int, params: dict[str, Any], part: int) -> Job: ...

    def result(self, returned: Any) -> Result:
        """Check what a job returned."""

    def catches(self, error: BaseException) -> bool:
        """Whether a job with this error only fails its trial, and not the run."""

    def failure(self, error: BaseException, seconds: float | None) -> Result: ...

    def conclude(self, number: int, results: list[Result]) -> tuple[Outcome, Notes]: ...
