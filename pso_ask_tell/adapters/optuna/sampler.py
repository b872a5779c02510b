"""The swarm as an Optuna sampler."""

import math
import threading
from collections.abc import Callable, Sequence
from typing import Any

from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from pso_ask_tell.adapters.optuna import private
from pso_ask_tell.adapters.optuna.mirror import Mirror, Plan
from pso_ask_tell.adapters.optuna.translation import codes_of
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.swarm.dynamics import Dynamics

ConstraintsFunc = Callable[[FrozenTrial], Sequence[float]]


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
        self.__setstate__((settings, constraints_func))

    def __getstate__(self) -> tuple[Settings, ConstraintsFunc | None]:
        return self.settings, self._constraints_func

    def __setstate__(self, state: tuple[Settings, ConstraintsFunc | None]) -> None:
        self.settings, self._constraints_func = state
        self._lock = threading.Lock()
        self._mirror: Mirror | None = None
        self._plans: dict[tuple[str, int], Plan] = {}

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        with self._lock:
            mirror = self._synced(study)
            # A range that has changed may change again, and only `sample_independent` is told how.
            return {n: d for n, d in mirror.distributions.items() if n not in mirror.variable}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        if not search_space:
            return {}
        with self._lock:
            mirror = self._synced(study)
            # A wrapper such as `PartialFixedSampler` withholds the parameters that it sets itself.
            withheld = mirror.last_used.keys() - search_space.keys() - mirror.variable
            fixed = {name: mirror.last_used[name] for name in withheld}
            fixed |= mirror.enqueued(trial) | codes_of(trial, {})
            plan = mirror.plan(study, trial, search_space, fixed)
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
                mirror = self._synced(study)
                # Optuna holds on to the relative values, so the new plan must keep them.
                fixed = {n: code for n, (_, code) in plan.items() if n not in mirror.variable}
                fixed |= mirror.enqueued(trial) | codes_of(trial, fixed)
                plan = mirror.plan(
                    study, trial, {param_name: param_distribution}, fixed, param_name
                )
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

    def _synced(self, study: Study) -> Mirror:
        trials = private.all_trials(study)
        if self._mirror is None or not self._mirror.reflects(study, trials):
            self._mirror = Mirror(study, self.settings)
        self._mirror.sync(trials)
        return self._mirror


def mirror_of(study: Study) -> Mirror:
    """A private copy of the swarm that a study holds, whichever sampler ran it."""
    sampler = study.sampler
    if not isinstance(sampler, SymmetricPSOSampler):
        sampler = SymmetricPSOSampler(seed=0)
    mirror = Mirror(study, sampler.settings)
    mirror.sync(private.all_trials(study))
    return mirror
