"""Trials' constraints, and whether one that stored none met them or was never checked."""

import math
from collections.abc import Callable, Sequence
from datetime import datetime

from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from pso_ask_tell.adapters.optuna.private import stored_constraints, write_constraints

ConstraintsFunc = Callable[[FrozenTrial], Sequence[float]]


def store_constraints(function: ConstraintsFunc, study: Study, trial: FrozenTrial) -> None:
    constraints = None  # as in Optuna's samplers, this marks a check that went wrong
    try:
        given = [float(value) for value in function(trial)]
        if any(map(math.isnan, given)):
            raise ValueError("constraints_func returned NaN. Return inf for an unknown violation.")
        constraints = given
    finally:
        write_constraints(study, trial, constraints)


class Constraints:
    """Follows a study's finished trials, in the order of finishing.

    An objective may set a constraint only in some branches, or only when it is broken, and Optuna
    takes silence as feasible. So do we, once a trial has run silently after another one reported.
    Until then, silent trials are from before the study had constraints.
    """

    def __init__(self, *, are_always_stored: bool) -> None:
        self.when_silent: tuple[float, ...] | None = None if are_always_stored else ()
        """What a trial that stored none counts as. None is unknown."""
        self._are_always_stored = are_always_stored
        self._first_report: datetime | None = None
        self._slack = 1.0

    def observe(self, trial: FrozenTrial) -> None:
        if self._are_always_stored or trial.state == TrialState.FAIL:
            return
        stored = stored_constraints(trial)
        if self._first_report is None:
            if stored:
                self._first_report, self.when_silent = trial.datetime_complete, None
                # The guide models margins, so silence needs one of a likely size.
                self._slack = max((abs(c) for c in stored if 0 < abs(c) < math.inf), default=1.0)
        elif stored is None and trial.state == TrialState.COMPLETE:
            start, end = trial.datetime_start, trial.datetime_complete
            # A trial made by `create_trial` took no time, and ran no objective.
            if (
                start
                and end
                and self._first_report.timestamp() <= start.timestamp()
                and start < end
            ):
                self.when_silent = (-self._slack,)

    def of(self, trial: FrozenTrial) -> tuple[float, ...] | None:
        stored = stored_constraints(trial)
        if stored is None:
            return self.when_silent
        return None if any(map(math.isnan, stored)) else tuple(map(float, stored))
