"""Generated spaces and histories, run through Optuna's TPE and through our sampler."""

import math
import random

import optuna
import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.samplers import PartialFixedSampler, TPESampler
from optuna.trial import TrialState, create_trial

from pso_ask_tell import SymmetricPSOSampler

optuna.logging.set_verbosity(optuna.logging.ERROR)
pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning", "ignore::optuna.exceptions.ExperimentalWarning"
)

SEEDS = range(20)
NAMES = ["a", "b", "c", "d", "e/f", ""]
CHOICES = [None, True, False, 0, 1, 2.5, -3, math.nan, math.inf, "a", "b", "", "7", (1, 2)]


def any_distribution(rng):
    scale = rng.choice([1, 1, 1, 1e-12, 1e12, 1e150])
    low = rng.choice([0, 1, -3, 0.1])
    width = rng.choice([0, 1, 2, 7, 1000])
    return rng.choice(
        [
            CategoricalDistribution(rng.choices(CHOICES, k=rng.randint(1, 6))),
            CategoricalDistribution(rng.sample("abcd", rng.randint(2, 4))),
            FloatDistribution(low * scale, (low + width) * scale),
            FloatDistribution(scale, scale * (1 + width), log=True),
            FloatDistribution(low, low + width, step=rng.choice([0.1, 0.25, 1 / 3, 5])),
            IntDistribution(int(low), int(low) + width, step=rng.choice([1, 1, 2, 5])),
            IntDistribution(1, rng.choice([1, 3, 1000, 2**62]), log=rng.random() < 0.5),
        ]
    )


def moved(distribution, rng):
    """Other bounds, which is all that Optuna lets an objective change."""
    if isinstance(distribution, CategoricalDistribution):
        return distribution
    low, high, step = distribution.low, distribution.high, distribution.step
    unit = step or (high - low) / 3
    shift = unit * rng.randint(0, 4)
    high = high + shift + unit * rng.randint(0, 4)
    return type(distribution)(low + shift, high, log=distribution.log, step=step)


def any_value(distribution, rng):
    if isinstance(distribution, CategoricalDistribution):
        return rng.choice(distribution.choices)
    return rng.choice([distribution.low, distribution.high])


def is_within(value, distribution):
    if isinstance(distribution, CategoricalDistribution):
        return any(value is choice or value == choice for choice in distribution.choices)
    kind = int if isinstance(distribution, IntDistribution) else float
    return isinstance(value, kind) and distribution._contains(value)


class Scenario:
    """One seed's space and events. What happens does not depend on the sampler's values."""

    def __init__(self, seed, adds_misfits=True):
        self.adds_misfits = adds_misfits
        self.rng = rng = random.Random(seed)
        self.space = {name: any_distribution(rng) for name in rng.sample(NAMES, rng.randint(1, 5))}
        self.moving = {name for name in self.space if rng.random() < 0.25}
        self.conditional = {name for name in list(self.space)[1:] if rng.random() < 0.4}
        self.n_objectives = rng.choice([1, 1, 2])
        self.has_constraints = rng.random() < 0.4
        self.has_fleeting_names = rng.random() < 0.2
        self.fixed = {n: any_value(d, rng) for n, d in self.space.items() if rng.random() < 0.1}
        self.points, self.open = [], []

    def run(self, make_sampler, is_always_fresh=False):
        study = optuna.create_study(directions=["minimize", "maximize"][: self.n_objectives])
        events = [self.add, self.enqueue, self.ask, self.tell, self.ask_and_tell]
        for step, event in enumerate(self.rng.choices(events, [2, 1, 3, 3, 5], k=32)):
            if is_always_fresh or not step:
                study.sampler = make_sampler()
                if self.fixed:
                    study.sampler = PartialFixedSampler(self.fixed, study.sampler)
            event(study)
        return self.points

    def add(self, study):
        rng = self.rng
        space = {
            name: rng.choice([self.space.get(name), None]) or any_distribution(rng)
            for name in rng.sample(NAMES, rng.randint(0, 4))
        }
        if not self.adds_misfits:
            space = {name: self.space[name] for name in space if name in self.space}
        state = rng.choice([TrialState.COMPLETE] * 3 + [TrialState.PRUNED, TrialState.FAIL])
        values = [rng.random() for _ in range(self.n_objectives)]
        params = {name: any_value(distribution, rng) for name, distribution in space.items()}
        study.add_trial(
            create_trial(
                state=state,
                values=values if state == TrialState.COMPLETE else None,
                params=params,
                distributions=space,
                system_attrs=rng.choice([{}, {}, {"constraints": [0.5]}, {"constraints": None}]),
            )
        )

    def enqueue(self, study):
        rng = self.rng
        study.enqueue_trial(
            {n: any_value(moved(d, rng), rng) for n, d in self.space.items() if rng.random() < 0.6}
        )

    def ask(self, study):
        trial, previous = study.ask(), None
        preset = self.fixed | trial._fixed_params
        asked = {n: moved(d, self.rng) if n in self.moving else d for n, d in self.space.items()}
        if self.has_fleeting_names:
            asked[f"only in {trial.number}"] = FloatDistribution(0, 1)
        for name, distribution in asked.items():
            if name not in self.conditional or len(repr(previous)) % 2:
                previous = trial._suggest(name, distribution)
                is_ours = name not in preset and not distribution.single()
                assert not is_ours or is_within(previous, distribution), (name, distribution)
        self.points.append(repr(trial.params))
        self.open.append(trial)

    def tell(self, study):
        if not self.open:
            return
        rng = self.rng
        trial = self.open.pop(rng.randrange(len(self.open)))
        if self.has_constraints and rng.random() < 0.8:
            study._storage.set_trial_system_attr(trial._trial_id, "constraints:c", rng.gauss(0, 1))
        state = rng.choice([TrialState.COMPLETE] * 6 + [TrialState.PRUNED, TrialState.FAIL])
        values = [rng.choice([rng.random()] * 8 + [0, math.inf]) for _ in range(self.n_objectives)]
        if self.n_objectives == 1 and rng.random() < 0.5:
            trial.report(values[0], rng.randrange(3))
        study.tell(trial, values if state == TrialState.COMPLETE else None, state)

    def ask_and_tell(self, study):
        self.ask(study)
        self.tell(study)


def ours(seed):
    return lambda: SymmetricPSOSampler(seed=seed, guide=seed % 3 > 0, n_particles=3)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_study_runs_within_its_ranges_and_a_fresh_sampler_proposes_the_same(seed):
    assert Scenario(seed).run(ours(seed)) == Scenario(seed).run(ours(seed), is_always_fresh=True)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:optuna")
@pytest.mark.parametrize("seed", SEEDS)
def test_a_study_whose_added_trials_fit_runs_as_it_does_under_tpe(seed):
    """TPE raises on added trials of another kind. Without them, both must pass the same checks."""
    tpe = Scenario(seed, adds_misfits=False).run(lambda: TPESampler(seed=seed, n_startup_trials=3))
    assert len(Scenario(seed, adds_misfits=False).run(ours(seed))) == len(tpe) > 0
