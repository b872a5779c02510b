"""Ways to spend a budget on a task. Each returns the best loss so far, as the budget is spent."""

from collections import deque
from functools import cache

import numpy as np
from optuna.trial import TrialState

from benchmarks.tasks import load
from benchmarks.tasks.task import STEPS, Constrained
from benchmarks.tuners import NEVERGRAD, new_nevergrad, new_study

TICKS = 200  # points of a curve whose trials differ in cost
NO_RESULT = 99


def by_trials(who, name, seed, trials=100, workers=1):
    task = load(name)
    if who in NEVERGRAD:
        optimizer, results = new_nevergrad(who, task.space, seed, trials), []
        for _ in range(trials):
            candidate = optimizer.ask()
            results.append(task.loss(candidate.value))
            optimizer.tell(candidate, results[-1])
    else:
        results = _run(new_study(who, seed, task.objectives), task, trials, workers)
    if task.objectives > 1:
        from moocore import hypervolume

        far = _reference_point(name)
        return [-hypervolume(results[: n + 1], ref=far) for n in range(trials)]
    if isinstance(results[0], Constrained):
        results = [loss if constraint <= 0 else np.inf for loss, constraint in results]
    return np.minimum.accumulate(results)


def under_noise(who, name, seed, period=5, ticks=TICKS):
    """100 trials, judged by the true loss of the trial that the tuner would hand over."""
    task, study, rng, truths = load(name), new_study(who, seed), np.random.default_rng(seed), []
    for _ in range(100 // period):
        study.optimize(lambda trial: task.measured(task.suggest(trial), rng), period)
        pick = study.sampler.recommend(study) if who.endswith("+recommend") else study.best_trial
        truths.append(task.loss(pick.params))
    return np.repeat(truths, ticks // len(truths))


def by_epochs(who, name, seed, trainings=20):
    """Only a trial that ran to its end counts as a result."""
    task, study, steps, losses = load(name), new_study(who, seed), [], []
    while sum(steps) < trainings * STEPS:
        trial = study.ask()
        for step, loss in enumerate(task.curve(task.suggest(trial)), 1):
            trial.report(loss, step)
            if step < STEPS and trial.should_prune():
                study.tell(trial, state=TrialState.PRUNED)
                break
        else:
            study.tell(trial, loss)
        steps.append(step)
        losses.append(loss if step == STEPS else np.inf)
    return at_ticks(np.divide(steps, trainings * STEPS), losses)


def by_seconds(who, name, seed, max_trials=400):
    """The training time that 30 random trials take on average."""
    task, budget, seconds = load(name), 30 * _typical_seconds(name), []
    options = {"cost": lambda trial: task.seconds(trial.params)} if who.endswith("+cost") else {}
    study, losses = new_study(who, seed, **options), []
    while sum(seconds) < budget and len(seconds) < max_trials:
        losses += _run(study, task, 1)
        seconds.append(task.seconds(study.get_trials(deepcopy=False)[-1].params))
    return at_ticks(np.divide(seconds, budget), losses)


def after(earlier_studies, who, name, seed):
    """50 trials. "+prior" hands over the earlier studies; "+bests" enqueues five of their best."""
    extra = who.partition("+")[2]
    earlier = earlier_studies(name, seed) if extra else []
    study = new_study(who, seed, **({"prior": earlier} if extra == "prior" else {}))
    for past in earlier if extra == "bests" else ():
        for trial in sorted(past.trials, key=lambda trial: trial.value)[: 5 // len(earlier)]:
            study.enqueue_trial(trial.params)
    return np.minimum.accumulate(_run(study, load(name), 50))


def on_other_data(names, name, seed):
    """50 TPE trials on each of five other data sets, related or not."""
    scenario, instance = name.split(":")
    others = [other for other in names if other.startswith(scenario) and other != name]
    chosen = np.random.default_rng([seed, int(instance)]).choice(others, 5, replace=False)
    return [_tuned_before(str(other), 50, int(other.split(":")[1])) for other in chosen]


def on_less_data(name, seed):
    """60 TPE trials on the same task, with half the rows or half the epochs."""
    return [_tuned_before(name, 60, 1000 + seed, share=0.5)]


def the_wrong_way(name, seed):
    """A study that points at the worst settings."""
    task, study = load(name), new_study("tpe", 1000 + seed)
    study.optimize(lambda trial: 1 - task.loss(task.suggest(trial)), 40)
    return [study]


def at_ticks(shares, losses):
    best = np.minimum.accumulate([NO_RESULT, *losses])
    return best[np.searchsorted(np.cumsum(shares), np.arange(1, TICKS + 1) / TICKS + 1e-9)]


def _run(study, task, trials, workers=1):
    pending, results = deque(), []
    while len(results) < trials:
        while len(pending) < min(workers, trials - len(results)):
            trial = study.ask()
            pending.append((trial, task.suggest(trial)))
        trial, params = pending.popleft()
        results.append(result := task.loss(params))
        if isinstance(result, Constrained):
            trial.set_constraint("cost", result.constraint)
        study.tell(trial, getattr(result, "loss", result))
    return results


@cache
def _tuned_before(name, trials, seed, **options):
    _run(study := new_study("tpe", seed), load(name, **options), trials)
    return study


@cache
def _reference_point(name):
    return np.quantile(load(name).random_losses(), 0.9, axis=0)


@cache
def _typical_seconds(name):
    return np.mean([load(name).seconds(trial.params) for trial in _random_trials(name)])


def _random_trials(name):
    _run(study := new_study("random", 0), load(name), 300)
    return study.trials
