"""Gives the running trials of one study their values, one name at a time, from a whole point."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from optuna.study import Study
from optuna.trial import FrozenTrial

from pso_ask_tell._types import Floats
from pso_ask_tell.adapters.optuna import private
from pso_ask_tell.adapters.optuna.distributions import (
    allows,
    code_of,
    is_alike,
    is_same,
    parameter_of,
    recoded,
    value_of,
)
from pso_ask_tell.adapters.optuna.study_search import Asking, StudySearch
from pso_ask_tell.adapters.optuna.trials import TAG_KEY, Tag, codes_of
from pso_ask_tell.optimizer import design
from pso_ask_tell.space.discovery import UNFIT
from pso_ask_tell.space.parameters import Bool, Categorical, Float, Parameter
from pso_ask_tell.space.space import Space

_MAX_CLAIMS = 20  # only a used-up space makes a worker lose this many races in a row
_MAX_REWRITTEN = 32  # a tag with more names is not written again for each new one, but at the end
_WALL_REACH = 5  # a wall that moves out by d calls for a new plan if the old lay within 5 d of it
_MAX_DESIGN_COLUMNS = 8192


class _Pick(NamedTuple):
    code: float
    distribution: BaseDistribution
    """The one that it was chosen from."""

    def fits(self, asked: BaseDistribution) -> bool:
        return is_same(self.distribution, asked) or (
            is_alike(self.distribution, asked) and allows(asked, self.code)
        )


@dataclass
class _Plan:
    picks: dict[str, _Pick] = field(default_factory=dict)
    particle: int | None = None
    firm: dict[str, _Pick] = field(default_factory=dict)
    """What Optuna may hold as relative values. It uses them if they fit, whatever we plan later."""
    searched: Collection[str] = ()
    """The names in the search's full space."""
    n_scouted: int = 0
    design: dict[tuple[int, bool], Floats] = field(default_factory=dict)
    is_stored: bool = True

    @property
    def codes(self) -> dict[str, float]:
        return {name: pick.code for name, pick in self.picks.items()}

    def code_for(self, name: str, asked: BaseDistribution) -> float | None:
        """None if the plan did not foresee this request."""
        if (pick := self.firm.get(name)) and pick.fits(asked):
            return pick.code
        pick = self.picks.get(name)
        if pick and pick.fits(asked) and not _is_near_moved_wall(pick, asked):
            return pick.code
        return None


class Planner:
    def __init__(self, known: StudySearch) -> None:
        self.known = known
        self._plans: dict[tuple[int, datetime | None], _Plan] = {}

    def relative_space(self, study: Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        """The names whose values can be handed out before a trial says what it wants.

        Optuna raises if a relative distribution turns out to be of another kind. Added trials may
        hold any kind, but the storage itself keeps a name to the kind that was once suggested.
        """
        known = self.known
        known.sync(study, Asking(trial.number, {}, ()))
        suggested = known.suggested
        return {
            name: suggested[name]
            for name in known.search.region.space
            if name in suggested
            and not known.is_variable(name)
            and is_same(suggested[name], known.distributions[name])
        }

    def relative_values(
        self, study: Study, trial: FrozenTrial, space: Mapping[str, BaseDistribution]
    ) -> dict[str, Any]:
        """What the plan leaves inactive is left out, and reaches `value` if the trial wants it."""
        plan = self._plan(study, trial)
        codes = {name: plan.code_for(name, asked) for name, asked in space.items()}
        return {n: value_of(space[n], code) for n, code in codes.items() if code is not None}

    def value(self, study: Study, trial: FrozenTrial, name: str, asked: BaseDistribution) -> Any:
        plan = self._plan(study, trial)
        code = plan.code_for(name, asked)
        if code is None and name in plan.searched:
            plan.firm.pop(name, None)
            self._choose(study, trial, plan, {name: asked})
            code = plan.code_for(name, asked)
        if code is None:
            code = self._scout(study, trial, plan, name, asked)
        self.known.suggested[name] = asked
        return value_of(asked, code)

    def close(self, study: Study, trial: FrozenTrial) -> None:
        plan = self._plans.pop(_key(trial), None)
        if plan is not None and not plan.is_stored:
            _store(study, trial, plan)

    def _plan(self, study: Study, trial: FrozenTrial) -> _Plan:
        if (plan := self._plans.get(_key(trial))) is None:
            self._choose(study, trial, plan := _Plan(), {})
            plan.firm = {n: pick for n, pick in plan.picks.items() if not self.known.is_variable(n)}
            self._plans[_key(trial)] = plan
        return plan

    def _choose(
        self, study: Study, trial: FrozenTrial, plan: _Plan, asked: Mapping[str, BaseDistribution]
    ) -> None:
        """Choose a point around the values that are settled, and claim it in the storage.

        Each worker writes its claim and then reads the others', so of two that choose one point
        at the same moment at least one sees the clash, and chooses again.
        """
        known = self.known
        needed = {*trial.params, *(sibling for name in asked for sibling in known.siblings(name))}
        asking = Asking(trial.number, {**trial.distributions, **asked}, needed)
        known.sync(study, asking)
        for _ in range(_MAX_CLAIMS):
            search, today = known.search, known.distributions
            space, full_space = search.region.space, search.region.full_space
            plan.searched = full_space.columns
            if not space:
                return
            presets = private.preset_params(study, trial).items()
            preset = {n: recoded(*pick, today[n]) for n, pick in plan.firm.items() if n in space}
            preset |= {n: code_of(today[n], value) for n, value in presets if n in space}
            search.change_region(search.region.presetting(_usable(preset, space)))
            move = search.propose(trial.number, _usable(codes_of(trial, plan.codes, today), space))
            is_repeat = search.settings.allow_repeats or not search.is_new(move.row)

            codes = full_space.codes(move.row)
            scouted = {n: pick for n, pick in plan.picks.items() if n not in full_space.columns}
            plan.picks = {name: _Pick(code, today[name]) for name, code in codes.items()} | scouted
            plan.particle = move.particle
            _store(study, trial, plan)
            known.sync(study, asking)
            if is_repeat or known.search.is_new(known.row(codes)):
                return

    def _scout(
        self, study: Study, trial: FrozenTrial, plan: _Plan, name: str, asked: BaseDistribution
    ) -> float:
        """No result speaks of a new name, so it takes a hint, or the design's next column."""
        parameter = parameter_of(asked)
        column = (len(plan.searched) + plan.n_scouted) % _MAX_DESIGN_COLUMNS
        shape = 1 << (column | 15).bit_length(), isinstance(parameter, Categorical)
        if shape not in plan.design:
            settings = self.known.settings
            plan.design[shape] = design.starting_point(trial.number, _blank_space(*shape), settings)
        code = _line(parameter).from_unit(plan.design[shape][column : column + 1]).item()
        if (hint := self.known.prior.hint(trial.number, name, asked)) is not None:
            code = _line(parameter).snap(np.array([hint])).item()
        plan.picks[name] = _Pick(code, asked)
        plan.n_scouted += 1
        plan.is_stored = False
        if len(plan.picks) <= _MAX_REWRITTEN:
            _store(study, trial, plan)
        return code


def _key(trial: FrozenTrial) -> tuple[int, datetime | None]:
    return trial.number, trial.datetime_start


def _store(study: Study, trial: FrozenTrial, plan: _Plan) -> None:
    private.write_system_attr(study, trial, TAG_KEY, Tag(plan.particle, plan.codes).to_json(trial))
    plan.is_stored = True


def _usable(codes: Mapping[str, float], space: Space) -> dict[str, float]:
    return {name: code for name, code in codes.items() if name in space.columns and code != UNFIT}


def _is_near_moved_wall(pick: _Pick, asked: BaseDistribution) -> bool:
    """Whether the plan might have gone further, had it known of the range that is asked for."""
    code, planned = pick
    numbers = FloatDistribution, IntDistribution
    if not (isinstance(planned, numbers) and isinstance(asked, numbers)):
        return False
    ends = code, planned.low, planned.high, asked.low, asked.high
    at, low, high, new_low, new_high = map(math.log if asked.log else float, ends)
    return at - low < _WALL_REACH * (low - new_low) or high - at < _WALL_REACH * (new_high - high)


@lru_cache(maxsize=32)
def _blank_space(width: int, of_choices: bool) -> Space:
    return Space(dict.fromkeys(map(str, range(width)), Bool() if of_choices else Float(0, 1)))


@lru_cache(maxsize=256)
def _line(parameter: Parameter) -> Space:
    return Space({"": parameter})
