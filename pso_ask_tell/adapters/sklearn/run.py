"""One `fit` of the search or the selector, on the scheduler."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from itertools import islice
from numbers import Integral, Real
from os import PathLike
from typing import Any

from pso_ask_tell.adapters.sklearn.cross_validator import CrossValidator
from pso_ask_tell.adapters.sklearn.private import Interval
from pso_ask_tell.adapters.sklearn.workers import workers_for
from pso_ask_tell.optimizer.costs import Cost
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.storage import OldKinds
from pso_ask_tell.run.backlog import Backlog
from pso_ask_tell.run.budget import Budget
from pso_ask_tell.run.checkpoint import locked
from pso_ask_tell.run.scheduler import Scheduler
from pso_ask_tell.run.windows import OrderedWindow
from pso_ask_tell.swarm.dynamics import Dynamics

COUNT = Interval(Integral, 1, None, closed="left")
RUN_CONSTRAINTS: dict[str, Any] = {
    "n_iter": [COUNT],
    "random_state": ["random_state"],
    "batch_size": [COUNT, None],
    "timeout": [Interval(Real, 0, None, closed="left"), None],
    "patience": [COUNT, None],
    "checkpoint": [str, PathLike, None],
    "progress": ["boolean"],
    "guide": ["boolean"],
    "dynamics": [Dynamics, None],
    "n_particles": [COUNT, None],
}
"""The arguments that the two estimators share."""

_MAX_COUNTED = 10_000


def run(
    owner: Any,
    optimizer: Optimizer,
    validator: CrossValidator,
    fingerprints: Callable[[], dict[str, str]],
    *,
    pre_dispatch: int | str = "2*n_jobs",
    cost: Cost = None,
    old_kinds: OldKinds | None = None,
) -> None:
    """Run as `owner`'s arguments say, and give it `optimizer_` even if the run is cut short."""
    budget = Budget(owner.n_iter, owner.timeout, owner.patience)
    workers, n_workers = workers_for(owner.n_jobs, pre_dispatch)
    with locked(owner.checkpoint, fingerprints()) if owner.checkpoint else nullcontext() as file:
        backlog = file.resume(optimizer, budget, old_kinds) if file else Backlog()
        count = _count(optimizer.search, owner.n_iter) if validator.verbose else owner.n_iter
        validator.prepare(optimizer.seed, count)
        tasks, n_splits = validator.tasks, validator.n_parts
        with (
            _fresh_fit(owner, optimizer),
            tasks.searching(owner.n_iter, n_splits),
        ):
            Scheduler(
                optimizer,
                validator,
                workers,
                OrderedWindow(owner.batch_size or window_size(n_workers, n_splits)),
                budget,
                checkpoint=file,
                backlog=backlog,
                callbacks=[tasks.end_candidate],
                progress=owner.progress,
                cost=cost,
            ).run()


def window_size(n_workers: int, n_splits: int) -> int:
    """Enough fits to fill the workers twice, so that they stay busy behind a slow candidate."""
    return 1 if n_workers == 1 else max(2, math.ceil(2 * n_workers / n_splits))


@contextmanager
def _fresh_fit(owner: Any, optimizer: Optimizer) -> Iterator[None]:
    """An earlier fit's results go first: they would travel to the workers, and mix with these."""
    for name in owner.FITTED_ATTRIBUTES:
        if name in vars(owner):
            delattr(owner, name)
    try:
        yield
    finally:
        owner.optimizer_ = optimizer


def _count(search: Search, n_iter: int) -> int:
    """How many candidates there will be, if no other limit comes first."""
    limit = min(n_iter, _MAX_COUNTED)
    points = sum(1 for _ in islice(search.region.all_rows(), limit))
    return n_iter if points == limit else min(n_iter, points + len(search.outside))
