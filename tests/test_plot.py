import math
from itertools import pairwise

import matplotlib.pyplot as plt
import numpy as np
import optuna
import pytest
from PIL import Image
from scipy.stats import loguniform
from sklearn.base import BaseEstimator
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, RandomizedSearchCV

import pso_ask_tell as pso
from pso_ask_tell import plot

KINDS = ["plain", "$5 or $6", None]
SPACE = {"rate": pso.Float(1e-4, 1, log=True), "kind": pso.Categorical(KINDS)}


def score(rate, kind):
    return -abs(math.log10(rate) + 3) - (kind is None)


class Model(BaseEstimator):
    def __init__(self, rate=1, kind=None):
        self.rate, self.kind = rate, kind

    def fit(self, X, y=None):
        return self

    def score(self, X, y=None):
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


def points(scatter):
    return np.ma.compress_rows(np.ma.masked_invalid(scatter.get_offsets()))


def texts(labels):
    return [label.get_text() for label in labels]


def test_progress(run):
    ax = plot.plot_progress({"_first": run[0], "$2$": run[0]})
    assert ax.lines[1].get_ydata() == pytest.approx(np.maximum.accumulate(run[1]))
    assert points(ax.collections[0]) == pytest.approx(np.array([*enumerate(run[1], 1)]))
    assert texts(ax.get_legend().texts) == ["_first", r"\$2\$"]


def test_progress_against_seconds(run):
    source = run[0]
    if isinstance(source, optuna.Study):
        seconds = [trial.duration.total_seconds() for trial in source.trials]
    else:
        seconds = [trial.duration for trial in getattr(source, "optimizer_", source).trials]
    line = plot.plot_progress(source, against="seconds").lines[0]
    assert line.get_xdata() == pytest.approx(np.cumsum(seconds))


def test_a_function_of_cost_sees_the_user_s_values(run):
    seen = []
    ax = plot.plot_progress(run[0], against=lambda trial: seen.append(trial.params["kind"]) or 2)
    assert set(seen) == set(KINDS)
    assert ax.lines[0].get_xdata()[-1] == 28


def test_progress_against_told_costs():
    optimizer = pso.Optimizer({"x": pso.Int(0, 3)})
    for x, cost in enumerate([5, None, 2]):
        optimizer.tell({"x": x}, -x, cost=cost)
    assert plot.plot_progress(optimizer, against="cost").lines[0].get_xdata().tolist() == [5, 5, 7]


@pytest.mark.parametrize(
    "search",
    [
        RandomizedSearchCV(
            Model(), {"rate": loguniform(1e-4, 1), "kind": KINDS}, cv=2, random_state=0
        ),
        GridSearchCV(Model(), [{"rate": [1e-4, 1e-3, 1]}, {"kind": KINDS}], cv=2),
    ],
    ids=["randomized", "grid"],
)
def test_any_fitted_search_is_drawn(search):
    results = search.fit(np.eye(4)).cv_results_
    scores, seconds = results["mean_test_score"], results["mean_fit_time"]
    line = plot.plot_progress(search, against="seconds").lines[0]
    assert line.get_ydata() == pytest.approx(np.maximum.accumulate(scores))
    assert line.get_xdata() == pytest.approx(2 * np.cumsum(seconds + results["mean_score_time"]))
    ax = plot.plot_parameters(search, ["rate"]).axes[0]
    best = search.best_params_["rate"] if isinstance(search, RandomizedSearchCV) else 1  # a place
    assert ax.lines[0].get_xydata() == pytest.approx(np.array([[best, search.best_score_]]))
    with pytest.raises(TypeError, match="no swarm"):
        plot.plot_swarm(search)


def test_only_the_last_round_of_a_halving_search_counts():
    grid = {"rate": [1e-4, 1e-3, 1e-2, 1]}
    search = HalvingGridSearchCV(Model(), grid, factor=2, cv=2).fit(np.eye(32), np.arange(32))
    bests = plot.plot_progress(search).lines[0].get_ydata()
    assert np.isnan(bests[:-1]).all()
    assert bests[-1] == search.best_score_


@pytest.mark.parametrize("sign", [1, -1])
def test_a_blow_up_goes_on_the_edge(sign):
    optimizer = pso.Optimizer(
        {"x": pso.Int(0, 8)}, direction="minimize" if sign > 0 else "maximize"
    )
    optimizer.tell_batch([{"x": x} for x in range(9)], sign * np.array([*range(8), 1e9]))
    for ax, place in (
        (plot.plot_progress(optimizer), 9),
        (plot.plot_parameters(optimizer).axes[0], 8),
    ):
        assert 7 < max(map(abs, ax.get_ylim())) < 9
        assert points(ax.collections[1])[:, 0].tolist() == [place]


@pytest.fixture(params=["optimizer", "study"])
def trainings(request):
    """Three trials. The second is stopped after two of the five steps."""
    curves = [[9, 7, 6, 5, 5], [9, 8], [8, 6, 5, 4, 3]]
    optimizer = pso.Optimizer({"x": pso.Float(0, 1)}, seed=0)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    for curve in curves:
        candidate, trial = optimizer.ask(), study.ask()
        trial.suggest_float("x", 0, 1)
        for step, value in enumerate(curve):
            optimizer.report(candidate, value, step)
            trial.report(value, step)
        if len(curve) < 5:
            optimizer.tell(candidate, value, pruned_at=step)
            study.tell(trial, state=optuna.trial.TrialState.PRUNED)
        else:
            optimizer.tell(candidate, value)
            study.tell(trial, value)
    return optimizer if request.param == "optimizer" else study


def test_learning_curves_show_where_each_was_stopped(trainings):
    ax = plot.plot_learning_curves(trainings)
    finished, stopped, crosses = ax.collections
    assert [curve[-1].tolist() for curve in finished.get_segments()] == [[4, 5], [4, 3]]
    assert [curve.tolist() for curve in stopped.get_segments()] == [[[0, 9], [1, 8]]]
    assert points(crosses).tolist() == [[1, 8]]
    assert ax.lines[0].get_ydata().tolist() == [8, 6, 5, 4, 3]


def test_a_stopped_trial_costs_its_steps_and_has_no_value(trainings):
    line = plot.plot_progress(trainings, against="steps").lines[0]
    assert line.get_xydata().tolist() == [[5, 5], [7, 5], [12, 3]]
    dots, crosses = plot.plot_parameters(trainings).axes[0].collections
    assert (len(points(dots)), len(points(crosses))) == (2, 1)


@pytest.mark.parametrize(
    ("parameter", "labels"),
    [
        (pso.Float(0.005, 0.5, log=True), {"0.01", "0.1"}),
        (pso.Float(0.9, 0.999, log=True), {"0.9", "1"}),
        (pso.Float(1e-30, 1, log=True), {"1"}),
        (pso.Float(-1e-5, 1e-5), {"0", "1e−5"}),
        (pso.Int(10, 60, log=True), {"10", "20", "50"}),
        (pso.Int(1, 3), {"1", "2", "3"}),
        (pso.Int(0, 200_000), {"100000"}),
    ],
)
def test_an_axis_spans_its_range_with_plain_labels_that_do_not_touch(parameter, labels):
    optimizer = pso.Optimizer({"x": parameter, "y": pso.Float(0, 1)})
    optimizer.tell({"x": parameter.high, "y": 0.5}, 1)
    for ax in plot.plot_parameters(optimizer).axes[0], plot.plot_paths(optimizer, "x", "y"):
        ax.figure.draw_without_rendering()
        low, high = ax.get_xlim()
        assert low < parameter.low < parameter.high < high
        shown = ax.get_xticklabels(which="both")
        assert len(shown) >= 3
        assert labels <= set(texts(shown))
        assert all(a.x1 < b.x0 for a, b in pairwise(t.get_window_extent() for t in shown))


def test_parameters_have_log_axes_and_literal_labels(run):
    rate, kind, _ = plot.plot_parameters(run[0]).axes
    assert rate.get_xscale() == "log"
    assert rate.collections[0].get_offsets()[:, 1].tolist() == pytest.approx(run[1])
    assert texts(kind.get_xticklabels()) == ["plain", r"\$5 or \$6", "None"]
    assert rate.lines[0].get_xydata().tolist() == [
        points(rate.collections[0])[np.argmax(run[1])].tolist()
    ]


def test_importances_are_bars_from_the_top_down(run):
    shares, ax = plot.parameter_importances(run[0]), plot.plot_importances(run[0])
    assert texts(ax.get_yticklabels()) == list(shares) == ["rate", "kind"]
    assert [bar.get_width() for bar in ax.patches] == list(shares.values())


def test_the_least_of_many_importances_share_a_bar():
    space = {f"x{i}": pso.Float(0, 1) for i in range(22)}
    ax = plot.plot_importances(pso.minimize(lambda p: p["x7"], space, 30, guide=False, seed=0))
    assert texts(ax.get_yticklabels())[::19] == ["x7", "3 others"]
    assert sum(bar.get_width() for bar in ax.patches) == pytest.approx(1)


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


def test_a_constant_inertia_gets_no_panel(run):
    assert [ax.get_ylabel() for ax in plot.plot_swarm(run[0]).axes] == ["spread"]


def test_pareto_front():
    optimizer = pso.Optimizer({"x": pso.Int(0, 3)}, direction=["minimize", "maximize"])
    optimizer.tell_batch([{"x": x} for x in range(4)], [(1, 1), (2, 3), (3, 2), math.nan])
    assert plot.plot_pareto_front(optimizer).collections[1].get_offsets().tolist() == [
        [1, 1],
        [2, 3],
    ]


@pytest.mark.parametrize("values", [[math.nan] * 3, [1, 1, 1], [1, math.inf, 0]], ids=str)
def test_failures_and_ties_are_drawn(values):
    optimizer = pso.Optimizer({"x": pso.Float(0, 1), "fixed": pso.Int(2, 2)}, seed=0)
    for value in values:
        optimizer.report(candidate := optimizer.ask(), value, 0)
        optimizer.tell(candidate, value)
    figure = plot.plot_parameters(optimizer, ["x", "fixed"])
    for drawn in figure, plot.plot_progress(optimizer), plot.plot_learning_curves(optimizer):
        drawn.figure.draw_without_rendering()
    assert len(points(figure.axes[0].collections[0])) == np.isfinite(values).sum()


def test_what_cannot_be_drawn_is_explained(run):
    for call, message in [
        (lambda: plot.plot_progress(pso.Optimizer(SPACE)), "nothing to draw"),
        (lambda: plot.plot_progress(pso.PSOSearchCV(Model(), SPACE)), "fitted PSOSearchCV"),
        (lambda: plot.plot_paths(run[0], "rate", "size"), "no parameter 'size'"),
        (lambda: plot.plot_pareto_front(run[0]), "several objectives"),
        (lambda: plot.plot_progress([1, 2]), "Expected an Optimizer"),
        (lambda: plot.plot_progress({}), "nothing to draw"),
        (lambda: plot.plot_progress(run[0], against="hours"), "against must be one of"),
        (lambda: plot.plot_progress(run[0], against="steps"), "report its steps"),
        (lambda: plot.plot_progress(run[0], against="cost"), "with cost="),
        (lambda: plot.plot_progress(run[0], objective=1), "objective must be at most 0"),
        (lambda: plot.plot_parameters(run[0], "rate"), "must be a list"),
        (lambda: plot.plot_learning_curves(run[0]), "report"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            call()
