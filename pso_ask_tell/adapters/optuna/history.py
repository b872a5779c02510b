"""A study's trials, read a few at a time, in an order that the storage alone decides."""

from datetime import datetime

from optuna.distributions import BaseDistribution
from optuna.trial import FrozenTrial, TrialState

from pso_ask_tell.adapters.optuna.constraints import Constraints


class History:
    def __init__(self, *, has_constraints_func: bool) -> None:
        self.finished: list[FrozenTrial] = []
        """In the order of finishing."""
        self.running: list[FrozenTrial] = []
        """In order of number."""
        self.newest = -1
        """The highest number of a finished trial."""
        self.distributions: dict[str, BaseDistribution] = {}
        """Each name's distribution in the last finished trial that used it."""
        self.constraints = Constraints(are_always_stored=has_constraints_func)
        self._has_constraints_func = has_constraints_func
        self._unfinished: list[int] = []
        self._n_read = 0
        self._first_start: datetime | None = None

    def leads_to(self, trials: list[FrozenTrial]) -> bool:
        """False for a study that has taken the place of a deleted one."""
        return len(trials) >= self._n_read and (
            self._first_start is None or self._first_start == trials[0].datetime_start
        )

    def read(self, trials: list[FrozenTrial]) -> bool:
        """Take in what is new. Return whether the earlier results keep their place and sense."""
        unread = [trials[number] for number in self._unfinished] + trials[self._n_read :]
        self.running = [trial for trial in unread if trial.state == TrialState.RUNNING]
        self._unfinished = [trial.number for trial in unread if not trial.state.is_finished()]
        self._n_read = len(trials)
        self._first_start = trials[0].datetime_start if trials else None

        new = sorted((trial for trial in unread if trial.state.is_finished()), key=_place)
        is_in_order = not (new and self.finished) or _place(self.finished[-1]) < _place(new[0])
        when_silent = self.constraints.when_silent
        if not is_in_order:
            new, self.finished = sorted(self.finished + new, key=_place), []
            self.constraints = Constraints(are_always_stored=self._has_constraints_func)
        for trial in new:
            self.finished.append(trial)
            self.newest = max(self.newest, trial.number)
            self.distributions.update(trial.distributions)
            self.constraints.observe(trial)
        return is_in_order and self.constraints.when_silent == when_silent


def _place(trial: FrozenTrial) -> tuple[float, int]:
    end = trial.datetime_complete
    return end.timestamp() if end else 0, trial.number
