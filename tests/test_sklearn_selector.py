import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from pso_ask_tell import PSOFeatureSelector

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(120, 20))).add_prefix("f")
y = X["f2"] + 2 * X["f11"] - X["f17"] + rng.normal(0, 0.1, 120)


@pytest.mark.parametrize("cap", [3, 0.15])
def test_it_finds_the_features_that_matter_within_the_cap(cap):
    selector = PSOFeatureSelector(
        LinearRegression(), max_features=cap, n_iter=60, cv=2, random_state=0
    )
    assert make_pipeline(selector, LinearRegression()).fit(X, y).score(X, y) > 0.99
    assert selector.get_feature_names_out().tolist() == ["f2", "f11", "f17"]
    assert selector.get_support(indices=True).tolist() == [2, 11, 17]


def test_a_few_features_are_searched_in_full_on_the_given_groups():
    few, options = X.iloc[:, :3], {"cv": GroupKFold(3)}
    groups = np.arange(120) % 6
    selector = PSOFeatureSelector(LinearRegression(), **options).fit(few, y, groups=groups)
    assert len(set(selector.scores_)) == len(selector.scores_) == 7
    scores = cross_val_score(
        LinearRegression(), selector.transform(few), y, groups=groups, **options
    )
    assert selector.best_score_ == pytest.approx(scores.mean())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.FitFailedWarning")
def test_subsets_that_cannot_be_fitted_rank_last():
    class NeedsTwo(LinearRegression):
        def fit(self, X, y):
            if X.shape[1] < 2:
                raise ValueError("too few features")
            return super().fit(X, y)

    assert PSOFeatureSelector(NeedsTwo(), cv=2).fit(X.iloc[:, :3], y).support_.sum() >= 2
    with pytest.raises(ValueError, match="too few features"):
        PSOFeatureSelector(NeedsTwo(), max_features=1, cv=2).fit(X.iloc[:, :3], y)
