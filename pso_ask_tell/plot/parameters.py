"""The picture of the value against each parameter."""

import math
from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from pso_ask_tell.plot.parameter_axes import ParameterAxes
from pso_ask_tell.plot.sources import run_in, search_of
from pso_ask_tell.plot.ticks import use_plain_ticks
from pso_ask_tell.plot.value_axis import BEST_STYLE, ValueAxis
from pso_ask_tell.space.space import Space

_MAX_PANELS, _MAX_COLUMNS = 24, 4


def plot_parameters(
    source: Any, names: Sequence[str] | None = None, *, objective: int = 0
) -> Figure:
    """The value against each parameter, over its whole range. A star marks the best trial.

    Later trials have lighter colours. Pruned, infeasible and failed ones are crosses on the edge.

    Args:
        source: An `Optimizer`, a fitted scikit-learn search or an Optuna study.
        names: Up to 24 parameters to draw. By default, all that have more than one value.
        objective: Which of several to draw, by its index.
    """
    search, choices = search_of(source)
    run, parameter_axes = run_in(search, source), ParameterAxes(search, choices)
    names = _checked(names, search.region.full_space)
    columns, values = list(map(parameter_axes.column, names)), run.values(objective)
    direction, has_no_value = run.directions[objective], np.isnan(values)
    order = np.argsort(values if direction == "minimize" else -values, kind="stable")
    best = order[:1][~has_no_value[order[:1]]]  # NaN sorts last
    value_axis = ValueAxis(values, direction, kept=values[best])

    height = math.ceil(len(names) / _MAX_COLUMNS)
    width = math.ceil(len(names) / height)
    figure = plt.figure(figsize=(3 * width + 1.5, 2.8 * height + 0.7), layout="constrained")
    axes = figure.subplots(height, width, sharey=True, squeeze=False)
    told = np.arange(len(values)) + 1
    for ax, name, column in zip(axes.flat, names, columns, strict=False):
        dots = ax.scatter(column, values, c=told, s=14, vmin=1, vmax=max(len(values), 2))
        value_axis.mark_off_scale(ax, column, values, "grey")
        if has_no_value.any():
            style = {"marker": "x", "color": "C3", "linewidth": 0.8}
            value_axis.mark_on_edge(ax, column[has_no_value], label="not complete", **style)
        ax.plot(column[best], values[best], label="best", **BEST_STYLE)
        parameter_axes.set_up(ax, "x", name)
    for ax in axes.flat[len(names) :]:
        ax.remove()
    for ax in axes[:, 0]:
        value_axis.set_up(ax, "value")
    bar = figure.colorbar(dots, ax=figure.axes, label="trial", aspect=20 * height)
    use_plain_ticks(bar.ax.yaxis, is_integer=True)
    handles, labels = axes[0, 0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=3, frameon=False)
    return figure


def _checked(names: Sequence[str] | None, space: Space) -> list[str]:
    if isinstance(names, str):
        raise TypeError(f"names must be a list, such as [{names!r}].")
    free = [name for name, is_free in zip(space, space.is_free, strict=True) if is_free]
    chosen = list(names or free or space)
    if not chosen:
        raise ValueError("This search has no parameters to draw. Use plot_progress.")
    if len(chosen) > _MAX_PANELS:
        raise ValueError(
            f"{len(chosen)} parameters are too many to draw. Pass up to {_MAX_PANELS} names."
        )
    return chosen
