"""A `Search` kept in step with a study's storage, the only thing that workers share."""

import math
from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np
from optuna.distributions import BaseDistribution
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from pso_ask_tell._types import Floats
from pso_ask_tell.adapters.optuna import private
from pso_ask_tell.adapters.optuna.costs import cost_of
from pso_ask_tell.adapters.optuna.distributions import (
    is_alike,
    is_same,
    parameter_around,
    parameter_of,
)
from pso_ask_tell.adapters.optuna.history import History
from pso_ask_tell.adapters.optuna.study_prior import StudyPrior
from pso_ask_tell.adapters.optuna.trials import (
    codes_of,
    distributions_of,
    losses_of,
    outcome_of,
    tag_of,
)
from pso_ask_tell.optimizer.costs import Cost
from pso_ask_tell.optimizer.curves import thinned
from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.outcome import Outcome
from pso_ask_tell.optimizer.record import Move
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.prior.prior import Prior
from pso_ask_tell.space.discovery import UNFIT, SpaceDiscovery
from pso_ask_tell.space.parameters import Parameter
from pso_ask_tell.space.region import Region

Distributions = Mapping[str, BaseDistribution]


class Asking(NamedTuple):
    """The trial that is being planned. It does not count as pending."""

    number: int
    distributions: Distributions
    """Of the names that it has used, or asks for now."""
    needed: Collection[str]
    """The names that must be active."""


class _Result(NamedTuple):
    number: int
    particle: int | None
    codes: dict[str, float]
    outcome: Outcome


class StudySearch:
    """After `sync`, the search is a function of the storage and of who asks, not of earlier calls.

    There are three stages: the history, the results in codes, and the search. Each takes in only
    what is new, and starts again when the one before it has changed its mind.
    """

    def __init__(
        self,
        study: Study,
        settings: Settings,
        prior: Prior,
        cost: Cost,
        *,
        has_constraints_func: bool,
    ) -> None:
        self.settings, self._cost = settings, cost
        self.prior = StudyPrior(study, prior)
        self.distributions: Distributions = {}
        """Today's distribution of each name. All codes are codes of these."""
        self._unfinished: Distributions = {}
        """Those of them that come from unfinished trials."""
        self._is_half_done = False
        self._has_constraints_func = has_constraints_func
        self._start_history(study)

    def is_variable(self, name: str) -> bool:
        """Whether the name's range has changed at some time."""
        return name in self._varied or name in self._varying

    def siblings(self, name: str) -> list[str]:
        return self._discovery.siblings(name)

    def sync(self, study: Study, asking: Asking | None = None) -> None:
        trials = private.all_trials(study)
        # An error or an interrupt may have cut the last call short.
        if self._is_half_done or not self._history.leads_to(trials):
            self._start_history(study)
        self._is_half_done, history = True, self._history
        is_appended = history.read(trials)
        running = [t for t in history.running if asking is None or t.number != asking.number]
        # A trial that later ones have overtaken may be abandoned, and its ranges out of date.
        expected = [distributions_of(t, tag_of(t)) for t in running if t.number > history.newest]
        unfinished = {name: d for each in expected for name, d in each.items()}
        today = ChainMap(unfinished, history.distributions)
        if asking is not None:
            expected.append({n: d for n, d in asking.distributions.items() if n in today})
            unfinished |= expected[-1]
        self.distributions = today

        new = [trial.distributions for trial in history.finished[self._n_encoded :]]
        if not is_appended or self._has_changed_kind([self._unfinished, unfinished, *new]):
            self._start_results()
        self._unfinished = unfinished
        for trial in history.finished[self._n_encoded :]:
            self._encode(trial)

        needed = asking.needed if asking else ()
        self._update_search(self._discovery.region(self._changes(expected), needed), running)
        self._is_half_done = False

    def is_hopeless(self, trial: FrozenTrial) -> bool:
        """Whether the running trial should be pruned."""
        row = self.row(codes_of(trial, tag_of(trial).codes, self.distributions))
        return self.search.stopping_rule(row)(thinned(losses_of(trial, self.directions)))

    def row(self, codes: Mapping[str, float]) -> Floats:
        space = self.search.region.full_space
        row = np.array([codes.get(name, math.nan) for name in space], float)
        row[row == UNFIT] = math.nan
        if not space.step.any():
            return row
        # Other samplers write 0.30000000000000004 for the step 0.3. Enqueued values lie anywhere.
        snapped = space.snap(row.copy())
        return np.where(np.abs(snapped - row) <= 1e-8 * space.step, snapped, row)

    def _start_history(self, study: Study) -> None:
        self.directions = Directions([direction.name.lower() for direction in study.directions])
        self.suggested: dict[str, BaseDistribution] = {}
        """What this process has been asked for in this study. No proposal depends on it."""
        self._history = History(has_constraints_func=self._has_constraints_func)
        self._unfinished = {}
        self._varying: set[str] = set()
        self._start_results()

    def _start_results(self) -> None:
        self._results: list[_Result] = []
        self._n_encoded = 0
        self._encoded_in: dict[str, BaseDistribution] = {}
        """The distributions that the results' codes belong to."""
        self._declared: dict[str, BaseDistribution] = {}
        """The latest that the discovery was told of."""
        self._varied: set[str] = set()
        self._discovery = SpaceDiscovery()
        self.search = Search(self._discovery.region(), self.directions, self.settings)

    def _has_changed_kind(self, touched: Iterable[Distributions]) -> bool:
        """Whether any of these names has other choices, type or scale than its codes assume."""
        names = {name for each in touched for name in each if name in self._encoded_in}
        return not all(is_alike(self._encoded_in[n], self.distributions[n]) for n in names)

    def _encode(self, trial: FrozenTrial) -> None:
        self._n_encoded += 1
        if not trial.params and trial.state != TrialState.COMPLETE:
            return
        tag = tag_of(trial)
        own = distributions_of(trial, tag)
        today = {name: self.distributions[name] for name in own}
        self._encoded_in |= today
        codes = codes_of(trial, tag.codes, today)
        changed = self._changed(own, self._declared, self._varied)
        for name, distribution in own.items():
            if codes[name] != UNFIT and not is_alike(distribution, today[name]):
                changed[name] = parameter_around(today[name], codes[name])
                self._declared.pop(name, None)
        is_whole = bool(own) and trial.state != TrialState.FAIL
        self._discovery.observe(changed, {name: codes[name] for name in own}, is_whole=is_whole)
        outcome = outcome_of(trial, self.directions, self._history.constraints.of(trial))
        outcome = outcome._replace(cost=cost_of(trial, self._cost))
        self._results.append(_Result(trial.number, tag.particle, codes, outcome))

    def _changes(self, expected: Iterable[Distributions]) -> list[dict[str, Parameter]]:
        """What unfinished trials declare. Nothing keeps it, as they may never finish."""
        self._varying = set()
        declared = {
            name: self._declared[name] for name in self._unfinished if name in self._declared
        }
        return [self._changed(each, declared, self._varying) for each in expected]

    def _changed(
        self, used: Distributions, declared: dict[str, BaseDistribution], varied: set[str]
    ) -> dict[str, Parameter]:
        """Update `declared` and `varied` with what is of today's kind, and return what is new."""
        changed = {}
        for name, distribution in used.items():
            old = declared.get(name)
            if old is not None and is_same(old, distribution):
                continue
            if is_alike(distribution, self.distributions[name]):
                changed[name], declared[name] = parameter_of(distribution), distribution
                if old is not None:
                    varied.add(name)
        return changed

    def _update_search(self, region: Region, running: list[FrozenTrial]) -> None:
        old, new = self.search.region.full_space, region.full_space
        if new is old:
            self.search.change_region(region)
        else:
            prior = self.prior.in_codes(self.distributions)
            self.search = Search(region, self.directions, self.settings, prior)
        search = self.search
        for number, particle, codes, outcome in self._results[len(search.record) :]:
            search.observe(number, self._move(particle, codes), outcome)
        for number in list(search.pending):
            search.drop_pending(number)
        for trial in running:
            tag = tag_of(trial)
            if codes := tag.codes | codes_of(trial, tag.codes, self.distributions):
                search.add_pending(trial.number, self._move(tag.particle, codes))
                search.training(trial.number).losses = losses_of(trial, self.directions)

    def _move(self, particle: int | None, codes: Mapping[str, float]) -> Move:
        # Another worker may fly more particles.
        is_ours = particle is not None and particle < self.settings.n_particles
        return Move(self.row(codes), particle if is_ours else None)
