"""The picture of what searches had found, against what they had spent."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from pso_ask_tell._types import Floats
from pso_ask_tell.guide.curves import steps_trained
from pso_ask_tell.optimizer.trials import Trial
from pso_ask_tell.plot.sources import Run, run_of
from pso_ask_tell.plot.text import add_legend
from pso_ask_tell.plot.ticks import use_plain_ticks
from pso_ask_tell.plot.value_axis import ValueAxis

Amount = Callable[[Trial], float | None]


class _Measure(NamedTuple):
    label: str
    amount: Amount
    advice: str = ""
    """For a search in which no trial has an amount."""


def _steps(trial: Trial) -> int | None:
    if trial.curve:
        return steps_trained(trial.curve[-1][0], trial.curve[0][0])
    return None if trial.pruned_at is None else max(trial.pruned_at, 0)


_MEASURES = {
    "trials": _Measure("trials", lambda trial: 1),
    "steps": _Measure("steps trained", _steps, "Have the objective report its steps"),
    "seconds": _Measure("seconds in trials", lambda trial: trial.duration, "Tell each duration"),
    "cost": _Measure("cost", lambda trial: trial.cost, "Run the search with cost="),
}


def plot_progress(
    runs: Any, *, against: str | Amount = "trials", objective: int = 0, ax: Axes | None = None
) -> Axes:
    """The best value so far as a line, and each complete trial as a dot.

    Args:
        runs: A search, or a dict from labels to searches. Each is an `Optimizer`, any fitted
            scikit-learn search, or an Optuna study by any sampler.
        against: What to add up along the x axis: "trials", "steps", "seconds", "cost", or a
            function that gives a `Trial`'s cost. An amount that is unknown counts as 0.
        objective: Which of several to draw, by its index.
        ax: Where to draw. By default, on a new figure.
    """
    measure = _measure(against)
    read = list(map(run_of, runs.values() if isinstance(runs, Mapping) else [runs]))
    if not read:
        raise ValueError("There is nothing to draw. Pass a search, or a dict of labelled searches.")
    spent, values = [_spent(run, measure) for run in read], [run.values(objective) for run in read]
    bests = [
        (np.fmin if run.directions[objective] == "minimize" else np.fmax).accumulate(found)
        for run, found in zip(read, values, strict=True)
    ]
    finals = np.array([best[-1] for best in bests])
    value_axis = ValueAxis(np.concatenate(values), read[0].directions[objective], kept=finals)
    ax = ax or plt.subplots(layout="constrained")[1]
    lines = []
    for x, found, best in zip(spent, values, bests, strict=True):
        lines += ax.step(x, best, where="post", linewidth=2)
        ax.scatter(x, found, color=lines[-1].get_color(), s=12, alpha=0.45, linewidths=0)
        value_axis.mark_off_scale(ax, x, found, (lines[-1].get_color(), 0.45))
    value_axis.set_up(ax, "value")
    ax.set(xlabel=measure.label, xlim=(0, 1.03 * max(x[-1] for x in spent) or 1))
    use_plain_ticks(ax.xaxis, is_integer=against in ("trials", "steps"))
    if isinstance(runs, Mapping):
        add_legend(ax, lines, runs)
    return ax


def _measure(against: str | Amount) -> _Measure:
    if callable(against):
        return _Measure("cost", against, "Return a number from the function")
    if not isinstance(against, str) or against not in _MEASURES:
        raise ValueError(
            f"against must be one of {list(_MEASURES)} or a function of a Trial, not {against!r}."
        )
    return _MEASURES[against]


def _spent(run: Run, measure: _Measure) -> Floats:
    amounts = np.array([measure.amount(trial) for trial in run.trials], float)
    if np.isnan(amounts).all():
        raise ValueError(
            f"No trial of this search has its {measure.label}. {measure.advice}, or pass another "
            "against=, such as 'trials' or a function of the Trial."
        )
    return np.nancumsum(amounts)
