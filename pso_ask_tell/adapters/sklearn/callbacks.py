"""Reports a search's progress to scikit-learn's callbacks."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from pso_ask_tell.adapters.sklearn import private
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.trials import Trial


class Tasks:
    """The tasks of a fit, for an estimator that has no callbacks."""

    def whole_fit(self) -> Any:
        return nullcontext()

    def searching(self, n_candidates: int, n_splits: int) -> Any:
        return nullcontext()

    def fold_arguments(self, number: int, fold: int) -> dict[str, Any]:
        """What `fit_and_score` needs to report one fit."""
        return {}

    def end_candidate(self, optimizer: Optimizer, trial: Trial) -> bool:
        """Say whether a callback asks to stop."""
        return False

    def refitting(self, estimator: Any) -> Any:
        return nullcontext()


class ReportedTasks(Tasks):
    """The tree of tasks: the fit, the search, its candidates and their folds, and the refit."""

    def __init__(self, search: Any, X: Any, y: Any, metadata: Any) -> None:
        """`metadata` holds what was routed to each hook."""
        self._search, self._metadata = search, metadata
        self._root = private.callback_context(search, max_subtasks=1 + (search.refit is not False))
        self._at_begin = {"X": X, "y": y, "metadata": metadata.on_fit_task_begin}
        self._at_end = {"X": X, "y": y, "metadata": metadata.on_fit_task_end}
        self._candidates: dict[int, tuple[Any, list[Any]]] = {}

    @contextmanager
    def whole_fit(self) -> Iterator[None]:
        self._root.call_on_fit_task_begin(estimator=self._search, **self._at_begin)
        yield
        self._root.call_on_fit_task_end(estimator=self._search, **self._at_end)

    @contextmanager
    def searching(self, n_candidates: int, n_splits: int) -> Iterator[None]:
        self._n_splits = n_splits
        self._context = self._root.subcontext(
            task_name="search", max_subtasks=n_candidates, sequential_subtasks=False
        )
        self._context.call_on_fit_task_begin(estimator=self._search)
        yield
        self._context.call_on_fit_task_end(estimator=self._search)

    def fold_arguments(self, number: int, fold: int) -> dict[str, Any]:
        if number not in self._candidates:
            candidate = self._context.subcontext(
                task_name="candidate",
                task_id=number,
                max_subtasks=self._n_splits,
                sequential_subtasks=False,
            ).call_on_fit_task_begin(estimator=self._search)
            folds = [
                candidate.subcontext(task_name="candidate-split-evaluation", task_id=task_id)
                for task_id in range(self._n_splits)
            ]
            self._candidates[number] = candidate, folds
        context = self._candidates[number][1][fold]
        return {"caller": self._search, "callback_ctx": context, "callback_params": self._metadata}

    def end_candidate(self, optimizer: Optimizer, trial: Trial) -> bool:
        if trial.number not in self._candidates:  # all its fits came from a checkpoint
            return False
        candidate, _ = self._candidates[trial.number]
        return bool(candidate.call_on_fit_task_end(estimator=self._search))

    @contextmanager
    def refitting(self, estimator: Any) -> Iterator[None]:
        context = self._root.subcontext(task_name="refit-with-best-params")
        with context.propagate_callback_context(estimator):
            context.call_on_fit_task_begin(estimator=self._search, **self._at_begin)
            yield
        context.call_on_fit_task_end(estimator=self._search, **self._at_end)
