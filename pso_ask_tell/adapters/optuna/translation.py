"""Optuna's distributions and trials in the core's terms."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import FrozenTrial, TrialState

from pso_ask_tell.adapters.optuna.private import constraints_of
from pso_ask_tell.migrations import Format
from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.outcome import Outcome
from pso_ask_tell.space.parameters import Categorical, Float, Int, Parameter

TAG_KEY = "pso_ask_tell"
_TAG_FORMAT = Format()


class Tag(NamedTuple):
    """What we write into a trial: which particle proposed it, and the point proposed."""

    particle: int | None
    codes: dict[str, float]

    def to_json(self, trial: FrozenTrial) -> dict[str, Any]:
        return {
            "version": _TAG_FORMAT.version,
            "trial": trial.number,
            "particle": self.particle,
            "point": self.codes,
        }


def tag_of(trial: FrozenTrial) -> Tag:
    tag = trial.system_attrs.get(TAG_KEY)
    if tag is not None:
        tag = _TAG_FORMAT.upgraded(tag, tag["version"], f"Trial {trial.number}'s {TAG_KEY}")
    # A retried or copied trial inherits the attributes of its original.
    if tag is None or tag["trial"] != trial.number:
        return Tag(None, {})
    return Tag(tag["particle"], tag["point"])


def parameter_of(distribution: BaseDistribution) -> Parameter:
    """Choices become their indices, which are Optuna's internal values and the core's codes."""
    if isinstance(distribution, CategoricalDistribution):
        return _indices(len(distribution.choices))
    if isinstance(distribution, FloatDistribution | IntDistribution):
        kind: Any = Float if isinstance(distribution, FloatDistribution) else Int
        number: Parameter = kind(
            distribution.low, distribution.high, log=distribution.log, step=distribution.step
        )
        return number
    raise TypeError(
        f"{distribution} is not supported. Use a float, int or categorical distribution."
    )


@lru_cache(maxsize=256)
def _indices(count: int) -> Categorical:
    return Categorical(range(count))


def codes_of(trial: FrozenTrial, planned: dict[str, float]) -> dict[str, float]:
    """The values that the trial really used."""
    codes = {}
    for name, distribution in trial.distributions.items():
        value, plan = trial.params[name], planned.get(name)
        # Optuna cannot tell the choices 1 and True apart, but the plan can.
        is_as_planned = plan is not None and distribution.to_external_repr(plan) == value
        codes[name] = planned[name] if is_as_planned else distribution.to_internal_repr(value)
    return codes


def outcome_of(trial: FrozenTrial, directions: Directions) -> Outcome:
    if trial.state == TrialState.FAIL:
        return directions.outcome(math.nan)
    if trial.state == TrialState.PRUNED:
        step = trial.last_step
        value = math.nan if step is None else trial.intermediate_values[step]
        return directions.outcome(value, constraints_of(trial), -1 if step is None else step)
    return directions.outcome(trial.values, constraints_of(trial))
