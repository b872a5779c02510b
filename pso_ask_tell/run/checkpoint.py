"""The file from which a run resumes: a saved optimizer, with the run's backlog beside it."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pso_ask_tell import _fingerprints
from pso_ask_tell.optimizer import codec, storage
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.snapshot import Snapshot
from pso_ask_tell.prior.prior import Prior
from pso_ask_tell.run import resuming
from pso_ask_tell.run.backlog import Backlog
from pso_ask_tell.run.budget import Budget
from pso_ask_tell.space.region import Region


class Checkpoint:
    """`fingerprints` has one for each thing, other than the point, on which a score depends."""

    def __init__(self, path: Path, fingerprints: Mapping[str, str]) -> None:
        self._path, self._fingerprints = path, fingerprints
        self._declared = ""
        """A fingerprint of the space that the run was given, which a callback may then change."""
        self._trials, self._setup = storage.Log(), dict[str, storage.Encoded]()
        self._encoded_for: tuple[Region, Prior] | None = None
        self._is_failing = False

    def resume(
        self, optimizer: Optimizer, budget: Budget, old_kinds: storage.OldKinds | None = None
    ) -> Backlog:
        """Bring `optimizer` up to the file, if there is one. A refusal changes neither."""
        given, backlog = optimizer.search, Backlog()
        self._declared = _fingerprints.of_behaviour(codec.dump_space(given.region.space))
        if self._path.exists():
            state = storage.read(self._path, old_kinds)
            try:
                optimizer.search, backlog = self._merged(given, state, budget)
            except ValueError as error:
                raise refusal(self._path, str(error)) from None
        self._write(optimizer.search, backlog)  # a bad path should fail before the first trial
        return backlog

    def save(self, search: Search, backlog: Backlog) -> None:
        """A full disk is no reason to stop work whose results are safe in memory."""
        try:
            self._write(search, backlog)
        except OSError as error:
            was_failing, self._is_failing = self._is_failing, True
            if not was_failing:
                warnings.warn(
                    f"Cannot save the checkpoint {self._path}: {error} "
                    "The search goes on, and tries again after each result.",
                    stacklevel=2,
                )
        else:
            self._is_failing = False

    def _merged(self, given: Search, state: Any, budget: Budget) -> tuple[Search, Backlog]:
        run = state.get("run", {})
        backlog = Backlog.from_json(run["backlog"]) if "backlog" in run else Backlog()
        # Errors alone are not worth keeping once they bar the way: their cause may be mended.
        is_void = bool(run) and all("error" in trial for trial in state["trials"])
        try:
            resuming.check_fingerprints(
                run.get("fingerprints", {}), self._fingerprints, state.get("python")
            )
        except ValueError:
            if is_void and not backlog.results:
                return given, Backlog()
            raise
        saved = resuming.loaded(state, given)
        is_spent = saved.record and not saved.record.front and not _can_go_on(saved, budget)
        if is_void and is_spent:
            return given, Backlog()
        lead = resuming.lead(given, saved)
        if given.id == saved.id and lead >= 0:
            saved = given
        elif lead > 0:
            return given, Backlog()
        else:
            if run.get("declared") != self._declared:
                resuming.change_space(saved, given.region.space)
            resuming.add_queue(saved, given)
            resuming.take_prior(saved, given)
        for number in {*backlog.results, *backlog.running} - saved.pending.keys():
            backlog.forget(number)
        return saved, backlog

    def _write(self, search: Search, backlog: Backlog) -> None:
        snapshot = Snapshot.of(search)
        if self._encoded_for != (search.region, search.prior):
            self._trials, self._encoded_for = storage.Log(), (search.region, search.prior)
            self._setup = {k: storage.Encoded(data) for k, data in snapshot.setup_json().items()}
        state = snapshot.progress_json(skipped_trials=len(self._trials))
        self._trials.extend(state["trials"])
        run = {
            "fingerprints": self._fingerprints,
            "declared": self._declared,
            "backlog": backlog.to_json(),
        }
        storage.write(self._path, self._setup | state | {"trials": self._trials, "run": run})


@contextmanager
def locked(path: str | PathLike[str], fingerprints: Mapping[str, str]) -> Iterator[Checkpoint]:
    """The checkpoint at `path`, for this run alone. The lock ends with its process."""
    target = storage.resolved(path)
    try:
        lock = FileLock(target.with_name(f".{target.name}.lock")).acquire(blocking=False)
    except Timeout:
        raise RuntimeError(
            f"Another search is running on the checkpoint {target}. Give each search its own file. "
            "To share one search, give it more workers (executor or n_jobs), or run "
            "SymmetricPSOSampler on an Optuna storage."
        ) from None
    with lock:
        storage.remove_drafts(target)
        yield Checkpoint(target, fingerprints)


def refusal(path: str | PathLike[str], reason: str) -> ValueError:
    return ValueError(
        f"Cannot resume from the checkpoint {path}. {reason} For a new search, choose another file."
    )


def _can_go_on(search: Search, budget: Budget) -> bool:
    return budget.allows_another(search) and (bool(search.pending) or not search.is_exhausted)
