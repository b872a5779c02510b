"""The swarm as a scikit-learn search."""

import copy
import time
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import indexable

from pso_ask_tell import _fingerprints
from pso_ask_tell._plain import is_plain
from pso_ask_tell.adapters.sklearn import old_checkpoint, private
from pso_ask_tell.adapters.sklearn.callbacks import ReportedTasks
from pso_ask_tell.adapters.sklearn.cross_validator import CrossValidator, Variant
from pso_ask_tell.adapters.sklearn.distributions import Grids
from pso_ask_tell.adapters.sklearn.run import RUN_CONSTRAINTS, run
from pso_ask_tell.adapters.sklearn.seeding import settings_and_splitter
from pso_ask_tell.migrations import Format
from pso_ask_tell.optimizer.costs import Cost
from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.prior_sources import read_prior
from pso_ask_tell.optimizer.record import Move
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space
from pso_ask_tell.swarm.dynamics import Dynamics


def _to_version_2(state: dict[str, Any]) -> dict[str, Any]:
    kept = {name: value for name, value in state.items() if name != "_data_identity"}
    return kept | {"prior": None, "cost": None}


_PICKLE = Format(_to_version_2)


class PSOSearchCV(private.BaseSearchCV):
    """A guided particle swarm in place of `RandomizedSearchCV`, with its arguments and attributes.

    Args:
        estimator, scoring, n_jobs, refit, cv, verbose, pre_dispatch: As in `RandomizedSearchCV`.
        error_score, return_train_score: Likewise.
        param_distributions: Likewise, and it may also hold `Float`, `Int` and their kin.
        n_iter: How many candidates to score. The first five only explore, so give more than 10.
        random_state: Makes the search repeatable. None draws fresh entropy.
        search_metric: Which of several metrics to raise. By default `refit`'s, or else the first.
        initial_params: Settings to try first. `[{}]` tries the estimator's own.
        prior: Earlier searches or settings to start from, as in `Optimizer`.
        cost: "duration" to prefer candidates that fit quickly, or a function of a finished `Trial`.
        batch_size: Candidates under way at a time. By default, enough to keep `n_jobs` busy.
            Fewer need fewer fits. Given a number, the result is the same for any `n_jobs`.
        timeout: Seconds after which no candidate is added. Those under way finish.
        patience: Stop after this many candidates without a better score.
        checkpoint: A file to save to after each fit, and to resume from if it exists.
        progress: Whether to show a progress bar.
        guide, dynamics, n_particles: As in `Optimizer`.

    Attributes:
        optimizer_: The `Optimizer` that ran the search, with a trial for each row of
            `cv_results_`. It is there even if the search was cut short.
        cv_results_, best_params_, best_score_, best_index_: As in `RandomizedSearchCV`.
        best_estimator_, refit_time_, scorer_, multimetric_, n_splits_, feature_names_in_: Likewise.
        FITTED_ATTRIBUTES: Internal: those that a new fit clears.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **private.SEARCH_CONSTRAINTS,
        **RUN_CONSTRAINTS,
        "param_distributions": [dict, list],
        "search_metric": [str, None],
        "initial_params": [list, None],
        "prior": "no_validation",
        "cost": [private.StrOptions({"duration"}), callable, None],
    }
    optimizer_: Optimizer
    FITTED_ATTRIBUTES = (
        *("optimizer_", "cv_results_", "n_splits_", "multimetric_", "scorer_", "refit_time_"),
        *("best_index_", "best_params_", "best_score_", "best_estimator_", "feature_names_in_"),
    )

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
        prior: Any = None,
        cost: Cost = None,
        batch_size: int | None = None,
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
        self.prior = prior
        self.cost = cost
        self.batch_size = batch_size
        self.timeout = timeout
        self.patience = patience
        self.checkpoint = checkpoint
        self.progress = progress
        self.guide = guide
        self.dynamics = dynamics
        self.n_particles = n_particles

    @private.fit_context(prefer_skip_nested_validation=False)
    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Run the search, as `RandomizedSearchCV.fit` does."""
        as_given, scorer = (X, y, params), private.scorer_of(self)
        X, y = indexable(X, y)
        routed = private.routed_params(self, private.check_method_params(X, params=params))
        settings, splitter = settings_and_splitter(self, y)
        grids, search = self._new_search(settings)
        optimizer = Optimizer.around(search)

        def variant_of(number: int, point: dict[str, Any]) -> Variant:
            if number in optimizer.search.outside:  # a checkpoint holds its objects only as text
                return Variant((self.initial_params or [])[number])
            return Variant(grids.settings(point))

        def fingerprints() -> dict[str, str]:
            return validator.fingerprints(self.scoring) | self._fingerprints(grids)

        validator = CrossValidator(
            self.estimator,
            X,
            y,
            splitter,
            scorer,
            routed,
            variant_of,
            self.error_score,
            metric=self.search_metric or (self.refit if isinstance(self.refit, str) else None),
            return_train_score=self.return_train_score,
            verbose=self.verbose,
            tasks=ReportedTasks(self, X, y, routed.callback),
        )
        migrate = old_checkpoint.migration(self, as_given, search, validator, fingerprints)
        with validator.tasks.whole_fit():
            run(
                self,
                optimizer,
                validator,
                fingerprints,
                pre_dispatch=self.pre_dispatch,
                cost=self._cost(validator),
                old_kinds={old_checkpoint.KIND: migrate},
            )
            self._publish(validator)
            if self.refit:
                self._refit(validator)
        return self

    def _new_search(self, settings: Settings) -> tuple[Grids, Search]:
        """The search at its start, with the initial settings pending."""
        initial = self.initial_params or []
        in_full = [
            clone(self.estimator).set_params(**clone(given, safe=False)).get_params() | given
            for given in initial
        ]
        grids = Grids(self.param_distributions, in_full)
        space = Space(grids.space)
        prior = read_prior(self.prior)
        prior.check_overlap(grids.names)
        region = Region(space.covering(space), space)
        search = Search(region, Directions("maximize"), settings, prior.translated(grids.coder()))
        for given, row in zip(initial, map(grids.row, in_full, initial, strict=False), strict=True):
            if row is None:
                search.add_outside(given)
            else:
                search.add(Move(row))
        return grids, search

    def _cost(self, validator: CrossValidator) -> Cost:
        """A function sees the estimator's settings, as `cv_results_` has them."""
        if not callable(function := self.cost):
            return function
        return lambda trial: function(
            replace(trial, params=validator.variant_of(trial.number, trial.params).settings)
        )

    def _fingerprints(self, grids: Grids) -> dict[str, str]:
        # The search checks the ranges, and which choices there are, but not the code in those.
        choices = [c for p in grids.space.values() for c in getattr(p, "choices", ())]
        live = [choice for choice in choices if not is_plain(choice)]
        return {
            "param_distributions": _fingerprints.of_behaviour(live),
            "initial_params": _fingerprints.of_behaviour(self.initial_params or []),
        }

    def _publish(self, validator: CrossValidator) -> None:
        fits = validator.all_fits(self.optimizer_.search)
        settings = [
            validator.variant_of(trial.number, trial.params).settings or {}
            for trial in self.optimizer_.trials
        ]
        self.cv_results_ = private.format_results(self, settings, fits)
        self.n_splits_, self.scorer_ = validator.n_parts, private.published_scorer(validator.scorer)
        self.multimetric_ = isinstance(fits[0]["test_scores"], dict)
        if self.multimetric_:
            private.check_refit(self, fits[0]["test_scores"])
        if self.refit or not self.multimetric_:
            metric = self.refit if self.multimetric_ else "score"
            self.best_index_ = private.best_index(self, metric)
            self.best_params_ = settings[self.best_index_]
            if not callable(self.refit):
                self.best_score_ = self.cv_results_[f"mean_test_{metric}"][self.best_index_]

    def _refit(self, validator: CrossValidator) -> None:
        best = clone(self.estimator).set_params(**clone(self.best_params_, safe=False))
        data = (validator.X,) if validator.y is None else (validator.X, validator.y)
        with validator.tasks.refitting(best):
            start = time.perf_counter()
            best.fit(*data, **validator.routed.estimator.fit)
            self.best_estimator_, self.refit_time_ = best, time.perf_counter() - start
            if hasattr(best, "feature_names_in_"):
                self.feature_names_in_ = best.feature_names_in_

    def __sklearn_clone__(self) -> Self:
        """The prior is shared as it is, since a clone of a fitted search has no results."""
        bare = copy.copy(self)
        bare.prior = None
        twin = super(PSOSearchCV, bare).__sklearn_clone__()
        twin.prior = self.prior
        return twin

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "best_estimator_" if self.refit else "cv_results_")

    def __getstate__(self) -> dict[str, Any]:
        return _PICKLE.pickled(super().__getstate__())

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(_PICKLE.unpickled(state))
