"""What an optimizer needs to go on: its settings and its record, from which the rest replays."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pso_ask_tell import _checks
from pso_ask_tell.optimizer import codec
from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.record import Entry, Move
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.space.parameters import Parameter
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space
from pso_ask_tell.swarm.dynamics import Dynamics


@dataclass(frozen=True)
class Snapshot:
    id: str
    next_number: int
    directions: tuple[str, ...]
    settings: Settings
    extent: dict[str, Parameter]
    space: dict[str, Parameter]
    entries: list[Entry]
    pending: dict[int, Move]
    queue: list[dict[str, float]]

    def search(self) -> Search:
        region = Region(Space(self.extent), Space(self.space))
        search = Search(region, len(self.directions), self.settings)
        for number, move in self.pending.items():
            search.add_pending(number, move)
        for entry in self.entries:
            search.observe(*entry)
        return search

    def to_json(self) -> dict[str, Any]:
        signed = Directions(self.directions).signed
        return {
            "id": self.id,
            "next_number": self.next_number,
            "directions": self.directions,
            "settings": {name: codec.dump(value) for name, value in vars(self.settings).items()},
            "extent": codec.dump_space(self.extent),
            "space": codec.dump_space(self.space),
            "trials": [
                _dump_move(number, move)
                | {
                    "values": codec.dump(list(signed(outcome.losses))),
                    "constraints": codec.dump(list(outcome.constraints)),
                    "pruned_at": outcome.pruned_at,
                }
                for number, move, outcome in self.entries
            ],
            "pending": [_dump_move(*item) for item in self.pending.items()],
            "queue": self.queue,
        }

    @classmethod
    def from_json(cls, state: Any, given: Space, dynamics: Dynamics | None) -> Self:
        try:
            return cls._parse(state, given, dynamics)
        except codec.LiveObjectError as error:
            raise ValueError(str(error)) from None
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise ValueError(
                f"The saved optimizer is damaged ({error!r}). Load an earlier copy."
            ) from None

    @classmethod
    def _parse(cls, state: Any, given: Space, dynamics: Dynamics | None) -> Self:
        saved = state["settings"]
        settings = Settings.checked(
            **saved | {"dynamics": dynamics or _load_dynamics(saved["dynamics"])}
        )
        extent, space = (codec.load_space(state[key], given) for key in ("extent", "space"))
        if not space or extent.covering(space) != extent:
            raise ValueError("its space is empty or outside its extent")
        directions = Directions(state["directions"])
        next_number = _checks.integer("next_number", state["next_number"], 0)
        is_choice = extent.is_categorical

        def load_move(item: Any) -> tuple[int, Move]:
            row, particle = np.array(item["row"], float).reshape(len(extent)), item["particle"]
            if (
                (row < extent.low) | (row > extent.high) | (is_choice & (row > np.floor(row)))
            ).any():
                raise ValueError(f"trial {item['number']} lies outside the space")
            if particle is not None:
                _checks.integer("particle", particle, 0, settings.n_particles - 1)
            return _checks.integer("number", item["number"], 0, next_number - 1), Move(
                row, particle
            )

        entries = [
            Entry(
                *load_move(item),
                directions.outcome(
                    *codec.load([item["values"], item["constraints"], item["pruned_at"]])
                ),
            )
            for item in state["trials"]
        ]
        pending = dict(map(load_move, state["pending"]))
        queue = [
            {n: _checks.real(n, codes[n]) for n in space if n in codes} for codes in state["queue"]
        ]
        return cls(
            id=str(state["id"]),
            next_number=next_number,
            directions=directions.names,
            settings=settings,
            extent=dict(extent),
            space=dict(space),
            entries=entries,
            pending=pending,
            queue=queue,
        )


def _dump_move(number: int, move: Move) -> dict[str, Any]:
    row = move.row.astype(object)
    row[np.isnan(move.row)] = None
    return {"number": number, "particle": move.particle, "row": row.tolist()}


def _load_dynamics(data: Any) -> Any:
    try:
        return codec.load(data)
    except codec.LiveObjectError as error:
        raise codec.LiveObjectError(
            f"This optimizer flew with your own {error}, which a file cannot hold. "
            "Pass it again: Optimizer.load(path, dynamics=dynamics)."
        ) from None
