"""Pictures of the swarm, from a replay: its spread, its inertia and its particles' paths."""

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pso_ask_tell._types import Floats
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.plot.parameter_axes import ParameterAxes
from pso_ask_tell.plot.sources import is_foreign_search, search_of
from pso_ask_tell.plot.ticks import use_plain_ticks
from pso_ask_tell.plot.value_axis import BEST_STYLE

_MAX_FRAMES = 200
_RECENT = 10


def plot_swarm(source: Any) -> Figure:
    """The spread of the particles and of the latest trials; and the inertia, if it changed.

    A spread is the standard deviation as a share of the range, averaged over the parameters.

    Args:
        source: An `Optimizer`, a fitted `PSOSearchCV`, or a study by `SymmetricPSOSampler`.
    """
    replay = _Replay(source)
    panels = {"spread": replay.spreads}
    if np.ptp(replay.inertias):
        panels["inertia"] = replay.inertias
    figure = plt.figure(figsize=(6.4, 1.2 + 1.8 * len(panels)), layout="constrained")
    axes = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    for ax, (label, values) in zip(axes, panels.items(), strict=True):
        ax.step(np.arange(len(values)) + 1, values, where="post")
        ax.set_ylabel(label)
    axes[0].step(np.arange(len(replay.recent_spreads)) + 1, replay.recent_spreads, where="post")
    axes[0].legend(axes[0].lines, ["the particles", f"the latest {_RECENT} trials"])
    for ax in axes:
        ax.set_ylim(bottom=0)
    axes[-1].set_xlabel("trials")
    use_plain_ticks(axes[-1].xaxis, is_integer=True)
    return figure


def plot_paths(source: Any, x: str, y: str, *, ax: Axes | None = None) -> Axes:
    """Each particle's path over two parameters, ending in a dot. A star marks the best.

    Args:
        source: As in `plot_swarm`.
        x, y: The names of the parameters to draw across and up.
        ax: Where to draw. By default, on a new figure.
    """
    paths = _Paths(_Replay(source), x, y)
    ax = ax or plt.subplots(layout="constrained")[1]
    paths.draw(ax)
    return ax


def animate_paths(source: Any, x: str, y: str) -> FuncAnimation:
    """`plot_paths`, trial by trial. Keep the result while it plays, or `save` it as a GIF.

    Args:
        source, x, y: As in `plot_paths`.
    """
    paths = _Paths(_Replay(source), x, y)
    figure, ax = plt.subplots(layout="constrained")
    told = len(paths.points)
    frames = np.linspace(1, told, min(told, _MAX_FRAMES), dtype=int).tolist()
    return FuncAnimation(figure, paths.draw(ax), frames, interval=120)


class _Replay:
    """Arrays have one entry a trial, in the order told. −1 stands for no particle."""

    def __init__(self, source: Any) -> None:
        if is_foreign_search(source):
            raise TypeError(
                f"A {type(source).__name__} has no swarm to draw. Use plot_parameters for it."
            )
        search, choices = search_of(source)
        self.axes, self.front = ParameterAxes(search, choices), search.record.front
        replay, steps = Search(search.region, search.directions, search.settings), []
        space = search.region.full_space
        for entry in search.record.entries:
            particle, flock = replay.observe(*entry), replay.particles.flock
            spread = _spread(flock.positions[: max(len(replay.particles), 1), space.is_free])
            steps.append((-1 if particle is None else particle, spread, flock.inertia))
        self.particles, self.spreads, self.inertias = map(np.array, zip(*steps, strict=True))
        units = space.to_unit(search.record.rows)[:, space.is_free]
        ends = range(1, len(units) + 1)
        self.recent_spreads = [_spread(units[max(end - _RECENT, 0) : end]) for end in ends]


def _spread(units: Floats) -> float:
    used = units[:, ~np.isnan(units).all(axis=0)]
    return float(np.nanstd(used, axis=0).mean()) if used.size else 0


class _Paths:
    def __init__(self, replay: _Replay, x: str, y: str) -> None:
        self._replay, self._x, self._y = replay, x, y
        self.points = np.column_stack([replay.axes.column(x), replay.axes.column(y)])

    def draw(self, ax: Axes) -> Callable[[int], list[Artist]]:
        """Draw all trials, and return a function that shows only the first so many."""
        replay, points = self._replay, self.points
        is_drawable = ~np.isnan(points).any(axis=1)
        tracks = []
        for particle in range(replay.particles.max() + 1):
            visits = np.flatnonzero((replay.particles == particle) & is_drawable)
            (path,) = ax.plot([], [], ".-", linewidth=0.8, markersize=4, alpha=0.6)
            tracks.append((visits, path, ax.plot([], [], "o", color=path.get_color())[0]))
        (star,) = ax.plot([], [], **BEST_STYLE)
        replay.axes.set_up(ax, "x", self._x)
        replay.axes.set_up(ax, "y", self._y)

        def show(told: int) -> list[Artist]:
            for visits, path, head in tracks:
                so_far = points[visits[visits < told]]
                path.set_data(*so_far.T)
                head.set_data(*so_far[-1:].T)
            star.set_data(*points[[index for index in replay.front if index < told]].T)
            ax.set_title(f"after {told} trials")
            return list(ax.lines)

        show(len(points))
        return show
