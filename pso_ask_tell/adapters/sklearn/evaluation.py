"""Runs batches of candidates through `BaseSearchCV`, and keeps every fit's result.

scikit-learn expects one large batch. Given many small ones, it raises when a whole batch fails
and reformats all results after each, so the rows are kept here and formatted once at the end.
"""

import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.model_selection._search import BaseSearchCV
from sklearn.model_selection._validation import (
    _insert_error_scores,
    _warn_or_raise_about_fit_failures,
)

Fit = dict[str, Any]
"""The scores, times and error of one candidate on one fold, as scikit-learn reports them."""

ALL_FAILED = re.compile(r"\nAll the (\d+) fits failed.*?following error:\n(.*)", re.DOTALL)


class Evaluation:
    def __init__(
        self, search: BaseSearchCV, evaluate_candidates: Callable[..., dict[str, Any]], folds: Any
    ) -> None:
        self.fits: list[list[Fit]] = []
        """For each candidate, its fit on each fold."""
        self._search, self._evaluate_candidates, self._folds = search, evaluate_candidates, folds
        self._results: dict[str, Any] | None = None
        self._has_unreported_failures = False

    def run(self, batch: list[dict[str, Any]], context: Any) -> list[list[Fit]]:
        options = {} if context is None else {"callback_ctx": context}
        try:
            self._results = self._evaluate_candidates(batch, cv=self._folds, **options)
        except ValueError as error:
            failure = ALL_FAILED.match(str(error))
            if failure is None or self._search.error_score == "raise":
                raise
            self._has_unreported_failures = True
            return [[self._failed_fit(failure[2])] * (int(failure[1]) // len(batch)) for _ in batch]
        n_splits, fits = self._results["n_splits"], self._results["fits"]
        return [
            fits[i : i + n_splits]
            for i in range(len(fits) - len(batch) * n_splits, len(fits), n_splits)
        ]

    def publish(self, settings: list[dict[str, Any]]) -> None:
        """Hand scikit-learn the results of all candidates, whose `settings` these are."""
        fits = [dict(fit) for candidate in self.fits for fit in candidate]
        if self._has_unreported_failures or all(fit["fit_error"] for fit in fits):
            _warn_or_raise_about_fit_failures(fits, self._search.error_score)
        if self._results is None:
            # All successes came from a checkpoint, but `fit` cannot end without one of its own.
            quickest = min(
                (
                    i
                    for i, candidate in enumerate(self.fits)
                    if not all(f["fit_error"] for f in candidate)
                ),
                key=lambda i: sum(fit["fit_time"] for fit in self.fits[i]),
            )
            self._results = self._evaluate_candidates([settings[quickest]], cv=self._folds)
        _insert_error_scores(fits, self._search.error_score)
        self._results.clear()  # `fit` holds this very dict
        self._results.update(
            BaseSearchCV._format_results(self._search, settings, len(self.fits[0]), fits)
        )

    def _failed_fit(self, error: str) -> Fit:
        names = (
            ["test_scores", "train_scores"] if self._search.return_train_score else ["test_scores"]
        )
        times = {"fit_time": 0.0, "score_time": 0.0, "n_test_samples": 0}
        return dict.fromkeys(names, self._search.error_score) | times | {"fit_error": error}


def mean_score(fits: list[Fit], metric: str | None) -> float:
    """NaN if a fit failed, whatever `error_score` is. Of several metrics, by default the first."""
    scores = [fit["test_scores"] for fit in fits]
    if any(fit["fit_error"] for fit in fits):
        return math.nan
    for fold, score in enumerate(scores):
        if isinstance(score, dict):
            if metric is not None and metric not in score:
                raise ValueError(f"The metric {metric!r} is not one of the scorers: {list(score)}.")
            scores[fold] = score[metric or next(iter(score))]
    return float(np.mean(scores))
