"""The swarm as a Nevergrad optimizer."""

import math
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from nevergrad.optimization import base
from nevergrad.parametrization.core import Parameter

from pso_ask_tell.adapters.nevergrad.translation import Translation
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.optimizer.trials import Candidate
from pso_ask_tell.swarm.dynamics import Dynamics

_FAILURE = 5e20  # what Nevergrad turns NaN and infinity into
_COMFORTABLE_REACH = 0.6  # an open-ended range grows when the best lies further out than this


@base.registry.register
class SymmetricPSO(base.Optimizer):
    """A guided particle swarm. `guide`, `dynamics` and `n_particles` are as in `Optimizer`."""

    def __init__(
        self,
        parametrization: base.IntOrParameter,
        budget: int | None = None,
        num_workers: int = 1,
        *,
        guide: bool = True,
        dynamics: Dynamics | None = None,
        n_particles: int | None = None,
    ) -> None:
        super().__init__(parametrization, budget=budget, num_workers=num_workers)
        self._options: dict[str, Any] = {
            "guide": guide,
            "dynamics": dynamics,
            "n_particles": n_particles,
        }
        Settings.checked(**self._options)
        self._translation = Translation(self.parametrization)
        self._pending: dict[str, Candidate] = {}
        self._violations: list[float] = []
        self._is_first_try = True
        self._offered_uid = ""
        self._next_growth = 0

    @cached_property
    def core(self) -> Optimizer:
        """Made on first use, since users seed the parametrization after building an optimizer."""
        core = self._new_core(int(self._rng.randint(2**31)))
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
        # The hooks see violations only as a penalty that grows with time.
        self._violations = (
            []
            if constraint_violation is None
            else np.ravel(constraint_violation).astype(float).tolist()
        )
        super().tell(candidate, loss, constraint_violation, penalty_style)

    def _internal_ask_candidate(self) -> Parameter:
        if self._is_first_try:
            self._is_first_try = False
            has_constraints = self.parametrization._constraint_checkers
            with suppress(LookupError):
                candidate = self.core.ask(where=self._is_allowed if has_constraints else None)
                child = self._child(candidate.params)
                self._offered_uid, self._pending[child.uid] = child.uid, candidate
                return child
        # No move meets the cheap constraints, so Nevergrad's own solver takes over.
        return self.parametrization.sample()

    def _internal_tell_candidate(self, candidate: Parameter, loss: float) -> None:
        core, translation = self.core, self._translation
        told: Candidate | dict[str, Any] | None = self._pending.pop(candidate.uid, None)
        if told is None:
            self._make_room(candidate, reach=1)
            told = translation.read(candidate)
        is_allowed = candidate.satisfies_constraints(no_tabu=True)
        losses = [math.nan if value >= _FAILURE else float(value) for value in candidate.losses]
        core.tell(told, losses, constraints=self._violations + ([] if is_allowed else [1.0]))
        # Growing replays the record, so the chances to grow thin out as the record lengthens.
        may_grow = core.trials_since_improvement == 0 and core.n_trials >= self._next_growth
        if may_grow and self._make_room(candidate, _COMFORTABLE_REACH):
            self._next_growth = core.n_trials + core.n_trials // 10

    def _num_objectives_set_callback(self) -> None:
        if self.num_objectives > 1:  # known only now, at the first tell
            self.core = self._new_core(self.core.seed)
            self._pending = {uid: self.core.ask(old.params) for uid, old in self._pending.items()}

    def _new_core(self, seed: int) -> Optimizer:
        return Optimizer(
            self._translation.space(),
            direction=["minimize"] * max(self.num_objectives, 1),
            seed=seed,
            allow_repeats=not self.parametrization.function.deterministic,
            **self._options,
        )

    def _make_room(self, candidate: Parameter, reach: float) -> bool:
        if has_grown := self._translation.make_room(candidate, reach):
            self.core.change_space(self._translation.space())
        return has_grown

    def _child(self, params: dict[str, Any]) -> Parameter:
        child = self.parametrization.spawn_child()
        self._translation.write(params, child)
        return child

    def _is_allowed(self, params: dict[str, Any]) -> bool:
        return self._child(params).satisfies_constraints(no_tabu=True)


class ConfiguredSymmetricPSO(base.ConfiguredOptimizer):
    """`SymmetricPSO` with other options, in the form that Nevergrad's registry takes."""

    def __init__(
        self,
        *,
        guide: bool = True,
        dynamics: Dynamics | None = None,
        n_particles: int | None = None,
    ) -> None:
        super().__init__(SymmetricPSO, locals())
