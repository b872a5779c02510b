"""The swarm as a scikit-learn search."""

import math
from collections.abc import Callable
from numbers import Integral, Real
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.model_selection._search import BaseSearchCV
from sklearn.utils._param_validation import Interval
from tqdm import tqdm

from pso_ask_tell.adapters.sklearn.callbacks import subtask
from pso_ask_tell.adapters.sklearn.checkpoint import fingerprint_data
from pso_ask_tell.adapters.sklearn.run import Run
from pso_ask_tell.swarm.dynamics import Dynamics

_COUNT = Interval(Integral, 1, None, closed="left")


class PSOSearchCV(BaseSearchCV):
    """A guided particle swarm in place of `RandomizedSearchCV`, with its arguments and attributes.

    Args:
        search_metric: Which of several metrics to raise. By default `refit`'s, or else the first.
        initial_params: Settings to try first. `[{}]` tries the estimator's own.
        batch_size: Candidates fitted side by side. Their folds always are. Larger batches keep
            more cores busy, but each candidate is chosen on fewer results.
        timeout: Seconds after which no batch starts.
        patience: Stop after this many candidates without a better score.
        checkpoint: A file to save to after each batch, and to resume from if it exists.
        progress: Whether to show a progress bar.
        guide, dynamics, n_particles: As in `Optimizer`.

    Attributes:
        optimizer_: The `Optimizer` that ran the search.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseSearchCV._parameter_constraints,
        "param_distributions": [dict, list],
        "n_iter": [_COUNT],
        "random_state": ["random_state"],
        "search_metric": [str, None],
        "initial_params": [list, None],
        "batch_size": [_COUNT],
        "timeout": [Interval(Real, 0, None, closed="left"), None],
        "patience": [_COUNT, None],
        "checkpoint": [str, PathLike, None],
        "progress": ["boolean"],
        "guide": ["boolean"],
        "dynamics": [Dynamics, None],
        "n_particles": [_COUNT, None],
    }

    def __init__(
        self,
        estimator: Any,
        param_distributions: dict[str, Any] | list[dict[str, Any]],
        *,
        n_iter: int = 10,
        scoring: Any = None,
        n_jobs: int | None = None,
        refit: bool | str | Callable[..., int] = True,
        cv: Any = None,
        verbose: int = 0,
        pre_dispatch: int | str = "2*n_jobs",
        random_state: Any = None,
        error_score: float | str = np.nan,
        return_train_score: bool = False,
        search_metric: str | None = None,
        initial_params: list[dict[str, Any]] | None = None,
        batch_size: int = 1,
        timeout: float | None = None,
        patience: int | None = None,
        checkpoint: str | PathLike[str] | None = None,
        progress: bool = False,
        guide: bool = True,
        dynamics: Dynamics | None = None,
        n_particles: int | None = None,
    ) -> None:
        super().__init__(
            estimator=estimator,
            scoring=scoring,
            n_jobs=n_jobs,
            refit=refit,
            cv=cv,
            verbose=verbose,
            pre_dispatch=pre_dispatch,
            error_score=error_score,
            return_train_score=return_train_score,
        )
        self.param_distributions = param_distributions
        self.n_iter = n_iter
        self.random_state = random_state
        self.search_metric = search_metric
        self.initial_params = initial_params
        self.batch_size = batch_size
        self.timeout = timeout
        self.patience = patience
        self.checkpoint = checkpoint
        self.progress = progress
        self.guide = guide
        self.dynamics = dynamics
        self.n_particles = n_particles

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Run the search, as `RandomizedSearchCV.fit` does."""
        # `_run_search` never sees the data, but must know whether a checkpoint is of the same.
        self._data_identity = fingerprint_data(X, y, params, self.cv) if self.checkpoint else {}
        self.__dict__.pop("optimizer_", None)  # the search is pickled into every parallel fit
        super().fit(X, y, **params)
        return self

    def _format_results(
        self, candidate_params: Any, n_splits: int, out: Any, more_results: Any = None
    ) -> dict[str, Any]:
        return {"n_splits": n_splits, "fits": out}  # `Evaluation.publish` formats them, once

    def _run_search(
        self, evaluate_candidates: Callable[..., Any], *, callback_ctx: Any = None
    ) -> None:
        run = Run(self, evaluate_candidates)
        n_batches = math.ceil(self.n_iter / self.batch_size) + 1
        with (
            subtask(callback_ctx, self, "search", max_subtasks=n_batches) as whole,
            tqdm(
                total=self.n_iter,
                initial=len(run.settings),
                unit="candidate",
                disable=not self.progress,
            ) as bar,
        ):
            while batch := run.next_batch():
                n_fits = len(batch) * getattr(self, "n_splits_", 0)
                with subtask(
                    whole.context, self, "batch", max_subtasks=n_fits, sequential_subtasks=False
                ) as task:
                    run.evaluate(batch, task.context)
                bar.update(len(batch))
                if task.asks_to_stop:
                    break
        run.evaluation.publish(run.settings)
        self.optimizer_ = run.optimizer
