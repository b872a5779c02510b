"""Binary PSO over feature masks, as a scikit-learn selector."""

import math
from numbers import Integral
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
from sklearn import get_config
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.metrics import check_scoring, get_scorer_names
from sklearn.utils import Bunch, check_array, get_tags, indexable
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.validation import check_is_fitted, validate_data

from pso_ask_tell._types import Mask
from pso_ask_tell.adapters.sklearn import private
from pso_ask_tell.adapters.sklearn.cross_validator import CrossValidator, Variant
from pso_ask_tell.adapters.sklearn.run import COUNT, RUN_CONSTRAINTS, run
from pso_ask_tell.adapters.sklearn.seeding import settings_and_splitter
from pso_ask_tell.migrations import Format
from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.space.subsets import Subsets
from pso_ask_tell.swarm.dynamics import Dynamics


def _to_version_2(state: dict[str, Any]) -> dict[str, Any]:
    """Add the later arguments, as the first release behaved."""
    unset = dict.fromkeys(["timeout", "patience", "checkpoint"])
    return state | unset | {"error_score": np.nan, "batch_size": 1, "progress": False}


_PICKLE = Format(_to_version_2)


class PSOFeatureSelector(SelectorMixin, MetaEstimatorMixin, BaseEstimator):
    """Keep the features on which `estimator` scores best in cross-validation.

    Args:
        estimator: The model that judges each subset.
        max_features: The most features to keep: a count, a share, or None for no cap.
        n_iter: How many subsets to score.
        scoring, cv, n_jobs, error_score: As in `cross_val_score`. All subsets get the same folds.
        random_state: Makes the search repeatable.
        batch_size, timeout, patience, checkpoint, progress: As in `PSOSearchCV`.
        guide, dynamics, n_particles: As in `Optimizer`.

    Attributes:
        support_: The mask of the best subset; the smallest, if several tie.
        best_score_: Its mean score.
        scores_: The mean score of each subset, in the order tried.
        optimizer_: The `Optimizer` that ran the search, with a `Bool` for each feature.
        FITTED_ATTRIBUTES: Internal: those that a new fit clears.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **RUN_CONSTRAINTS,
        **{k: private.SEARCH_CONSTRAINTS[k] for k in ("estimator", "cv", "n_jobs", "error_score")},
        "max_features": [COUNT, private.Interval(private.RealNotInt, 0, 1, closed="right"), None],
        "scoring": [private.StrOptions(set(get_scorer_names())), callable, None],
    }
    FITTED_ATTRIBUTES = ("optimizer_", "support_", "best_score_", "scores_")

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
        error_score: float | str = np.nan,
        batch_size: int | None = None,
        timeout: float | None = None,
        patience: int | None = None,
        checkpoint: str | PathLike[str] | None = None,
        progress: bool = False,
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
        self.error_score = error_score
        self.batch_size = batch_size
        self.timeout = timeout
        self.patience = patience
        self.checkpoint = checkpoint
        self.progress = progress
        self.guide = guide
        self.dynamics = dynamics
        self.n_particles = n_particles

    @private.fit_context(prefer_skip_nested_validation=False)
    def fit(self, X: Any, y: Any = None, groups: Any = None, **params: Any) -> Self:
        """Search the columns of `X` for the best subset to predict `y`.

        `groups` go to the splitter, and `params` to the estimator's `fit`.
        """
        X, y = indexable(self._checked(X), y)
        settings, splitter = settings_and_splitter(self, y)
        scorer = check_scoring(self.estimator, self.scoring)
        routed = self._routed(scorer, groups, private.check_method_params(X, params=params))
        cap = self._cap(X.shape[1])
        search = Search(Subsets(self._names(), cap), Directions("maximize"), settings)
        optimizer = Optimizer.around(search)
        validator = CrossValidator(
            self.estimator, X, y, splitter, scorer, routed, _variant_of, self.error_score
        )
        run(
            self,
            optimizer,
            validator,
            lambda: validator.fingerprints(self.scoring) | {"max_features": str(cap)},
        )
        fits, record = validator.all_fits(optimizer.search), optimizer.search.record
        if not record.front:
            raise ValueError("No subset got a finite score. Check scoring and cv.")
        scores = np.array([fit["test_scores"] for fit in fits], float)
        self.scores_ = scores.reshape(len(record), -1).mean(axis=1)
        best = min(range(len(record)), key=lambda i: (record.standings[i], record.rows[i].sum()))
        self.support_, self.best_score_ = record.rows[best].astype(bool), float(self.scores_[best])
        return self

    def _checked(self, X: Any) -> Any:
        """A data frame stays as it is, with its names and dtypes."""
        takes = get_tags(self).input_tags
        if not hasattr(X, "columns"):
            dtype = None if takes.string else "numeric"
            return validate_data(
                self, X, accept_sparse="csr", dtype=dtype, ensure_all_finite=not takes.allow_nan
            )
        if not takes.allow_nan:
            check_array(X, dtype=None, estimator=self, input_name="X")
        return validate_data(self, X, skip_check_array=True)

    def _names(self) -> list[str]:
        names = list(getattr(self, "feature_names_in_", ()))
        is_usable = len(set(names)) == self.n_features_in_
        return names if is_usable else [f"x{column}" for column in range(self.n_features_in_)]

    def _routed(self, scorer: Any, groups: Any, params: dict[str, Any]) -> Any:
        if get_config()["enable_metadata_routing"]:
            return process_routing(self, "fit", groups=groups, **params)
        weights = params.get("sample_weight")
        is_weighted = weights is not None and private.takes_sample_weight(scorer)
        return Bunch(
            estimator=Bunch(fit=params),
            splitter=Bunch(split={"groups": groups}),
            scorer=Bunch(score={"sample_weight": weights} if is_weighted else {}),
        )

    def get_metadata_routing(self) -> Any:
        """Metadata of `fit` goes to the estimator, the splitter and the scorer that ask for it."""
        router = MetadataRouter(owner=type(self).__name__)
        for name, consumer, method in [
            ("estimator", self.estimator, "fit"),
            ("splitter", self.cv, "split"),
            ("scorer", check_scoring(self.estimator, self.scoring), "score"),
        ]:
            mapping = MethodMapping().add(caller="fit", callee=method)
            router.add(**{name: consumer}, method_mapping=mapping)
        return router

    def _cap(self, n_features: int) -> int:
        if isinstance(self.max_features, Integral):
            return min(int(self.max_features), n_features)
        return max(1, math.floor((self.max_features or 1) * n_features))

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        # A pipeline's tags say nothing of a step that imputes or encodes, so it judges for itself.
        is_composite = any("__" in name for name in self.estimator.get_params())
        tags.input_tags.allow_nan = inner.input_tags.allow_nan or is_composite
        tags.input_tags.string = inner.input_tags.string or is_composite
        tags.input_tags.sparse = inner.input_tags.sparse
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "support_")

    def __getstate__(self) -> dict[str, Any]:
        return _PICKLE.pickled(super().__getstate__())

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(_PICKLE.unpickled(state))


def _variant_of(number: int, mask: dict[str, bool]) -> Variant:
    return Variant(columns=np.flatnonzero(list(mask.values())))
