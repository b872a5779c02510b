import math
import pickle

import nevergrad as ng
import numpy as np
import pytest

from pso_ask_tell import ConfiguredSymmetricPSO, SymmetricPSO

p = ng.p


def seeded(parametrization, budget=None, kind=SymmetricPSO, **options):
    optimizer = kind(parametrization, budget, **options)
    optimizer.parametrization.random_state.seed(0)
    return optimizer


def square():
    return p.Array(shape=(2,), lower=0, upper=1)


def bowl(x):
    return float(((x - [0.8, 0.15]) ** 2).sum())


@pytest.mark.parametrize(
    ("parameter", "target", "tolerance"),
    [
        (p.Scalar(lower=-1, upper=3), 2.5, 0.01),
        (p.Scalar(), -400, 1),
        (p.Scalar(init=1, lower=0), 30, 0.2),
        (p.Scalar(lower=1, upper=9).set_integer_casting(), 9, 0),
        (p.Scalar().set_integer_casting(), 40, 0),
        (p.Log(lower=1e-5, upper=1), 1e-4, 1e-5),
        (p.Log(init=1), 3000, 100),
        (p.Log(lower=32, upper=400).set_integer_casting(), 32, 0),
        (p.Array(shape=(2, 2), lower=-1, upper=np.array([[1, 2], [3, 4]])), [[0, 1], [2, 3]], 0.15),
        (p.Array(shape=(2,)).set_bounds(-100, 100), [70, -20], 1),
        (p.Array(shape=(2,)).set_bounds(-1, 1, method="tanh"), [1, -0.5], 0.05),
        (p.Array(shape=(3,), lower=0, upper=5).set_integer_casting(), [0, 5, 2], 0),
        (p.Choice([5, 1, 9, 3]), 3, 0),
        (p.Choice([0, 1, 2], repetitions=4), [2, 0, 1, 2], 0),
        (p.TransitionChoice(range(100)), 83, 0),
        (p.TransitionChoice(range(5), ordered=False, repetitions=2), [4, 0], 0),
        (p.Tuple(p.Scalar(lower=0, upper=1), 7, p.Choice([0, 1])), [0.2, 7, 1], 0.02),
    ],
    ids=lambda case: getattr(case, "name", ""),
)
def test_each_kind_of_parameter_is_optimised(parameter, target, tolerance):
    best = seeded(parameter, 70).minimize(lambda x: float(np.linalg.norm(np.subtract(x, target))))
    np.testing.assert_allclose(best.value, target, rtol=0, atol=tolerance)


def test_nested_choices_are_conditional_and_set_exactly():
    tree = p.Dict(depth=p.Scalar(lower=1, upper=4).set_integer_casting())
    optimizer = seeded(p.Instrumentation(model=p.Choice([tree, p.Choice(["a", "b"]), None])))
    values = [str(pickle.loads(pickle.dumps(optimizer.ask())).kwargs["model"]) for _ in range(7)]
    assert sorted(values) == ["None", "a", "b", *(str({"depth": d}) for d in range(1, 5))]


def test_suggestions_and_unasked_points_lead_the_search():
    optimizer = seeded(square())
    for point in np.random.default_rng(0).random((30, 2)):
        optimizer.tell(optimizer.parametrization.spawn_child(point), bowl(point))
    optimizer.suggest(np.array([1.0, 0.0]))
    suggested = optimizer.ask()
    optimizer.tell(suggested, bowl(suggested.value))
    assert suggested.value.tolist() == [1, 0]
    assert min(bowl(optimizer.ask().value) for _ in range(2)) < 0.02


@pytest.mark.parametrize("allowed", [lambda x: x[0] <= 0.5, lambda x: 0.5 - x[0]])
def test_cheap_constraints(allowed):
    parametrization = square()
    parametrization.register_cheap_constraint(allowed)
    optimizer = seeded(parametrization, 50)
    assert optimizer.minimize(bowl).value == pytest.approx([0.5, 0.15], abs=0.05)
    assert all(trial.state == "complete" for trial in optimizer.core.trials)
    assert optimizer.core.pending == []


def test_a_cheap_constraint_that_no_move_meets_falls_to_nevergrads_solver():
    parametrization = p.Array(shape=(6,), lower=0, upper=1)
    parametrization.register_cheap_constraint(lambda x: 0.2 - np.abs(x - 0.9).sum())
    optimizer = seeded(parametrization, 2)
    assert optimizer.minimize(sum).value == pytest.approx(0.9, abs=0.2)
    assert (optimizer.core.n_trials, optimizer.core.pending) == (2, [])


def test_constraint_violations():
    best = seeded(square(), 60).minimize(bowl, constraint_violation=[lambda x: x[0] - 0.3])
    assert best.value == pytest.approx([0.3, 0.15], abs=0.05)


@pytest.mark.filterwarnings("ignore:Clipping very high value")
def test_failures():
    optimizer = seeded(square(), 50)
    assert bowl(optimizer.minimize(lambda x: math.nan if x[1] > 0.4 else bowl(x)).value) < 1e-3
    assert optimizer.core.trials[0].state == "failed"


def test_several_objectives_with_several_workers():
    optimizer = seeded(square(), num_workers=4)
    for _ in range(15):
        for candidate in [optimizer.ask() for _ in range(4)]:
            x, y = candidate.value
            optimizer.tell(candidate, [x, (1 - x) ** 2 + 3 * (y - 0.2) ** 2])
    assert sum(abs(candidate.value[1] - 0.2) < 0.06 for candidate in optimizer.pareto_front()) >= 15


OUTER = {
    "chain": ng.optimizers.Chaining([ng.optimizers.RandomSearch, SymmetricPSO], [10]),
    "portfolio": ng.optimizers.ConfPortfolio(optimizers=[ng.optimizers.PSO, SymmetricPSO]),
}


def inner(outer):
    return (getattr(outer, "optims", None) or outer.optimizers)[-1]


@pytest.mark.parametrize("kind", OUTER)
@pytest.mark.parametrize("shift", [0, -1])
def test_violations_reach_it_inside_another_optimizer(kind, shift):
    outer = seeded(square(), 60, kind=OUTER[kind])
    best = outer.minimize(lambda x: bowl(x) + shift, constraint_violation=[lambda x: x[0] - 0.3])
    assert best.value == pytest.approx([0.3, 0.15], abs=0.05)
    for trial in inner(outer).core.trials:
        point = np.array(list(trial.params.values()))
        assert (trial.value, *trial.constraints) == pytest.approx(
            (bowl(point) + shift, point[0] - 0.3), abs=1e-6
        )


@pytest.mark.parametrize("kind", OUTER)
@pytest.mark.parametrize("workers", [1, 4])
def test_several_objectives_inside_another_optimizer(kind, workers):
    outer = seeded(square(), 60, kind=OUTER[kind], num_workers=workers)
    for _ in range(60 // workers):
        for candidate in [outer.ask() for _ in range(workers)]:
            x, y = candidate.value
            outer.tell(candidate, [x, (1 - x) ** 2 + 3 * (y - 0.2) ** 2])
    assert len(inner(outer).core.directions) == 2
    assert sum(abs(candidate.value[1] - 0.2) < 0.06 for candidate in outer.pareto_front()) >= 10


def test_under_noise_it_recommends_the_likely_best_rather_than_the_luckiest():
    regrets = []
    for seed in range(5):
        parametrization, rng = square(), np.random.default_rng(seed)
        parametrization.function.deterministic = False
        optimizer = seeded(parametrization)
        for point in rng.random((100, 2)):
            optimizer.tell(parametrization.spawn_child(point), bowl(point) + 0.2 * rng.normal())
        chosen, trial = optimizer.recommend(), optimizer.core.recommend()
        assert chosen.value == pytest.approx(list(trial.params.values()))
        assert chosen.loss == trial.value
        luckiest = np.array(list(optimizer.core.best.params.values()))
        regrets.append([bowl(chosen.value), bowl(luckiest)])
    ours, lucky = np.mean(regrets, axis=0)
    assert ours < lucky


def test_under_noise_it_recommends_the_initial_value_before_any_result():
    parametrization = square()
    parametrization.function.deterministic = False
    assert seeded(parametrization).recommend().value.tolist() == [0.5, 0.5]


def test_dump_and_load_go_on_exactly(tmp_path):
    optimizer = seeded(p.Array(shape=(2,)), 20)
    optimizer.minimize(lambda x: bowl(x / 10))
    pending = optimizer.ask()
    optimizer.dump(tmp_path / "optimizer.pkl")
    loaded = SymmetricPSO.load(tmp_path / "optimizer.pkl")
    for each in (optimizer, loaded):
        each.tell(pending, 0.0)
    assert (loaded.ask().value == optimizer.ask().value).all()


def test_it_is_registered_and_configurable():
    assert ng.optimizers.registry["SymmetricPSO"] is SymmetricPSO
    plain = ConfiguredSymmetricPSO(guide=False, n_particles=3)
    assert plain.name == "ConfiguredSymmetricPSO(guide=False, n_particles=3)"
    optimizer = seeded(square(), 10, kind=plain)
    optimizer.minimize(bowl)
    assert len(optimizer.core.particles) == 3


def test_a_thousand_dimensions():
    optimizer = seeded(p.Array(shape=(1000,), lower=0, upper=1), 40)
    best = optimizer.minimize(lambda x: float(((x[:10] - 0.9) ** 2).sum()))
    assert best.loss < optimizer.core.trials[0].value
