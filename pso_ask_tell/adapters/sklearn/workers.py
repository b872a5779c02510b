"""joblib's active backend as the scheduler's workers."""

import math
from collections.abc import Callable, Collection
from concurrent.futures import Future
from typing import Any

import joblib

from pso_ask_tell.adapters.sklearn import private
from pso_ask_tell.run.evaluator import Job
from pso_ask_tell.run.workers import Workers, failed_future


def workers_for(n_jobs: int | None, pre_dispatch: int | str) -> tuple[Workers, int]:
    """The workers, which start with their first job, and how many they are."""
    parallel = private.OpenParallel(n_jobs)
    count = parallel.count_workers()
    if count < 1:
        raise RuntimeError("The joblib backend has no workers. Start some, then fit again.")
    if count == 1:
        return Workers(), 1
    if not parallel.backend.supports_return_generator:
        return BlockWorkers(n_jobs, pre_dispatch), count
    if pre_dispatch == "all":
        return StreamingWorkers(n_jobs, math.inf), count
    capacity = private.eval_expr(str(pre_dispatch).replace("n_jobs", str(count)))
    return StreamingWorkers(n_jobs, max(int(capacity), 1)), count


class StreamingWorkers(Workers):
    """For loky, threads and Dask, which report each job as it ends."""

    def __init__(self, n_jobs: int | None, capacity: float) -> None:
        self.capacity = capacity
        self._parallel = private.OpenParallel(n_jobs, return_as="generator")
        self._call: Any = None

    def submit(self, job: Job) -> Future[Any]:
        if self._call is None:
            self._call = self._parallel([])  # sets the backend up until the generator is used up
        backend, future = self._parallel.backend, _running_future()

        def finish(output: Any) -> None:
            try:
                (returned,) = backend.retrieve_result_callback(output)
            except BaseException as error:
                future.set_exception(error)
            else:
                future.set_result(returned)

        def finish_if_lost(handle: Future[Any]) -> None:
            if not future.done() and (error := handle.exception()):
                future.set_exception(error)

        try:
            handle = backend.submit(self._parallel.batch_of(job), callback=finish)
        except private.TerminatedWorkerError as error:
            return failed_future(error)
        if hasattr(backend, "client"):  # Dask calls nobody back for a job that it gives up on
            handle.add_done_callback(finish_if_lost)
        return future

    def wait(self, futures: Collection[Future[Any]]) -> None:
        with self._parallel.backend.retrieval_context():
            super().wait(futures)

    def is_crash(self, error: BaseException) -> bool:
        return isinstance(error, private.TerminatedWorkerError)

    def restart(self, error: BaseException) -> None:
        self.close(abort=True)

    def close(self, *, abort: bool) -> None:
        call, self._call = self._call, None
        if call is not None:
            if abort:
                self._parallel.backend.abort_everything(ensure_ready=False)
            list(call)


class BlockWorkers(Workers):
    """For backends that only map over a list: all the jobs of the window run as one block."""

    capacity = math.inf

    def __init__(self, n_jobs: int | None, pre_dispatch: int | str) -> None:
        self._parallel = joblib.Parallel(n_jobs, pre_dispatch=pre_dispatch)
        self._block: dict[Future[Any], Job] = {}
        self._is_open = False

    def submit(self, job: Job) -> Future[Any]:
        self._block[future := Future[Any]()] = job
        return future

    def wait(self, futures: Collection[Future[Any]]) -> None:
        if not self._is_open:
            self._parallel.__enter__()  # one pool serves all blocks
            self._is_open = True
        block, self._block = self._block, {}
        calls = [(_attempt, (job.function, *job.args), job.kwargs) for job in block.values()]
        for future, (returned, error) in zip(block, self._parallel(calls), strict=True):
            if error is None:
                future.set_result(returned)
            else:
                future.set_exception(error)

    def close(self, *, abort: bool) -> None:
        if self._is_open:
            self._parallel.__exit__(None, None, None)


def is_lost_job(error: BaseException) -> bool:
    """Whether a job killed its worker. Dask says so only after it has tried several."""
    return (
        isinstance(error, private.TerminatedWorkerError) or type(error).__name__ == "KilledWorker"
    )


def _running_future() -> Future[Any]:
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()  # joblib cannot take one job back
    return future


def _attempt(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> tuple[Any, Any]:
    """An error would cost joblib the rest of the block."""
    try:
        return function(*args, **kwargs), None
    except Exception as error:
        return None, error
