"""Where jobs run."""

from collections.abc import Collection
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from pso_ask_tell.run.evaluator import Job


class Workers:
    """Runs each job at once, in the caller's thread. Subclasses run them elsewhere."""

    capacity: float = 1
    """How many jobs may be submitted and unfinished."""

    def submit(self, job: Job) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(job.function(*job.args, **job.kwargs))
        except Exception as error:
            future.set_exception(error)
        return future

    def wait(self, futures: Collection[Future[Any]]) -> None:
        """Return when at least one is done."""
        wait(futures, return_when=FIRST_COMPLETED)

    def is_crash(self, error: BaseException) -> bool:
        """Whether this says that a worker died, and took all unfinished jobs with it."""
        return False

    def restart(self, error: BaseException) -> None:
        """Get ready for more jobs after a crash."""
        raise error

    def close(self, *, abort: bool) -> None:
        """`abort` says that jobs may still be running, and that nobody wants their results."""


class ExecutorWorkers(Workers):
    def __init__(self, executor: Executor, n_workers: int) -> None:
        self._given = self._executor = executor
        self.capacity = n_workers

    def submit(self, job: Job) -> Future[Any]:
        try:
            return self._executor.submit(job.function, *job.args, **job.kwargs)
        except BrokenProcessPool as error:
            return failed_future(error)

    def is_crash(self, error: BaseException) -> bool:
        return isinstance(error, BrokenProcessPool)

    def restart(self, error: BaseException) -> None:
        """A broken pool stays broken, so one like it takes over."""
        pool: Any = self._given
        if type(pool) is not ProcessPoolExecutor:
            error.add_note("The trials that were running stay pending. Go on with a new executor.")
            raise error
        self.close(abort=True)
        self._executor = _pool_like(pool)

    def close(self, *, abort: bool) -> None:
        if self._executor is not self._given:
            self._executor.shutdown(wait=not abort, cancel_futures=True)


def failed_future(error: BaseException) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_exception(error)
    return future


def _pool_like(pool: Any) -> Executor:
    # The standard library shows a pool's arguments under these private names only.
    return ProcessPoolExecutor(
        pool._max_workers,
        pool._mp_context,
        pool._initializer,
        pool._initargs,
        max_tasks_per_child=pool._max_tasks_per_child,
    )
