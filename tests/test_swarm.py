import copy
import itertools
import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import pso_ask_tell as pso
from pso_ask_tell import Dynamics, Swarm
from pso_ask_tell.swarm.flock import Flock, Movers
from pso_ask_tell.swarm.stock import StockedGenerator


def sphere(x):
    return ((x - 1) ** 2).sum(axis=1)


def flown(swarm, function, generations):
    for _ in range(generations):
        swarm.tell(function(swarm.ask()))
    return swarm


def test_the_worked_example():
    # Particles at 4, −3 and 6 on f = x², in a box of width 20 from −10.
    positions = (np.array([[4.0], [-3.0], [6.0]]) + 10) / 20
    flock = Flock(positions, inertia=0.5)
    dynamics = Dynamics(rule=pso.InertiaRule(0.5, 1.5, 1.5, pso.Uniform(0.6, 0.6)))
    movers = Movers(positions, flock.velocities, flock.best_positions, flock.best_positions[1])
    dynamics.move(flock, movers, np.random.default_rng(0))
    assert flock.velocities.ravel() * 20 == pytest.approx([-6.3, 0, -8.1])
    assert positions.ravel() * 20 - 10 == pytest.approx([-2.3, -3, -2.1])


@pytest.mark.parametrize(
    ("factors", "mean"), [(pso.Uniform(), 5.3428), (pso.Uniform(-0.5, 0.5), 0.0424)]
)
def test_table_2(factors, mean):
    rule, rng = pso.InertiaRule(0.729, 1.5, 1.5, factors), np.random.default_rng(0)
    velocities = np.ones((100_000, 1))
    for _ in range(10):
        velocities = rule.velocity(rule.w * velocities, *np.ones((2, 100_000, 1)), rng)
    assert (velocities.mean(), velocities.var()) == pytest.approx((mean, 0.7989), abs=0.012)


def test_constriction_is_the_inertia_rule_with_the_usual_constants():
    chi = pso.constriction_factor(4.1)
    a, b = (
        flown(Swarm([-5] * 3, 5, dynamics=Dynamics(rule=rule), seed=0), sphere, 10).positions
        for rule in (pso.ConstrictionRule(), pso.InertiaRule(chi, 2.05 * chi, 2.05 * chi))
    )
    assert a == pytest.approx(b)


def test_binary_pso_solves_onemax_and_keeps_flipping_at_its_least_rate():
    swarm = Swarm([0] * 30, 1, 40, dynamics=Dynamics(rule=pso.BinaryRule()), seed=0)
    flown(swarm, lambda bits: -bits.sum(axis=1), 400)
    assert swarm.best_value == -30
    assert set(swarm.ask().ravel()) == {0, 1}
    zeros = [1 - flown(swarm, lambda bits: -bits.sum(axis=1), 1).ask().mean() for _ in range(50)]
    assert np.mean(zeros) == pytest.approx(0.018, abs=0.003)


def test_neighbourhoods():
    losses = np.array([3.0, 1.0, 4.0, 5.0, 2.0, 6.0])
    assert pso.GlobalBest().leaders(losses) == 1
    assert pso.Ring().leaders(losses).tolist() == [1, 1, 1, 4, 4, 4]
    assert pso.SelfOnly().leaders(losses).tolist() == [0, 1, 2, 3, 4, 5]
    assert pso.Elite(0.34).leaders(losses).tolist() == [1, 4, 1, 4, 1, 4]


def test_linear_inertia_falls_and_stays():
    swarm = Swarm([0], [1], dynamics=Dynamics(inertia=pso.LinearInertia(10)), seed=0)
    assert [flown(swarm, sphere, 5).inertia for _ in range(3)] == pytest.approx([0.65, 0.4, 0.4])


def test_adaptive_inertia_keeps_alpha_below_one_and_ignores_shifts_of_the_loss():
    def weights(shift):
        swarm = Swarm([-5] * 10, 5, dynamics=Dynamics(inertia=pso.AdaptiveInertia()), seed=0)
        return [flown(swarm, lambda x: sphere(x) + shift, 1).inertia for _ in range(100)]

    assert weights(0) == weights(-1000)
    assert len(set(weights(0))) > 2
    assert all(w >= 0.05 and pso.alpha(w, 0.4, 0.4, 0.25) < 1 for w in weights(0))


def test_a_decaying_limit_holds_the_speed():
    dynamics = Dynamics(rule=pso.OriginalRule(), speed_limit=pso.DecayingLimit(0.5, 0.01, 0.5))
    swarm = Swarm([-5] * 4, 5, dynamics=dynamics, seed=0)
    fastest = [np.abs(flown(swarm, sphere, 1).velocities).max() for _ in range(8)]
    assert fastest == pytest.approx([2.5, 1.25, 0.625, 0.3125, 0.15625, 0.1, 0.1, 0.1])


def test_a_restart_forgets_personal_bests_but_not_the_best():
    swarm = Swarm([0], [1], dynamics=Dynamics(restart=pso.RestartOnStagnation(3)), seed=0)
    flown(swarm, lambda x: np.ones(len(x)), 4)
    assert np.isinf(swarm.personal_best_values).all()
    assert swarm.best_value == 1


@pytest.mark.parametrize(
    ("rule", "boundary"),
    list(
        itertools.product(
            [
                pso.InertiaRule(1e6, 1e6, 1e6),
                pso.OriginalRule(),
                pso.SymmetricRule(),
                pso.DifferentialRule(),
                pso.BinaryRule(),
            ],
            [pso.Clip(), pso.Reflect(), pso.Redraw()],
        )
    ),
)
def test_positions_stay_finite_and_inside(rule, boundary):
    lower, upper = np.array([-8e307, 0.1, 2, -1e-300, -0.7]), np.array([8e307, 0.3, 2, 1e-300, 0.1])
    dynamics = Dynamics(
        rule=rule, boundary=boundary, neighbourhood=pso.Ring(), mutation=pso.GaussianKick()
    )
    swarm, rng = Swarm(lower, upper, dynamics=dynamics, seed=0), np.random.default_rng(0)
    for _ in range(60):
        positions = swarm.ask()
        assert ((lower <= positions) & (positions <= upper)).all()
        swarm.tell(rng.choice([np.nan, np.inf, -np.inf, 1e300, rng.normal()], len(positions)))


def test_the_default_boundary_keeps_a_uniform_scatter_uniform():
    rng = np.random.default_rng(0)
    positions, velocities = rng.random((200_000, 1)), rng.uniform(-1, 1, (200_000, 1))
    for _ in range(5):
        positions += velocities
        Swarm.DEFAULT_DYNAMICS.boundary.confine(positions, velocities, rng)
    assert np.histogram(positions, 10, (0, 1))[0] / 20_000 == pytest.approx(1, abs=0.03)


def test_on_a_flat_objective_the_default_swarm_favours_neither_walls_nor_centre():
    swarm = flown(Swarm([0] * 400, 1, 50, seed=0), lambda x: np.zeros(len(x)), 50)
    assert np.histogram(swarm.ask(), 5, (0, 1))[0] / 4000 == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("optimum", [5, 4.999, 0])
def test_an_optimum_on_or_beside_a_wall_is_reached(optimum):
    swarm = flown(Swarm([-5] * 5, 5, seed=0), lambda x: ((x - optimum) ** 2).sum(axis=1), 300)
    assert swarm.best_position == pytest.approx(optimum, abs=1e-5)


def test_a_swarm_larger_than_one_block_converges():
    swarm = flown(Swarm([-5] * 10, 5, 3000, seed=0), sphere, 80)
    assert swarm.personal_best_values.max() < 1  # from about 90


def test_it_recovers_from_generations_of_failures():
    swarm = flown(Swarm([-5, -5], 5, seed=0), lambda x: np.full(len(x), np.nan), 3)
    with pytest.raises(ValueError, match="no best position yet"):
        _ = swarm.best_position
    flown(swarm, lambda x: np.where(x[:, 0] < 0, -np.inf, sphere(x)), 100)
    assert 0 <= swarm.best_value < 1e-6


def test_parts_of_ones_own_work_in_swarm_and_optimizer():
    @dataclass(frozen=True)
    class Halfway(pso.InertiaRule):
        def velocity(self, carried, to_own_best, to_leader, rng):
            return to_leader / 2

    class FollowFirst:
        def leaders(self, losses):
            return 0

    dynamics = Dynamics(rule=Halfway(), neighbourhood=FollowFirst())
    swarm = Swarm([0], [1], dynamics=dynamics, seed=0)
    before = swarm.ask()
    assert flown(swarm, sphere, 1).ask() == pytest.approx((before + before[0]) / 2)

    options = {"dynamics": dynamics, "guide": False, "n_particles": 4, "seed": 0}
    trials = pso.minimize(lambda p: p["x"], {"x": pso.Float(0, 1)}, 6, **options).trials
    xs = [trial.params["x"] for trial in trials]
    assert xs[5] == pytest.approx((xs[1] + min(xs[0], xs[4])) / 2)  # the first moves twice


@pytest.mark.parametrize("generations", [0, 7, 64])
def test_a_copy_goes_on_exactly_whatever_random_numbers_are_in_stock(generations):
    swarm = flown(Swarm([-5] * 6, 5, seed=0), sphere, generations)
    copies = [pickle.loads(pickle.dumps(swarm)), copy.deepcopy(swarm)]
    expected = flown(swarm, sphere, 70).ask()
    assert all((flown(each, sphere, 70).ask() == expected).all() for each in copies)


def test_a_part_that_is_swapped_in_does_not_use_the_old_ones_stock():
    swarm = flown(Swarm([-5] * 6, 5, seed=0), sphere, 3)
    still = pso.DifferentialRule(w=0, factors=pso.Uniform(0, 0))
    swarm.dynamics = swarm.dynamics.replace(rule=still, mutation=pso.NoMutation())
    assert (flown(swarm, sphere, 1).ask() == swarm.personal_best_positions).all()


def test_kicks_drawn_in_bulk_are_as_many_and_as_hard_as_single_ones():
    kick, resolution = pso.GaussianKick(rate=0.5), Flock(np.zeros((8, 20)), 0).resolution
    outcomes = []
    for rng in (np.random.default_rng(0), StockedGenerator(np.random.PCG64(0), 50)):
        velocities = np.zeros((2000, 8, 20))
        for one_move in velocities:
            kick.kick(one_move, resolution, rng)
        counts = np.count_nonzero(velocities, axis=(1, 2))
        outcomes.append((counts.mean(), counts.var(), np.abs(velocities).sum()))
    assert outcomes[1] == pytest.approx(outcomes[0], rel=0.1)


def test_misuse_changes_nothing():
    swarm = Swarm([0], [1], 3, seed=0)
    with pytest.raises(RuntimeError, match="Call ask"):
        swarm.tell([1, 2, 3])
    positions = swarm.ask()
    with pytest.raises(ValueError, match=r"shape \(3,\)"):
        swarm.tell([1, 2])
    with pytest.raises(TypeError, match="real numbers"):
        swarm.tell(["1", "2", "3"])
    swarm.ask()[:] = 7
    assert (swarm.ask() == positions).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Swarm([1], [0]), "in order"),
        (lambda: Swarm([0], [np.inf]), "finite"),
        (lambda: Swarm([-1e308], [1e308]), "apart"),
        (lambda: Swarm([0, 0], [1, 1, 1]), "one length"),
        (lambda: Swarm(0, 1), "one bound a dimension"),
        (lambda: Swarm([0], [1], 0), "n_particles"),
        (lambda: Dynamics(boundary=pso.Clip), "instance of Boundary"),
        (lambda: Dynamics(neighbourhood="ring"), "instance of Neighbourhood"),
        (lambda: pso.SymmetricRule(factors=pso.Uniform()), "mean 0"),
        (
            lambda: Dynamics(rule=pso.InertiaRule(), inertia=pso.AdaptiveInertia()),
            "No inertia gives",
        ),
    ],
)
def test_bad_settings_are_explained(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


def test_a_swarm_pickled_by_the_first_release_goes_on():
    swarm = pickle.loads((Path(__file__).parent / "fixtures/swarm-format-1.pickle").read_bytes())
    assert swarm.generation == 5
    for _ in range(100):
        swarm.tell((swarm.ask() ** 2).sum(axis=1))
    assert swarm.best_value < 1e-6
