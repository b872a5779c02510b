"""The picture of a trade-off between objectives."""

from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes

from pso_ask_tell.plot.sources import run_in, search_of
from pso_ask_tell.plot.ticks import use_plain_ticks
from pso_ask_tell.plot.value_axis import scale_for


def plot_pareto_front(
    source: Any, objectives: tuple[int, int] = (0, 1), *, ax: Axes | None = None
) -> Axes:
    """Two objectives against each other, with the trials that no other beats marked.

    Args:
        source: An `Optimizer` or an Optuna study, with several objectives.
        objectives: The indices of those to draw across and up.
        ax: Where to draw. By default, on a new figure.
    """
    search, _ = search_of(source)
    run, front = run_in(search, source), search.record.front
    if len(run.directions) < 2:
        raise ValueError("A Pareto front needs several objectives. Use plot_progress for one.")
    x, y = map(run.values, objectives)
    ax = ax or plt.subplots(layout="constrained")[1]
    ax.scatter(x, y, color="silver", s=14, label="trials")
    ax.scatter(x[front], y[front], color="C3", s=24, label="Pareto front")
    xlabel, ylabel = (f"objective {i} ({run.directions[i]})" for i in objectives)
    ax.set(xlabel=xlabel, ylabel=ylabel, xscale=scale_for(x), yscale=scale_for(y))
    use_plain_ticks(ax.xaxis)
    use_plain_ticks(ax.yaxis)
    ax.legend()
    return ax
