"""Binary PSO over feature masks, as a scikit-learn selector."""

import math
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, _fit_context, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import check_scoring, get_scorer_names
from sklearn.model_selection import check_cv, cross_val_score
from sklearn.utils import get_tags
from sklearn.utils._param_validation import HasMethods, Interval, RealNotInt, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from pso_ask_tell._types import Mask
from pso_ask_tell.adapters.sklearn.evaluation import ALL_FAILED
from pso_ask_tell.adapters.sklearn.seeding import SameFolds, seed_of
from pso_ask_tell.optimizer.outcome import Outcome
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.space.subsets import Subsets
from pso_ask_tell.swarm.dynamics import Dynamics

_COUNT = Interval(Integral, 1, None, closed="left")


class PSOFeatureSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Keep the features on which `estimator` scores best in cross-validation.

    Args:
        estimator: The model that judges each subset.
        max_features: The most features to keep: a count, a share, or None for no cap.
        n_iter: How many subsets to score.
        scoring, cv, n_jobs: As in `cross_val_score`. Every subset is scored on the same folds.
        random_state: Makes the search repeatable.
        guide, dynamics, n_particles: As in `Optimizer`.

    Attributes:
        support_: The mask of the best subset; the smallest, if several tie.
        best_score_: Its mean score.
        scores_: The mean score of each subset, in the order tried.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "estimator": [HasMethods(["fit"])],
        "max_features": [_COUNT, Interval(RealNotInt, 0, 1, closed="right"), None],
        "n_iter": [_COUNT],
        "scoring": [StrOptions(set(get_scorer_names())), callable, None],
        "cv": ["cv_object"],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
        "guide": ["boolean"],
        "dynamics": [Dynamics, None],
        "n_particles": [_COUNT, None],
    }

    def __init__(
        self,
        estimator: Any,
        *,
        max_features: float | None = None,
        n_iter: int = 100,
        scoring: Any = None,
        cv: Any = 5,
        n_jobs: int | None = None,
        random_state: Any = None,
        guide: bool = True,
        dynamics: Dynamics | None = None,
        n_particles: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.max_features = max_features
        self.n_iter = n_iter
        self.scoring = scoring
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.guide = guide
        self.dynamics = dynamics
        self.n_particles = n_particles

    @_fit_context(prefer_skip_nested_validation=False)
    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Search for the best subset. `groups` go to the splitter."""
        allow_nan = get_tags(self).input_tags.allow_nan
        X = validate_data(self, X, accept_sparse="csc", ensure_all_finite=not allow_nan)
        settings = Settings.checked(
            seed_of(self.random_state), self.guide, self.dynamics, self.n_particles
        )
        splitter = check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        folds = list(SameFolds(splitter, settings.seed).split(X, y, groups))
        scorer = check_scoring(self.estimator, self.scoring)

        search = Search(Subsets(X.shape[1], self._cap(X.shape[1])), 1, settings)
        masks, scores, failure = list[Mask](), list[float](), None
        while len(masks) < self.n_iter and not search.is_exhausted:
            move = search.propose(len(masks))
            masks.append(move.row.astype(bool))
            try:
                by_fold = cross_val_score(
                    self.estimator, X[:, masks[-1]], y, cv=folds, scoring=scorer, n_jobs=self.n_jobs
                )
            except ValueError as error:
                if not ALL_FAILED.match(str(error)):
                    raise
                by_fold, failure = math.nan, error
            scores.append(float(np.mean(by_fold)))
            search.observe(len(masks) - 1, move, Outcome((-scores[-1],)))
        if not search.record.front:
            raise failure or ValueError("No subset got a finite score. Check scoring and cv.")

        self.scores_ = np.array(scores)
        best = np.lexsort((np.sum(masks, axis=1), -self.scores_))[0]
        self.support_, self.best_score_ = masks[best], float(scores[best])
        return self

    def _cap(self, n_features: int) -> int:
        if isinstance(self.max_features, Integral):
            return min(int(self.max_features), n_features)
        return max(1, math.floor((self.max_features or 1) * n_features))

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.input_tags.allow_nan = inner.input_tags.allow_nan
        tags.input_tags.sparse = inner.input_tags.sparse
        return tags
