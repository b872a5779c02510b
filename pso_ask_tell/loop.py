"""The ask/tell loop, ready-made."""

import copy
import math
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from tqdm import tqdm

from pso_ask_tell import _checks
from pso_ask_tell.budget import Budget
from pso_ask_tell.optimizer.codec import dump_space
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.trials import Candidate, Trial
from pso_ask_tell.space.parameters import Parameter

Objective = Callable[[dict[str, Any]], Any]
Callback = Callable[[Optimizer, Trial], object]
Catch = type[Exception] | tuple[type[Exception], ...]


def minimize(
    objective: Objective,
    space: Mapping[str, Parameter] | Optimizer,
    n_trials: int | None = None,
    *,
    timeout: float | None = None,
    patience: int | None = None,
    callbacks: Iterable[Callback] = (),
    catch: Catch = (),
    executor: Executor | None = None,
    n_workers: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    progress: bool = False,
    **options: Any,
) -> Optimizer:
    """Search until a limit is reached or no point is left, and return the optimizer.

    Ctrl-C ends the search with a warning and returns it. An error that is not caught carries
    the search so far as its `optimizer` attribute.

    Args:
        objective: Takes a dict of parameters. Returns the value, or a dict of the arguments of
            `Optimizer.tell`, such as `{"value": loss, "constraints": [size - limit]}`.
        space: The parameters, or an `Optimizer` to go on with.
        n_trials: Results in all, counting those of a checkpoint or a given optimizer.
        timeout: Seconds after which no trial starts.
        patience: Stop after this many results without a better one.
        callbacks: Called with the optimizer and each finished trial. Return True to stop.
        catch: Errors of the objective that count as failed trials.
        executor: Runs the trials. A new one starts whenever any finishes.
        n_workers: How many trials to keep running on the executor.
        checkpoint: A file to save to as trials finish, and to resume from if it exists.
        progress: Whether to show a progress bar.
        **options: Passed to `Optimizer`: `seed`, `direction`, `guide` and so on.
    """
    if n_trials is None and timeout is None and patience is None:
        raise ValueError("The search would never end. Give n_trials, timeout or patience.")
    if (executor is None) != (n_workers is None):
        raise ValueError(
            "Give executor and n_workers together: n_workers trials run on it at once."
        )
    if isinstance(space, Optimizer) and options:
        raise TypeError(
            f"{', '.join(options)} cannot change an existing Optimizer. Leave them out."
        )
    budget = Budget(n_trials, timeout, patience)
    workers = 1 if n_workers is None else _checks.integer("n_workers", n_workers, 1)
    optimizer = space if isinstance(space, Optimizer) else Optimizer(space, **options)
    if checkpoint is not None:
        if Path(checkpoint).exists():
            optimizer = _resumed(checkpoint, optimizer)
        optimizer.save(checkpoint)  # a bad path should fail before the first trial, not after it

    with tqdm(
        total=n_trials, initial=optimizer.n_trials, unit="trial", disable=not progress
    ) as bar:
        listeners = [_progress(bar), *([_autosave(checkpoint)] if checkpoint else []), *callbacks]
        loop = _Loop(optimizer, objective, executor or _InlineExecutor(), catch, listeners)
        try:
            loop.run(budget, workers)
        except KeyboardInterrupt:
            loop.salvage()
            warnings.warn(f"Interrupted after {loop.optimizer.n_trials} trials.", stacklevel=2)
        except Exception as error:
            loop.salvage()
            vars(error)["optimizer"] = loop.optimizer
            error.add_note("The trials finished so far are in this error's `optimizer` attribute.")
            raise
        finally:
            if checkpoint is not None:
                loop.optimizer.save(checkpoint)
    return loop.optimizer


def _resumed(path: str | PathLike[str], fresh: Optimizer) -> Optimizer:
    saved = Optimizer.load(path, space=fresh.space, dynamics=fresh.dynamics)
    if (dump_space(saved.space), saved.directions) != (dump_space(fresh.space), fresh.directions):
        raise ValueError(
            f"The checkpoint {path} is of a search over another space or in another direction: "
            f"{saved.directions}, {saved.space}. Choose another file, or delete this one."
        )
    return saved


class _Loop:
    def __init__(
        self,
        optimizer: Optimizer,
        objective: Objective,
        executor: Executor,
        catch: Catch,
        listeners: list[Callback],
    ) -> None:
        self.optimizer = optimizer
        self._objective, self._executor = objective, executor
        self._catch, self._listeners = catch, listeners
        self._running: dict[Future[Any], Candidate] = {}

    def run(self, budget: Budget, workers: int) -> None:
        optimizer, running = self.optimizer, self._running
        left_over, is_stopped = deque(optimizer.pending), False
        while True:
            while (
                not is_stopped
                and len(running) < workers
                and budget.allows_another(optimizer, optimizer.n_trials + len(running))
                and (left_over or not optimizer.is_exhausted)
            ):
                candidate = left_over.popleft() if left_over else optimizer.ask()
                running[self._executor.submit(self._objective, candidate.params)] = candidate
            if not running:
                return
            wait(running, return_when=FIRST_COMPLETED)
            for future in [future for future in running if future.done()]:
                trial = self._tell(future)
                for listener in self._listeners:
                    is_stopped |= bool(listener(optimizer, trial))

    def salvage(self) -> None:
        """Keep what has finished. What has not stays pending, for a resumed search to run."""
        # An interrupt can land inside `tell`. The record is written first, and a copy replays it.
        vars(self.optimizer).update(vars(copy.copy(self.optimizer)))
        pending = {candidate.number for candidate in self.optimizer.pending}
        for future, candidate in list(self._running.items()):
            if not future.cancel() and future.done() and candidate.number in pending:
                with suppress(KeyboardInterrupt, Exception):  # the first error is the one to report
                    self._tell(future)

    def _tell(self, future: Future[Any]) -> Trial:
        candidate = self._running[future]
        try:
            result = future.result()
        except self._catch as error:
            warnings.warn(f"Trial {candidate.number} failed: {error!r}", stacklevel=4)
            result = math.nan
        report = result if isinstance(result, Mapping) else {"value": result}
        trial = self.optimizer.tell(candidate, **report)
        del self._running[future]
        return trial


class _InlineExecutor(Executor):
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


def _progress(bar: "tqdm[Any]") -> Callback:
    def advance(optimizer: Optimizer, trial: Trial) -> None:
        if (
            len(trial.values) == 1
            and trial.state == "complete"
            and not optimizer.trials_since_improvement
        ):
            bar.set_postfix(best=trial.value, refresh=False)
        bar.update()

    return advance


def _autosave(path: str | PathLike[str]) -> Callback:
    """Save after every trial, unless trials are so quick that saving would take over a tenth."""
    not_before = 0.0

    def save(optimizer: Optimizer, trial: Trial) -> None:
        nonlocal not_before
        if (start := time.monotonic()) >= not_before:
            optimizer.save(path)
            not_before = start + 10 * (time.monotonic() - start)

    return save
