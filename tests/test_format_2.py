"""What users stored with release 0.2.0 opens whole, and goes on."""

import runpy
import shutil
from pathlib import Path

import joblib
import optuna
import pytest
from sklearn.base import clone

from pso_ask_tell import Optimizer, SymmetricPSO, minimize

FOLDER = Path(__file__).parent / "fixtures" / "format-2"
MADE = runpy.run_path(str(FOLDER / "write.py"))
X, y, contents = MADE["X"], MADE["y"], MADE["contents"]
EXPECTED = dict(line.split(": ", 1) for line in (FOLDER / "expected.txt").read_text().splitlines())

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture
def copy_of(tmp_path):
    return lambda name: shutil.copy(FOLDER / name, tmp_path)


@pytest.mark.parametrize(
    ("load", "name"), [(Optimizer.load, "optimizer.json"), (joblib.load, "optimizer.joblib")]
)
def test_an_optimizer_with_a_trial_under_way(load, name):
    optimizer = load(FOLDER / name)
    assert repr(contents(optimizer)) == EXPECTED["trials"]
    assert repr([(c.number, c.params) for c in optimizer.pending]) == EXPECTED["pending"]
    optimizer.report(12, 0.4, 2)
    assert optimizer.tell(12, 0.4).curve == ((1, 0.5), (2, 0.4))


def test_a_checkpoint_of_minimize(copy_of):
    options = MADE["OPTIONS"] | {"checkpoint": copy_of("minimize.json")}
    optimizer = minimize(MADE["train"], MADE["SPACE"], 14, **options)
    assert repr(contents(optimizer)) == EXPECTED["trials"]
    assert optimizer.n_trials == 14


def test_a_fitted_search_and_its_checkpoint(copy_of):
    fitted = joblib.load(FOLDER / "search.joblib")
    resumed = MADE["search"](checkpoint=copy_of("search.json"), n_iter=14).fit(X, y)
    for search in fitted, resumed:
        assert repr(search.cv_results_["params"][:12]) == EXPECTED["params"]
        assert repr(search.cv_results_["mean_test_score"][:12].tolist()) == EXPECTED["scores"]
    assert resumed.optimizer_.n_trials == 14
    assert clone(fitted).set_params(checkpoint=None).fit(X, y).best_score_ > 0.98


def test_lambdas_among_choices_are_known_though_python_compiles_them_anew():
    optimizer = Optimizer.load(FOLDER / "lambdas.json", space=MADE["WITH_LAMBDAS"])
    assert [(t.params["shape"](3), t.value) for t in optimizer.trials] in (
        [(4, 4), (6, 6)],
        [(6, 6), (4, 4)],
    )


def test_a_scorer_from_another_python_is_taken_on_trust_once(copy_of):
    path = copy_of("lambda-search.json")
    with pytest.raises(ValueError, match="with other data"):
        MADE["scored_by_a_lambda"](checkpoint=path).fit(X + 1, y)
    with pytest.warns(UserWarning, match="your code in the scoring cannot be compared"):
        search = MADE["scored_by_a_lambda"](checkpoint=path, n_iter=13).fit(X, y)
    stored = Optimizer.load(FOLDER / "lambda-search.json").trials
    assert search.cv_results_["params"][:12] == [trial.params for trial in stored]
    with pytest.raises(ValueError, match="with other scoring"):
        MADE["search"](checkpoint=path, scoring=lambda model, X, y: 0).fit(X, y)


def test_a_fitted_selector_and_its_checkpoint(copy_of):
    resumed = MADE["selector"](checkpoint=copy_of("selector.json"), n_iter=14).fit(X, y)
    for selector in joblib.load(FOLDER / "selector.joblib"), resumed:
        assert repr(selector.scores_[:12].tolist()) == EXPECTED["subsets"]
        assert (selector.transform(X) == X[:, [1, 4]]).all()


def test_a_study_with_its_sampler_and_pruner(copy_of):
    parts = joblib.load(FOLDER / "sampler-and-pruner.joblib")
    storage = MADE["storage"](copy_of("study.journal"))
    study = optuna.load_study(study_name="kept", storage=storage, **parts)
    study.optimize(MADE["objective"], 6)
    assert parts["sampler"].settings.seed == 3
    assert len({trial.params["x"] for trial in study.trials}) == 18
    assert study.best_params["x"] == pytest.approx(0.3, abs=0.06)


def test_a_nevergrad_dump():
    host = SymmetricPSO.load(FOLDER / "nevergrad.pkl")
    assert repr(contents(host.core)) == EXPECTED["nevergrad"]
    host.budget = 40
    assert host.minimize(lambda p: abs(p["x"] - 4)).value["x"] == pytest.approx(4, abs=0.2)
