"""What a checkpoint goes on with, and what it refuses."""

import enum
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from doors import BITS, each_door, each_estimator, estimator, peak, run, x_of
from sklearn.model_selection import KFold
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

from pso_ask_tell import Categorical, Dynamics, Float, Int, Optimizer, Ring, minimize

SPACE = {"x": Float(0, 1)}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "search.json"


def by_x(params):
    return params["x"]


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


@dataclass
class Config:
    depth: int


class Bare:
    def __init__(self, depth):
        self.depth = depth


def times(factor):
    return lambda model, X, y=None: factor * model.score(X)


PAIRS = {
    "estimators": lambda: [SVC(C=1), SVC(C=100)],
    "enums": lambda: list(Colour),
    "paths": lambda: [Path("a"), Path("b")],
    "int and float": lambda: [1, 1.0],
    "int and bool": lambda: [1, True],
    "lambdas": lambda: [lambda x: x, lambda x: -x],
    "closures": lambda: [times(1), times(2)],
    "partials": lambda: [partial(max, 1), partial(max, 2)],
    "ufuncs": lambda: [np.sqrt, np.log],
    "dataclasses": lambda: [Config(1), Config(2)],
    "bare objects": lambda: [(Bare(1),), (Bare(2),)],
    "sets": lambda: [{"a", "b"}, {"a", "c"}],
}


@pytest.mark.parametrize("door", ["minimize", "search"])
@pytest.mark.parametrize("choices", PAIRS.values(), ids=PAIRS)
def test_choices_resume_in_their_order_only(door, choices, path):
    def resumed(n, values):
        return run(door, n=n, space=SPACE | {"other": Categorical(values)}, checkpoint=path)

    resumed(2, choices())
    with pytest.raises(ValueError, match=r"other (choices|param_distributions)"):
        resumed(3, choices()[::-1])
    assert resumed(3, choices()).n_trials == 3


def test_choices_that_trials_have_changed_still_load(path):
    def space():
        return {"model": Categorical([SVC(C=1), SVC(C=2)]), "bare": Categorical([Bare(1), Bare(2)])}

    def objective(params):
        params["model"].fit([[0], [1]], [0, 1])
        params["bare"].depth += 1
        return params["model"].C

    minimize(objective, space(), 4).save(path)
    assert Optimizer.load(path, space=space()).best.params["model"].C == 1


def with_one_at(index):
    return np.eye(1, 5000, index)[0]


def reading_global(weight):
    return eval("lambda model, X, y=None: WEIGHT * model.score(X)", {"WEIGHT": weight})


CHANGES = [
    ("scoring", {"scoring": lambda e, X, y=None: e.score_}, lambda e, X, y=None: -e.score_),
    ("scoring", {"scoring": times(1)}, times(2)),
    ("scoring", {"scoring": reading_global(1)}, reading_global(2)),
    (
        "setting other",
        {"other": FunctionTransformer(lambda X: X)},
        FunctionTransformer(lambda X: -X),
    ),
    ("setting other", {"other": with_one_at(2000)}, with_one_at(2001)),
    ("setting other", {"other": pd.Series(with_one_at(2000))}, pd.Series(with_one_at(2001))),
    ("setting other", {"other": re.compile("a")}, re.compile("b")),
    ("setting other", {"other": np.mean}, np.median),
    ("folds", {"cv": KFold(2)}, KFold(2, shuffle=True, random_state=1)),
]


@each_estimator
@pytest.mark.parametrize(("cause", "options", "changed"), CHANGES)
def test_a_change_to_what_the_scores_depend_on_is_refused_by_name(
    door, cause, options, changed, path
):
    run(door, n=2, checkpoint=path, **options)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=f"with other (estimator )?{cause}"):
        run(door, n=3, checkpoint=path, **dict.fromkeys(options, changed))
    assert path.read_bytes() == before
    assert run(door, n=3, checkpoint=path, **options).n_trials == 3


@each_estimator
def test_other_data_and_other_doors_are_refused(door, path):
    estimator(door, checkpoint=path).fit(BITS)
    with pytest.raises(ValueError, match="with other data"):
        estimator(door, checkpoint=path).fit(BITS / 2)
    with pytest.raises(ValueError, match="another kind of search"):
        run("minimize", checkpoint=path)


@each_estimator
def test_the_estimators_settings_are_not_written_out(door, path):
    run(door, n=1, other="secret key", checkpoint=path)
    assert "secret" not in path.read_text()


def test_the_fingerprints_in_saved_files_do_not_change():
    assert Categorical([Config(1), Colour.RED, len, 3]).fingerprints == (
        "528a4a2c12fe80a4e49db113458a49f9",
        "fa630f83b61cec14085fd830f661ceb5",
        "78cf5aec8786381d2977c29aad7ab154",
        None,
    )


UNCHANGED = """
import sys
import numpy as np
from doors import run, peak
from sklearn.model_selection import KFold
from sklearn.preprocessing import FunctionTransformer
for door in ["search", "selector"]:
    calls = []
    run(
        door,
        lambda x: calls.append(x) or peak(x),
        int(sys.argv[1]),
        other=[set("abcdefgh"), FunctionTransformer(lambda X: X in {"p", "q", "r"})],
        scoring=lambda model, X, y=None: model.score(X),
        cv=KFold(2, shuffle=True, random_state=np.random.RandomState(0)),
        checkpoint=door,
    )
    print(len(calls))
"""


def test_an_unchanged_search_resumes_in_a_new_process(tmp_path):
    for n, fits in [("3", "6"), ("4", "2")]:
        environment = os.environ | {"PYTHONHASHSEED": n, "PYTHONPATH": str(Path(__file__).parent)}
        command = [sys.executable, "-c", UNCHANGED, n]
        output = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        assert output.split() == [fits, fits]


@each_estimator
@pytest.mark.parametrize("make", [lambda: np.random.RandomState(0), lambda: None])
def test_generators_and_fresh_entropy_resume_on_the_same_folds(door, make, path):
    state, data = make(), np.arange(40.0)[:, None] ** 2 * BITS[0]
    search = estimator(
        door,
        n=2,
        seed=state,
        cv=KFold(3, shuffle=True, random_state=state),
        scoring=lambda model, X, y=None: X[0, 0] / X[-1, 0],
        checkpoint=path,
    )
    trials = search.fit(data).set_params(n_iter=4).fit(data).optimizer_.trials
    assert [trial.value for trial in trials] == [pytest.approx(trials[0].value)] * 4


@each_door
@pytest.mark.parametrize(
    "option",
    [
        {"seed": 1},
        {"guide": False},
        {"n_particles": 3},
        {"dynamics": Dynamics(neighbourhood=Ring())},
    ],
    ids=lambda option: next(iter(option)),
)
def test_other_settings_are_refused(door, option, path):
    run(door, n=2, checkpoint=path)
    with pytest.raises(ValueError, match=f"search with (other )?{next(iter(option))}"):
        run(door, n=3, checkpoint=path, **option)


@each_door
def test_settings_that_are_left_out_come_from_the_file(door, path):
    options = {"seed": 7, "n_particles": 3, "dynamics": Dynamics(neighbourhood=Ring())}
    run(door, n=5, checkpoint=path, **options)
    assert run(door, checkpoint=path, seed=None).trials == run(door, **options).trials


def test_an_optimizer_beside_a_file_is_honoured_or_refused(path):
    def warm():
        optimizer = Optimizer(SPACE)
        optimizer.tell({"x": 0.9}, 0.9)
        optimizer.enqueue({"x": 0.125})
        return optimizer

    first = minimize(by_x, warm(), 5, checkpoint=path)
    (again := warm()).enqueue({"x": 0.375})
    assert minimize(by_x, again, 6, checkpoint=path) is again
    assert (again.trials[:5], again.trials[5].params) == (first.trials, {"x": 0.375})
    ahead = minimize(by_x, again, 20).trials
    assert minimize(by_x, again, 21, checkpoint=path).trials[:20] == ahead
    stranger = minimize(by_x, SPACE, 20)
    with pytest.raises(ValueError, match="differs from that of the Optimizer given"):
        minimize(by_x, stranger, 25, checkpoint=path)
    assert (stranger.n_trials, Optimizer.load(path).n_trials) == (20, 21)


@pytest.mark.parametrize("door", ["minimize", "search"])
def test_another_range_goes_on_with_the_history(door, path):
    before = run(door, n=10, space={"x": Int(2, 100)}, checkpoint=path).trials
    assert run(door, n=12, space={"x": Int(1, 100)}, checkpoint=path).trials[:10] == before
    after = run(door, n=14, space={"x": Int(200, 300), "other": Int(0, 1)}, checkpoint=path).trials
    assert [trial.params["x"] >= 200 for trial in after] == [False] * 12 + [True] * 2


@pytest.mark.parametrize("door", ["minimize", "search"])
def test_a_pending_point_that_the_new_range_leaves_out_is_not_run(door, path):
    def work(x):
        assert x < 0.4
        return peak(x)

    with pytest.raises(AssertionError):
        run(door, work, checkpoint=path)
    trials = run(door, work, space={"x": Float(0, 0.3)}, checkpoint=path).trials
    assert [x_of(trial) < 0.4 for trial in trials] == [True] * 12


def test_a_space_that_a_callback_changed_stays_changed(path):
    def narrow(optimizer, trial):
        if trial.number == 3:
            optimizer.change_space({"x": Float(0.5, 2), "y": Int(1, 3)})

    options = {"callbacks": [narrow], "seed": 0}
    minimize(by_x, SPACE, 9, checkpoint=path, **options)
    resumed = minimize(by_x, SPACE, 15, checkpoint=path, **options)
    assert resumed.trials == minimize(by_x, SPACE, 15, **options).trials
