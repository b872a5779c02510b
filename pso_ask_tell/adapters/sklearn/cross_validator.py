"""Cross-validation as work for the scheduler: one job for each candidate and fold."""

import copy
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.utils import _safe_indexing

from pso_ask_tell import _fingerprints
from pso_ask_tell._types import Indices
from pso_ask_tell.adapters.sklearn import private
from pso_ask_tell.adapters.sklearn.callbacks import Tasks
from pso_ask_tell.adapters.sklearn.data_digest import DataDigest
from pso_ask_tell.adapters.sklearn.seeding import seeded
from pso_ask_tell.adapters.sklearn.workers import is_lost_job
from pso_ask_tell.optimizer.outcome import Outcome
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.trials import Notes
from pso_ask_tell.run.evaluator import Job, Result

_FRAMES = re.compile(r".*\n  File [^\n]*\n(?:    [^\n]*\n)*", re.DOTALL)


class Variant(NamedTuple):
    """How a candidate differs from the estimator as given, on the table as given."""

    settings: dict[str, Any] | None = None
    columns: Indices | None = None


@dataclass
class CrossValidator:
    """A job's result is a *fit*: its scores, times and error, as scikit-learn reports them."""

    estimator: Any
    X: Any
    y: Any
    splitter: Any
    scorer: Any
    routed: Any
    """The other arguments of `fit`, sorted by who takes them."""
    variant_of: Callable[[int, dict[str, Any]], Variant]
    error_score: float | str
    metric: str | None = None
    """Which of several to raise. By default the first."""
    return_train_score: bool = False
    verbose: int = 0
    tasks: Tasks = field(default_factory=Tasks)

    def prepare(self, seed: int, n_candidates: int) -> None:
        """Draw the folds, which all candidates share."""
        self._folds, self._n_candidates = self._split(seeded(self.splitter, seed)), n_candidates
        self._fit_fold = private.with_configuration(_fit_fold)
        if self.verbose > 0:
            print(
                f"Fitting {self.n_parts} folds for each of {n_candidates} candidates, "
                f"totalling {n_candidates * self.n_parts} fits"
            )

    def fingerprints(self, scoring: Any) -> dict[str, str]:
        """One for each thing that the scores depend on, apart from the candidate and the seed."""
        estimator, routed = clone(self.estimator), self.routed
        parts = {
            "estimator type": type(estimator),
            **{f"estimator setting {k}": v for k, v in estimator.get_params().items()},
            "fit parameters": (dict(routed.estimator.fit), dict(routed.scorer.score)),
            "folds": self._split(seeded(copy.deepcopy(self.splitter), 0)),
            "scoring": (scoring, self.metric, self.return_train_score),
        }
        digests = {name: _fingerprints.of_behaviour(part) for name, part in parts.items()}
        return {"data": DataDigest.of((self.X, self.y)), **digests}

    @property
    def n_parts(self) -> int:
        return len(self._folds)

    def job(self, number: int, params: dict[str, Any], part: int) -> Job:
        variant, (train, test) = self.variant_of(number, params), self._folds[part]
        options = {
            "columns": variant.columns,
            "parameters": variant.settings,
            "train": train,
            "test": test,
            "scorer": self.scorer,
            "fit_params": self.routed.estimator.fit,
            "score_params": self.routed.scorer.score,
            "error_score": self.error_score,
            "return_train_score": self.return_train_score,
            "return_times": True,
            "verbose": self.verbose,
            "split_progress": (part, self.n_parts),
            "candidate_progress": (number, self._n_candidates),
            **self.tasks.fold_arguments(number, part),
        }
        return Job(self._fit_fold, (clone(self.estimator), self.X, self.y), options)

    def result(self, returned: Result) -> Result:
        return returned

    def catches(self, error: BaseException) -> bool:
        # `fit_and_score` has already caught the errors that `error_score` covers.
        return self.error_score != "raise" and is_lost_job(error)

    def failure(self, error: BaseException, seconds: float | None) -> Result:
        text = Notes.checked(error=error).error
        return {"fit_error": text, "fit_time": seconds or 0.0, "score_time": 0.0}

    def conclude(self, number: int, results: list[Result]) -> tuple[Outcome, Notes]:
        """A failed fit fails the candidate, whatever `error_score` is."""
        duration = sum(fit["fit_time"] + fit["score_time"] for fit in results)
        if errors := [fit["fit_error"] for fit in results if fit["fit_error"]]:
            error = _FRAMES.sub("", errors[0], count=1).strip()
            return Outcome((math.nan,)), Notes(duration, error, folds=results)
        scores = [fit["test_scores"] for fit in results]
        names = _metrics(scores)
        if names and self.metric and self.metric not in names:
            raise ValueError(f"The metric {self.metric!r} is not one of the scorers: {names}.")
        means = {name: float(np.mean([_of(score, name) for score in scores])) for name in names}
        mean = means[self.metric or names[0]] if names else float(np.mean(scores))
        problem = "Scoring failed or gave NaN." if math.isnan(mean) else None
        return Outcome((-mean,)), Notes(duration, problem, means or None, results)

    def all_fits(self, search: Search) -> list[Result]:
        """The times and scores of every fit, by candidate and fold. Reports those that failed."""
        fits = [
            f for entry in search.record.entries for f in search.notes[entry.number].folds or ()
        ]
        private.warn_or_raise_about_fit_failures(fits, self.error_score)
        filler = math.nan if self.error_score == "raise" else self.error_score
        sides = ["test_scores", *(["train_scores"] if self.return_train_score else [])]
        names = _metrics(fit.get("test_scores") for fit in fits)

        def scores(fit: Result, side: str) -> Any:
            score = filler if fit["fit_error"] else fit[side]
            return {name: _of(score, name) for name in names} or score

        return [
            {key: fit[key] for key in ("fit_time", "score_time")}
            | {side: scores(fit, side) for side in sides}
            for fit in fits
        ]

    def _split(self, splitter: Any) -> list[Any]:
        if folds := list(splitter.split(self.X, self.y, **self.routed.splitter.split)):
            return folds
        raise ValueError("cv gave no folds. If it is a generator, it is used up: pass a list.")


def _metrics(scores: Iterable[Any]) -> list[str]:
    """Empty for a single metric. A failure gives one number, even in place of several."""
    return next((list(score) for score in scores if isinstance(score, dict)), [])


def _of(score: Any, metric: str) -> Any:
    return score[metric] if isinstance(score, dict) else score


def _fit_fold(estimator: Any, X: Any, y: Any, *, columns: Indices | None, **options: Any) -> Result:
    # Columns are picked here so that every job shares one table, in a memory map or on a cluster.
    table = X if columns is None else _safe_indexing(X, columns, axis=1)
    return private.fit_and_score(estimator, table, y, **options)
