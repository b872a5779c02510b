import pickle
import re
from collections import Counter
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse, stats
from sklearn.base import BaseEstimator, clone
from sklearn.callback import FitCallback
from sklearn.datasets import load_iris
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import Ridge
from sklearn.metrics import get_scorer
from sklearn.model_selection import GroupKFold, KFold, RandomizedSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from pso_ask_tell import Categorical, Float, Int, PSOSearchCV, plot

X, y = load_iris(return_X_y=True)
SVC_SPACE = {"C": stats.loguniform(1e-3, 1e3), "kernel": ["rbf", "linear"]}


class Toy(BaseEstimator):
    """Scores best at a = 8, and fails above `limit`."""

    fitted: ClassVar[list] = []

    def __init__(self, a=0, b=None, limit=np.inf):
        self.a, self.b, self.limit = a, b, limit

    def fit(self, X, y=None):
        if self.a > self.limit:
            raise ValueError("a is too large")
        Toy.fitted.append(self.a)
        return self

    def score(self, X, y=None):
        return -abs(self.a - 8) - 1


def searched(space, estimator=None, n_iter=12, **options):
    options = {"cv": 2, "random_state": 0} | options
    return PSOSearchCV(estimator or Toy(), space, n_iter=n_iter, **options).fit(X, y)


def tried(search, name="a"):
    return [params[name] for params in search.cv_results_["params"]]


def without_times(search):
    return pd.DataFrame(search.cv_results_).filter(regex="^(?!.*_time$)")


def test_it_has_the_arguments_attributes_and_scores_of_randomized_search():
    options = {"scoring": ["accuracy", "f1_macro"], "refit": "f1_macro", "return_train_score": True}
    ours, theirs = (
        kind(SVC(), {"C": [0.01, 0.1, 1]}, n_iter=3, **options).fit(X, y)
        for kind in (PSOSearchCV, RandomizedSearchCV)
    )
    assert (
        RandomizedSearchCV(None, {}).get_params().items()
        <= PSOSearchCV(None, {}).get_params().items()
    )
    assert {name for name in vars(theirs) if name.endswith("_")} <= vars(ours).keys()
    pd.testing.assert_frame_equal(
        *(without_times(s).sort_values("param_C", ignore_index=True) for s in (ours, theirs))
    )
    assert ours.best_params_ == theirs.best_params_
    assert ours.score(X, y) == theirs.score(X, y)


class OnlyRvs:
    def rvs(self, random_state=None):
        return random_state.uniform(0, 10)


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (stats.uniform(0, 10), float),
        (stats.loguniform(0.1, 100), float),
        (stats.norm(5, 3), float),
        (stats.expon(scale=5), float),
        (stats.randint(1, 100), int),
        (stats.geom(0.05), int),
        (OnlyRvs(), float),
        (list(range(200, 0, -1)), int),
        (np.linspace(0, 10, 50_000), float),
        (Int(1, 500, log=True), int),
    ],
)
def test_each_kind_of_distribution_is_optimised(values, kind):
    search = searched({"a": values}, n_iter=20)
    assert len(set(tried(search))) == 20
    assert all(isinstance(a, kind) for a in tried(search))
    assert search.best_params_["a"] == pytest.approx(8, abs=0.1)


def test_a_smaller_finite_space_is_fitted_once():
    choices = [None, 3, 5, 10, (1, 2), {"k": 1}]
    search = searched([{"b": choices}, {"a": [1, 2]}, {}], n_iter=50)
    expected = [{"b": b} for b in choices] + [{"a": 1}, {"a": 2}, {}]
    assert Counter(map(repr, search.cv_results_["params"])) == Counter(map(repr, expected))


def test_a_pipeline_with_branches_and_our_own_conditions():
    space = [
        {
            "scale": [StandardScaler(), None],
            "model": [SVC()],
            "model__kernel": Categorical(["rbf", "linear"]),
            "model__gamma": Float(0.01, 1, when={"model__kernel": "rbf"}),
        },
        {"model": [DecisionTreeClassifier(random_state=0)], "model__max_depth": [None, 1, 2, 3]},
    ]
    search = searched(space, Pipeline([("scale", None), ("model", SVC())]), n_iter=20)
    for params in search.cv_results_["params"]:
        assert ("model__gamma" in params) == (params.get("model__kernel") == "rbf")
        assert ("model__max_depth" in params) == isinstance(params["model"], DecisionTreeClassifier)
    assert search.best_score_ > 0.95


def test_of_several_metrics_it_raises_the_named_one():
    def scoring(model, X, y):
        return {"low": -model.a, "high": model.a}

    space = {"a": Float(0, 1)}
    assert searched(space, scoring=scoring, refit="high", n_iter=20).best_score_ > 0.97
    assert min(tried(searched(space, scoring=scoring, refit=False, n_iter=20))) < 0.03
    search = searched(
        space, scoring=scoring, refit=lambda results: 2, search_metric="high", n_iter=20
    )
    assert max(tried(search)) > 0.97
    assert search.best_index_ == 2
    with pytest.raises(ValueError, match="'other' is not one of the scorers"):
        searched(space, scoring=scoring, refit=False, search_metric="other")


@pytest.mark.parametrize("routing", [False, True])
def test_groups_and_sample_weights_arrive(routing):
    metadata = {"groups": np.arange(150) % 5, "sample_weight": np.linspace(0.1, 2, 150)}
    with sklearn.config_context(enable_metadata_routing=routing):
        model, scorer = Ridge(), get_scorer("r2")
        if routing:
            model.set_fit_request(sample_weight=True)
            scorer.set_score_request(sample_weight=True)
        ours, theirs = (
            kind(model, {"alpha": [1, 30]}, n_iter=2, cv=GroupKFold(3), scoring=scorer).fit(
                X, y, **metadata
            )
            for kind in (PSOSearchCV, RandomizedSearchCV)
        )
    assert ours.best_score_ == theirs.best_score_


@pytest.mark.parametrize(
    "convert", [sparse.csr_matrix, lambda X: pd.DataFrame(X, columns=list("abcd"))]
)
def test_frames_sparse_input_nesting_clones_pickles_and_second_fits(convert):
    search, data = PSOSearchCV(SVC(), SVC_SPACE, cv=2, random_state=0), convert(X)
    first = without_times(search.fit(data, y))
    pd.testing.assert_frame_equal(without_times(search.fit(data, y)), first)
    pd.testing.assert_frame_equal(without_times(clone(search).fit(data, y)), first)
    assert (pickle.loads(pickle.dumps(search)).predict(data) == search.predict(data)).all()
    assert cross_val_score(search, data, y, cv=2).mean() > 0.9


@pytest.mark.parametrize(
    "cv",
    [
        lambda: KFold(3, shuffle=True),
        lambda: KFold(3, shuffle=True, random_state=np.random.RandomState(0)),
        lambda: KFold(3, shuffle=True).split(X),
    ],
)
def test_every_candidate_gets_the_same_folds(cv):
    search = searched({"a": Float(0, 1)}, cv=cv(), scoring=lambda model, X, y: X.sum())
    assert len(set(search.cv_results_["split0_test_score"])) == 1


@pytest.mark.filterwarnings("ignore:One or more of the test scores")
@pytest.mark.parametrize("error_score", [np.nan, 0])
@pytest.mark.parametrize("scoring", [None, lambda model, X, y: {"score": model.score(X)}])
def test_failed_fits_become_rows_and_steer_the_search_away(error_score, scoring):
    options = {
        "error_score": error_score,
        "scoring": scoring,
        "refit": False,
        "return_train_score": True,
    }
    with pytest.warns(FitFailedWarning, match="a is too large") as warned:
        search = searched({"a": Float(0, 40)}, Toy(limit=15), n_iter=30, **options)
    failed = np.array(tried(search)) > 15
    assert failed[0]
    assert failed[15:].sum() <= 2
    np.testing.assert_array_equal(search.cv_results_["mean_test_score"][failed], error_score)
    assert sum(warning.category is FitFailedWarning for warning in warned) == 1


def test_errors_that_should_raise_do():
    with pytest.raises(ValueError, match=r"(?s)All the 24 fits failed.*a is too large"):
        searched({"a": Float(0, 1)}, Toy(limit=-1))
    with pytest.raises(ValueError, match=r"^a is too large"):
        searched({"a": Float(0, 1)}, Toy(limit=-1), error_score="raise")
    with pytest.raises(ValueError, match="Invalid parameter 'c'"):
        searched({"c": Float(0, 1)})
    with pytest.raises(TypeError, match="'a' needs a list"):
        searched({"a": 3})


def test_limits_and_the_progress_bar(capsys):
    assert len(tried(searched({"a": Float(0, 1)}, timeout=0))) == 1
    assert len(tried(searched({"b": Float(0, 1)}, patience=4, progress=True), "b")) == 5
    assert re.search(r"5/12.*best=-9", capsys.readouterr().err)


def test_initial_settings_come_first_even_from_outside_the_space():
    search = searched({"a": stats.expon()}, Toy(a=2.5), initial_params=[{}, {"a": -4}, {"a": 3.0}])
    assert tried(search)[:3] == [2.5, -4, 3.0]
    assert len(tried(search)) == 12


@pytest.mark.parametrize("checkpoint", [None, "search.json"])
def test_results_optimizer_and_plots_agree_when_the_best_lies_outside(checkpoint, tmp_path):
    options = {"initial_params": [{"a": 1}, {}], "checkpoint": checkpoint and tmp_path / checkpoint}
    searched({"a": Float(0, 2)}, Toy(a=8), n_iter=5, **options)
    search = searched({"a": Float(0, 2)}, Toy(a=8), n_iter=30, **options)
    optimizer, results = search.optimizer_, search.cv_results_
    assert [(t.number, t.params, t.value) for t in optimizer.trials] == list(
        zip(range(30), results["params"], results["mean_test_score"], strict=True)
    )
    assert (optimizer.best.number, optimizer.best.value) == (search.best_index_, -1) == (1, -1)
    assert max(params["a"] for params in results["params"][2:]) > 1.9
    assert plot.plot_progress(search).lines[0].get_ydata()[-1] == search.best_score_
    plot.plot_parameters(search)
    plot.plot_paths(search, "a", "a")


def test_scikit_learns_callbacks_see_every_fit_and_can_stop_the_search():
    ended = Counter()

    class StopAfterFive(FitCallback):
        def on_fit_task_end(self, estimator, context):
            ended[context.task_name] += 1
            return ended["candidate"] == 5

    search = PSOSearchCV(SVC(), {"C": Float(0.1, 1)}, cv=2)
    search.set_callbacks(StopAfterFive()).fit(X, y)
    assert len(tried(search, "C")) == 5
    assert ended["candidate-split-evaluation"] == 10


@pytest.mark.parametrize("kind", [RandomizedSearchCV, PSOSearchCV])
def test_a_callback_gets_the_weights_of_the_rows_that_are_fitted(kind):
    sizes = set()

    class Weighing(FitCallback):
        def on_fit_task_end(self, estimator, context, *, sample_weight=None):
            if sample_weight is not None:
                sizes.add((context.task_name, len(sample_weight)))

    with sklearn.config_context(enable_metadata_routing=True):
        model = SVC().set_fit_request(sample_weight=False).set_score_request(sample_weight=False)
        search = kind(model, {"C": [0.1, 1]}, n_iter=2, cv=2)
        search.set_callbacks(Weighing().set_on_fit_task_end_request(sample_weight=True))
        search.fit(X[:100], y[:100], sample_weight=np.ones(100))
    whole = {("fit", 100), ("refit-with-best-params", 100)}
    assert sizes == whole | {("candidate-split-evaluation", 50)}


def test_a_killed_search_resumes_without_repeating(tmp_path, monkeypatch):
    space = {"a": Float(0, 10), "b": [SVC(), None]}
    options = {
        "n_iter": 20,
        "cv": KFold(2, shuffle=True),
        "refit": False,
        "initial_params": [{"a": -1}, {}],
    }
    options["scoring"] = lambda model, X, y: model.score(X) + X.mean()
    unbroken, fit = searched(space, **options), Toy.fit

    def dying(self, X, y=None):
        if len(Toy.fitted) == 25:
            raise KeyboardInterrupt
        return fit(self, X, y)

    Toy.fitted.clear()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(Toy, "fit", dying)
        searched(space, checkpoint=tmp_path / "search.json", **options)
    Toy.fitted.clear()
    resumed = searched(space, checkpoint=tmp_path / "search.json", **options)
    assert Toy.fitted[::2] == tried(unbroken)[12:]
    finished = searched(space, checkpoint=tmp_path / "search.json", **options)
    for search in (resumed, finished):
        pd.testing.assert_frame_equal(without_times(search), without_times(unbroken))


def test_trials_keep_their_duration_error_and_other_metrics():
    def scoring(model, X, y):
        return {"score": model.score(X), "size": model.a}

    with pytest.warns((FitFailedWarning, UserWarning)):
        search = searched({"a": [1, 20]}, Toy(limit=15), scoring=scoring, refit="score")
    good, bad = sorted(search.optimizer_.trials, key=lambda trial: trial.params["a"])
    assert (good.extras, good.error) == ({"score": -8, "size": 1}, None)
    assert bad.error == "ValueError: a is too large"
    times = search.cv_results_["mean_fit_time"] + search.cv_results_["mean_score_time"]
    assert good.duration == pytest.approx(2 * times[good.number])


@pytest.mark.parametrize("verbose", [1, 3, 10])
def test_verbose_reads_as_randomized_searchs_does(verbose, capsys):
    def lines(kind):
        kind(Toy(), {"a": [1, 2, 3]}, n_iter=5, cv=2, verbose=verbose).fit(X, y)
        return re.sub(r"a=\d|score=\S+|time=.*", "", capsys.readouterr().out)

    with pytest.warns(UserWarning, match="smaller than n_iter"):
        theirs = lines(RandomizedSearchCV)
    assert lines(PSOSearchCV) == theirs
    assert theirs.startswith("Fitting 2 folds for each of 3 candidates, totalling 6 fits")
