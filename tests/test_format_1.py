"""What users stored with the first release opens whole, and goes on."""

import pickle
import runpy
import shutil
from pathlib import Path

import joblib
import optuna
import pytest
from sklearn.base import clone

from pso_ask_tell import Optimizer, SymmetricPSO, minimize

FOLDER = Path(__file__).parent / "fixtures" / "format-1"
MADE = runpy.run_path(str(FOLDER / "write.py"))
X, y = MADE["X"], MADE["y"]
EXPECTED = dict(line.split(": ", 1) for line in (FOLDER / "expected.txt").read_text().splitlines())

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(params=["as stored", "stored again"])
def load(request):
    def load(name):
        stored = joblib.load(FOLDER / name)
        return stored if request.param == "as stored" else pickle.loads(pickle.dumps(stored))

    return load


def assert_is_whole(optimizer):
    assert repr(optimizer.records()[:12]) == EXPECTED["optimizer"]
    assert repr(optimizer.seed) == EXPECTED["seed"]


def test_a_pickled_optimizer(load):
    optimizer = load("optimizer.joblib")
    assert_is_whole(optimizer)
    assert repr([(c.number, c.params) for c in optimizer.pending]) == EXPECTED["pending"]
    assert minimize(MADE["loss"], optimizer, 15).trials[13].params["n"] == 4


def test_a_checkpoint_of_minimize(tmp_path):
    path = shutil.copy(FOLDER / "minimize.json", tmp_path)
    for n_trials in (14, 15):
        optimizer = minimize(MADE["loss"], MADE["SPACE"], n_trials, checkpoint=path)
        assert_is_whole(optimizer)
        assert repr([(12, optimizer.trials[12].params)]) == EXPECTED["pending"]
    assert Optimizer.load(path, space=MADE["SPACE"]).n_trials == 15


def assert_has_the_results(search):
    assert repr(search.cv_results_["params"][:12]) == EXPECTED["params"]
    assert repr(search.cv_results_["mean_test_score"][:12].tolist()) == EXPECTED["scores"]


def test_a_fitted_search(load):
    search = load("search.joblib")
    assert_has_the_results(search)
    assert repr(search.optimizer_.records()) == EXPECTED["search"]
    assert search.score(X, y) > 0.99
    assert "batch_size=1" in repr(search)
    assert clone(search).fit(X, y).best_score_ == search.fit(X, y).best_score_ > 0.99


def test_a_checkpoint_of_a_search(tmp_path):
    path = shutil.copy(FOLDER / "search.json", tmp_path)
    with pytest.raises(ValueError, match="with other data"):
        MADE["search"](checkpoint=path).fit(X + 1, y)
    for n_iter in (12, 14, 15):
        search = MADE["search"](checkpoint=path, n_iter=n_iter).fit(X, y)
        assert_has_the_results(search)
        assert [trial.params for trial in search.optimizer_.trials] == search.cv_results_["params"]
        assert [trial.number for trial in search.optimizer_.trials] == list(range(n_iter))


def test_a_fitted_selector(load):
    selector = load("selector.joblib")
    assert repr(selector.get_support().tolist()) == EXPECTED["support"]
    assert (selector.transform(X) == X[:, [1, 4]]).all()
    assert "max_features=2" in repr(selector)
    assert (clone(selector).fit(X, y).scores_ == selector.fit(X, y).scores_).all()


def test_a_sampler(load):
    sampler = load("sampler.joblib")
    settings = sampler.settings
    assert (settings.seed, settings.n_particles, settings.allow_repeats) == (5, 4, True)
    study = optuna.create_study(sampler=sampler)
    study.optimize(lambda trial: trial.suggest_float("x", 0, 1), 12)
    assert all("pso_ask_tell" in trial.system_attrs for trial in study.trials)


def test_a_nevergrad_dump_with_an_ask_pending(tmp_path):
    SymmetricPSO.load(FOLDER / "nevergrad.pkl").dump(tmp_path / "again.pkl")
    for path in (FOLDER / "nevergrad.pkl", tmp_path / "again.pkl"):
        host = SymmetricPSO.load(path)
        assert repr(host.core.records()) == EXPECTED["nevergrad"]
        assert repr(host.core.space) == EXPECTED["nevergrad space"]
        assert len(host.core.pending) == 1
        host.tell(pickle.loads((FOLDER / "nevergrad-candidate.pkl").read_bytes()), 1.0)
        assert (host.core.n_trials, host.core.pending) == (26, [])
        host.budget = 90
        assert host.minimize(lambda p: -min(p["x"], 500)).value["x"] > 110  # the range grows on


def test_a_pickle_from_a_later_release_is_refused_by_name():
    state = minimize(MADE["loss"], MADE["SPACE"], 1).__getstate__() | {"format_version": 99}
    with pytest.raises(ValueError, match=r"version 99.*Upgrade"):
        Optimizer.__new__(Optimizer).__setstate__(state)
