"""What one stored trial holds, in the core's terms."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.trial import FrozenTrial, TrialState

from pso_ask_tell.adapters.optuna.distributions import code_of, is_alike
from pso_ask_tell.migrations import Format
from pso_ask_tell.optimizer.curves import thinned
from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.outcome import Outcome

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
            "point": dict(self.codes),
        }


def tag_of(trial: FrozenTrial) -> Tag:
    tag = trial.system_attrs.get(TAG_KEY)
    if tag is not None:
        tag = _TAG_FORMAT.upgraded(tag, tag["version"], f"Trial {trial.number}'s {TAG_KEY}")
    # A retried or copied trial inherits the attributes of its original.
    if tag is None or tag["trial"] != trial.number:
        return Tag(None, {})
    return Tag(tag["particle"], tag["point"])


def distributions_of(trial: FrozenTrial, tag: Tag) -> dict[str, BaseDistribution]:
    """In an order that is the same on every storage: the tag's, and then by name."""
    stored = dict(trial.distributions)  # another thread may be adding to them
    tagged = {name: stored.pop(name) for name in tag.codes if name in stored}
    return tagged | {name: stored[name] for name in sorted(stored)}


def codes_of(
    trial: FrozenTrial, planned: Mapping[str, float], today: Mapping[str, BaseDistribution]
) -> dict[str, float]:
    """The values that the trial really used, as codes of `today`'s distributions."""
    codes = {}
    for name, value in list(trial.params.items()):
        if (distribution := today.get(name)) is not None:
            plan = planned.get(name)
            # Optuna cannot tell the choices 1 and True apart, but the plan can.
            is_as_planned = (
                plan is not None
                and isinstance(distribution, CategoricalDistribution)
                and 0 <= plan < len(distribution.choices)
                and is_alike(trial.distributions[name], distribution)
                and distribution.choices[int(plan)] == value
            )
            codes[name] = planned[name] if is_as_planned else code_of(distribution, value)
    return codes


def outcome_of(
    trial: FrozenTrial, directions: Directions, constraints: tuple[float, ...] | None
) -> Outcome:
    if trial.state == TrialState.FAIL:
        return directions.outcome(math.nan)
    if trial.state == TrialState.PRUNED:
        step = trial.last_step
        value = math.nan if step is None or len(directions) > 1 else trial.intermediate_values[step]
        outcome = directions.outcome(value, pruned_at=-1 if step is None else step)
    else:
        outcome = directions.outcome(list(trial.values))
    return outcome._replace(constraints=constraints, curve=thinned(losses_of(trial, directions)))


def losses_of(trial: FrozenTrial, directions: Directions) -> dict[int, float]:
    """The trial's intermediate values, by step."""
    return dict(directions.signed_curve(list(trial.intermediate_values.items())))
