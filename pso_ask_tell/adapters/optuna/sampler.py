"""The swarm as an Optuna sampler."""

import copy
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from optuna.distributions import BaseDistribution, FloatDistribution
from optuna.samplers import BaseSampler
from optuna.storages import BaseStorage
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from pso_ask_tell._plain import copied
from pso_ask_tell.adapters.optuna import private
from pso_ask_tell.adapters.optuna.constraints import ConstraintsFunc, store_constraints
from pso_ask_tell.adapters.optuna.costs import store_cost
from pso_ask_tell.adapters.optuna.planner import Planner
from pso_ask_tell.adapters.optuna.study_search import StudySearch
from pso_ask_tell.migrations import Format
from pso_ask_tell.optimizer.costs import Cost, checked_option
from pso_ask_tell.optimizer.prior_sources import read_prior
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.prior.prior import NO_PRIOR, Prior
from pso_ask_tell.swarm.dynamics import Dynamics


def _to_version_2(pair: tuple[Settings, ConstraintsFunc | None]) -> dict[str, Any]:
    added = {"prior": NO_PRIOR.to_data(copied), "cost": None}
    return {"settings": pair[0].options(), "constraints_func": pair[1]} | added


_PICKLE = Format(_to_version_2)


class SymmetricPSOSampler(BaseSampler):
    """A guided particle swarm in place of `TPESampler`. It needs no search space.

    It learns only from the study's storage, so threads, processes and resumed runs all share
    one swarm.

    Args:
        constraints_func: As in `TPESampler`.
        cost: "duration", or a function of the finished `FrozenTrial`, to prefer cheap trials.
        seed, guide, dynamics, n_particles, allow_repeats, prior: As in `Optimizer`.

    Attributes:
        settings: Internal: the options, with their defaults filled in.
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
        prior: Any = None,
        cost: Cost = None,
    ) -> None:
        settings = Settings.checked(seed, guide, dynamics, n_particles, allow_repeats)
        self._start(settings, constraints_func, read_prior(prior), checked_option(cost))

    def __getstate__(self) -> dict[str, Any]:
        return _PICKLE.pickled(
            {
                "settings": self.settings.options(),
                "constraints_func": self._constraints_func,
                "prior": self._prior.to_data(copied),
                "cost": self._cost,
            }
        )

    def __setstate__(self, state: Any) -> None:
        state = _PICKLE.unpickled(state)
        settings, prior = state["settings"], Prior.from_data(state["prior"], copied)
        self._start(Settings.checked(**settings), state["constraints_func"], prior, state["cost"])

    def _start(
        self, settings: Settings, constraints_func: ConstraintsFunc | None, prior: Prior, cost: Cost
    ) -> None:
        self.settings, self._constraints_func = settings, constraints_func
        self._prior, self._cost = prior, cost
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
        if state == TrialState.FAIL:
            return
        if self._constraints_func is not None:
            store_constraints(self._constraints_func, study, trial)
        if callable(self._cost):
            store_cost(self._cost, study, trial, state, values)
        if self._prior:
            self._settle_prior(study, trial, state)

    def recommend(self, study: Study) -> FrozenTrial:
        """The complete, feasible trial of `study` that is expected to score best if run again.

        Under noise, `study.best_trial` is often just the luckiest. Without noise, this is it.
        """
        with self.synced(study) as known:
            number = known.search.record.entries[known.search.recommend()].number
        return copy.deepcopy(private.all_trials(study)[number])

    @contextmanager
    def synced(self, study: Study) -> Iterator[StudySearch]:
        """Internal: the study's search, up to date and for this thread alone."""
        with self._lock:
            known = self._planner(study).known
            known.sync(study)
            yield known

    def _settle_prior(self, study: Study, trial: FrozenTrial, state: TrialState) -> None:
        # Any parameter but a float may switch on others, which the scouts then bring to light.
        is_flat = all(isinstance(d, FloatDistribution) for d in trial.distributions.values())
        has_scouted = is_flat or trial.number + 1 >= self.settings.n_particles
        with self._lock:
            known = self._planner(study).known
            names = [*{**known.distributions, **trial.distributions}]
            known.prior.settle(study, names, are_all=has_scouted and state == TrialState.COMPLETE)

    def _planner(self, study: Study) -> Planner:
        storage, study_id = private.address(study)
        planners = self._planners.setdefault(storage, {})
        if study_id not in planners:
            planners[study_id] = Planner(self._new_search(study))
        return planners[study_id]

    def _new_search(self, study: Study) -> StudySearch:
        has_constraints_func = self._constraints_func is not None
        return StudySearch(
            study, self.settings, self._prior, self._cost, has_constraints_func=has_constraints_func
        )


def search_of(study: Study) -> StudySearch:
    """A private copy of the search that a study holds, whichever sampler ran it."""
    sampler = study.sampler
    if not isinstance(sampler, SymmetricPSOSampler):
        sampler = SymmetricPSOSampler(seed=0)
    known = sampler._new_search(study)
    known.sync(study)
    return known
