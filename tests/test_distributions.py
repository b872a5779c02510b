"""`param_distributions` means to the search what it means to `RandomizedSearchCV`."""

import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.datasets import load_iris
from sklearn.linear_model import Ridge
from sklearn.model_selection import ParameterSampler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from pso_ask_tell import Bool, Int, Optimizer, PSOSearchCV
from pso_ask_tell.adapters.sklearn.distributions import Grids

X, y = load_iris(return_X_y=True)
ONE_SPLIT = [(np.arange(0, 150, 2), np.arange(1, 150, 2))]


class Toy(BaseEstimator):
    def __init__(self, loss=None, a=0, b=0.3):
        self.loss, self.a, self.b = loss, a, b

    def fit(self, X, y=None):
        return self

    def score(self, X, y=None):
        return -float(self.loss(self.a)) - (self.b - 0.3) ** 2


def searched(estimator, space, n_iter, seed=0, **options):
    options |= {"cv": ONE_SPLIT, "error_score": "raise", "random_state": seed, "refit": False}
    return PSOSearchCV(estimator, space, n_iter=n_iter, **options).fit(X, y)


def tried(values, loss, n_iter, seed=0, **others):
    search = searched(Toy(loss), {"a": values, **others}, n_iter, seed)
    return [params["a"] for params in search.cv_results_["params"]]


@pytest.mark.parametrize("values", [stats.uniform(0, 4), stats.loguniform(1e-3, 1)])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_ends_of_a_continuous_range_are_approached_but_never_proposed(values, sign):
    levels = values.cdf(tried(values, lambda a: sign * values.cdf(a), 15))
    assert 0 < min(np.minimum(levels, 1 - levels)) < 1e-4


@pytest.mark.parametrize(
    ("estimator", "name"), [(SVC(), "C"), (DecisionTreeClassifier(), "min_samples_split")]
)
def test_an_estimator_that_refuses_zero_is_never_given_it(estimator, name):
    for seed in range(3):
        assert searched(estimator, {name: stats.uniform(0, 1)}, 20, seed).best_score_ > 0.9


def test_an_initial_setting_on_an_end_lies_in_the_space():
    search = searched(Toy(abs), {"a": stats.uniform(0, 1)}, 2, initial_params=[{}])
    assert search.best_params_ == {"a": 0}
    assert search.optimizer_.space["a"].low == 0


@pytest.mark.parametrize("values", [range(10_000), np.arange(10_000), range(9_999, -1, -1)])
def test_every_value_of_a_long_list_can_be_proposed(values):
    assert 5 in tried(values, lambda a: abs(a - 5), 40)


def test_a_rare_value_is_proposed():
    values = stats.rv_discrete(values=([1, 2, 7.5], [0.5, 0.5 - 1e-12, 1e-12]))
    assert sorted(tried(values, abs, 5)) == [1, 2, 7.5]
    assert sorted(tried(values(loc=1), abs, 5)) == [2, 3, 8.5]


WEIGHTED = [
    (stats.bernoulli(0.05), 0, 0.95, 1),
    (["a"] * 9 + ["b"], "a", 0.9, "b"),
    (stats.geom(0.5), 1, 0.5, 6),
    (stats.zipf(2), 1, 0.61, 12),
]


@pytest.mark.parametrize(("values", "usual", "share", "rare"), WEIGHTED)
def test_weights_shape_the_scouts(values, usual, share, rare):
    optimizer = Optimizer(Grids({"a": values, "b": stats.uniform()}, []).space, seed=0)
    counts = Counter(candidate.params["a"] for candidate in optimizer.ask_batch(200))
    assert counts[usual] / 200 == pytest.approx(share, abs=0.05)


@pytest.mark.parametrize(("values", "usual", "share", "rare"), WEIGHTED)
def test_weights_hold_while_scores_say_nothing(values, usual, share, rare):
    optimizer = Optimizer(Grids({"a": values, "b": stats.uniform()}, []).space, seed=0)
    seen = [optimizer.tell(optimizer.ask(), 0).params["a"] for _ in range(200)]
    assert seen.count(usual) / 200 == pytest.approx(share, abs=0.1)


def test_weights_lean_on_the_guide_where_a_value_makes_no_difference():
    runs = [tried(stats.bernoulli(0.05), lambda a: 0, 60, s, b=stats.uniform()) for s in range(3)]
    assert np.median(np.sum(runs, axis=1)) < 22


@pytest.mark.parametrize(("values", "usual", "share", "rare"), WEIGHTED)
def test_results_overrule_weights(values, usual, share, rare):
    def loss(a):
        return a != rare if isinstance(a, str) else abs(np.log((a + 1) / (rare + 1)))

    assert Counter(tried(values, loss, 40, b=stats.uniform())).most_common(1)[0][0] == rare


@pytest.mark.parametrize(
    ("values", "kind", "low", "high"),
    [
        (stats.norm(1e20, 1e18), float, 9e19, 1.1e20),
        (stats.uniform(0.5, 0), float, 0.5, 0.5),
        (stats.norm(3, 0), float, 3, 3),
        (stats.randint(0, 2**62), int, 0, 2**62 - 1),
        (stats.randint(2**62, 2**62 + 3), int, 2**62, 2**62 + 2),
        (range(1, 2**62, 2), int, 1, 2**62 - 1),
        (stats.zipf(1.1), int, 1, 2**63),
    ],
)
def test_extreme_distributions_give_their_own_values(values, kind, low, high):
    seen = tried(values, lambda a: -np.log(float(a + 1)), 12)
    assert all(isinstance(a, kind) and low <= a <= high for a in seen)
    assert len(set(seen)) == (min(high - low + 1, 12))


def test_each_element_of_an_array_is_searched():
    space = [{"a": stats.uniform([0, 10], scale=[1, 2])}, {"b": [9]}]
    estimator = Toy(lambda a: np.sum((np.array([0.2, 11.5]) - a) ** 2))
    search = searched(estimator, space, 40, initial_params=[{"a": np.array([1, 10])}])
    assert search.cv_results_["params"][0]["a"].tolist() == [1, 10]
    assert search.optimizer_.search.outside == {}
    assert search.best_params_["a"] == pytest.approx([0.2, 11.5], abs=0.03)


def test_a_condition_that_can_never_hold_is_refused():
    with pytest.raises(ValueError, match="'b' can never be active"):
        searched(Toy(abs), {"a": Int(1, 6), "b": Bool(when={"a": Int(10, 20)})}, 1)


@pytest.mark.parametrize(
    ("depths", "special", "n_iter"), [([None, 2, 4, 8, 16, 32], None, 10), ([-1, 3, 5, 8], -1, 30)]
)
def test_a_special_value_of_a_short_list_is_always_fitted(depths, special, n_iter):
    losses = [lambda a: (a or 64) ** 2, lambda a: -(a or 0), lambda a: 0]
    for seed in range(9):
        assert special in tried(depths, losses[seed % 3], n_iter, seed, b=stats.uniform())


def random_distribution(rng):
    loc, scale = rng.normal() * 10 ** rng.uniform(-3, 6), 10 ** rng.uniform(-3, 6)
    count, chance = int(rng.integers(2, 40)), rng.uniform(0.05, 0.95)
    makers = [
        lambda: stats.uniform(loc, scale),
        lambda: stats.loguniform(scale, scale * count),
        lambda: stats.norm(loc, scale),
        lambda: stats.expon(loc, scale),
        lambda: stats.beta(3 * chance + 0.5, 2),
        lambda: stats.randint(int(loc), int(loc + scale) + 2),
        lambda: stats.poisson(scale),
        lambda: stats.geom(chance),
        lambda: stats.binom(count, chance, loc=count),
        lambda: stats.rv_discrete(values=(np.arange(count) / 4, rng.dirichlet([0.3] * count))),
        lambda: rng.geometric(chance, count).tolist(),
        lambda: range(int(loc), int(loc + scale) + 1, count),
    ]
    return makers[rng.integers(len(makers))]()


def can_draw(values, value):
    if hasattr(values, "pmf"):
        return values.pmf(value) > 0
    return 0 < values.cdf(value) < 1 if hasattr(values, "cdf") else value in values


@pytest.mark.parametrize("seed", range(15))
def test_random_spaces_are_read_as_the_host_reads_them(seed):
    rng = np.random.default_rng(seed)
    space = {name: random_distribution(rng) for name in "abc"} | {"d": stats.uniform()}
    theirs = list(ParameterSampler(space, 300, random_state=seed))
    grids = Grids(space, [])
    optimizer = Optimizer(grids.space, seed=seed)
    scouts = [grids.settings(c.params) for c in Optimizer(grids.space, seed=seed).ask_batch(150)]
    for _ in range(15):  # a slope drives the search to the ends
        candidate = optimizer.ask()
        optimizer.tell(candidate, (-1) ** seed * np.arcsinh(list(candidate.params.values())).sum())
    led = [grids.settings(trial.params) for trial in optimizer.trials]
    for name, values in space.items():
        ours, hosts = ([point[name] for point in points] for points in (scouts, theirs))
        assert stats.ks_2samp(ours, hosts, method="asymp").statistic < 0.2
        assert np.array(ours).dtype.kind == np.array(hosts).dtype.kind
        assert all(can_draw(values, point[name]) for point in led)


def first_release_search(checkpoint, n_iter=14):
    """The fixture is this search's checkpoint, written by release 0.1.0."""
    space = {
        "alpha": stats.uniform(0, 400),
        "max_iter": stats.geom(0.3),
        "random_state": range(4100),
        "tol": np.array([1e-4, 1e-3, 1e-3, 1e-2]),
        "solver": ["svd", "svd", "cholesky"],
    }
    options = {"n_iter": n_iter, "cv": 2, "random_state": 0, "checkpoint": checkpoint}
    return PSOSearchCV(Ridge(), space, **options).fit(X[:, :3], X[:, 3])


def test_a_checkpoint_with_the_first_releases_reading_of_distributions_goes_on(tmp_path):
    fixtures = Path(__file__).parent / "fixtures"
    path = shutil.copy(fixtures / "distributions-format-1.json", tmp_path)
    expected = (fixtures / "distributions-format-1.txt").read_text()
    for n_iter in (16, 18):
        results = first_release_search(path, n_iter).cv_results_
        assert len(results["params"]) == n_iter
        assert repr(results["params"][:14]) == expected
        assert 0 in results["param_alpha"][:14]
        assert 0 not in results["param_alpha"][14:]
