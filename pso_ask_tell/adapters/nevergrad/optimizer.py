"""The swarm as a Nevergrad optimizer."""

import math
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from nevergrad.optimization import base
from nevergrad.parametrization.core import Parameter

from pso_ask_tell.adapters.nevergrad.named import NamedParts
from pso_ask_tell.adapters.nevergrad.nesting import as_first_told
from pso_ask_tell.adapters.nevergrad.translation import Translation
from pso_ask_tell.migrations import Format
from pso_ask_tell.optimizer.growth import Growth
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.prior_sources import read_prior
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.optimizer.trials import Candidate
from pso_ask_tell.prior.prior import NO_PRIOR, Prior
from pso_ask_tell.swarm.dynamics import Dynamics

_FAILURE = 5e20  # what Nevergrad turns NaN and infinity into


def _to_version_2(state: dict[str, Any]) -> dict[str, Any]:
    state["_growth"] = Growth(state["_translation"], state.pop("_next_growth"))
    state["_given_prior"] = NO_PRIOR
    return state


_PICKLE = Format(_to_version_2)


@base.registry.register
class SymmetricPSO(base.Optimizer):
    """A guided particle swarm as a Nevergrad optimizer.

    Args:
        parametrization, budget, num_workers: As in any Nevergrad optimizer.
        guide, dynamics, n_particles, prior: As in this package's `Optimizer`.

    Attributes:
        core: The `Optimizer` that does the search. The plots take it.
    """

    def __init__(
        self,
        parametrization: base.IntOrParameter,
        budget: int | None = None,
        num_workers: int = 1,
        *,
        guide: bool = True,
        dynamics: Dynamics | None = None,
        n_particles: int | None = None,
        prior: Any = None,
    ) -> None:
        super().__init__(parametrization, budget=budget, num_workers=num_workers)
        self._options: dict[str, Any] = {
            "guide": guide,
            "dynamics": dynamics,
            "n_particles": n_particles,
        }
        Settings.checked(**self._options)
        self._translation = Translation(self.parametrization)
        self._given_prior = read_prior(prior)
        self._pending: dict[str, Candidate] = {}
        self._violations: list[float] = []
        self._is_first_try = True
        self._offered_uid = ""
        self._growth = Growth(self._translation)

    def __getstate__(self) -> dict[str, Any]:
        return _PICKLE.pickled(self.__dict__)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(_PICKLE.unpickled(state))

    @cached_property
    def core(self) -> Optimizer:
        """The `Optimizer` inside. It is made on first use, as users may seed the space late."""
        prior = self._prior_in_params(self._given_prior)
        core = self._new_core(int(self._rng.randint(2**31)), max(self.num_objectives, 1), prior)
        self._given_prior = NO_PRIOR  # the core has it now
        if self.parametrization.satisfies_constraints(no_tabu=True):
            core.enqueue(self._translation.initial_numbers())
        return core

    def ask(self) -> Parameter:
        self._is_first_try, self._offered_uid = True, ""
        child = super().ask()
        if self._offered_uid not in ("", child.uid):  # Nevergrad turned our offer down
            self.core.abandon(self._pending.pop(self._offered_uid))
        return child

    def tell(
        self,
        candidate: Parameter,
        loss: Any,
        constraint_violation: Any = None,
        penalty_style: Any = None,
    ) -> None:
        if constraint_violation is None:
            loss, constraint_violation = as_first_told(candidate, loss)
        # The hooks see violations only as a penalty that grows with time.
        self._violations = (
            []
            if constraint_violation is None
            else np.ravel(constraint_violation).astype(float).tolist()
        )
        super().tell(candidate, loss, constraint_violation, penalty_style)

    def recommend(self) -> Parameter:
        is_noisy = not self.parametrization.function.deterministic
        if is_noisy and len(self.core.directions) == 1 and self.core.search.record.front:
            trial = self.core.recommend()
            child = self._child(trial.params)
            child.loss = trial.value
            return child
        return super().recommend()

    def _internal_ask_candidate(self) -> Parameter:
        is_first_try, self._is_first_try = self._is_first_try, False
        if is_first_try and not self._growth.wants_probe(self.num_ask):
            has_constraints = self.parametrization._constraint_checkers
            with suppress(LookupError):
                candidate = self.core.ask(where=self._is_allowed if has_constraints else None)
                child = self._child(candidate.params)
                self._offered_uid, self._pending[child.uid] = child.uid, candidate
                return child
        # A probe; or no move meets the cheap constraints, so Nevergrad's own solver takes over.
        return self.parametrization.sample()

    def _internal_tell_candidate(self, candidate: Parameter, loss: float) -> None:
        # Inside a chain or a portfolio, `loss` is one number even if the candidate has several.
        losses = [math.nan if value >= _FAILURE else float(value) for value in candidate.losses]
        self._set_objectives(len(losses))
        is_allowed = candidate.satisfies_constraints(no_tabu=True)
        constraints = self._violations + ([] if is_allowed else [1.0])
        search, numbers = self.core.search, self._translation.numbers(candidate)
        told: Candidate | int | dict[str, Any]
        if candidate.uid in self._pending:
            told = self._pending.pop(candidate.uid)
        elif self._growth.admit(search, numbers, search.directions.outcome(losses, constraints)):
            told = self._translation.read(candidate)
        else:
            told = search.add_outside(self._translation.read(candidate, clip=False))
        self.core.tell(told, losses, constraints=constraints)
        self._growth.follow(search, numbers)

    def _set_objectives(self, count: int) -> None:
        """Their number is known only at the first tell."""
        if count != len(self.core.directions) and not self.core.n_trials:
            self.core = self._new_core(self.core.seed, count, self.core.search.prior)
            self._pending = {uid: self.core.ask(old.params) for uid, old in self._pending.items()}

    def _new_core(self, seed: int, n_objectives: int, prior: Prior) -> Optimizer:
        return Optimizer(
            self._translation.space(),
            direction=["minimize"] * n_objectives,
            seed=seed,
            allow_repeats=not self.parametrization.function.deterministic,
            prior=prior,
            **self._options,
        )

    def _prior_in_params(self, prior: Prior) -> Prior:
        """This also widens open-ended ranges to hold the hints."""
        if not prior:
            return prior
        named = NamedParts(self.parametrization, self._translation)
        prior.check_overlap(named.parts)
        for hint in prior.hints:
            self._growth.make_room(self._translation.numbers(named.candidate(hint)[0]))
        return prior.translated(named.params)

    def _child(self, params: dict[str, Any]) -> Parameter:
        child = self.parametrization.spawn_child()
        self._translation.write(params, child)
        return child

    def _is_allowed(self, params: dict[str, Any]) -> bool:
        return self._child(params).satisfies_constraints(no_tabu=True)


class ConfiguredSymmetricPSO(base.ConfiguredOptimizer):
    """`SymmetricPSO` with other options, in the form that Nevergrad's registry takes.

    Args:
        guide, dynamics, n_particles, prior: As in this package's `Optimizer`.
    """

    def __init__(
        self,
        *,
        guide: bool = True,
        dynamics: Dynamics | None = None,
        n_particles: int | None = None,
        prior: Any = None,
    ) -> None:
        prior = None if prior is None else read_prior(prior)  # once, for all that it makes
        super().__init__(SymmetricPSO, locals())
