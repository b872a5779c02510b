"""The ask/tell interface: checks what users pass, and hands it to a `Search`."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from os import PathLike
from typing import Any, Self

from pso_ask_tell import _checks
from pso_ask_tell.optimizer import storage
from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.outcome import Outcome
from pso_ask_tell.optimizer.prior_sources import read_prior
from pso_ask_tell.optimizer.record import Move, fingerprint
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.settings import GUIDED_DYNAMICS, Settings
from pso_ask_tell.optimizer.snapshot import Snapshot
from pso_ask_tell.optimizer.trials import Candidate, Notes, Particle, Trial, as_records
from pso_ask_tell.prior.matching import coder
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
        space: Maps names to `Float`, `Int`, `Categorical`, `Ordered` or `Bool`.
        direction: "minimize", "maximize", or a list of them for several objectives.
        seed: Makes the search repeatable.
        guide: Whether the guide, a model of the results, picks among the swarm's possible moves.
        dynamics: How particles move. `DEFAULT_DYNAMICS` with the guide, `Dynamics()` without.
        n_particles: The swarm's size: 5 with the guide, 20 without. So many trials at the start
            are spread over the space.
        allow_repeats: Whether a point may be proposed again, as suits a noisy objective.
        prior: Where to start looking: an Optuna study, an `Optimizer` or its saved file, a fitted
            scikit-learn search, a dict of settings that you believe in, or a list of those.

    Attributes:
        DEFAULT_DYNAMICS: How particles move under the guide. Its `replace` changes a part.
        search: Internal: the state that the package's other interfaces share.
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
        prior: Any = None,
    ) -> None:
        settings = Settings.checked(seed, guide, dynamics, n_particles, allow_repeats)
        whole = _searchable(space)
        earlier = read_prior(prior, whole)
        earlier.check_overlap(whole)
        region = Region(whole.covering(whole), whole)
        self._wrap(
            Search(region, Directions(direction), settings, earlier.translated(coder(whole)))
        )

    @classmethod
    def around(cls, search: Search) -> Self:
        """Internal: the public face of a search that was made elsewhere."""
        optimizer = cls.__new__(cls)
        optimizer._wrap(search)
        return optimizer

    def _wrap(self, search: Search) -> None:
        self.search = search
        self._asked_at: dict[int, float] = {}

    def ask(
        self, fixed: Params | None = None, *, where: Callable[[dict[str, Any]], bool] | None = None
    ) -> Candidate:
        """Return a point to try: the oldest queued one, or else the swarm's next move.

        Args:
            fixed: Values for some parameters of this candidate, which passes over the queue.
            where: A cheap test that the parameters must pass. A queued point that fails it stays
                queued. `LookupError` if no new point is found that passes.
        """
        decode = self.search.region.full_space.decode
        number = self.search.ask(
            None if fixed is None else self._codes(fixed),
            None if where is None else lambda row: where(decode(row)),
        )
        self._asked_at[number] = time.monotonic()
        return self._candidate(number)

    def ask_batch(self, size: int) -> list[Candidate]:
        """Return `size` distinct candidates to evaluate side by side."""
        return [self.ask() for _ in range(_checks.integer("size", size, 0))]

    def report(self, candidate: Candidate | int, value: float, step: int) -> None:
        """Note the `value` of a pending `candidate`, or its number, after a `step` of training."""
        point = self.search.directions.report(value, step)
        self.search.training(self._pending_number(candidate)).report(*point)

    def should_prune(self, candidate: Candidate | int) -> bool:
        """Whether to stop this `candidate`. If so, `tell` its latest value: it counts as pruned."""
        search, number = self.search, self._pending_number(candidate)
        return search.training(number).should_stop(
            lambda curve: search.stopping_rule(search.pending[number].row)(curve)
        )

    def tell(
        self,
        candidate: Candidate | int | Params,
        value: Value,
        *,
        constraints: Value | None = None,
        pruned_at: int | None = None,
        cost: float | None = None,
        extras: Mapping[str, Any] | None = None,
        duration: float | None = None,
        error: BaseException | str | None = None,
    ) -> Trial:
        """Report a result.

        Args:
            candidate: A candidate, its number, or a dict of parameters that was never asked.
            value: One number a direction. NaN or an infinity marks a failure.
            constraints: Numbers that are all at most 0 if the point is feasible.
            pruned_at: The step at which the trial was stopped early, with `value` as of then.
                Not needed after `should_prune`.
            cost: What the trial cost, in any one unit. The search then prefers cheap trials.
            extras: Anything else to keep with the trial, by name.
            duration: The seconds that it took. By default, those since its `ask`.
            error: Why it failed.
        """
        outcome = self.search.directions.outcome(value, constraints, pruned_at, cost)
        notes = Notes.checked(duration, error, extras)
        return self._tell(self._find(candidate), outcome, notes)

    def tell_batch(
        self, candidates: Iterable[Candidate | int | Params], values: Iterable[Value]
    ) -> list[Trial]:
        """Report `values` for several `candidates`, in order. If any is refused, none is taken."""
        told, outcomes = list(candidates), list(map(self.search.directions.outcome, values))
        if len(told) != len(outcomes):
            raise ValueError(
                f"Got {len(outcomes)} values for {len(told)} candidates. Give one each."
            )
        points = list(map(self._find, told))
        numbers = [point for point in points if isinstance(point, int)]
        if len(set(numbers)) < len(numbers):
            raise ValueError("A candidate is in this batch twice. Tell each one once.")
        return [self._tell(*pair, Notes()) for pair in zip(points, outcomes, strict=True)]

    def abandon(self, candidate: Candidate | int) -> None:
        """Give up a pending `candidate` without a result. Its point may be proposed again."""
        number = self._pending_number(candidate)
        self.search.drop_pending(number)
        self._asked_at.pop(number, None)

    def enqueue(self, params: Params) -> None:
        """Have a later `ask` return these `params`. The swarm picks any that are left out."""
        self.search.queue.append(self._codes(params))

    def change_space(self, space: Mapping[str, Parameter]) -> None:
        """Go on in `space`, with the history. Bounds, steps, conditions and names may differ."""
        self.search.change_space(_searchable(space))

    def recommend(self) -> Trial:
        """The complete, feasible trial that is expected to score best if it were run again.

        Under noise, `best` is often just the luckiest. Without noise, this is `best`.
        """
        return self.search.trial(self.search.recommend())

    @property
    def best(self) -> Trial:
        """The best complete, feasible trial; the earliest if several tie."""
        if len(self.search.directions) > 1:
            raise ValueError("With several objectives no trial is best. Read `pareto_front`.")
        if not self.search.record.front:
            raise ValueError("There is no best trial yet: none has a finite, feasible result.")
        return self.pareto_front[0]

    @property
    def pareto_front(self) -> list[Trial]:
        """The complete, feasible trials that no other beats. Empty until there is one."""
        return [self.search.trial(index) for index in self.search.record.front]

    @property
    def trials(self) -> list[Trial]:
        """All results, in the order told."""
        return [self.search.trial(index) for index in range(self.n_trials)]

    @property
    def n_trials(self) -> int:
        """How many results have been told, failures included."""
        return len(self.search.record)

    @property
    def trials_since_improvement(self) -> int:
        """Results told since the best trial or the Pareto front last changed."""
        return self.search.record.since_improvement

    @property
    def pending(self) -> list[Candidate]:
        """The candidates that were asked, and are neither told nor abandoned."""
        return list(map(self._candidate, self.search.pending))

    @property
    def particles(self) -> list[Particle]:
        """The particles placed so far. Each of the first results places one."""
        swarm, trial = self.search.particles, self.search.trial
        return [
            Particle(trial(latest).params, swarm.velocity_of(particle), trial(best))
            for particle, (latest, best) in enumerate(zip(swarm.latest, swarm.bests, strict=True))
        ]

    @property
    def space(self) -> dict[str, Parameter]:
        """A copy of the parameters that are searched now, by name."""
        return dict(self.search.region.space)

    @property
    def seed(self) -> int:
        """The seed given, or the one drawn in its absence, which repeats this search."""
        return self.search.settings.seed

    @property
    def dynamics(self) -> Dynamics:
        """How the particles move: as given, or the default."""
        return self.search.settings.dynamics

    @property
    def directions(self) -> tuple[str, ...]:
        """For each objective, "minimize" or "maximize"."""
        return self.search.directions.names

    @property
    def is_exhausted(self) -> bool:
        """Whether every point has been told or is pending, and repeats are not allowed."""
        return self.search.is_exhausted

    def records(self) -> list[dict[str, Any]]:
        """One flat dict a trial, as `pandas.DataFrame` takes them."""
        return as_records(self.trials)

    def save(self, path: str | PathLike[str]) -> None:
        """Write everything, pending candidates included, to a JSON file at `path`, atomically."""
        storage.write(path, Snapshot.of(self.search).to_json())

    @classmethod
    def load(
        cls,
        path: str | PathLike[str],
        *,
        space: Mapping[str, Parameter] | None = None,
        dynamics: Dynamics | None = None,
    ) -> Self:
        """Go on exactly where `save` left off at `path`. Loading runs no code from the file.

        Files cannot hold live objects. Pass `space` if any choice is one, such as an estimator,
        and `dynamics` if any part is your own.
        """
        snapshot = Snapshot.from_json(storage.read(path), Space(space or {}), dynamics)
        return cls.around(snapshot.search())

    def __getstate__(self) -> dict[str, Any]:
        return Snapshot.of(self.search).to_pickle()

    def __setstate__(self, state: Any) -> None:
        self._wrap(Snapshot.from_pickle(state).search())

    def __repr__(self) -> str:
        front = self.pareto_front
        if len(self.search.directions) > 1:
            standing = f"{len(front)} on the Pareto front"
        else:
            standing = f"best {front[0].value:.6g} at {front[0].params}" if front else "no best yet"
        return (
            f"<Optimizer: {self.n_trials} trials, {len(self.search.pending)} pending, {standing}>"
        )

    def _codes(self, params: Params) -> dict[str, float]:
        space = self.search.region.space
        return space.codes(space.encode(params))

    def _candidate(self, number: int) -> Candidate:
        search, move = self.search, self.search.pending[number]
        return Candidate(number, search.params(number, move), (search.id, fingerprint(move.row)))

    def _find(self, told: Any) -> int | Move:
        """The number of a pending candidate, or else the point that the parameters make."""
        if isinstance(told, Candidate | Integral):
            return self._pending_number(told)
        region = self.search.region
        return Move(region.complete_row(region.space.encode(told)))

    def _pending_number(self, told: Any) -> int:
        search, is_bare = self.search, not isinstance(told, Candidate)
        if not issubclass(type(told), Candidate | Integral):
            raise TypeError(f"Expected a candidate from ask(), or its number, not {told!r}.")
        number = _checks.integer("A candidate's number", told, 0) if is_bare else told.number
        is_ours, move = is_bare or told.is_from(search.id), search.pending.get(number)
        if move is None and is_ours and number < search.next_number:
            raise ValueError(
                f"Candidate {number} was already told or abandoned. "
                "To add another result for its point, tell `candidate.params`."
            )
        if move is None or not is_ours or not (is_bare or told.is_at(fingerprint(move.row))):
            raise ValueError(
                f"Candidate {number} comes from another optimizer, or was asked after this "
                "one was saved. To use its result here, tell `candidate.params`."
            )
        return number

    def _tell(self, point: int | Move, outcome: Outcome, notes: Notes) -> Trial:
        number = self.search.add(point) if isinstance(point, Move) else point
        asked_at = self._asked_at.pop(number, None)
        if notes.duration is None and asked_at is not None:
            notes = notes._replace(duration=time.monotonic() - asked_at)
        return self.search.tell(number, outcome, notes)


def _searchable(parameters: Mapping[str, Parameter]) -> Space:
    if not (space := Space(parameters)):
        raise ValueError("The space is empty. Give at least one parameter: {'x': Float(0, 1)}.")
    space.check_conditions()
    return space
