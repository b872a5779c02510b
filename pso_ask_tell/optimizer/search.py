"""The search itself: a record of results in, the next move out.

A proposal is a function of the settings, its number, the results in the order told and the
pending points. Resuming, warm starts and workers that share only a storage all rest on that.
"""

from collections.abc import Callable, Mapping

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.optimizer.outcome import Outcome
from pso_ask_tell.optimizer.particles import Particles
from pso_ask_tell.optimizer.proposer import Proposer
from pso_ask_tell.optimizer.record import Entry, Move, Record
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.space.region import Region


class Search:
    """Works on rows of `region.full_space` and trusts its caller to have checked them."""

    def __init__(self, region: Region, n_objectives: int, settings: Settings) -> None:
        self.settings = settings
        self._start(region, n_objectives)

    def _start(self, region: Region, n_objectives: int) -> None:
        self.region = region
        self.record = Record(len(region.full_space), n_objectives)
        self._proposer = Proposer(region.full_space, self.settings, self.record)

    @property
    def pending(self) -> Mapping[int, Move]:
        return self.record.pending

    @property
    def particles(self) -> Particles:
        return self._proposer.particles

    def change_region(self, region: Region) -> None:
        """Propose within `region` from now on. If its full space is wider, replay the record."""
        old, new = self.region.full_space, region.full_space
        if new is old or new == old:
            self.region = region
            return

        def widened(move: Move) -> Move:
            return move._replace(row=np.append(move.row, [np.nan] * (len(new) - len(old))))

        record = self.record
        self._start(region, record.n_objectives)
        for number, move, outcome in record.entries:
            self.observe(number, widened(move), outcome)
        for number, move in record.pending.items():
            self.add_pending(number, widened(move))

    def propose(
        self,
        number: int,
        fixed: Mapping[str, float] | None = None,
        allows: Callable[[Floats], bool] | None = None,
    ) -> Move:
        """The next point to try, with the `fixed` codes held. Changes nothing."""
        region = self.region.holding(fixed) if fixed else self.region
        return self._proposer.propose(number, region, allows)

    def add_pending(self, number: int, move: Move) -> None:
        self.record.add_pending(number, move)

    def drop_pending(self, number: int) -> None:
        self.record.drop_pending(number)

    def observe(self, number: int, move: Move, outcome: Outcome) -> int | None:
        """Learn a result. Return the particle that moved there, if any."""
        return self._proposer.observe(self.record.append(Entry(number, move, outcome)))

    def is_new(self, row: Floats) -> bool:
        return self.record.is_new(row)

    @property
    def is_exhausted(self) -> bool:
        return not any(map(self.is_new, self.region.all_rows()))
