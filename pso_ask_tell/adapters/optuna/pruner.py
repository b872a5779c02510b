"""The guide's stopping rule as an Optuna pruner."""

from collections import OrderedDict
from datetime import datetime
from typing import Any

from optuna.pruners import BasePruner
from optuna.study import Study
from optuna.trial import FrozenTrial

from pso_ask_tell.adapters.optuna.sampler import SymmetricPSOSampler
from pso_ask_tell.migrations import Format
from pso_ask_tell.optimizer.curves import Training

_PICKLE = Format()
_REMEMBERED_TRIALS = 256  # one that is forgotten while it runs is only judged once more


class SymmetricPSOPruner(BasePruner):
    """Stops a trial once a new one would be a better use of its remaining steps.

    It learns from the study how long a training is, and how far early values can be trusted.
    With `SymmetricPSOSampler` it shares that sampler's model, and beside any other it has its own.
    """

    def __init__(self) -> None:
        self._own_sampler = SymmetricPSOSampler(seed=0)
        self._trainings: OrderedDict[tuple[int, datetime | None], Training] = OrderedDict()

    def prune(self, study: Study, trial: FrozenTrial) -> bool:
        training = self._trainings.setdefault((trial.number, trial.datetime_start), Training())
        if len(self._trainings) > _REMEMBERED_TRIALS:
            self._trainings.popitem(last=False)
        # Values will do for losses here: they only say when to judge, and are not copied.
        training.losses = trial.intermediate_values
        return training.should_stop(lambda _: self._is_hopeless(study, trial))

    def _is_hopeless(self, study: Study, trial: FrozenTrial) -> bool:
        sampler = study.sampler
        if not isinstance(sampler, SymmetricPSOSampler):
            sampler = self._own_sampler
        with sampler.synced(study) as known:
            return known.is_hopeless(trial)

    def __getstate__(self) -> dict[str, Any]:
        return _PICKLE.pickled({})

    def __setstate__(self, state: dict[str, Any]) -> None:
        _PICKLE.unpickled(state)
        SymmetricPSOPruner.__init__(self)
