"""Studies with an untidy past, and spaces that keep changing."""

import math
import statistics

import optuna
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import create_trial

from pso_ask_tell import SymmetricPSOSampler
from pso_ask_tell.adapters.optuna import study_search
from pso_ask_tell.adapters.optuna.sampler import search_of
from pso_ask_tell.optimizer.search import Search

optuna.logging.set_verbosity(optuna.logging.ERROR)
pytestmark = pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")

UNIT = FloatDistribution(0, 1)


def new_study(seed=0, constraints_func=None, guide=True, **options):
    sampler = SymmetricPSOSampler(seed=seed, guide=guide, constraints_func=constraints_func)
    return optuna.create_study(sampler=sampler, **options)


def add(study, value, system_attrs=None, **params):
    """Each parameter is a pair of its value and its distribution."""
    study.add_trial(
        create_trial(
            value=value,
            params={name: pair[0] for name, pair in params.items()},
            distributions={name: pair[1] for name, pair in params.items()},
            system_attrs=system_attrs,
        )
    )


def bowl(trial):
    return sum((trial.suggest_float(name, 0, 1) - 0.8) ** 2 for name in "xy")


def count_points(trials):
    return len({str(sorted(trial.params.items())) for trial in trials})


@pytest.fixture
def calls(monkeypatch):
    """How many results the core was told, counting replays, and how many points it proposed."""
    counts = {"observe": 0, "propose": 0}

    class Counting(Search):
        def observe(self, *arguments):
            counts["observe"] += 1
            return super().observe(*arguments)

        def propose(self, *arguments):
            counts["propose"] += 1
            return super().propose(*arguments)

    monkeypatch.setattr(study_search, "Search", Counting)
    return counts


@pytest.mark.parametrize("distribution", [UNIT, CategoricalDistribution([False, True])])
def test_new_names_cost_no_proposal_and_no_replay(calls, distribution):
    study = new_study()
    study.optimize(bowl, 6)
    trial = study.ask({f"p{i}": distribution for i in range(1000)})
    assert calls == {"observe": 6, "propose": 6}
    assert statistics.mean(trial.params.values()) == pytest.approx(0.5, abs=0.06)


def test_the_first_trial_is_part_of_the_starting_design():
    def objective(trial):
        return sum(trial.suggest_categorical(name, range(5)) for name in "zyxwv")

    study = new_study()
    study.optimize(objective, 5)
    for name in "zyxwv":
        assert sorted(trial.params[name] for trial in study.trials) == [0, 1, 2, 3, 4]


def test_names_that_come_back_together_are_planned_together(calls):
    block = {f"p{i}": UNIT for i in range(50)}
    study = new_study()
    study.tell(study.ask(block), 0)
    study.optimize(bowl, 2)
    before = calls["propose"]
    study.ask(block)
    assert calls["propose"] - before == 2


@pytest.mark.parametrize(
    "suggest",
    [
        lambda trial, n: trial.suggest_float("z", 0, 1 + 0.01 * n),
        lambda trial, n: trial.suggest_float("z", 1 / (n + 1), 1, log=True),
        lambda trial, n: trial.suggest_int("z", -2 * n, 4, step=2),
        lambda trial, n: trial.suggest_int("seed", n, n),
        lambda trial, n: trial.suggest_float(f"z{n}", 0, 1),
        lambda trial, n: trial.suggest_float(f"z{n // 3}", 0, 1),
    ],
)
def test_a_space_that_changes_in_every_trial_is_seldom_replayed(calls, suggest):
    study = new_study(guide=False)
    study.optimize(lambda trial: bowl(trial) + 0 * suggest(trial, trial.number), 300)
    assert calls["observe"] < 5 * 300  # a replay for each would make 45,000
    assert len(search_of(study).search.region.full_space) <= 3


def test_the_steady_parameters_are_optimised_among_fleeting_ones():
    study = new_study()
    study.optimize(
        lambda trial: bowl(trial) + 0 * trial.suggest_float(f"z{trial.number}", 0, 1), 40
    )
    assert study.best_value < 1e-3


def test_fleeting_names_are_not_taken_for_branches_of_many_integers():
    def objective(trial):
        loss = sum(abs(trial.suggest_int(f"n{i}", 0, 100) - 70) for i in range(10))
        return loss + trial.suggest_float(f"z{trial.number}", 0, 1)

    study = new_study()
    study.optimize(objective, 45)
    assert list(search_of(study).search.region.full_space) == [f"n{i}" for i in range(10)]


def test_an_optimum_on_a_moving_wall_is_followed():
    study = new_study(direction="maximize")
    study.optimize(lambda trial: trial.suggest_float("x", 0, 1 + 0.01 * trial.number), 50)
    assert study.best_value > 1.45


def test_every_branch_of_many_is_searched_through():
    def objective(trial):
        return trial.suggest_int(trial.suggest_categorical("model", list("abcdefghijkl")), 1, 3)

    study = new_study()
    study.optimize(objective, 36)
    assert count_points(study.trials) == 36


@pytest.mark.parametrize("asked", ["abcd", "dcba", "bad"])
def test_choices_are_matched_by_value(asked):
    def first_choice(seed):
        study = new_study(seed)
        for i, choices in enumerate(["dcba"] * 20 + ["abcd"]):
            choice, x = "abcd"[i % 4], i / 21
            choices = CategoricalDistribution(list(choices))
            add(study, (choice != "a") + (x - 0.5) ** 2, c=(choice, choices), x=(x, UNIT))
        return study.ask().suggest_categorical("c", list(asked))

    assert [first_choice(seed) for seed in range(5)].count("a") >= 4


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (FloatDistribution(0, 100), FloatDistribution(1, 100, log=True)),
        (FloatDistribution(1e-9, 100, log=True), FloatDistribution(0, 100)),
        (IntDistribution(0, 100), FloatDistribution(0, 100)),
        (FloatDistribution(0, 100), IntDistribution(0, 100)),
        (CategoricalDistribution([None, *range(101)]), IntDistribution(0, 100)),
        (IntDistribution(0, 2**62), IntDistribution(0, 100)),
    ],
)
def test_values_carry_over_to_another_kind_of_distribution(old, new):
    study = new_study()
    for x in range(1 if getattr(old, "log", False) else 0, 100, 7):
        add(study, (x - 74) ** 2, x=(x, old))
    assert study.ask({"x": new}).params["x"] == pytest.approx(74, abs=6)


@pytest.mark.parametrize("is_still_used", [True, False])
def test_our_own_trials_may_be_copied_with_a_choice_removed(is_still_used):
    def objective(trial, choices):
        return bowl(trial) + (bool(choices) and trial.suggest_categorical("c", choices) != "c")

    source, study = new_study(), new_study()
    source.optimize(lambda trial: objective(trial, ["a", "b", "c"]), 20)
    for trial in source.trials:
        if trial.params["c"] != "a":
            trial.distributions["c"] = CategoricalDistribution(["b", "c"])
        study.add_trial(trial)
    study.optimize(lambda trial: objective(trial, ["b", "c"] * is_still_used), 5)
    assert min(trial.value for trial in study.trials[20:]) < 0.02
    search = search_of(study).search
    used = [search.params(number, move).get("c") for number, move, _ in search.record.entries]
    today = search_of(study).distributions["c"].choices
    assert [None if index is None else today[index] for index in used[:20]] == [
        trial.params["c"] if trial.params["c"] in today else None for trial in source.trials
    ]


@pytest.mark.parametrize(
    ("low", "high", "options"),
    [
        (0, 2**62, {}),
        (-(2**63), 2**63 - 1, {}),
        (1, 2**64 - 1, {"log": True}),
        (0, 2**62, {"step": 2**20}),
    ],
)
def test_huge_integers_are_optimised(low, high, options):
    def objective(trial):
        seed = trial.suggest_int("seed", low, high, **options)
        assert isinstance(seed, int)
        assert (seed - low) % options.get("step", 1) == 0
        return seed / high

    study = new_study(direction="maximize")
    study.optimize(objective, 20)
    assert all(low <= trial.params["seed"] <= high for trial in study.trials)
    assert study.best_value > 0.95


def minimise_x(trial):
    return trial.suggest_float("x", 0, 1)


def at_least_half(trial):
    return [0.5 - trial.params["x"]]


def assert_finds_the_edge(study, n_earlier):
    later = [trial.params["x"] for trial in study.trials[n_earlier:]]
    assert sum(x >= 0.5 for x in later) >= 0.35 * len(later)
    assert 0.5 <= study.sampler.recommend(study).params["x"] < 0.51


@pytest.mark.parametrize("system_attrs", [{}, {"constraints": None}, {"constraints": [math.nan]}])
def test_unknown_constraints_never_make_the_leader(system_attrs):
    study = new_study(constraints_func=at_least_half)
    for i in range(10):
        add(study, i / 10, system_attrs, x=(i / 10, UNIT))
    study.optimize(minimise_x, 30)
    assert_finds_the_edge(study, 10)


@pytest.mark.parametrize("broken", [lambda: [math.nan], lambda: [int("")]])
def test_a_failed_check_of_the_constraints_leaves_them_unknown(broken):
    study = new_study(constraints_func=lambda t: at_least_half(t) if t.number else broken())
    study.enqueue_trial({"x": 0})
    with pytest.raises(ValueError, match=r"NaN|invalid literal"):
        study.optimize(minimise_x, 1)
    study.optimize(minimise_x, 30)
    assert_finds_the_edge(study, 1)
    assert SymmetricPSOSampler().recommend(study).params["x"] >= 0.5


def test_named_constraints_that_come_later_leave_the_earlier_trials_unknown():
    def objective(trial):
        trial.set_constraint("half", 0.5 - minimise_x(trial))
        return trial.params["x"]

    study = new_study()
    study.optimize(minimise_x, 10)
    study.optimize(objective, 15)
    add(study, 0.01, x=(0.01, UNIT))
    study.optimize(objective, 15)
    assert_finds_the_edge(study, 10)


def test_an_objective_may_set_a_constraint_only_when_it_is_broken():
    def objective(trial):
        if minimise_x(trial) < 0.5:
            trial.set_constraint("half", 0.5 - trial.params["x"])
        return trial.params["x"]

    study = new_study()
    study.optimize(objective, 30)
    assert 0.5 <= study.sampler.recommend(study).params["x"] < 0.53


def grid(trial):
    return trial.suggest_int("a", 0, 9) + abs(trial.suggest_int("b", 0, 19) - 7)


@pytest.mark.parametrize("is_enqueued", [False, True])
def test_a_partial_fixed_sampler_repeats_nothing_after_a_trial_with_other_values(is_enqueued):
    study = new_study()
    study.optimize(grid, 6)
    study.enqueue_trial({"a": 9})
    if not is_enqueued:
        grid(study.ask())  # and never told
    study.sampler = optuna.samplers.PartialFixedSampler({"a": 0}, study.sampler)
    study.optimize(grid, 16)
    assert count_points(study.trials) == len(study.trials)


def test_a_fixed_parameter_of_one_branch_stays_in_it():
    def objective(trial):
        return trial.suggest_int(trial.suggest_categorical("branch", ["a", "b"]), 0, 9)

    study = new_study()
    study.optimize(objective, 5)
    study.sampler = optuna.samplers.PartialFixedSampler({"a": 3}, study.sampler)
    study.optimize(objective, 11)
    assert {trial.params.get("b") for trial in study.trials} == {None, *range(10)}


def test_the_order_of_results_comes_from_the_storage():
    def next_point(is_fresh):
        study = new_study(study_name="order")
        study.optimize(bowl, 3)
        for trial, value in reversed([(t := study.ask(), bowl(t)) for _ in range(3)]):
            study.tell(trial, value)
            study.sampler.recommend(study)  # so that it sees them one by one
        study.add_trial(study.trials[0])  # finished long ago
        if is_fresh:
            study.sampler = SymmetricPSOSampler(seed=0)
        assert [e.number for e in search_of(study).search.record.entries] == [0, 6, 1, 2, 5, 4, 3]
        return study.ask({"x": UNIT, "y": UNIT}).params

    assert next_point(is_fresh=False) == next_point(is_fresh=True)


def test_one_sampler_keeps_a_study_apart_from_its_copy():
    def run(shares_the_sampler):
        study = new_study(study_name="same")
        study.optimize(bowl, 8)
        twin = new_study(study_name="same")
        twin.add_trials(study.trials)
        if shares_the_sampler:
            twin.sampler = study.sampler
        for _ in range(5):
            study.optimize(bowl, 1)
            twin.optimize(lambda trial: -bowl(trial), 1)
        return [trial.params for trial in study.trials + twin.trials]

    assert run(shares_the_sampler=True) == run(shares_the_sampler=False)


def test_a_study_that_takes_the_place_of_a_deleted_one_starts_afresh(tmp_path):
    storage = optuna.storages.RDBStorage(f"sqlite:///{tmp_path / 'studies'}")
    first = new_study(storage=storage, study_name="same")
    first.optimize(bowl, 7)
    points = [trial.params for trial in first.trials]
    optuna.delete_study(study_name="same", storage=first._storage)
    second = optuna.create_study(storage=first._storage, study_name="same", sampler=first.sampler)
    second.optimize(bowl, 7)
    assert [trial.params for trial in second.trials] == points
