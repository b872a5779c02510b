import json
import math
import pickle
import random
import shutil
import statistics
from pathlib import Path

import optuna
import pytest
from optuna.storages import JournalStorage
from optuna.storages.journal import JournalFileBackend
from optuna.trial import TrialState

from pso_ask_tell import SymmetricPSOSampler
from pso_ask_tell.adapters.optuna.sampler import search_of

optuna.logging.set_verbosity(optuna.logging.ERROR)


def new_study(seed=0, **options):
    return optuna.create_study(sampler=SymmetricPSOSampler(seed=seed), **options)


def optimized(objective, n_trials, **options):
    study = new_study(**options)
    study.optimize(objective, n_trials, catch=ArithmeticError)
    return study


def bowl(trial, low=0, high=1):
    return (trial.suggest_float("x", low, high) - 0.8) ** 2 + (
        trial.suggest_float("y", 0, 1) - 0.15
    ) ** 2


def branches(trial):
    if trial.suggest_categorical("model", ["linear", "tree", "net"]) != "net":
        return 1.5 + trial.suggest_float("penalty", 0, 1)
    layers = trial.suggest_int("layers", 1, 3)
    widths = [trial.suggest_float(f"width{i}", 0, 1) for i in range(layers)]
    return sum((width - 0.8) ** 2 for width in widths) + 0.3 * abs(layers - 2)


def test_every_distribution_is_optimised():
    def objective(trial):
        return (
            abs(math.log10(trial.suggest_float("log", 1e-6, 1, log=True)) + 5)
            + 5 * abs(trial.suggest_float("step", 0, 0.3, step=0.1) - 0.3)
            + abs(trial.suggest_int("int", 1, 9, step=2) - 7) / 4
            + abs(math.log(trial.suggest_int("logint", 1, 1000, log=True) / 4))
            + (trial.suggest_categorical("choice", ["a", math.nan, None]) is not None)
            + trial.suggest_int("single", 0, 0)
        )

    assert optimized(objective, 90).best_value < 0.2


@pytest.mark.parametrize("seed", range(3))
def test_conditional_parameters_are_optimised_within_their_branch(seed):
    assert optimized(branches, 80, seed=seed).best_value < 1e-3


def test_a_finite_conditional_space_is_covered_without_repeats():
    def objective(trial):
        name = trial.suggest_categorical("branch", ["a", "b", "c"])
        return trial.suggest_int(name, 1, 5) + (name == "a")

    assert len({str(trial.params) for trial in optimized(objective, 15).trials}) == 15


def test_choices_that_optuna_confuses_are_both_tried():
    seen = []
    optimized(lambda trial: seen.append(trial.suggest_categorical("x", [True, 1, "a"])) or 0, 3)
    assert sorted(map(repr, seen)) == ["'a'", "1", "True"]


@pytest.mark.parametrize(("low", "high"), [(-1, 3), (0.7, 0.9)])
def test_a_changed_range_keeps_the_history(low, high):
    def best_after_the_change(seed):
        study = optimized(bowl, 12, seed=seed)
        study.optimize(lambda trial: bowl(trial, low, high), 7)  # fewer than a new swarm scouts
        assert all(low <= trial.params["x"] <= high for trial in study.trials[12:])
        return min(trial.value for trial in study.trials[12:])

    assert statistics.median(map(best_after_the_change, range(5))) < 2e-3


def test_a_range_that_depends_on_another_parameter_is_optimised():
    def objective(trial):
        a = trial.suggest_float("a", 0, 1)
        return (a - 0.9) ** 2 + (trial.suggest_float("b", 0, a) - 0.7) ** 2

    assert optimized(objective, 50).best_value < 2e-4


def test_parameters_may_come_and_go():
    study = optimized(lambda trial: bowl(trial) + trial.suggest_float("old", 0, 1), 15)
    study.optimize(lambda trial: bowl(trial) + abs(trial.suggest_float("new", 0, 1) - 0.9), 50)
    assert study.best_value < 0.01


def test_it_learns_from_another_sampler_and_from_added_trials():
    source = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    source.optimize(bowl, 30)
    study = new_study()
    study.add_trials(source.trials)
    assert bowl(study.ask()) < 0.02


@pytest.mark.filterwarnings("ignore:Fixed parameter")
def test_it_learns_from_the_enqueued_values_really_used():
    study = optimized(lambda trial: bowl(trial) + trial.params["x"] * trial.params["y"], 30)
    study.enqueue_trial({"x": -5, "y": 0.5})
    study.enqueue_trial({"x": 0.1})
    study.optimize(bowl, 3)
    assert [trial.params["x"] for trial in study.trials[30:32]] == [-5, 0.1]
    assert study.trials[31].system_attrs["pso_ask_tell"]["point"] == study.trials[31].params
    assert 0 <= study.trials[32].params["x"] <= 1


@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
def test_under_a_partial_fixed_sampler_the_rest_is_optimised():
    study = optimized(bowl, 6)
    study.sampler = optuna.samplers.PartialFixedSampler({"x": 0.3}, study.sampler)
    study.optimize(bowl, 20)
    assert min(abs(trial.params["y"] - 0.15) for trial in study.trials[6:]) < 0.02
    assert study.trials[-1].system_attrs["pso_ask_tell"]["point"]["x"] == 0.3


def test_a_retried_trial_counts_with_its_inherited_values():
    study = optimized(lambda trial: bowl(trial) / (trial.number != 9), 10)
    failed = study.trials[9]
    inherited = {
        "params": failed.params,
        "distributions": failed.distributions,
        "system_attrs": failed.system_attrs,
    }
    study.add_trial(optuna.trial.create_trial(state=TrialState.WAITING, **inherited))
    study.optimize(bowl, 25)
    assert study.trials[10].params == failed.params
    assert study.best_value < 1e-3


def test_failed_trials_steer_the_search_away():
    study = optimized(lambda trial: bowl(trial) / (trial.params["y"] < 0.4), 50)
    assert sum(trial.state == TrialState.FAIL for trial in study.trials[20:]) <= 7  # by chance, 18
    assert study.best_value < 1e-3


@pytest.mark.parametrize(
    "pruner", [optuna.pruners.MedianPruner(), optuna.pruners.HyperbandPruner(1, 9)]
)
def test_pruned_trials_count(pruner):
    def objective(trial):
        loss = bowl(trial)
        for step in range(9):
            trial.report(loss + 1 / (step + 1), step)
            if trial.should_prune():
                raise optuna.TrialPruned
        return loss

    study = optimized(objective, 60, pruner=pruner, study_name="brackets depend on the name")
    assert len(study.get_trials(states=[TrialState.PRUNED])) > 10
    assert study.best_value < 5e-4
    assert (
        statistics.median(trial.intermediate_values[0] - 1 for trial in study.trials[30:]) < 0.2
    )  # by chance, 0.33


def outside_disc(trial):
    return math.hypot(trial.params["x"] - 0.2, trial.params["y"] - 0.15) - 0.1


def test_set_constraint():
    def objective(trial):
        loss = bowl(trial)
        trial.set_constraint("disc", outside_disc(trial))
        return loss

    assert optimized(objective, 60).best_value == pytest.approx(0.25, abs=0.01)


def test_constraints_func():
    sampler = SymmetricPSOSampler(seed=0, constraints_func=lambda trial: [outside_disc(trial)])
    study = optuna.create_study(sampler=sampler)
    study.optimize(bowl, 60)
    assert study.best_value == pytest.approx(0.25, abs=0.01)


def test_several_objectives():
    def objective(trial):
        x, y = trial.suggest_float("x", 0, 1), trial.suggest_float("y", 0, 1)
        return x, x**0.5 - 3 * (y - 0.2) ** 2

    study = optimized(objective, 60, directions=["minimize", "maximize"])
    assert sum(abs(trial.params["y"] - 0.2) < 0.05 for trial in study.best_trials) >= 15


def test_threads_fly_one_swarm_without_duplicates():
    def objective(trial):
        return abs(trial.suggest_int("a", 0, 9) - 7) + abs(trial.suggest_int("b", 0, 9) - 2)

    study = optimized(objective, 1)
    study.optimize(objective, 49, n_jobs=4)
    assert len({str(trial.params) for trial in study.trials}) == 50
    assert study.best_value == 0


def test_a_worker_that_loses_a_race_for_a_point_chooses_again(monkeypatch):
    def objective(trial):
        return trial.suggest_int("n", 0, 12)

    storage = optuna.storages.InMemoryStorage()
    mine = optimized(objective, 11, storage=storage, study_name="race")
    rival = optuna.load_study(
        study_name="race", storage=storage, sampler=SymmetricPSOSampler(seed=0)
    )
    write, taken = storage.set_trial_system_attr, []

    def let_the_rival_take_it_first(trial_id, key, value):
        monkeypatch.undo()
        rival.enqueue_trial({"n": int(value["point"]["n"])})
        taken.append(objective(rival.ask()))
        write(trial_id, key, value)

    monkeypatch.setattr(storage, "set_trial_system_attr", let_the_rival_take_it_first)
    assert objective(mine.ask()) not in taken
    assert taken


def test_one_sampler_can_serve_one_study_after_another_and_be_pickled():
    first = optimized(bowl, 15, study_name="same")
    for sampler in (first.sampler, pickle.loads(pickle.dumps(first.sampler))):
        second = optuna.create_study(sampler=sampler, study_name="same")
        second.optimize(bowl, 15)
        assert [trial.params for trial in second.trials] == [trial.params for trial in first.trials]


def test_a_new_sampler_for_every_trial_changes_nothing():
    study = new_study()
    for _ in range(40):
        study.sampler = SymmetricPSOSampler(seed=0)
        study.optimize(branches, 1)
    assert [t.params for t in study.trials] == [t.params for t in optimized(branches, 40).trials]


def test_what_we_write_is_small_json_and_versioned():
    study = optimized(bowl, 12)
    for trial, text in zip(
        study.trials, (json.dumps(t.system_attrs) for t in study.trials), strict=True
    ):
        assert len(text) < 160
        assert trial.system_attrs["pso_ask_tell"]["version"] == 1
    study.add_trial(
        optuna.trial.create_trial(value=1, system_attrs={"pso_ask_tell": {"version": 2}})
    )
    with pytest.raises(ValueError, match="Upgrade pso_ask_tell"):
        study.optimize(bowl, 1)


def test_a_study_of_format_1_opens_whole(tmp_path):
    path = shutil.copy(Path(__file__).parent / "fixtures" / "study-format-1.journal", tmp_path)
    storage = JournalStorage(JournalFileBackend(path))
    sampler = SymmetricPSOSampler(seed=0, n_particles=8)  # as many as wrote it
    study = optuna.load_study(study_name="format-1", storage=storage, sampler=sampler)
    study.optimize(bowl, 1)
    entries = search_of(study).search.record.entries[:14]
    tags = [trial.system_attrs["pso_ask_tell"] for trial in study.trials[:14]]
    assert [(e.move.particle, e.move.row.tolist()) for e in entries] == [
        (tag["particle"], [tag["point"]["x"], tag["point"]["y"]]) for tag in tags
    ]


def test_without_noise_the_best_trial_is_recommended():
    study = optimized(bowl, 25)
    recommended = study.sampler.recommend(study)
    assert recommended == study.best_trial
    recommended.params.clear()
    assert study.best_trial.params


def test_under_noise_the_recommended_trial_is_better_than_the_luckiest():
    def regrets(seed):
        noise = random.Random(seed)
        study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed))
        study.optimize(lambda trial: bowl(trial) + noise.gauss(0, 0.15), 80)
        return bowl(SymmetricPSOSampler(seed=0).recommend(study)), bowl(study.best_trial)

    recommended, luckiest = map(sum, zip(*map(regrets, range(8)), strict=True))
    assert recommended < 0.6 * luckiest


def test_there_is_nothing_to_recommend_without_a_result_or_with_several_objectives():
    study = new_study()
    bowl(study.ask())
    with pytest.raises(ValueError, match="Nothing to recommend yet"):
        study.sampler.recommend(study)
    study = optimized(lambda trial: (bowl(trial), 0), 3, directions=["minimize"] * 2)
    with pytest.raises(ValueError, match="best_trials"):
        study.sampler.recommend(study)
