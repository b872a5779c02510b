"""The search itself, and the one interface behind `Optimizer`, the run loop, adapters and plots.

A proposal is a function of the settings, the prior, its number, the results in the order told and
the pending trials. Resuming, warm starts and workers that share only a storage all rest on that.
"""

import uuid
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from pso_ask_tell._plain import copied
from pso_ask_tell._types import Floats
from pso_ask_tell.optimizer.curves import StoppingRule, Training
from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.filtering import Allows, NothingAllowedError
from pso_ask_tell.optimizer.outcome import Outcome
from pso_ask_tell.optimizer.particles import Particles
from pso_ask_tell.optimizer.proposer import Proposer
from pso_ask_tell.optimizer.record import Entry, Move, Record
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.optimizer.trials import Notes, Trial
from pso_ask_tell.prior.prior import NO_PRIOR, Prior
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space


class Search:
    """Works on rows of `region.full_space` and trusts its caller to have checked them.

    `ask`, `add` and `tell` number the trials themselves. A host that has numbers of its own
    uses what they are made of: `propose`, `add_pending` and `observe`.
    """

    def __init__(
        self, region: Region, directions: Directions, settings: Settings, prior: Prior = NO_PRIOR
    ) -> None:
        self.region, self.directions, self.settings = region, directions, settings
        self.prior = prior
        """In codes."""
        self.id = uuid.uuid4().hex
        self.next_number = 0
        self.queue: deque[dict[str, float]] = deque()
        """The codes that the next asks must hold."""
        self.notes: dict[int, Notes] = {}
        self.outside: dict[int, dict[str, Any]] = {}
        """The parameters of the trials that no row can express, by number."""
        self.record = Record(len(region.full_space), len(directions))
        self._proposer = Proposer(region.full_space, settings, self.record, prior)

    def ask(self, fixed: Mapping[str, float] | None = None, allows: Allows | None = None) -> int:
        """Make the oldest queued point pending, or else the next proposal. Return its number."""
        if fixed is None:
            for place, codes in enumerate(self.queue):
                with suppress(NothingAllowedError):  # it waits for an ask that allows it
                    number = self.add(self._proposed(codes, allows))
                    del self.queue[place]
                    return number
        return self.add(self._proposed(fixed, allows))

    def _proposed(self, wanted: Mapping[str, float] | None, allows: Allows | None) -> Move:
        region = self.region.wanting(wanted) if wanted else self.region
        move = self._proposer.propose(self.next_number, region, allows)
        if allows and not (wanted or self.settings.allow_repeats or self.is_new(move.row)):
            raise NothingAllowedError(
                "Every point that the condition allows has been tried or is pending. Stop the "
                "search, loosen the condition, or pass allow_repeats=True."
            )
        return move

    def add(self, move: Move) -> int:
        """Make this point pending. Return its number."""
        self.add_pending(number := self.next_number, move)
        return number

    def add_outside(self, params: dict[str, Any]) -> int:
        """`add` a point outside the space. It can be the best, but has no place to lead to."""
        self.outside[self.next_number] = params
        return self.add(Move(np.full(len(self.region.full_space), np.nan)))

    def tell(self, number: int, outcome: Outcome, notes: Notes) -> Trial:
        self.notes[number] = notes
        if number in self.record.trainings:
            outcome = self.record.trainings[number].concluded(outcome)
        self.observe(number, self.pending[number], outcome)
        return self.trial(-1)

    def propose(self, number: int, fixed: Mapping[str, float] | None = None) -> Move:
        """The next point to try, with the `fixed` codes held and active. Changes nothing."""
        region = self.region.holding(fixed) if fixed else self.region
        return self._proposer.propose(number, region, None)

    def add_pending(self, number: int, move: Move) -> None:
        self.next_number = max(self.next_number, number + 1)
        self.record.add_pending(number, move)

    def drop_pending(self, number: int) -> None:
        self.record.drop_pending(number)

    def observe(self, number: int, move: Move, outcome: Outcome) -> int | None:
        """Learn a result. Return the particle that moved there, if any."""
        return self._proposer.observe(self.record.append(Entry(number, move, outcome)))

    def training(self, number: int) -> Training:
        """What the pending trial has reported."""
        if number not in self.record.trainings:
            self.record.trainings[number] = Training()
        return self.record.trainings[number]

    def stopping_rule(self, row: Floats) -> StoppingRule:
        """Judges the curve of a trial at `row` by the results so far. It can be pickled."""
        return self._proposer.stopping_rule(row)

    def recommend(self) -> int:
        """The index of the complete, feasible result that is expected to be best."""
        if len(self.directions) > 1:
            raise ValueError(
                "With several objectives no one trial can be recommended. Choose from the Pareto "
                "front: `optimizer.pareto_front`, or `study.best_trials`."
            )
        if not self.record.front:
            raise ValueError(
                "Nothing to recommend yet: no trial has a finite, feasible result. Run more, or "
                "look through `trials` for the nearest miss."
            )
        return self._proposer.recommend()

    def change_space(self, space: Space) -> None:
        for codes in self.queue:
            if dropped := [name for name in codes if name not in space]:
                raise ValueError(
                    f"A queued point sets {dropped[0]!r}. Ask for it before dropping that."
                )
        self.change_region(Region(self.region.full_space.covering(space), space))

    def change_region(self, region: Region) -> None:
        """Propose within `region` from now on."""
        old, new = self.region.full_space, region.full_space
        if new is old or new == old:
            self.region = region
        else:
            self.replay(region)

    def replay(self, region: Region) -> None:
        """Build all that follows from the results anew, in a `region` at least as wide.

        This also mends a search that was interrupted in the middle of a step.
        """
        gained = [np.nan] * (len(region.full_space) - len(self.region.full_space))
        record = Record(len(region.full_space), len(self.directions))
        proposer = Proposer(region.full_space, self.settings, record, self.prior)
        for number, move in self.pending.items():
            record.add_pending(number, move._replace(row=np.append(move.row, gained)))
        record.trainings = dict(self.record.trainings)
        for number, move, outcome in self.record.entries:
            widened = move._replace(row=np.append(move.row, gained))
            proposer.observe(record.append(Entry(number, widened, outcome)))
        self.region, self.record, self._proposer = region, record, proposer

    @property
    def pending(self) -> Mapping[int, Move]:
        return self.record.pending

    @property
    def particles(self) -> Particles:
        return self._proposer.particles

    @property
    def is_exhausted(self) -> bool:
        """Whether an ask would have to repeat a point, and may not."""
        if self.queue or self.settings.allow_repeats:
            return False
        return not any(map(self.is_new, self.region.all_rows()))

    def is_new(self, row: Floats) -> bool:
        return self.record.is_new(row)

    def params(self, number: int, move: Move) -> dict[str, Any]:
        if number in self.outside:
            return copied(self.outside[number])
        return self.region.full_space.decode(move.row)

    def trial(self, index: int) -> Trial:
        entry = self.record.entries[index]
        return self.as_trial(entry, self.notes.get(entry.number, Notes()))

    def as_trial(self, entry: Entry, notes: Notes) -> Trial:
        number, move, outcome = entry
        return Trial(
            number,
            self.params(number, move),
            values=self.directions.signed(outcome.losses),
            state=outcome.standing.tier.name.lower(),
            constraints=outcome.constraints or (),
            pruned_at=outcome.pruned_at,
            duration=notes.duration,
            error=notes.error,
            extras=copied(notes.extras or {}),
            curve=self.directions.signed_curve(outcome.curve),
            cost=outcome.cost,
        )
