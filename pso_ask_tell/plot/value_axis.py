"""An axis for the objective, on which a few very bad trials do not flatten the good ones."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from pso_ask_tell._types import Floats
from pso_ask_tell.plot.ticks import use_plain_ticks

BEST_STYLE: dict[str, Any] = {
    "marker": "*",
    "linestyle": "none",
    "color": "k",
    "markersize": 13,
    "markerfacecolor": "gold",
    "zorder": 4,
}
_FAR = 3  # Tukey's fence for values that are far out, in interquartile ranges
_FAR_DECADES = 3  # on a log scale, nearer ones do little harm
_MARGIN, _EDGE = 0.08, 0.025  # of the axis's length


class ValueAxis:
    """Shows the bulk of `values`, and all that must be `kept`. The rest go on its bad edge."""

    def __init__(self, values: Floats, direction: str, kept: Floats) -> None:
        self._sign = 1 if direction == "minimize" else -1
        self._scale = scale_for(values)
        self._worst_shown, self._limits = np.inf, None
        losses = self._badness(values[np.isfinite(values)])
        if losses.size:
            first, third = np.quantile(losses, [0.25, 0.75])
            reach = max(_FAR * (third - first), _FAR_DECADES if self._scale == "log" else 0)
            fence = np.nanmax([third + reach, *self._badness(kept)])
            best, worst = losses.min(), losses[losses <= fence].max()
            if reach and best < worst < losses.max():
                margin, self._worst_shown = _MARGIN * (worst - best), worst
                ends = np.sort(self._sign * np.array([best - margin, worst + 1.5 * margin]))
                self._limits = 10**ends if self._scale == "log" else ends

    def set_up(self, ax: Axes, label: str) -> None:
        ax.set(ylabel=label, yscale=self._scale, ymargin=_MARGIN)
        use_plain_ticks(ax.yaxis)
        if self._limits is not None:
            ax.set_ylim(*self._limits)

    def mark_off_scale(self, ax: Axes, x: Floats, values: Floats, color: Any) -> None:
        if (is_off := self._badness(values) > self._worst_shown).any():
            marker = "^" if self._sign > 0 else "v"
            self.mark_on_edge(ax, x[is_off], marker=marker, color=color, label="off the scale")

    def mark_on_edge(self, ax: Axes, x: Floats, **style: Any) -> None:
        heights = np.full(len(x), 1 - _EDGE if self._sign > 0 else _EDGE)
        ax.scatter(x, heights, s=16, transform=ax.get_xaxis_transform(), **style)

    def _badness(self, values: Floats) -> Floats:
        return self._sign * (np.log10(values) if self._scale == "log" else values)


def scale_for(values: Floats) -> str:
    """Logarithmic for positive values that span over a decade and are mostly small."""
    known = values[np.isfinite(values)]
    is_skewed = known.size and known.min() > 0 and np.median(known) < known.max() / 4
    return "log" if is_skewed and known.min() < known.max() / 10 else "linear"
