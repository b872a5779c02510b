"""The run loop: keeps the workers busy, and never waits on one while a result is unsaved."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, suppress
from typing import Any, NamedTuple

from pso_ask_tell.optimizer.costs import Cost, checked_cost
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.outcome import Outcome, Tier
from pso_ask_tell.optimizer.record import Entry
from pso_ask_tell.optimizer.trials import Notes, Trial
from pso_ask_tell.run.backlog import Backlog
from pso_ask_tell.run.budget import Budget
from pso_ask_tell.run.checkpoint import Checkpoint
from pso_ask_tell.run.display import ProgressBar
from pso_ask_tell.run.evaluator import Evaluator
from pso_ask_tell.run.windows import Window
from pso_ask_tell.run.workers import Workers

Callback = Callable[[Optimizer, Trial], object]

_CRASHED = "Its process died while it ran alone, and not for the first time. Is memory short?"
_REACHABLE = "The trials finished so far are in this error's `optimizer` attribute."


class _Submitted(NamedTuple):
    number: int
    part: int
    start: float


class Scheduler:
    """A candidate is *open* from its ask to its tell, and *finished* once all its jobs are."""

    def __init__(
        self,
        optimizer: Optimizer,
        evaluator: Evaluator,
        workers: Workers,
        window: Window,
        budget: Budget,
        *,
        checkpoint: Checkpoint | None,
        backlog: Backlog,
        callbacks: Sequence[Callback],
        progress: bool,
        cost: Cost = None,
    ) -> None:
        self._optimizer, self._search = optimizer, optimizer.search
        self._evaluator, self._workers, self._window = evaluator, workers, window
        self._budget, self._checkpoint, self._backlog = budget, checkpoint, backlog
        self._callbacks, self._cost = callbacks, cost
        self._bar = ProgressBar(self._search, budget.n_trials, is_shown=progress)
        self._left_over = deque(self._search.pending)
        self._open: list[int] = []
        self._submitted: dict[Future[Any], _Submitted] = {}
        self._is_stopped = False

    def run(self) -> None:
        """Run to the end of the budget. Any error leaves with the search as its `optimizer`."""
        with closing(self._bar):
            try:
                self._count_crash()
                while self._step():
                    pass
            except BaseException as error:
                _attach(self._optimizer, error)
                try:
                    self._wind_down(waits=isinstance(error, Exception))
                except BaseException as interrupt:
                    _attach(self._optimizer, interrupt)
                    raise
                raise
            finally:
                self._workers.close(abort=bool(self._submitted))

    def _step(self) -> bool:
        self._open_more()
        while due := self._window.due(self._open, self._finished()):
            for number in due:
                self._call_back(self._tell(number))
            self._open_more()
        jobs = self._next_jobs()
        # The file names what runs before it starts, as it may be what kills this process.
        self._save(starting=[number for number, _ in jobs])
        for number, part in jobs:
            params = self._search.params(number, self._search.pending[number])
            job, start = self._evaluator.job(number, params, part), time.monotonic()
            self._submitted[self._workers.submit(job)] = _Submitted(number, part, start)
        if not self._submitted:
            return False
        self._workers.wait(self._submitted)
        if (error := self._collect()) is not None:
            self._recover(error)
        return True

    def _open_more(self) -> None:
        search = self._search
        while (
            not self._is_stopped
            and len(self._open) < self._window.size
            and self._budget.allows_another(search, len(self._open))
            and (self._left_over or not search.is_exhausted)
        ):
            self._open.append(self._left_over.popleft() if self._left_over else search.ask())

    def _next_jobs(self) -> list[tuple[int, int]]:
        backlog, submitted = self._backlog, {job[:2] for job in self._submitted.values()}
        unfinished = [number for number in self._open if not self._is_finished(number)]
        # Suspects run one at a time, with nothing beside them.
        unfinished = list(filter(backlog.is_suspect, unfinished))[:1] or unfinished
        if any(number not in unfinished for number, _ in submitted):
            return []
        jobs: list[tuple[int, int]] = []
        for number in unfinished:
            for part in self._missing_parts(number):
                if len(submitted) + len(jobs) >= self._workers.capacity:
                    return jobs
                if (number, part) not in submitted:
                    jobs.append((number, part))
        return jobs

    def _collect(self) -> BaseException | None:
        """Keep the results of the jobs that are done. Return an error that stands, if any."""
        errors, crashes = [], []
        for future in [future for future in self._submitted if future.done()]:
            error = CancelledError() if future.cancelled() else future.exception()
            if error is not None and self._workers.is_crash(error):
                crashes.append(error)  # it stays submitted, as one of those that the crash hit
                continue
            if (error := self._keep(future, error)) is not None:
                errors.append(error)
            del self._submitted[future]
        return next(iter(errors + crashes), None)

    def _keep(self, future: Future[Any], error: BaseException | None) -> BaseException | None:
        job = self._submitted[future]
        if error is None:
            try:
                result = self._evaluator.result(future.result())
            except Exception as refusal:
                return refusal
        elif self._evaluator.catches(error):
            result = self._evaluator.failure(error, time.monotonic() - job.start)
        else:
            return error
        self._backlog.results.setdefault(job.number, {})[job.part] = result
        return None

    def _recover(self, error: BaseException) -> None:
        if not self._workers.is_crash(error):
            raise error
        self._backlog.running = {job.number for job in self._submitted.values()}
        self._submitted.clear()
        if self._count_crash() and not self._evaluator.catches(error):
            raise error
        self._workers.restart(error)

    def _count_crash(self) -> bool:
        """Say whether the crash of what was running is now a candidate's failure."""
        culprit = self._backlog.count_crash()
        if culprit is not None:
            failure = self._evaluator.failure(BrokenProcessPool(_CRASHED), None)
            missing = dict.fromkeys(self._missing_parts(culprit), failure)
            self._backlog.results.setdefault(culprit, {}).update(missing)
        return culprit is not None

    def _tell(self, number: int) -> Trial:
        results = [result for _, result in sorted(self._backlog.results[number].items())]
        outcome, notes = self._evaluator.conclude(number, results)
        cost = None
        try:
            cost = checked_cost(self._cost_of(number, outcome, notes))
        finally:  # a bad cost ends the run, but the result is kept
            trial = self._search.tell(number, outcome._replace(cost=cost), notes)
            self._backlog.forget(number)
            self._open.remove(number)
            self._bar.advance()
        return trial

    def _cost_of(self, number: int, outcome: Outcome, notes: Notes) -> Any:
        if outcome.cost is not None or self._cost is None or outcome.standing.tier is Tier.FAILED:
            return outcome.cost
        if not callable(self._cost):
            return notes.duration
        entry = Entry(number, self._search.pending[number], outcome)
        return self._cost(self._search.as_trial(entry, notes))

    def _call_back(self, trial: Trial) -> None:
        if self._callbacks:
            self._save()
        for callback in self._callbacks:
            self._is_stopped |= bool(callback(self._optimizer, trial))

    def _wind_down(self, *, waits: bool) -> None:
        """Keep what has finished, and what is running if it `waits`. The rest stays pending."""
        self._search.replay(self._search.region)  # an interrupt can land inside a tell
        self._open = [number for number in self._open if number in self._search.pending]
        self._submitted = {f: job for f, job in self._submitted.items() if not f.cancel()}
        try:
            while True:
                self._collect()  # the first error is the one to report
                self._tell_quietly(self._window.due_at_exit(self._finished()))
                running = [future for future in self._submitted if not future.done()]
                if not (waits and running):
                    break
                self._save()
                self._workers.wait(running)
        finally:
            self._backlog.running = set()  # a run that ends in good order leaves no suspects
            if self._checkpoint:
                self._checkpoint.save(self._search, self._backlog)
            self._tell_quietly(self._finished())

    def _tell_quietly(self, numbers: list[int]) -> None:
        for number in numbers:
            with suppress(Exception):
                self._tell(number)

    def _save(self, starting: Sequence[int] = ()) -> None:
        if self._checkpoint:
            self._backlog.running = {*starting, *(job.number for job in self._submitted.values())}
            self._checkpoint.save(self._search, self._backlog)

    def _finished(self) -> list[int]:
        return list(filter(self._is_finished, self._open))

    def _is_finished(self, number: int) -> bool:
        return len(self._backlog.results.get(number, ())) == self._evaluator.n_parts

    def _missing_parts(self, number: int) -> list[int]:
        done = self._backlog.results.get(number, ())
        return [part for part in range(self._evaluator.n_parts) if part not in done]


def _attach(optimizer: Optimizer, error: BaseException) -> None:
    with suppress(AttributeError):  # a frozen dataclass takes no note, but does take this
        object.__setattr__(error, "optimizer", optimizer)
        if _REACHABLE not in getattr(error, "__notes__", ()):
            error.add_note(_REACHABLE)
