"""Any kind of search as plain arrays, replayed to show what its swarm did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from pso_ask_tell._types import Floats, Indices, Mask
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.outcome import Tier
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.space.parameters import Categorical, Int
from pso_ask_tell.space.space import Space

_MAX_TICKS, _MAX_LABEL = 12, 24


@dataclass(frozen=True)
class History:
    """Arrays have one entry a trial, in the order told."""

    space: Space
    choices: Mapping[str, Sequence[Any]]
    directions: tuple[str, ...]
    rows: Floats
    values: Floats
    is_complete: Mask
    front: list[int]
    particles: Indices
    """The particle that moved to each trial, or −1."""
    spread: Floats
    inertia: Floats

    def column(self, name: str) -> Floats:
        if name not in self.space:
            raise ValueError(f"There is no parameter {name!r}. The search has {list(self.space)}.")
        return self.rows[:, self.space.columns[name]]

    def label_axis(self, ax: Axes, which: Literal["x", "y"], name: str) -> None:
        axis, parameter = getattr(ax, f"{which}axis"), self.space[name]
        axis.set_label_text(literal(name))
        if isinstance(parameter, Categorical):
            choices = self.choices[name]
            ticks = range(0, len(choices), -(-len(choices) // _MAX_TICKS))
            labels = [_short(choices[tick]) for tick in ticks]
            is_crowded = which == "x" and sum(map(len, labels)) > 30
            axis.set_ticks(ticks, labels, **({"rotation": 40, "ha": "right"} if is_crowded else {}))
            ax.set(**{f"{which}lim": (-0.5, len(choices) - 0.5)})
        elif parameter.log:
            ax.set(**{f"{which}scale": "log"})
        elif isinstance(parameter, Int):
            axis.set_major_locator(MaxNLocator("auto", integer=True))


def history_of(source: Any) -> History:
    optimizer = getattr(source, "optimizer_", source)
    if isinstance(optimizer, Optimizer):
        search = optimizer.search
        choices = {
            n: p.choices for n, p in search.region.full_space.items() if isinstance(p, Categorical)
        }
    elif hasattr(source, "study_name"):
        from pso_ask_tell.adapters.optuna.sampler import search_of

        known = search_of(source)
        search = known.search
        choices = {name: getattr(d, "choices", ()) for name, d in known.distributions.items()}
    else:
        raise TypeError(
            f"Expected an Optimizer, a fitted PSOSearchCV or an Optuna study: {source!r}."
        )
    if not search.record:
        raise ValueError("There is nothing to draw yet. Finish a trial first.")
    return _replayed(search, choices)


def _replayed(search: Search, choices: Mapping[str, Sequence[Any]]) -> History:
    record, full_space, directions = search.record, search.region.full_space, search.directions
    replay, steps = Search(search.region, directions, search.settings), []
    for entry in record.entries:
        particle, flock = replay.observe(*entry), replay.particles.flock
        placed = flock.positions[: max(len(replay.particles), 1), full_space.is_free]
        spread = placed.std(axis=0).mean() if placed.size else 0
        steps.append((-1 if particle is None else particle, spread, flock.inertia))
    particles, spreads, inertias = map(np.array, zip(*steps, strict=True))
    return History(
        space=full_space,
        choices=choices,
        directions=directions.names,
        rows=np.array([entry.move.row for entry in record.entries]),
        values=np.array([directions.signed(entry.outcome.losses) for entry in record.entries]),
        is_complete=np.array([standing.tier is Tier.COMPLETE for standing in record.standings]),
        front=record.front,
        particles=particles,
        spread=spreads,
        inertia=inertias,
    )


def literal(text: object) -> str:
    """Matplotlib would read text between dollar signs as a formula."""
    return str(text).replace("$", r"\$")


def _short(choice: object) -> str:
    text = f"{choice:.4g}" if isinstance(choice, float) else " ".join(str(choice).split())
    return literal(text if len(text) <= _MAX_LABEL else text[: _MAX_LABEL - 1] + "…")
