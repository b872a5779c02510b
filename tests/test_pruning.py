"""Learning curves, through the loop, `minimize` and Optuna."""

import math
import pickle
import random
import shutil
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import lightgbm
import optuna
import pytest
from doors import FORK
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState
from optuna_integration import LightGBMPruningCallback
from sklearn.datasets import load_breast_cancer

from pso_ask_tell import Float, Optimizer, SymmetricPSOPruner, SymmetricPSOSampler, minimize
from pso_ask_tell.guide.guide import Guide

SPACE = {"x": Float(0, 1), "y": Float(0, 1)}
STEPS = 32


def final(params):
    return 0.1 + (params["x"] - 0.8) ** 2 + (params["y"] - 0.3) ** 2


def falling(params):
    return [(step, final(params) + 1 / step - 1 / STEPS) for step in range(1, STEPS + 1)]


def last(values):
    return values[-1]


def in_a_loop(curve, n_trials, result=last, direction="minimize"):
    """Return (params, steps run, is pruned) for each trial."""
    optimizer, runs = Optimizer(SPACE, seed=0, direction=direction), []
    for _ in range(n_trials):
        candidate, values = optimizer.ask(), []
        for step, value in curve(candidate.params):
            values.append(value)
            optimizer.report(candidate, value, step)
            if optimizer.should_prune(candidate):
                break
        trial = optimizer.tell(candidate, result(values))
        runs.append((trial.params, len(values), trial.state == "pruned"))
    return runs


def objective_of(curve, result=last):
    def objective(trial):
        params, values = {name: trial.suggest_float(name, 0, 1) for name in SPACE}, []
        for step, value in curve(params):
            values.append(value)
            trial.report(value, step)
            if trial.should_prune():
                raise optuna.TrialPruned
        return result(values)

    return objective


def new_study(sampler=None, pruner=None, **options):
    sampler, pruner = sampler or SymmetricPSOSampler(seed=0), pruner or SymmetricPSOPruner()
    return optuna.create_study(sampler=sampler, pruner=pruner, **options)


def runs_of(study):
    return [
        (t.params, len(t.intermediate_values), t.state == TrialState.PRUNED) for t in study.trials
    ]


def in_a_study(curve, n_trials, result=last, direction="minimize"):
    study = new_study(direction=direction)
    study.optimize(objective_of(curve, result), n_trials)
    return runs_of(study)


def assert_saves_and_finds(runs, within=0.01):
    assert sum(is_pruned for *_, is_pruned in runs) >= len(runs) / 5
    assert min(final(params) for params, _, is_pruned in runs if not is_pruned) < 0.1 + within


def mapped(change):
    return lambda params: [change(step, value) for step, value in falling(params)]


def overfitting(params):
    return [(s, final(params) + 0.02 * math.log(s / 12) ** 2) for s in range(1, STEPS + 1)]


def with_hump(step, value):
    return step, value + math.exp(-(((step - 8) / 4) ** 2))


UNTIDY = {
    "from 1": (falling, {}),
    "from 0": (mapped(lambda s, v: (s - 1, v)), {}),
    "skipping": (lambda p: [(s, v) for s, v in falling(p) if s % 5 in (0, 2)], {}),
    "batches": (mapped(lambda s, v: (s * 1875, v)), {}),
    "own lengths": (lambda p: falling(p)[: 16 + int(16 * p["y"] * 7 % 16)], {"within": 0.05}),
    "best point": (overfitting, {"result": min}),
    "another metric": (falling, {"result": lambda values: 100 * math.sqrt(values[-1])}),
    "opposite metric": (mapped(lambda s, v: (s, -v)), {"result": lambda values: -values[-1]}),
    "maximising": (mapped(lambda s, v: (s, -v)), {"direction": "maximize"}),
    "NaN on a rung": (mapped(lambda s, v: (s, math.nan if s == 8 else v)), {}),
    "infinity on a rung": (mapped(lambda s, v: (s, -math.inf if s == 4 else v)), {}),
    "NaN at first": (mapped(lambda s, v: (s, math.nan if s < 10 else v)), {}),
    "twice": (lambda p: [point for point in falling(p) for _ in range(2)], {}),
    "worse before better": (mapped(with_hump), {}),
}


@pytest.mark.filterwarnings("ignore:The reported value is ignored")
@pytest.mark.parametrize("door", [in_a_loop, in_a_study])
@pytest.mark.parametrize("kind", UNTIDY)
def test_untidy_curves_are_pruned_and_the_optimum_is_kept(door, kind):
    curve, options = UNTIDY[kind]
    options = dict(options)
    within = options.pop("within", 0.01)
    assert_saves_and_finds(door(curve, 25, **options), within)


def test_a_quick_start_that_misleads_is_learned():
    def curve(params):
        early = 0.1 + (params["x"] - 0.1) ** 2 + (params["y"] - 0.9) ** 2
        shares = ((step, (step / STEPS) ** 2) for step in range(1, STEPS + 1))
        return [
            (step, (1 - share) * (early + 0.5) + share * final(params)) for step, share in shares
        ]

    runs = in_a_loop(curve, 50)
    assert min(final(params) for params, _, is_pruned in runs if not is_pruned) < 0.11


def test_a_training_that_diverges_is_stopped():
    def curve(params):
        return [(s, math.nan if s > 2 and params["x"] < 0.3 else v) for s, v in falling(params)]

    optimizer = Optimizer(SPACE, seed=0)
    for params in ({"x": 0.5, "y": 0.5}, {"x": 0.1, "y": 0.5}):
        candidate = optimizer.ask(params)
        for step, value in curve(params):
            optimizer.report(candidate, value, step)
            if optimizer.should_prune(candidate):
                break
        optimizer.tell(candidate, value)
    assert [trial.pruned_at for trial in optimizer.trials] == [None, 4]


@pytest.mark.parametrize("pruner", [SymmetricPSOPruner, optuna.pruners.WilcoxonPruner])
@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
def test_folds_may_be_steps_in_any_order(pruner):
    rng = random.Random(0)

    def folds(params):
        return [(fold, final(params) + fold % 3 / 5) for fold in rng.sample(range(9), 9)]

    study = new_study(pruner=pruner())
    study.optimize(objective_of(folds, lambda values: sum(values) / len(values)), 30)
    assert final(study.best_params) < 0.11


def test_trials_that_report_nothing_mix_with_those_that_do():
    study = new_study()
    reporting = objective_of(falling)

    def objective(trial):
        if trial.number % 3:
            return reporting(trial)
        params = {name: trial.suggest_float(name, 0, 1) for name in SPACE}
        assert not trial.should_prune()
        if trial.number == 6:
            raise optuna.TrialPruned
        return final(params)

    study.optimize(objective, 30)
    assert_saves_and_finds(runs_of(study))


def test_an_infeasible_best_prunes_no_feasible_trial_away():
    def objective(params, trial):
        for step, value in falling(params):
            trial.report(value, step)
            if trial.should_prune():
                return value
        return {"value": value, "constraints": [params["x"] - 0.5]}

    assert minimize(objective, SPACE, 50, seed=0).best.value < 0.1 + 0.3**2 + 0.02


def training(params, trial):
    for step, value in falling(params):
        trial.report(value, step)
        if trial.should_prune():
            break
    return value


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, partial(ProcessPoolExecutor, mp_context=FORK)]
)
def test_minimize_prunes_on_eight_workers(pool):
    with pool(8) as executor:
        found = minimize(training, SPACE, 48, executor=executor, n_workers=8, seed=0)
    assert_saves_and_finds([(t.params, 0, t.state == "pruned") for t in found.trials], 0.03)
    assert all(t.curve[-1] == (t.pruned_at or STEPS, t.value) for t in found.trials)


def test_eight_threads_share_a_study():
    study = new_study()
    study.optimize(objective_of(falling), 48, n_jobs=8)
    assert_saves_and_finds(runs_of(study), 0.03)


def test_a_pruner_in_another_process_decides_alike(tmp_path):
    storage = f"sqlite:///{tmp_path}/study.db"
    short = objective_of(lambda params: falling(params)[3::4])
    whole = new_study()
    whole.optimize(short, 14)
    new_study(storage=storage, study_name="s").optimize(short, 7)
    pruner = pickle.loads(pickle.dumps(whole.pruner))
    resumed = new_study(pruner=pruner, storage=storage, study_name="s", load_if_exists=True)
    resumed.optimize(short, 7)
    assert runs_of(resumed) == runs_of(whole)
    assert any(is_pruned for *_, is_pruned in runs_of(resumed)[7:])


def test_a_study_begun_by_the_first_release_is_pruned_from_its_curves(tmp_path):
    path = shutil.copy(Path(__file__).parent / "fixtures/pruned-study-format-1.journal", tmp_path)
    storage = JournalStorage(JournalFileBackend(path))
    study = new_study(storage=storage, study_name="format-1", load_if_exists=True)
    before = runs_of(study)
    study.enqueue_trial({"x": 0.0, "y": 1.0})
    study.optimize(objective_of(lambda params: falling(params)[3::4]), 12)
    runs = runs_of(study)
    assert runs[:8] == before
    assert runs[8] == ({"x": 0.0, "y": 1.0}, 1, True)
    assert_saves_and_finds(runs)


@pytest.mark.parametrize("sampler", [optuna.samplers.RandomSampler, optuna.samplers.TPESampler])
def test_the_pruner_keeps_another_samplers_best_trial(sampler):
    study = new_study(sampler(seed=0))
    study.optimize(objective_of(falling), 30)
    assert sum(steps for _, steps, _ in runs_of(study)) < 15 * STEPS
    assert study.best_value < min(final(trial.params) for trial in study.trials) + 0.01


@pytest.mark.parametrize("pruner", ["MedianPruner", "HyperbandPruner", "SuccessiveHalvingPruner"])
def test_the_sampler_learns_under_optunas_pruners(pruner):
    study = new_study(pruner=getattr(optuna.pruners, pruner)(), study_name="s")
    study.optimize(objective_of(falling), 30)
    assert study.best_value < 0.105


def test_the_sampler_looks_among_the_trials_that_a_hasty_pruner_lets_finish():
    def slow_starters_win(params):
        return [(step, loss + (step < 3) * 9 * params["x"]) for step, loss in falling(params)]

    def finished(seed):
        pruner = optuna.pruners.ThresholdPruner(upper=6)  # only x below about 0.55 gets through
        study = new_study(SymmetricPSOSampler(seed=seed), pruner)
        study.optimize(objective_of(slow_starters_win), 40)
        return sum(not is_pruned for *_, is_pruned in runs_of(study)[10:])

    assert min(map(finished, range(3))) >= 8


@pytest.mark.parametrize("seed", range(4))
def test_any_mix_of_early_stops_and_wild_curves_leaves_the_search_going(seed):
    rng, optimizer = random.Random(seed), Optimizer(SPACE, seed=seed)
    wild = [math.nan, math.inf, 1.7e308, -1.7e308, 0.0]
    for number in range(45):
        candidate, stop = optimizer.ask(), rng.choice([1, 1, 2, 9] + [None] * (number > 3 * seed))
        curve = falling(candidate.params)[:stop]
        for step, value in curve[:: rng.choice([1, 1, 5])] if rng.random() < 0.8 else ():
            optimizer.report(candidate, rng.choice(wild) if rng.random() < 0.1 else value, step)
        value = rng.choice(wild) if rng.random() < 0.1 else curve[-1][1]
        optimizer.tell(candidate, value, pruned_at=stop, constraints=[rng.random() - 0.8])
    assert len({tuple(trial.params.values()) for trial in optimizer.trials}) == 45


def test_one_pruned_trial_costs_no_precision():
    def found(seed):
        optimizer = Optimizer(SPACE, seed=seed)
        optimizer.tell({"x": 0.1, "y": 0.9}, 3.0, pruned_at=2)
        return minimize(final, optimizer, 40).best.value - 0.1

    assert median(map(found, range(3))) < 1e-5


def test_the_curve_of_a_running_trial_steers_the_next_ask():
    def next_point(shift):
        optimizer = minimize(training, SPACE, 6, seed=0)
        running = optimizer.ask({"x": 0.1, "y": 0.9})
        for step, value in falling({"x": 0.8, "y": 0.3})[:20]:
            optimizer.report(running, value + shift, step)
        return math.dist(optimizer.ask().params.values(), running.params.values())

    assert next_point(-0.5) < next_point(1)


@pytest.mark.parametrize("guide", [True, False])
def test_a_search_saved_in_mid_training_goes_on_exactly(guide, tmp_path):
    optimizer = minimize(training, SPACE, 10, seed=0, guide=guide)
    candidate = optimizer.ask()
    for step, value in falling(candidate.params)[:9]:
        optimizer.report(candidate, value, step)
        optimizer.should_prune(candidate)
    optimizer.save(tmp_path / "search.json")
    copies = Optimizer.load(tmp_path / "search.json"), pickle.loads(pickle.dumps(optimizer))

    def future(search):
        verdict, asked = search.should_prune(candidate), search.ask().params
        search.tell(candidate, value)
        return verdict, asked, [(t, t.curve) for t in minimize(training, search, 16).trials]

    assert [*map(future, copies)] == [future(optimizer)] * 2


def test_a_checkpoint_keeps_curves(tmp_path):
    minimize(training, SPACE, 8, seed=0, checkpoint=tmp_path / "search.json")
    resumed = minimize(training, SPACE, 16, checkpoint=tmp_path / "search.json")
    assert resumed.trials == minimize(training, SPACE, 16, seed=0).trials


def test_a_long_curve_is_judged_and_kept_at_few_steps(monkeypatch):
    optimizer, judged = Optimizer(SPACE, seed=0), []
    monkeypatch.setattr(Guide, "judge", lambda guide, _: judged.append(guide))
    for _ in range(2):
        candidate = optimizer.ask()
        for step in range(10_000):
            optimizer.report(candidate, abs(step - 7777), step)
            assert not optimizer.should_prune(candidate)
        curve = optimizer.tell(candidate, 0).curve
    assert len(judged) == 1
    assert len(curve) < 100
    assert {(0, 7777), (7777, 0), (9999, 2222)} <= set(curve)


def test_a_trial_that_goes_on_regardless_is_not_pruned():
    optimizer, verdicts = minimize(training, SPACE, 10, seed=0), []
    candidate = optimizer.ask({"x": 0, "y": 1})
    for step, value in falling(candidate.params):
        optimizer.report(candidate, value, step)
        verdicts.append(optimizer.should_prune(candidate))
    assert any(verdicts)
    assert optimizer.tell(candidate, value).state == "complete"


@pytest.mark.parametrize(
    ("value", "step", "error"), [("1", 1, TypeError), (1, 1.5, TypeError), (1, -1, ValueError)]
)
def test_a_bad_report_is_refused(value, step, error):
    optimizer = Optimizer(SPACE)
    with pytest.raises(error, match="must be"):
        optimizer.report(optimizer.ask(), value, step)


def test_report_needs_a_single_objective():
    optimizer = Optimizer(SPACE, direction=["minimize"] * 2)
    with pytest.raises(NotImplementedError, match="single objective"):
        optimizer.report(optimizer.ask(), 1.0, 1)


def test_lightgbms_pruning_callback_saves_rounds():
    X, y = load_breast_cancer(return_X_y=True)

    def objective(trial):
        params = {"objective": "binary", "verbose": -1, "num_threads": 1, "max_bin": 31}
        params["learning_rate"] = trial.suggest_float("learning_rate", 1e-3, 1, log=True)
        params["min_data_in_leaf"] = trial.suggest_int("min_data_in_leaf", 2, 150, log=True)
        booster = lightgbm.train(
            params,
            lightgbm.Dataset(X[::2], y[::2]),
            64,
            [lightgbm.Dataset(X[1::2], y[1::2])],
            callbacks=[LightGBMPruningCallback(trial, "binary_logloss")],
        )
        return booster.best_score["valid_0"]["binary_logloss"]

    studies = [new_study(SymmetricPSOSampler(seed=seed)) for seed in range(9)]
    for study in studies:
        study.optimize(objective, 20)
        assert sum(steps for _, steps, _ in runs_of(study)) < 0.7 * 20 * 64
    assert median(study.best_value for study in studies) < 0.15
