"""A `Search` kept in step with a study's storage, the only thing that workers share."""

import math
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

import numpy as np
from optuna.distributions import BaseDistribution
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from pso_ask_tell._types import Floats
from pso_ask_tell.adapters.optuna import private
from pso_ask_tell.adapters.optuna.translation import (
    TAG_KEY,
    Tag,
    codes_of,
    outcome_of,
    parameter_of,
    tag_of,
)
from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.record import Move
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.space.discovery import SpaceDiscovery
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space

Plan = dict[str, tuple[BaseDistribution, float]]
"""For each parameter, its code and the distribution that it was chosen from."""

_MAX_CLAIMS = 20  # only a used-up space makes a worker lose this many races in a row


class StudySearch:
    def __init__(self, study: Study, settings: Settings) -> None:
        self.distributions: dict[str, BaseDistribution] = {}
        """The latest distribution of each parameter."""
        self.variable: set[str] = set()
        """The parameters whose range has changed at some time."""
        self.last_used: dict[str, float] = {}
        self._discovery = SpaceDiscovery()
        self._full_space = Space({})
        directions = Directions([direction.name.lower() for direction in study.directions])
        self.search = Search(Region(self._full_space, self._full_space), directions, settings)
        self._study_name = study.study_name
        self._first_start: datetime | None = None
        self._unfinished: list[int] = []
        self._n_read = 0

    def follows(self, study: Study, trials: list[FrozenTrial]) -> bool:
        """Names alone cannot tell: studies in different storages may share one."""
        return (
            study.study_name == self._study_name
            and len(trials) >= self._n_read
            and (self._first_start is None or self._first_start == trials[0].datetime_start)
        )

    def sync(self, trials: list[FrozenTrial]) -> None:
        """Read the trials that are new, or were unfinished when last read."""
        readings = []
        for trial in [trials[number] for number in self._unfinished] + trials[self._n_read :]:
            tag = tag_of(trial)
            codes = codes_of(trial, tag.codes)
            readings.append((trial, tag, codes))
            self._declare(trial.distributions)
            self.last_used |= codes
            if trial.state in (TrialState.COMPLETE, TrialState.PRUNED):
                self._discovery.observe(_row(self._full_space, codes))
        self._set_space(self._discovery.space())

        for trial, tag, codes in readings:
            if trial.state.is_finished() and codes:
                move = self._move(tag.particle, codes)
                self.search.observe(trial.number, move, outcome_of(trial, self.search.directions))
            elif trial.state == TrialState.RUNNING and (tag.codes or codes):
                self.search.add_pending(trial.number, self._move(tag.particle, tag.codes | codes))
            else:
                self.search.drop_pending(trial.number)
        self._unfinished = [trial.number for trial, *_ in readings if not trial.state.is_finished()]
        self._n_read = len(trials)
        self._first_start = trials[0].datetime_start if trials else None

    def plan(
        self,
        study: Study,
        trial: FrozenTrial,
        wanted: Mapping[str, BaseDistribution],
        fixed: Mapping[str, float],
        needed: str | None = None,
    ) -> Plan:
        """Choose the trial's point around the `fixed` codes, and claim it in the storage.

        Each worker writes its claim and then reads the others', so of two that choose one point
        at the same moment at least one sees the clash, and chooses again.
        """
        search = self.search
        search.drop_pending(trial.number)
        for _ in range(_MAX_CLAIMS):
            self._declare(wanted)
            self._set_space(space := self._discovery.space(needed))
            held = {name: code for name, code in fixed.items() if name in space and name != needed}
            move = search.propose(trial.number, held)
            is_repeat = search.settings.allow_repeats or not search.is_new(move.row)
            codes = self._full_space.codes(move.row)
            plan = {name: (self.distributions[name], code) for name, code in codes.items()}
            private.write_system_attr(
                study, trial, TAG_KEY, Tag(move.particle, codes).to_json(trial)
            )
            self.sync(private.all_trials(study))
            search.drop_pending(trial.number)
            if is_repeat or search.is_new(_row(self._full_space, codes)):
                break
        return plan

    def enqueued(self, trial: FrozenTrial) -> dict[str, float]:
        """The codes of the trial's enqueued values, which Optuna uses whatever we propose."""
        codes = {}
        for name, value in private.enqueued_params(trial).items():
            with suppress(KeyError, ValueError):  # a new name, or a value that Optuna will refuse
                codes[name] = self.distributions[name].to_internal_repr(value)
        return codes

    def _declare(self, distributions: Mapping[str, BaseDistribution]) -> None:
        changed = {n: d for n, d in distributions.items() if self.distributions.get(n) != d}
        if changed:
            parameters = {
                name: parameter_of(distribution) for name, distribution in changed.items()
            }
            self._full_space = self._full_space.covering(Space(parameters))
            self._discovery.declare(parameters)
            self.variable |= changed.keys() & self.distributions.keys()
            self.distributions |= changed

    def _set_space(self, space: Space) -> None:
        region = self.search.region
        if region.full_space is not self._full_space or region.space is not space:
            self.search.change_region(Region(self._full_space, space))

    def _move(self, particle: int | None, codes: Mapping[str, float]) -> Move:
        # Another worker may fly more particles.
        is_ours = particle is not None and particle < self.search.settings.n_particles
        return Move(_row(self._full_space, codes), particle if is_ours else None)


def _row(full_space: Space, codes: Mapping[str, float]) -> Floats:
    row = np.array([codes.get(name, math.nan) for name in full_space], float)
    # Other samplers write 0.30000000000000004 for the step 0.3. Enqueued values may lie anywhere.
    snapped = full_space.snap(row.copy())
    return np.where(np.abs(snapped - row) <= 1e-8 * full_space.step, snapped, row)
