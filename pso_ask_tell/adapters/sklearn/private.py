"""Every use of scikit-learn's and joblib's private names, but for the hooks that we override."""

import pickle
from collections.abc import Callable
from inspect import signature
from typing import Any

import joblib
import numpy as np
from joblib._utils import eval_expr
from joblib.externals.loky.process_executor import TerminatedWorkerError
from joblib.hashing import NumpyHasher
from joblib.parallel import BatchedCalls
from sklearn.base import _fit_context as fit_context
from sklearn.metrics._scorer import _MultimetricScorer
from sklearn.model_selection._search import BaseSearchCV
from sklearn.model_selection._validation import _fit_and_score as fit_and_score
from sklearn.model_selection._validation import (
    _warn_or_raise_about_fit_failures as warn_or_raise_about_fit_failures,
)
from sklearn.utils._param_validation import HasMethods, Interval, RealNotInt, StrOptions
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import _check_method_params as check_method_params

__all__ = [
    "BaseSearchCV",
    "HasMethods",
    "Interval",
    "RealNotInt",
    "StrOptions",
    "TerminatedWorkerError",
    "check_method_params",
    "eval_expr",
    "fit_and_score",
    "fit_context",
    "warn_or_raise_about_fit_failures",
]

SEARCH_CONSTRAINTS: dict[str, Any] = BaseSearchCV._parameter_constraints


def scorer_of(search: BaseSearchCV) -> Any:
    return search._get_scorers()[0]


def published_scorer(scorer: Any) -> Any:
    """As `scorer_` shows it."""
    return scorer._scorers if isinstance(scorer, _MultimetricScorer) else scorer


def takes_sample_weight(scorer: Any) -> bool:
    if hasattr(scorer, "_accept_sample_weight"):  # a plain function has none
        return bool(scorer._accept_sample_weight())
    return "sample_weight" in signature(scorer).parameters


def routed_params(search: BaseSearchCV, params: dict[str, Any]) -> Any:
    return search._get_routed_params_for_fit(params)


def check_refit(search: BaseSearchCV, scores: dict[str, float]) -> None:
    search._check_refit_for_multimetric(scores)


def format_results(
    search: BaseSearchCV, settings: list[dict[str, Any]], fits: list[dict[str, Any]]
) -> dict[str, Any]:
    return search._format_results(settings, len(fits) // len(settings), fits)


def best_index(search: BaseSearchCV, metric: Any) -> int:
    return search._select_best_index(search.refit, metric, search.cv_results_)


def callback_context(search: BaseSearchCV, max_subtasks: int) -> Any:
    return search._init_callback_context(max_subtasks=max_subtasks)


class Protocol4Hasher(NumpyHasher):
    """`joblib.hash` as Python 3.13 and earlier computed it."""

    def save(self, obj: Any) -> None:
        if isinstance(obj, np.dtype):
            self._hash.update(b"_HASHED_DTYPE" + pickle.dumps(obj, protocol=4))
        else:
            super().save(obj)


class _Undispatched(joblib.Parallel):
    def __call__(self, calls: Any) -> list[Any]:
        return list(calls)


class _Configuring(Parallel, _Undispatched):
    """Returns the calls that scikit-learn's `Parallel` would hand to joblib's."""


def with_configuration(function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, taking today's scikit-learn settings and warning filters to any worker."""
    ((configured, _, _),) = _Configuring()([delayed(function)()])
    return configured


class OpenParallel(joblib.Parallel):
    """A `Parallel` whose backend takes calls one at a time.

    Given an iterator, joblib would draw on it from its own thread, before we had seen a result.
    """

    @property
    def backend(self) -> Any:
        return self._backend

    def count_workers(self) -> int:
        return int(self._effective_n_jobs())

    def batch_of(self, call: tuple[Any, ...]) -> Any:
        return BatchedCalls([call], self._backend.get_nested_backend(), self._reducer_callback)
