"""The swarm as an Optuna sampler."""

import copy
import math
import threading
from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.storages import BaseStorage
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from pso_ask_tell.adapters.optuna import private
from pso_ask_tell.adapters.optuna.planner import Planner
from pso_ask_tell.adapters.optuna.study_search import StudySearch
from pso_ask_tell.migrations import Format
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.swarm.dynamics import Dynamics

ConstraintsFunc = Callable[[FrozenTrial], Sequence[float]]

_PICKLE = Format(lambda pair: {"settings": pair[0].options(), "constraints_func": pair[1]})


class SymmetricPSOSampler(BaseSampler):
    """A guided particle swarm in place of `TPESampler`. It needs no search space.

    It learns only from the study's storage, so threads, processes and resumed runs all fly one
    swarm. `constraints_func` is as in `TPESampler`; the other arguments are as in `Optimizer`.
    """

    def __init__(
        self,
        *,
        seed: int | None = None,
        guide: bool = True,
        dynamics: Dynamics | None = None,
        n_particles: int | None = None,
        allow_repeats: bool = False,
        constraints_func: ConstraintsFunc | None = None,
    ) -> None:
        settings = Settings.checked(seed, guide, dynamics, n_particles, allow_repeats)
        self._start(settings, constraints_func)

    def __getstate__(self) -> dict[str, Any]:
        return _PICKLE.pickled(
            {"settings": self.settings.options(), "constraints_func": self._constraints_func}
        )

    def __setstate__(self, state: Any) -> None:
        state = _PICKLE.unpickled(state)
        self._start(Settings.checked(**state["settings"]), state["constraints_func"])

    def _start(self, settings: Settings, constraints_func: ConstraintsFunc | None) -> None:
        self.settings, self._constraints_func = settings, constraints_func
        self._lock = threading.Lock()
        self._planners: WeakKeyDictionary[BaseStorage, dict[int, Planner]] = WeakKeyDictionary()

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        with self._lock:
            return self._planner(study).relative_space(study, trial)

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        with self._lock:
            return self._planner(study).relative_values(study, trial, search_space)

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        with self._lock:
            return self._planner(study).value(study, trial, param_name, param_distribution)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        with self._lock:
            self._planner(study).close(study, trial)
        if self._constraints_func is None or state == TrialState.FAIL:
            return
        constraints = None  # as in Optuna's samplers, this marks a check that went wrong
        try:
            given = [float(value) for value in self._constraints_func(trial)]
            if any(map(math.isnan, given)):
                raise ValueError(
                    "constraints_func returned NaN. Return inf for an unknown violation."
                )
            constraints = given
        finally:
            private.write_constraints(study, trial, constraints)

    def recommend(self, study: Study) -> FrozenTrial:
        """The complete, feasible trial that is expected to score best if it were run again.

        Under noise, `study.best_trial` is often just the luckiest. Without noise, this is it.
        """
        with self._lock:
            search = self._synced(study).search
            number = search.record.entries[search.recommend()].number
        return copy.deepcopy(private.all_trials(study)[number])

    def _synced(self, study: Study) -> StudySearch:
        known = self._planner(study).known
        known.sync(study)
        return known

    def _planner(self, study: Study) -> Planner:
        storage, study_id = private.address(study)
        planners = self._planners.setdefault(storage, {})
        if study_id not in planners:
            planners[study_id] = Planner(self._new_search(study))
        return planners[study_id]

    def _new_search(self, study: Study) -> StudySearch:
        has_constraints_func = self._constraints_func is not None
        return StudySearch(study, self.settings, has_constraints_func=has_constraints_func)


def search_of(study: Study) -> StudySearch:
    """A private copy of the search that a study holds, whichever sampler ran it."""
    sampler = study.sampler
    if not isinstance(sampler, SymmetricPSOSampler):
        sampler = SymmetricPSOSampler(seed=0)
    known = sampler._new_search(study)
    known.sync(study)
    return known
