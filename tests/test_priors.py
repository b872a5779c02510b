"""`prior=`, from each kind of source and through each door."""

import pickle
from statistics import median

import nevergrad as ng
import numpy as np
import optuna
import pytest
from doors import BITS, FOLD, Model
from scipy import stats
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

from pso_ask_tell import (
    Categorical,
    ConfiguredSymmetricPSO,
    Float,
    Int,
    Optimizer,
    PSOSearchCV,
    SymmetricPSOSampler,
    minimize,
)

CENTRE = dict(zip("abcde", [0.1, 0.9, 0.75, 0.2, 0.95], strict=True))
SPACE = dict.fromkeys(CENTRE, Float(0, 1))
LINE = {"x": Float(0, 1)}
GRID = {"x": [0.1, 0.4, 0.7, 1.0]}


def bowl(params, shift=0.0):
    return sum((params[name] - centre + shift) ** 2 for name, centre in CENTRE.items())


def suggested(trial):
    return bowl({name: trial.suggest_float(name, 0, 1) for name in CENTRE})


def study_of(objective, n_trials, sampler=None, **options):
    study = optuna.create_study(sampler=sampler or optuna.samplers.RandomSampler(0), **options)
    study.optimize(objective, n_trials)
    return study


@pytest.fixture(scope="module")
def earlier():
    """Its optimum is a little off, and its values have another scale and direction."""
    return minimize(lambda p: 90 - 30 * bowl(p, 0.04), SPACE, 50, direction="maximize", seed=9)


def typical_best(n_trials, **options):
    return median(minimize(bowl, SPACE, n_trials, seed=s, **options).best.value for s in range(5))


def test_an_earlier_search_saves_trials(earlier):
    assert typical_best(10, prior=earlier) < min(typical_best(20), bowl(earlier.best.params))


def test_a_prior_that_points_the_wrong_way_does_little_harm():
    wrong = minimize(bowl, SPACE, 40, direction="maximize", seed=9)
    assert typical_best(40, prior=wrong) < typical_best(30)


def test_earlier_values_are_never_results(earlier):
    optimizer = Optimizer(SPACE, prior=earlier)
    assert (optimizer.trials, optimizer.pareto_front) == ([], [])
    trial = optimizer.tell(optimizer.ask(), 1e6)
    assert (optimizer.best, trial.params) == (trial, earlier.best.params)


def flat(*_):
    return 0


def sources(folder):
    """Each has its best at x = 0.7."""
    optimizer = Optimizer(LINE)
    for x in GRID["x"]:
        optimizer.tell({"x": x}, abs(x - 0.7))
    optimizer.tell({"x": 0.2}, -5, constraints=[1])
    optimizer.tell({"x": 0.3}, -5, pruned_at=1)
    optimizer.save(folder / "earlier.json")
    study = study_of(
        lambda trial: -abs(trial.suggest_float("x", 0, 1) - 0.7),
        4,
        optuna.samplers.GridSampler(GRID),
        direction="maximize",
    )
    two = {"flat": flat, "own": Model.score}
    return [
        *(optimizer, folder / "earlier.json", str(folder / "earlier.json"), study, {"x": 0.7}),
        GridSearchCV(Model(), GRID, cv=[FOLD], refit=False).fit(BITS),
        RandomizedSearchCV(Model(), GRID, n_iter=4, cv=[FOLD], scoring=two, refit="own").fit(BITS),
        HalvingGridSearchCV(Model(), GRID, cv=2).fit(np.ones((40, 1)), np.ones(40)),
        PSOSearchCV(Model(), GRID, cv=[FOLD]).fit(BITS),
    ]


def through_optuna(prior):
    sampler = SymmetricPSOSampler(prior=prior)
    return [
        t.params["x"] for t in study_of(lambda t: t.suggest_float("x", 0, 1), 2, sampler).trials
    ]


def through_sklearn(prior):
    search = PSOSearchCV(Model(), {"x": stats.uniform()}, n_iter=2, cv=[FOLD], prior=prior)
    fitted = pickle.loads(pickle.dumps(clone(Pipeline([("search", search)]))))[0].fit(BITS)
    return fitted.cv_results_["param_x"].tolist()


def through_nevergrad(prior):
    root = ng.p.Instrumentation(x=ng.p.Scalar(lower=0, upper=1))
    optimizer = pickle.loads(pickle.dumps(ConfiguredSymmetricPSO(prior=prior)(root, budget=9)))
    return [optimizer.ask().kwargs["x"] for _ in range(2)]


def through_minimize(prior):
    return [t.params["x"] for t in minimize(lambda p: p["x"], LINE, 2, prior=prior).trials]


each_door = pytest.mark.parametrize(
    "door", [through_minimize, through_optuna, through_sklearn, through_nevergrad]
)


@each_door
def test_the_best_of_each_kind_of_source_is_tried_once_at_the_start(door, tmp_path):
    for source in sources(tmp_path):
        assert door(source).count(pytest.approx(0.7)) == 1, source


@each_door
def test_a_prior_that_shares_no_name_lists_both_sets(door):
    with pytest.raises(ValueError, match=r"It has \['lr', 'depth'\], and the search has \['x'\]"):
        door([{"x": 0.5}, {"lr": 0.1, "depth": 3}])


@each_door
@pytest.mark.parametrize(
    ("source", "error", "text"),
    [
        (3, TypeError, "prior takes an Optuna study"),
        (GridSearchCV(Model(), GRID), ValueError, "Fit it first"),
        ("no-such-file.json", FileNotFoundError, "no-such-file"),
    ],
)
def test_what_is_no_prior_is_refused(door, source, error, text):
    with pytest.raises(error, match=text):
        door(source)


@each_door
def test_a_search_with_no_results_is_an_empty_prior(door):
    assert len(door([optuna.create_study(), Optimizer(LINE)])) == 2


def test_a_drifted_space_uses_what_fits():
    old = {"kind": Categorical(["a", "b", "c"]), "n": Int(1, 100), "gone": Float(0, 1)}
    old["mode"] = Categorical(["old", "older"])
    earlier = minimize(lambda p: (p["kind"] != "a") - p["n"] / 100, old, 25, seed=0)
    new = {
        "new": Float(0, 1),
        "kind": Categorical(["d", "c", "b", "a"]),
        "n": Float(2, 50, log=True),
    }
    new["mode"] = Categorical(["new", "newer"])
    found = minimize(lambda p: (p["kind"] != "a") + p["new"], new, 12, prior=earlier, seed=0)
    first = found.trials[0].params
    assert (first["kind"], first["n"]) == ("a", 50)
    assert found.best.value < 0.1


def test_a_hint_for_one_branch_switches_it_on():
    space = {"model": Categorical(range(9)), "depth": Int(1, 9, when={"model": 7})}
    assert Optimizer(space, prior={"depth": 3}).ask().params == {"model": 7, "depth": 3}


def test_estimators_among_choices_are_matched_by_what_they_are():
    def grids():
        tree = {"m": [DecisionTreeClassifier()], "m__max_depth": list(range(1, 30))}
        return [{"m": [DummyClassifier()]}, tree]

    X, pipeline = np.arange(40).reshape(-1, 1) % 8, Pipeline([("m", DummyClassifier())])
    y = X[:, 0] % 2
    earlier = GridSearchCV(pipeline, grids(), cv=2).fit(X, y)
    search = PSOSearchCV(pipeline, grids()[::-1], n_iter=1, cv=2, prior=earlier).fit(X, y)
    assert search.best_params_["m__max_depth"] == earlier.best_params_["m__max_depth"]


def test_nevergrad_reaches_a_hint_far_from_an_unbounded_start():
    root = ng.p.Dict(x=ng.p.Scalar(), act=ng.p.Choice(["relu", "tanh", "gelu"]))
    optimizer = ConfiguredSymmetricPSO(prior={"x": 250.0, "act": "tanh"})(root)
    assert {"x": 250.0, "act": "tanh"} in [optimizer.ask().value for _ in range(2)]


def test_workers_follow_different_hints():
    hints, storage = [{"x": 0.1}, {"x": 0.2}, {"x": 0.3}], optuna.storages.InMemoryStorage()
    options = {"storage": storage, "study_name": "s", "load_if_exists": True}
    workers = [
        optuna.create_study(sampler=SymmetricPSOSampler(seed=0, prior=hints), **options)
        for _ in range(4)
    ]
    trials = [worker.ask() for worker in workers]
    values = [trial.suggest_float("x", 0, 1) for trial in trials]
    assert values[:3] == [0.1, 0.2, 0.3]
    assert len(set(values)) == 4


def test_a_resumed_study_needs_no_prior(earlier, tmp_path):
    options = {"storage": f"sqlite:///{tmp_path}/db", "study_name": "s", "load_if_exists": True}
    sampler = pickle.loads(pickle.dumps(SymmetricPSOSampler(seed=0, prior=earlier)))
    study_of(suggested, 3, sampler, **options)
    resumed = study_of(suggested, 6, SymmetricPSOSampler(seed=0), **options)
    whole = study_of(suggested, 9, SymmetricPSOSampler(seed=0, prior=earlier))
    assert [t.params for t in resumed.trials] == [t.params for t in whole.trials]
    assert whole.best_value < 0.01


def test_a_resumed_or_pickled_search_needs_no_prior(earlier, tmp_path):
    begun = minimize(bowl, SPACE, 3, seed=0, prior=earlier, checkpoint=tmp_path / "search.json")
    whole = minimize(bowl, SPACE, 9, seed=0, prior=earlier).trials
    assert minimize(bowl, SPACE, 9, checkpoint=tmp_path / "search.json").trials == whole
    assert minimize(bowl, pickle.loads(pickle.dumps(begun)), 9).trials == whole


def test_a_prior_given_on_resuming_is_followed(tmp_path):
    minimize(bowl, SPACE, 8, checkpoint=tmp_path / "search.json")
    assert (
        minimize(bowl, SPACE, 9, prior=CENTRE, checkpoint=tmp_path / "search.json").best.value == 0
    )


def test_what_is_kept_of_many_large_searches_is_small(earlier):
    def size(prior):
        return len(pickle.dumps(Optimizer(SPACE, prior=prior)))

    assert size([earlier] * 50) < 7 * size(earlier)


def test_a_study_with_several_objectives_can_be_a_prior():
    def objective(trial):
        x, y = trial.suggest_float("x", 0, 1), trial.suggest_float("y", 0, 1)
        return x + 3 * y, 1 - x + 3 * y

    earlier = study_of(objective, 40, directions=["minimize"] * 2)
    assert Optimizer({"y": Float(0, 1)}, prior=earlier).ask().params["y"] < 0.1
