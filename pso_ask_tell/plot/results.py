"""Pictures of the results: progress, parameters and the Pareto front."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pso_ask_tell._types import Floats
from pso_ask_tell.plot.history import History, history_of, literal

_MAX_PANELS = 24


def plot_progress(runs: Any, *, objective: int = 0, ax: Axes | None = None) -> Axes:
    """The best value against trials, for one search or a dict from labels to searches."""
    labelled = runs if isinstance(runs, Mapping) else {"": runs}
    histories = [history_of(run) for run in labelled.values()]
    ax = ax or plt.subplots(layout="constrained")[1]
    lines, bests = [], []
    for history in histories:
        better = np.fmin if history.directions[objective] == "minimize" else np.fmax
        bests.append(better.accumulate(_complete_values(history, objective)))
        lines += ax.step(np.arange(len(bests[-1])) + 1, bests[-1], where="post")
    ax.set(xlabel="trials", ylabel="best value", yscale=_scale(np.concatenate(bests)))
    if isinstance(runs, Mapping):
        ax.legend(lines, map(literal, runs))
    return ax


def plot_parameters(
    source: Any, names: Sequence[str] | None = None, *, objective: int = 0
) -> Figure:
    """The value against each parameter, with later trials in lighter colours."""
    history = history_of(source)
    space, values = history.space, _complete_values(history, objective)
    names = (
        names
        or [name for name, is_free in zip(space, space.is_free, strict=True) if is_free]
        or list(space)
    )
    if len(names) > _MAX_PANELS:
        raise ValueError(
            f"{len(names)} parameters are too many to draw. Pass up to {_MAX_PANELS} names."
        )
    columns = [history.column(name) for name in names]
    width = min(len(names), 4)
    height = math.ceil(len(names) / width)
    figure = plt.figure(figsize=(3 * width + 1, 2.8 * height), layout="constrained")
    axes = figure.subplots(height, width, sharey=True, squeeze=False)
    for ax, name, column in zip(axes.flat, names, columns, strict=False):
        dots = ax.scatter(
            column, values, c=np.arange(len(values)) + 1, s=14, vmin=1, vmax=len(values)
        )
        history.label_axis(ax, "x", name)
    for ax in axes.flat[len(names) :]:
        ax.remove()
    for ax in axes[:, 0]:
        ax.set(ylabel="value", yscale=_scale(values))
    figure.colorbar(dots, ax=figure.axes, label="trial")
    return figure


def plot_pareto_front(
    source: Any, objectives: tuple[int, int] = (0, 1), *, ax: Axes | None = None
) -> Axes:
    """Two objectives against each other, with the undominated trials marked."""
    history = history_of(source)
    if len(history.directions) < 2:
        raise ValueError("A Pareto front needs several objectives. Use plot_progress for one.")
    x, y = (_complete_values(history, objective) for objective in objectives)
    ax = ax or plt.subplots(layout="constrained")[1]
    ax.scatter(x, y, color="silver", s=14, label="trials")
    ax.scatter(x[history.front], y[history.front], color="C3", s=24, label="Pareto front")
    xlabel, ylabel = (f"objective {i} ({history.directions[i]})" for i in objectives)
    ax.set(xlabel=xlabel, ylabel=ylabel, xscale=_scale(x), yscale=_scale(y))
    ax.legend()
    return ax


def _complete_values(history: History, objective: int) -> Floats:
    return np.where(history.is_complete, history.values[:, objective], np.nan)


def _scale(values: Floats) -> str:
    """Logarithmic for positive values that span over two decades and are mostly small."""
    known = values[~np.isnan(values)]
    is_skewed = known.size and known.min() > 0 and np.median(known) < known.max() / 10
    return "log" if is_skewed and known.min() < known.max() / 100 else "linear"
