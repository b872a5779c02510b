import math

import matplotlib.pyplot as plt
import numpy as np
import optuna
import pytest
from PIL import Image
from sklearn.base import BaseEstimator

import pso_ask_tell as pso
from pso_ask_tell import plot

KINDS = ["plain", "$5 or $6", None]
SPACE = {"rate": pso.Float(1e-4, 1, log=True), "kind": pso.Categorical(KINDS)}


def score(rate, kind):
    return -abs(math.log10(rate) + 3) - (kind is None)


class Model(BaseEstimator):
    def __init__(self, rate=1, kind=None):
        self.rate, self.kind = rate, kind

    def fit(self, X):
        return self

    def score(self, X):
        return score(self.rate, self.kind)


@pytest.fixture(scope="module", params=["optimizer", "search", "study"])
def run(request):
    """A search, and its values in order."""
    if request.param == "optimizer":
        optimizer = pso.minimize(lambda p: score(**p), SPACE, 14, direction="maximize", seed=0)
        return optimizer, [trial.value for trial in optimizer.trials]
    if request.param == "search":
        search = pso.PSOSearchCV(Model(), SPACE, n_iter=14, cv=2, random_state=0).fit(np.eye(4))
        return search, list(search.cv_results_["mean_test_score"])
    study = optuna.create_study(direction="maximize", sampler=pso.SymmetricPSOSampler(seed=0))
    study.optimize(
        lambda t: score(
            t.suggest_float("rate", 1e-4, 1, log=True), t.suggest_categorical("kind", KINDS)
        ),
        14,
    )
    return study, [trial.value for trial in study.trials]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_progress(run):
    ax = plot.plot_progress({"first": run[0], "second": run[0]})
    assert ax.lines[1].get_ydata() == pytest.approx(np.maximum.accumulate(run[1]))
    assert [text.get_text() for text in ax.get_legend().texts] == ["first", "second"]


def test_parameters_have_log_axes_and_literal_labels(run):
    rate, kind, _ = plot.plot_parameters(run[0]).axes
    assert rate.get_xscale() == "log"
    assert rate.collections[0].get_offsets()[:, 1].tolist() == pytest.approx(run[1])
    assert [label.get_text() for label in kind.get_xticklabels()] == [
        "plain",
        r"\$5 or \$6",
        "None",
    ]


def test_paths_visit_every_trial_once(run, tmp_path):
    paths = plot.plot_paths(run[0], "rate", "kind").lines[:-1:2]
    assert sum(len(path.get_xdata()) for path in paths) == 14
    plot.animate_paths(run[0], "rate", "kind").save(tmp_path / "paths.gif", writer="pillow", dpi=30)
    with Image.open(tmp_path / "paths.gif") as gif:
        assert gif.n_frames == 14


def test_spread_and_inertia():
    dynamics = pso.Dynamics(inertia=pso.LinearInertia(2, 0.8, 0.4))
    optimizer = pso.minimize(
        lambda p: p["x"], {"x": pso.Float(0, 1)}, 9, dynamics=dynamics, n_particles=3
    )
    spread, inertia = (ax.lines[0].get_ydata() for ax in plot.plot_swarm(optimizer).axes)
    assert inertia[[0, 2, 5, 8]] == pytest.approx([0.8, 0.6, 0.4, 0.4])
    assert spread[-1] == pytest.approx(np.std([p.position["x"] for p in optimizer.particles]))


def test_pareto_front():
    optimizer = pso.Optimizer({"x": pso.Int(0, 3)}, direction=["minimize", "maximize"])
    optimizer.tell_batch([{"x": x} for x in range(4)], [(1, 1), (2, 3), (3, 2), math.nan])
    assert plot.plot_pareto_front(optimizer).collections[1].get_offsets().tolist() == [
        [1, 1],
        [2, 3],
    ]


def test_what_cannot_be_drawn_is_explained(run):
    for call, message in [
        (lambda: plot.plot_progress(pso.Optimizer(SPACE)), "nothing to draw"),
        (lambda: plot.plot_progress(pso.PSOSearchCV(Model(), SPACE)), "fitted PSOSearchCV"),
        (lambda: plot.plot_paths(run[0], "rate", "size"), "no parameter 'size'"),
        (lambda: plot.plot_pareto_front(run[0]), "several objectives"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            call()
