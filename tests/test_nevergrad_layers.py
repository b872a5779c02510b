"""Any stack of Nevergrad's layers is searched, and loose bounds cost little."""

import pickle

import nevergrad as ng
import numpy as np
import pytest

from pso_ask_tell import SymmetricPSO

p = ng.p
pytestmark = pytest.mark.filterwarnings("ignore:Bounds are")


def run(parameter, loss, budget, kind=SymmetricPSO, seed=0):
    """The optimizer, and every value that it tried."""
    parameter, tried = parameter.copy(), []
    parameter.random_state = np.random.RandomState(seed)
    optimizer = kind(parameter, budget)
    optimizer.minimize(lambda x: tried.append(x) or loss(x))
    return optimizer, tried


def distance_to(target):
    return lambda x: float(np.linalg.norm(np.subtract(x, target)))


def pair():
    return p.Array(init=np.zeros(2))


@pytest.mark.parametrize(
    ("make", "target", "tolerance"),
    [
        (lambda: pair().set_bounds(-1e6, 1e6), 1, 0.01),
        (lambda: pair().set_bounds(-1e6, 1e6), [7e5, -2e5], 1e3),
        (lambda: pair().set_bounds(-500, 500, full_range_sampling=False), 1, 0.002),
        (lambda: pair().set_bounds(-1e6, 1e6, method="constraint"), 1, 0.01),
        (lambda: pair().set_bounds(-1e6, 40, full_range_sampling=False), 40, 1e-6),
        (lambda: 1e-4 * pair(), [1e-4, -2e-4], 1e-6),
        (lambda: 1e4 * pair(), [1e4, -2e4], 100),
        (lambda: pair() * np.array([0.0, -2.0]), [0, 3], 0.01),
        (lambda: -p.Log(lower=1e-3, upper=1), -0.01, 2e-4),
        (lambda: p.Log(lower=1e-3, upper=1) - 0.5, -0.49, 2e-4),
        (lambda: -p.Scalar(init=1, lower=0), -7, 0.01),
        (lambda: p.Scalar(lower=-1, upper=3) ** 2, 0.25, 0.01),
        (lambda: 1 / p.Scalar(lower=1, upper=10), 0.2, 0.002),
        (lambda: (0.5 ** pair()).set_bounds(1e-3, 10), [0.1, 4], 0.05),
        (lambda: pair() % 50, [30, 10], 0.1),
        (lambda: (8 * p.Scalar(lower=1, upper=4)).set_integer_casting(), 19, 0),
        (lambda: p.Scalar(lower=0, upper=2**62).set_integer_casting(), 2.0**60, 2.0**54),
        (lambda: p.Scalar(lower=1e13, upper=1e13 + 8), 1e13 + 2, 0.02),
        (lambda: p.Angles(shape=(2,)), [2.5, -1], 0.02),
        (lambda: p.Angles(init=[10.0], deg=True, bound_method="arctan"), -120, 2),
    ],
)
def test_the_optimum_is_found_through_any_layers(make, target, tolerance):
    optimizer, tried = run(make(), distance_to(target), 60)
    assert np.isfinite(tried).all()
    np.testing.assert_allclose(optimizer.recommend().value, target, rtol=0, atol=tolerance)


@pytest.mark.parametrize("whole", [True, False])
def test_full_range_sampling_decides_whether_far_places_are_seen(whole):
    def loss(x):  # a small bowl at the start, and a deeper valley far away
        return min(float(x @ x), 1e4) if x[0] < 1e5 else -1.0

    optimizer, tried = run(pair().set_bounds(-1e6, 1e6, full_range_sampling=whole), loss, 40)
    assert (optimizer.recommend().loss == -1) == whole
    recorded = [list(trial.params.values()) for trial in optimizer.core.trials]
    np.testing.assert_allclose(recorded, tried, atol=1e-5)
    assert pickle.loads(pickle.dumps(optimizer)).ask().value == pytest.approx(optimizer.ask().value)


def test_a_far_suggestion_widens_the_range_only_if_it_leads():
    optimizer, _ = run(p.Scalar(), distance_to(1), 10)
    for loss, is_inside in (1e12, False), (-1.0, True):
        optimizer.tell(optimizer.parametrization.spawn_child(1e6), loss)
        assert list(optimizer.core.trials[-1].params.values()) == [1e6]
        assert (optimizer.core.space["[0]"].high > 1e6) == is_inside


def random_numbers(rng):
    low = rng.uniform(0.1, 2)
    high = low * rng.uniform(4, 50)
    method = rng.choice(["bouncing", "clipping", "tanh", "arctan", "constraint"])
    starts = [
        lambda: p.Scalar(init=low),
        lambda: p.Scalar(lower=low, upper=high),
        lambda: p.Scalar(init=high, lower=low),
        lambda: p.Log(lower=low, upper=high),
        lambda: p.Log(init=low),
        lambda: pair() % high,
        lambda: p.Array(shape=(1, 2), lower=-high, upper=high),
        lambda: pair().set_bounds(-high, high, method=method),
    ]
    operations = [
        lambda x: x * rng.choice([-1, 1]).item() * 10 ** rng.uniform(-4, 4),
        lambda x: x + rng.normal(),
        lambda x: x**3,
    ]
    kind = rng.integers(len(starts))
    parameter = starts[kind]()
    if kind == len(starts) - 1 and method == "constraint":  # it checks the final value
        return parameter
    for index in rng.integers(len(operations), size=rng.integers(3)):
        parameter = operations[index](parameter)
    return parameter


def flat(value):
    return np.concatenate([np.ravel(part) for part in value]).astype(float)


@pytest.mark.parametrize("seed", range(12))
def test_on_a_random_parametrization_it_keeps_up_with_the_host(seed):
    rng = np.random.default_rng(seed)
    choice = (p.Choice, p.TransitionChoice)[seed % 2]([0, 1, 2])
    parameter = p.Tuple(random_numbers(rng), random_numbers(rng), choice)
    parameter.random_state.seed(seed)
    target, *others = (flat(parameter.sample().value) for _ in range(30))
    spread = np.std(others, axis=0)

    def loss(value):
        return float(np.log1p(((flat(value) - target) / spread) ** 2).sum())

    optimizer, tried = run(parameter, loss, 40)
    assert np.isfinite(list(map(flat, tried))).all()
    assert (optimizer.core.n_trials, optimizer.core.pending) == (40, [])
    hosts = [run(parameter, loss, 40, k)[0] for k in (ng.optimizers.OnePlusOne, ng.optimizers.PSO)]
    assert optimizer.recommend().loss <= 0.02 + min(host.recommend().loss for host in hosts)
