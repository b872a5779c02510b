"""The picture of each trial's training, and of where it was stopped."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from pso_ask_tell._types import Floats
from pso_ask_tell.optimizer.trials import Trial
from pso_ask_tell.plot.sources import run_of
from pso_ask_tell.plot.ticks import use_plain_ticks
from pso_ask_tell.plot.value_axis import BEST_STYLE, ValueAxis


def plot_learning_curves(source: Any, *, ax: Axes | None = None) -> Axes:
    """The values that each trial reported. A cross marks where one was stopped; a star, the best.

    Args:
        source: An `Optimizer`, or an Optuna study under any sampler and pruner.
        ax: Where to draw. By default, on a new figure.
    """
    run = run_of(source)
    trials = [trial for trial in run.trials if trial.curve]
    if not trials:
        raise ValueError("No trial has a learning curve. Have the objective report(value, step).")
    stopped = [_points(trial) for trial in trials if trial.pruned_at is not None]
    finished = [_points(trial) for trial in trials if trial.pruned_at is None]
    direction = run.directions[0]
    complete = [trial for trial in trials if trial.state == "complete"]
    best = (min if direction == "minimize" else max)(complete, key=lambda t: t.value, default=None)
    best_curve = _points(best) if best else np.empty((0, 2))
    value_axis = ValueAxis(np.vstack(stopped + finished)[:, 1], direction, kept=best_curve[:, 1])

    ax = ax or plt.subplots(layout="constrained")[1]
    if finished:
        label = f"ran to the end ({len(finished)})"
        ax.add_collection(LineCollection(finished, color="C0", alpha=0.5, lw=1, label=label))
    if stopped:
        ax.add_collection(LineCollection(stopped, color="silver", linewidth=0.8, zorder=1))
        steps, values = np.array([curve[-1] for curve in stopped]).T
        label = f"stopped ({len(stopped)})"
        ax.scatter(steps, values, marker="x", color="C3", s=20, lw=1, zorder=3, label=label)
        value_axis.mark_off_scale(ax, steps, values, "C3")
        if (is_lost := np.isnan(values)).any():
            value_axis.mark_on_edge(ax, steps[is_lost], marker="x", color="C3", linewidth=1)
    if best:
        style: dict[str, Any] = BEST_STYLE | {"linestyle": "-", "markevery": [-1]}
        ax.plot(*best_curve.T, label=f"best (trial {best.number})", **style)
    ax.autoscale_view()
    ax.set_xlabel("step")
    use_plain_ticks(ax.xaxis, is_integer=True)
    value_axis.set_up(ax, "value")
    ax.legend(loc="upper right" if direction == "minimize" else "lower right")
    return ax


def _points(trial: Trial) -> Floats:
    points = np.array(trial.curve, float)
    return np.where(np.isfinite(points), points, np.nan)
