import lightgbm
import numpy as np
import pandas as pd
import polars
import pytest
import sklearn
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.exceptions import FitFailedWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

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


def test_subsets_that_cannot_be_fitted_rank_last():
    class NeedsTwo(LinearRegression):
        def fit(self, X, y):
            if X.shape[1] < 2:
                raise ValueError("too few features")
            return super().fit(X, y)

    with pytest.warns(FitFailedWarning, match=r"(?s)6 fits failed out of.* 14.*too few") as warned:
        selector = PSOFeatureSelector(NeedsTwo(), cv=2, error_score=9).fit(X.iloc[:, :3], y)
    assert (len(warned), (selector.scores_ == 9).sum()) == (1, 3)
    assert selector.support_.sum() >= 2
    with pytest.raises(ValueError, match=r"(?s)All the 6 fits failed.*too few features"):
        PSOFeatureSelector(NeedsTwo(), max_features=1, cv=2).fit(X.iloc[:, :3], y)


@pytest.mark.parametrize("convert", [pd.DataFrame, np.asarray])
def test_missing_values_reach_a_pipeline_that_imputes(convert):
    holed = convert(X.iloc[:, :4].mask(np.eye(120, 4, dtype=bool)))
    model = make_pipeline(SimpleImputer(), LinearRegression())
    selector = PSOFeatureSelector(model, max_features=1, cv=2).fit(holed, X["f2"])
    assert selector.get_support(indices=True).tolist() == [2]
    assert np.isnan(selector.transform(holed)).sum() == 1
    with pytest.raises(ValueError, match="contains NaN"):
        PSOFeatureSelector(LinearRegression()).fit(holed, y)


TABLE = X.iloc[:, :3].assign(city=rng.choice(["Oslo", "Rome", "Lima"], 120))
IS_ROME = TABLE["city"] == "Rome"


def test_a_column_of_text_reaches_a_pipeline_that_encodes():
    encode = make_column_transformer(
        (OneHotEncoder(), make_column_selector(dtype_exclude="number")), remainder="passthrough"
    )
    model = make_pipeline(encode, LinearRegression())
    selector = PSOFeatureSelector(model, max_features=1, cv=2).set_output(transform="pandas")
    assert make_pipeline(selector, model).fit(TABLE, IS_ROME).score(TABLE, IS_ROME) > 0.999
    assert selector.optimizer_.best.params == {"f0": False, "f1": False, "f2": False, "city": True}


def test_lightgbm_gets_its_categories():
    model = lightgbm.LGBMClassifier(n_estimators=20, n_jobs=1, verbose=-1)
    model.set_params(min_child_samples=5)
    selector = PSOFeatureSelector(model, cv=2).fit(TABLE.astype({"city": "category"}), IS_ROME)
    assert (selector.get_feature_names_out().tolist(), selector.best_score_) == (["city"], 1)


def test_a_polars_frame_stays_one():

    class Picky(LinearRegression):
        def fit(self, X, y):
            assert isinstance(X, polars.DataFrame)
            return super().fit(X, y)

    frame = polars.DataFrame(X.iloc[:, :3].to_dict("list"))
    selector = PSOFeatureSelector(Picky(), max_features=1, cv=2).fit(frame, X["f1"])
    assert selector.get_feature_names_out().tolist() == ["f1"]


@pytest.mark.parametrize("routing", [False, True])
def test_sample_weights_and_groups_arrive(routing):
    counts = np.arange(120) % 4 == 0  # only these rows follow f1
    target = np.where(counts, X["f1"], X["f0"])
    with sklearn.config_context(enable_metadata_routing=routing):
        model, scorer = LinearRegression(), get_scorer("r2")
        if routing:
            model.set_fit_request(sample_weight=True)
            scorer.set_score_request(sample_weight=True)
        selector = PSOFeatureSelector(model, max_features=1, scoring=scorer, cv=GroupKFold(3))
        selector.fit(X.iloc[:, :3], target, groups=np.arange(120) % 3, sample_weight=counts * 1.0)
    assert selector.get_feature_names_out().tolist() == ["f1"]
    assert selector.best_score_ == pytest.approx(1)


def test_limits_end_the_search():
    assert len(PSOFeatureSelector(LinearRegression(), timeout=0).fit(X, y).scores_) == 1
    flat = PSOFeatureSelector(LinearRegression(), scoring=lambda *_: 0, patience=3, cv=2)
    assert len(flat.fit(X, y).scores_) == 4
