"""An axis for a parameter, which spans its whole range so that untried parts show."""

from itertools import pairwise
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes

from pso_ask_tell._types import Floats
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.plot.sources import Choices
from pso_ask_tell.plot.text import choice_label, literal
from pso_ask_tell.plot.ticks import use_plain_ticks
from pso_ask_tell.space.parameters import Categorical, Int

_MAX_CHOICE_TICKS = 10
_ROOM = 28  # the characters that fit along a panel
_MARGIN = 0.05


class ParameterAxes:
    def __init__(self, search: Search, choices: Choices) -> None:
        self._region, self._rows, self._choices = search.region, search.record.rows, choices

    def column(self, name: str) -> Floats:
        """Where each trial lies on the axis. NaN if it did not use the parameter."""
        space = self._region.full_space
        if name not in space:
            raise ValueError(f"There is no parameter {name!r}. The search has {list(space)}.")
        return self._rows[:, space.columns[name]].copy()

    def set_up(self, ax: Axes, which: Literal["x", "y"], name: str) -> None:
        axis = ax.xaxis if which == "x" else ax.yaxis
        parameter = self._region.space.get(name) or self._region.full_space[name]
        axis.set_label_text(literal(name))
        if isinstance(parameter, Categorical):
            choices = self._choices[name]
            ticks = range(0, len(choices), -(-len(choices) // _MAX_CHOICE_TICKS))
            labels = [choice_label(choices[tick]) for tick in ticks]
            pitch = max((len(a + b) / 2 + 1 for a, b in pairwise(labels)), default=0)
            is_crowded = which == "x" and pitch * len(labels) > _ROOM
            slanted: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
            axis.set_ticks(ticks, labels, **(slanted if is_crowded else {}))
            margin = max(0.5, _MARGIN * len(choices))
            ax.set(**{f"{which}lim": (-margin, len(choices) - 1 + margin)})
            return
        ax.set(**{f"{which}scale": "log" if parameter.log else "linear"})
        # Trials from before a range was narrowed lie outside it.
        known = np.append(self.column(name), [float(parameter.low), float(parameter.high)])
        scale = axis.get_transform()
        low, high = scale.transform(np.array([np.nanmin(known), np.nanmax(known)]))
        margin = _MARGIN * (high - low) or max(1, _MARGIN * abs(low))
        limits = scale.inverted().transform(np.array([low - margin, high + margin]))
        ax.set(**{f"{which}lim": limits})
        use_plain_ticks(axis, is_integer=isinstance(parameter, Int))
