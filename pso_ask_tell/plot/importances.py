"""Which parameters mattered, as numbers and as a picture."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.importance import importances
from pso_ask_tell.optimizer.record import Record
from pso_ask_tell.plot.sources import checked_objective, search_of
from pso_ask_tell.plot.text import literal

_MAX_BARS = 20


def parameter_importances(source: Any, *, objective: int = 0) -> dict[str, float]:
    """Each parameter's share of the objective's variation over the space, largest first.

    The shares add up to 1. They come from the guide's model of the results, whichever tuner ran
    the search, so they are rough until there are about ten trials for each parameter.

    Args:
        source: An `Optimizer`, a fitted scikit-learn search or an Optuna study.
        objective: Which of several to explain, by its index.
    """
    search, _ = search_of(source)
    index = checked_objective(objective, search.directions.names)
    return importances(_sample(search.record, index).results(), search.region)


def plot_importances(source: Any, *, objective: int = 0, ax: Axes | None = None) -> Axes:
    """`parameter_importances` as bars. Past 20, the least share one.

    Args:
        source, objective: As in `parameter_importances`.
        ax: Where to draw. By default, on a new figure.
    """
    bars = list(parameter_importances(source, objective=objective).items())
    if len(bars) > _MAX_BARS:
        rest = bars[_MAX_BARS - 1 :]
        bars[_MAX_BARS - 1 :] = [(f"{len(rest)} others", sum(share for _, share in rest))]
    ax = ax or plt.subplots(figsize=(6.4, 1 + 0.3 * len(bars)), layout="constrained")[1]
    places = -np.arange(len(bars))
    ax.bar_label(ax.barh(places, [share for _, share in bars]), fmt="{:.0%}", padding=3)
    ax.set_yticks(places, [literal(name) for name, _ in bars])
    ax.set_xlabel("share of the objective's variation")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.margins(x=0.12)
    return ax


def _sample(record: Record, objective: int) -> Record:
    """As many results as the guide can take, for one objective.

    The guide would keep the best and the latest, but the early ones show the rest of the space.
    """
    has_curves = record.results().is_pruned.any()
    size = min(len(record), TUNED.training_size if has_curves else TUNED.recommend_size)
    sample = Record(record.rows.shape[1], n_objectives=1)
    spread = np.linspace(0, 1, size)
    for index in np.rint(spread * (size - 1) + spread**2 * (len(record) - size)).astype(int):
        entry = record.entries[index]
        losses = (entry.outcome.losses[objective],)
        sample.append(entry._replace(outcome=entry.outcome._replace(losses=losses)))
    return sample
