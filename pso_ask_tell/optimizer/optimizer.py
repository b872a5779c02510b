"""The ask/tell interface: checks what users pass, and keeps the books for a `Search`."""

import uuid
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Self

from pso_ask_tell import _checks
from pso_ask_tell.optimizer import storage
from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.outcome import Outcome
from pso_ask_tell.optimizer.record import Move, fingerprint
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.settings import GUIDED_DYNAMICS, Settings
from pso_ask_tell.optimizer.snapshot import Snapshot
from pso_ask_tell.optimizer.trials import Candidate, Particle, Trial, as_records, trial_of
from pso_ask_tell.space.parameters import Parameter
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space
from pso_ask_tell.swarm.dynamics import Dynamics

Params = Mapping[str, Any]
Value = float | Sequence[float]


class Optimizer:
    """A particle swarm over named parameters, driven by `ask` and `tell` in any order.

    >>> from pso_ask_tell import Float
    >>> optimizer = Optimizer({"x": Float(-5, 5)}, seed=0)
    >>> for _ in range(30):
    ...     candidate = optimizer.ask()
    ...     _ = optimizer.tell(candidate, (candidate.params["x"] - 2) ** 2)
    >>> round(optimizer.best.params["x"], 1)
    2.0

    Args:
        space: Maps names to `Float`, `Int`, `Categorical` or `Bool`.
        direction: "minimize", "maximize", or a list of them for several objectives.
        seed: Makes the search repeatable.
        guide: Whether a model of the results picks among the swarm's possible moves.
        dynamics: How particles move. `DEFAULT_DYNAMICS` with the guide, `Dynamics()` without.
        n_particles: 8 with the guide, 20 without.
        allow_repeats: Whether a point may be proposed again, as suits a noisy objective.
    """

    DEFAULT_DYNAMICS = GUIDED_DYNAMICS

    def __init__(
        self,
        space: Mapping[str, Parameter],
        *,
        direction: str | Sequence[str] = "minimize",
        seed: int | None = None,
        guide: bool = True,
        dynamics: Dynamics | None = None,
        n_particles: int | None = None,
        allow_repeats: bool = False,
    ) -> None:
        settings = Settings.checked(seed, guide, dynamics, n_particles, allow_repeats)
        self._directions = Directions(direction)
        whole = _searchable(space)
        self._search = Search(Region(whole.covering(whole), whole), len(self._directions), settings)
        self._queue: deque[dict[str, float]] = deque()
        self._next_number = 0
        self._id = uuid.uuid4().hex

    def ask(
        self, fixed: Params | None = None, *, where: Callable[[dict[str, Any]], bool] | None = None
    ) -> Candidate:
        """Return a point to try: the oldest queued one, or else the swarm's next move.

        Args:
            fixed: Values for some parameters of this candidate, which passes over the queue.
            where: A cheap test that the parameters must pass. `LookupError` if none is found to.
        """
        is_queued = fixed is None and bool(self._queue)
        codes = self._queue[0] if is_queued else None if fixed is None else self._codes(fixed)
        decode = self._search.region.full_space.decode
        allows = None if where is None or is_queued else lambda row: where(decode(row))
        number, move = self._next_number, self._search.propose(self._next_number, codes, allows)
        self._search.add_pending(number, move)
        self._next_number += 1
        if is_queued:
            self._queue.popleft()
        return self._candidate(number, move)

    def ask_batch(self, size: int) -> list[Candidate]:
        """Return `size` distinct candidates to evaluate side by side."""
        return [self.ask() for _ in range(_checks.integer("size", size, 0))]

    def tell(
        self,
        candidate: Candidate | Params,
        value: Value,
        *,
        constraints: Value | None = None,
        pruned_at: int | None = None,
    ) -> Trial:
        """Report the result of a candidate, or of a dict of parameters that was never asked.

        Args:
            candidate: What was evaluated.
            value: One number a direction. NaN or an infinity marks a failure.
            constraints: Numbers that are all at most 0 if the point is feasible.
            pruned_at: The step at which the trial was stopped early, with `value` as of then.
        """
        outcome = self._directions.outcome(value, constraints, pruned_at)
        return self._observe(candidate, self._move_of(candidate), outcome)

    def tell_batch(
        self, candidates: Iterable[Candidate | Params], values: Iterable[Value]
    ) -> list[Trial]:
        """Report several results. If any is refused, none is taken."""
        told, outcomes = list(candidates), [self._directions.outcome(value) for value in values]
        if len(told) != len(outcomes):
            raise ValueError(
                f"Got {len(outcomes)} values for {len(told)} candidates. Give one each."
            )
        moves = [self._move_of(candidate) for candidate in told]
        numbers = [candidate.number for candidate in told if isinstance(candidate, Candidate)]
        if len(set(numbers)) < len(numbers):
            raise ValueError("A candidate is in this batch twice. Tell each one once.")
        return list(map(self._observe, told, moves, outcomes))

    def abandon(self, candidate: Candidate) -> None:
        """Give up a pending candidate without a result. Its point may be proposed again."""
        if not isinstance(candidate, Candidate):
            raise TypeError(f"abandon takes a candidate from ask(), not {candidate!r}.")
        self._move_of(candidate)
        self._search.drop_pending(candidate.number)

    def enqueue(self, params: Params) -> None:
        """Have a later `ask` return these values. The swarm picks any that are left out."""
        self._queue.append(self._codes(params))

    def change_space(self, space: Mapping[str, Parameter]) -> None:
        """Change bounds, steps or conditions, or add or drop parameters, and keep the history."""
        new = _searchable(space)
        for codes in self._queue:
            if dropped := [name for name in codes if name not in new]:
                raise ValueError(
                    f"A queued point sets {dropped[0]!r}. Ask for it before dropping that."
                )
        self._search.change_region(Region(self._search.region.full_space.covering(new), new))

    @property
    def best(self) -> Trial:
        """The best complete, feasible trial; the earliest if several tie."""
        if len(self._directions) > 1:
            raise ValueError("With several objectives no trial is best. Read `pareto_front`.")
        if not self._search.record.front:
            raise ValueError("There is no best trial yet: none has a finite, feasible result.")
        return self.pareto_front[0]

    @property
    def pareto_front(self) -> list[Trial]:
        """The complete, feasible trials that no other beats. Empty until there is one."""
        return [self._trial(index) for index in self._search.record.front]

    @property
    def trials(self) -> list[Trial]:
        """All results, in the order told."""
        return [self._trial(index) for index in range(self.n_trials)]

    @property
    def n_trials(self) -> int:
        return len(self._search.record)

    @property
    def trials_since_improvement(self) -> int:
        """Results told since the best trial or the Pareto front last changed."""
        return self._search.record.since_improvement

    @property
    def pending(self) -> list[Candidate]:
        return [self._candidate(*item) for item in self._search.pending.items()]

    @property
    def particles(self) -> list[Particle]:
        """The particles placed so far. Each of the first results places one."""
        swarm = self._search.particles
        return [
            Particle(self._trial(latest).params, swarm.velocity_of(particle), self._trial(best))
            for particle, (latest, best) in enumerate(zip(swarm.latest, swarm.bests, strict=True))
        ]

    @property
    def space(self) -> dict[str, Parameter]:
        return dict(self._search.region.space)

    @property
    def seed(self) -> int:
        """The seed given, or the one drawn in its absence, which repeats this search."""
        return self._search.settings.seed

    @property
    def dynamics(self) -> Dynamics:
        return self._search.settings.dynamics

    @property
    def directions(self) -> tuple[str, ...]:
        return self._directions.names

    @property
    def is_exhausted(self) -> bool:
        """Whether every point has been told or is pending, and repeats are not allowed."""
        return (
            not (self._queue or self._search.settings.allow_repeats) and self._search.is_exhausted
        )

    def records(self) -> list[dict[str, Any]]:
        """One flat dict a trial, as `pandas.DataFrame` takes them."""
        return as_records(self.trials)

    def save(self, path: str | PathLike[str]) -> None:
        """Write everything, pending candidates included, to a JSON file, atomically."""
        storage.write(path, self.__getstate__().to_json())

    @classmethod
    def load(
        cls,
        path: str | PathLike[str],
        *,
        space: Mapping[str, Parameter] | None = None,
        dynamics: Dynamics | None = None,
    ) -> Self:
        """Go on exactly where `save` left off. Loading runs no code from the file.

        Files cannot hold live objects. Pass `space` if any choice is one, such as an estimator,
        and `dynamics` if any part is your own.
        """
        return cls._restored(Snapshot.from_json(storage.read(path), Space(space or {}), dynamics))

    @classmethod
    def _restored(cls, snapshot: Snapshot) -> Self:
        optimizer = cls.__new__(cls)
        optimizer.__setstate__(snapshot)
        return optimizer

    def __getstate__(self) -> Snapshot:
        search = self._search
        return Snapshot(
            id=self._id,
            next_number=self._next_number,
            directions=self.directions,
            settings=search.settings,
            extent=dict(search.region.full_space),
            space=self.space,
            entries=list(search.record.entries),
            pending=dict(search.pending),
            queue=list(self._queue),
        )

    def __setstate__(self, snapshot: Snapshot) -> None:
        self._id, self._next_number = snapshot.id, snapshot.next_number
        self._directions, self._queue = Directions(snapshot.directions), deque(snapshot.queue)
        self._search = snapshot.search()

    def __repr__(self) -> str:
        front = self.pareto_front
        if len(self._directions) > 1:
            standing = f"{len(front)} on the Pareto front"
        else:
            standing = f"best {front[0].value:.6g} at {front[0].params}" if front else "no best yet"
        return (
            f"<Optimizer: {self.n_trials} trials, {len(self._search.pending)} pending, {standing}>"
        )

    def _codes(self, params: Params) -> dict[str, float]:
        space = self._search.region.space
        return space.codes(space.encode(params))

    def _candidate(self, number: int, move: Move) -> Candidate:
        return Candidate(
            number,
            self._search.region.full_space.decode(move.row),
            (self._id, fingerprint(move.row)),
        )

    def _move_of(self, told: Candidate | Params) -> Move:
        if not isinstance(told, Candidate):
            region = self._search.region
            return Move(region.complete_row(region.space.encode(told)))
        issuer, point = told._stamp
        move = self._search.pending.get(told.number)
        if move is None and issuer == self._id and told.number < self._next_number:
            raise ValueError(
                f"Candidate {told.number} was already told or abandoned. "
                "To add another result for its point, tell `candidate.params`."
            )
        # A row grows at its end when the space gains a parameter.
        if move is None or issuer != self._id or not fingerprint(move.row).startswith(point):
            raise ValueError(
                f"Candidate {told.number} comes from another optimizer, or was asked after this "
                "one was saved. To use its result here, tell `candidate.params`."
            )
        return move

    def _observe(self, told: Candidate | Params, move: Move, outcome: Outcome) -> Trial:
        if isinstance(told, Candidate):
            number = told.number
        else:
            number, self._next_number = self._next_number, self._next_number + 1
        self._search.observe(number, move, outcome)
        return self._trial(-1)

    def _trial(self, index: int) -> Trial:
        return trial_of(self._search, index, self._directions)


def _searchable(parameters: Mapping[str, Parameter]) -> Space:
    if not (space := Space(parameters)):
        raise ValueError("The space is empty. Give at least one parameter: {'x': Float(0, 1)}.")
    return space
