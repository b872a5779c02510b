"""The swarm as an Optuna sampler."""

import copy
import math
import threading
from collections.abc import Callable, Sequence
from typing import Any

from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from pso_ask_tell.adapters.optuna import private
from pso_ask_tell.adapters.optuna.study_search import Plan, StudySearch
from pso_ask_tell.adapters.optuna.translation import codes_of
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
        self._known: StudySearch | None = None
        self._plans: dict[tuple[str, int], Plan] = {}

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        with self._lock:
            known = self._synced(study)
            # A range that has changed may change again, and only `sample_independent` is told how.
            return {n: d for n, d in known.distributions.items() if n not in known.variable}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        if not search_space:
            return {}
        with self._lock:
            known = self._synced(study)
            # A wrapper such as `PartialFixedSampler` withholds the parameters that it sets itself.
            withheld = known.last_used.keys() - search_space.keys() - known.variable
            fixed = {name: known.last_used[name] for name in withheld}
            fixed |= known.enqueued(trial) | codes_of(trial, {})
            plan = known.plan(study, trial, search_space, fixed)
            self._plans[study.study_name, trial.number] = plan
        # What the plan leaves inactive reaches `sample_independent`, if the trial wants it.
        return {n: d.to_external_repr(plan[n][1]) for n, d in search_space.items() if n in plan}

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        with self._lock:
            plan = self._plans.get((study.study_name, trial.number), {})
            if param_name not in plan or plan[param_name][0] != param_distribution:
                known = self._synced(study)
                # Optuna holds on to the relative values, so the new plan must keep them.
                fixed = {n: code for n, (_, code) in plan.items() if n not in known.variable}
                fixed |= known.enqueued(trial) | codes_of(trial, fixed)
                plan = known.plan(study, trial, {param_name: param_distribution}, fixed, param_name)
                self._plans[study.study_name, trial.number] = plan
        return param_distribution.to_external_repr(plan[param_name][1])

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        with self._lock:
            self._plans.pop((study.study_name, trial.number), None)
        if self._constraints_func is not None and state != TrialState.FAIL:
            constraints = [float(value) for value in self._constraints_func(trial)]
            if any(map(math.isnan, constraints)):
                raise ValueError(
                    "constraints_func returned NaN. Return inf for an unknown violation."
                )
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
        trials = private.all_trials(study)
        if self._known is None or not self._known.follows(study, trials):
            self._known = StudySearch(study, self.settings)
        self._known.sync(trials)
        return self._known


def search_of(study: Study) -> StudySearch:
    """A private copy of the search that a study holds, whichever sampler ran it."""
    sampler = study.sampler
    if not isinstance(sampler, SymmetricPSOSampler):
        sampler = SymmetricPSOSampler(seed=0)
    known = StudySearch(study, sampler.settings)
    known.sync(private.all_trials(study))
    return known
