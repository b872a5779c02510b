"""What a search needs to go on: its settings and its record, from which the rest replays.

Files and pickles hold the same dict. They differ only in how they hold the user's objects.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from pso_ask_tell import _checks, _fingerprints
from pso_ask_tell.optimizer import codec, storage
from pso_ask_tell.optimizer.curves import Training
from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.record import Entry, Move
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.optimizer.trials import Notes
from pso_ask_tell.prior.prior import Prior
from pso_ask_tell.space.parameters import Parameter
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space
from pso_ask_tell.space.subsets import Subsets
from pso_ask_tell.swarm.dynamics import Dynamics

Convert = Callable[[Any], Any]


@dataclass(frozen=True)
class Snapshot:
    id: str
    next_number: int
    directions: tuple[str, ...]
    settings: Settings
    extent: dict[str, Parameter]
    """The region's full space."""
    space: dict[str, Parameter]
    entries: list[Entry]
    pending: dict[int, Move]
    queue: list[dict[str, float]]
    notes: dict[int, Notes] = field(default_factory=dict)
    outside: dict[int, dict[str, Any]] = field(default_factory=dict)
    max_subset: int | None = None
    trainings: dict[int, Training] = field(default_factory=dict)
    prior: Prior = field(default_factory=Prior)

    @classmethod
    def of(cls, search: Search) -> Self:
        """A view of `search`, to be stored at once."""
        region = search.region
        return cls(
            id=search.id,
            next_number=search.next_number,
            directions=search.directions.names,
            settings=search.settings,
            extent=dict(region.full_space),
            space=dict(region.space),
            entries=search.record.entries,
            pending=dict(search.pending),
            queue=list(search.queue),
            notes=search.notes,
            outside=search.outside,
            max_subset=region.cap if isinstance(region, Subsets) else None,
            trainings=search.record.trainings,
            prior=search.prior,
        )

    def search(self) -> Search:
        if self.max_subset is None:
            region = Region(Space(self.extent), Space(self.space))
        else:
            region = Subsets(self.space, self.max_subset)
        search = Search(region, Directions(self.directions), self.settings, self.prior)
        search.id, search.next_number = self.id, self.next_number
        search.notes, search.outside = dict(self.notes), dict(self.outside)
        search.queue.extend(self.queue)
        for number, move in self.pending.items():
            search.add_pending(number, move)
        search.record.trainings = copy.deepcopy(self.trainings)
        for entry in self.entries:
            search.observe(*entry)
        return search

    def to_json(self) -> dict[str, Any]:
        return self.setup_json() | self.progress_json()

    def setup_json(self) -> dict[str, Any]:
        """The part that no trial changes."""
        return self._setup(codec.dump_space) | {"python": _fingerprints.PYTHON}

    def progress_json(self, skipped_trials: int = 0) -> dict[str, Any]:
        return self._progress(codec.dump, codec.dump_data, skipped_trials)

    def to_pickle(self) -> dict[str, Any]:
        return storage.FORMAT.pickled(self._setup(_as_is) | self._progress(_as_is, _as_is, 0))

    @classmethod
    def from_json(cls, state: Any, given: Space, dynamics: Dynamics | None) -> Self:
        try:
            settings = state["settings"]
            dynamics = dynamics or codec.load_dynamics(settings["dynamics"])
            live = {
                key: codec.load_space(state[key], given, state.get("python"))
                for key in ("extent", "space")
            }
            return cls._parse(
                state | live | {"settings": settings | {"dynamics": dynamics}}, codec.load
            )
        except codec.LiveObjectError as error:
            raise ValueError(str(error)) from None
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise ValueError(
                f"The saved optimizer is damaged ({error!r}). Load an earlier copy."
            ) from None

    @classmethod
    def from_pickle(cls, state: Any) -> Self:
        if isinstance(state, Snapshot):  # as the first release pickled it
            state = cls(**vars(state)).to_pickle()
        return cls._parse(storage.FORMAT.unpickled(state), _as_is)

    def _setup(self, dump_space: Convert) -> dict[str, Any]:
        return {
            "extent": dump_space(self.extent),
            "space": dump_space(self.space),
            "prior": self.prior.to_data(codec.dump_number),
        }

    def _progress(self, dump: Convert, dump_data: Convert, skipped_trials: int) -> dict[str, Any]:
        directions = Directions(self.directions)

        def dump_point(number: int, move: Move) -> dict[str, Any]:
            item = {"number": number, "particle": move.particle, "row": codec.dump_row(move.row)}
            if number in self.outside:
                item["params"] = dump_data(self.outside[number])
            if number in self.trainings:
                item["training"] = dump_data(vars(self.trainings[number]).copy())
            return item

        def dump_trial(entry: Entry) -> dict[str, Any]:
            notes = self.notes.get(entry.number, Notes())._asdict()
            curve = list(map(list, directions.signed_curve(entry.outcome.curve)))
            notes |= {"curve": curve or None, "cost": entry.outcome.cost}
            return {
                **dump_point(entry.number, entry.move),
                "values": list(map(codec.dump_number, directions.signed(entry.outcome.losses))),
                "constraints": list(map(codec.dump_number, entry.outcome.constraints or ())),
                "pruned_at": codec.dump(entry.outcome.pruned_at),
                **{name: dump_data(note) for name, note in notes.items() if note is not None},
            }

        return {
            "id": self.id,
            "next_number": self.next_number,
            "directions": self.directions,
            "settings": {name: dump(value) for name, value in self.settings.options().items()},
            "max_subset": self.max_subset,
            "trials": list(map(dump_trial, self.entries[skipped_trials:])),
            "pending": [dump_point(*item) for item in self.pending.items()],
            "queue": [{n: codec.dump_number(c) for n, c in codes.items()} for codes in self.queue],
        }

    @classmethod
    def _parse(cls, state: Any, load: Convert) -> Self:
        settings = Settings.checked(**{k: load(v) for k, v in state["settings"].items()})
        full_space, space = Space(state["extent"]), Space(state["space"])
        if not space or full_space.covering(space) != full_space:
            raise ValueError("its space is empty or outside its extent")
        directions = Directions(state["directions"])
        next_number = _checks.integer("next_number", state["next_number"], 0)
        cap = state["max_subset"]

        def load_point(item: Any) -> tuple[int, Move]:
            row, particle = codec.load_row(item["row"]).reshape(len(full_space)), item["particle"]
            is_between_choices = full_space.is_categorical & (row > np.floor(row))
            if ((row < full_space.low) | (row > full_space.high) | is_between_choices).any():
                raise ValueError(f"trial {item['number']} lies outside the space")
            if particle is not None:
                _checks.integer("particle", particle, 0, settings.n_particles - 1)
            number = _checks.integer("number", item["number"], 0, next_number - 1)
            return number, Move(row, particle)

        def load_trial(item: Any) -> Entry:
            result = codec.load([item["values"], item["constraints"], item["pruned_at"]])
            outcome = directions.outcome(*[*result, load(item.get("cost"))])
            curve = directions.signed_curve(load(item.get("curve", [])))
            return Entry(*load_point(item), outcome._replace(curve=curve))

        return cls(
            id=str(state["id"]),
            next_number=next_number,
            directions=directions.names,
            settings=settings,
            extent=dict(full_space),
            space=dict(space),
            entries=list(map(load_trial, state["trials"])),
            pending=dict(map(load_point, state["pending"])),
            queue=[
                {n: _checks.real(n, codec.load(codes[n])) for n in space if n in codes}
                for codes in state["queue"]
            ],
            notes={
                item["number"]: Notes(*(load(item.get(name)) for name in Notes._fields))
                for item in state["trials"]
            },
            outside={
                item["number"]: load(item["params"])
                for item in state["trials"] + state["pending"]
                if "params" in item
            },
            max_subset=None if cap is None else _checks.integer("max_subset", cap, 1, len(space)),
            trainings={
                item["number"]: Training(**load(item["training"]))
                for item in state["pending"]
                if "training" in item
            },
            prior=Prior.from_data(state["prior"], lambda code: float(codec.load(code))),
        )


def _as_is(value: Any) -> Any:
    return value
