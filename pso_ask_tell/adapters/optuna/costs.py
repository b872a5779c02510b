"""What a trial cost. A function's answer is stored, so that it runs once, where the trial ran."""

import copy
from collections.abc import Callable, Sequence
from datetime import datetime

from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from pso_ask_tell.adapters.optuna import private
from pso_ask_tell.optimizer.costs import Cost, checked_cost

_KEY = "pso_ask_tell:cost"


def store_cost(
    function: Callable[[FrozenTrial], float],
    study: Study,
    trial: FrozenTrial,
    state: TrialState,
    values: Sequence[float] | None,
) -> None:
    """Samplers see a trial just before it is finished, so the function gets it as it will be."""
    finished = copy.copy(trial)
    finished.state, finished.values, finished.datetime_complete = state, values, datetime.now()
    private.write_system_attr(study, trial, _KEY, checked_cost(function(finished)))


def cost_of(trial: FrozenTrial, option: Cost) -> float | None:
    if callable(option):
        return trial.system_attrs.get(_KEY)
    seconds = trial.duration.total_seconds() if option and trial.duration else 0
    return seconds if seconds > 0 else None  # a trial made by `create_trial` took no time
