"""Pictures of the swarm: its spread, its inertia and its particles' paths."""

from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pso_ask_tell.plot.history import History, history_of

_MAX_FRAMES = 200


def plot_swarm(source: Any) -> Figure:
    """The particles' spread, as a share of the parameters' ranges, and the inertia weight."""
    history = history_of(source)
    figure, (spread, inertia) = plt.subplots(2, sharex=True, layout="constrained")
    trials = np.arange(len(history.spread)) + 1
    spread.plot(trials, history.spread)
    spread.set(ylabel="spread", ylim=(0, None))
    inertia.step(trials, history.inertia, where="post")
    inertia.set(xlabel="trials", ylabel="inertia", ylim=(0, 1.1 * history.inertia.max() or 1))
    return figure


def plot_paths(source: Any, x: str, y: str, *, ax: Axes | None = None) -> Axes:
    """Each particle's path over two parameters, ending in a dot. A star marks the best."""
    history = history_of(source)
    ax = ax or plt.subplots(layout="constrained")[1]
    _draw_paths(history, x, y, ax)
    return ax


def animate_paths(source: Any, x: str, y: str) -> FuncAnimation:
    """`plot_paths`, trial by trial. Keep the result while it plays, or `save` it as a GIF."""
    history = history_of(source)
    figure, ax = plt.subplots(layout="constrained")
    show = _draw_paths(history, x, y, ax)
    told = len(history.rows)
    frames = np.linspace(1, told, min(told, _MAX_FRAMES), dtype=int).tolist()
    return FuncAnimation(figure, show, frames, interval=120)


def _draw_paths(history: History, x: str, y: str, ax: Axes) -> Callable[[int], list[Artist]]:
    """Draw all trials, and return a function that shows only the first so many."""
    points = np.column_stack([history.column(x), history.column(y)])
    is_drawable = ~np.isnan(points).any(axis=1)
    tracks = []
    for particle in range(history.particles.max() + 1):
        visits = np.flatnonzero((history.particles == particle) & is_drawable)
        (path,) = ax.plot(*points[visits].T, ".-", linewidth=0.8, markersize=4, alpha=0.6)
        tracks.append((visits, path, ax.plot([], [], "o", color=path.get_color())[0]))
    (star,) = ax.plot(
        *points[history.front].T, "*", color="k", markersize=13, markerfacecolor="gold"
    )
    history.label_axis(ax, "x", x)
    history.label_axis(ax, "y", y)

    def show(told: int) -> list[Artist]:
        for visits, path, head in tracks:
            so_far = points[visits[visits < told]]
            path.set_data(*so_far.T)
            head.set_data(*so_far[-1:].T)
        star.set_data(*points[[index for index in history.front if index < told]].T)
        ax.set_title(f"after {told} trials")
        return list(ax.lines)

    show(len(points))
    return show
