"""Round ticks with plain labels, as many as fit side by side."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axis import Axis, XAxis
from matplotlib.ticker import FuncFormatter, Locator, MaxNLocator, NullLocator

from pso_ask_tell._types import Floats

_MAX_TICKS = 8
_DIGIT_WIDTH, _GAP = 0.64, 0.7  # in font sizes
_LONGEST_PLAIN = 6  # characters, as in 0.0001 and 100000


def use_plain_ticks(axis: Axis, *, is_integer: bool = False) -> None:
    """Call this after setting the axis's scale, which resets its ticks."""
    axis.set_major_locator(_FittingTicks(axis, is_integer))
    axis.set_major_formatter(FuncFormatter(lambda value, _: _label(value)))
    axis.set_minor_locator(NullLocator())


class _FittingTicks(Locator):
    """Chooses at each drawing, so that it follows the layout, a zoom and a change of size."""

    def __init__(self, axis: Axis, is_integer: bool) -> None:
        self._axis, self._is_integer = axis, is_integer

    def __call__(self) -> Sequence[float]:
        return self.tick_values(*self._axis.get_view_interval())

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        low, high = sorted((float(vmin), float(vmax)))
        ticks = np.empty(0)
        for option in self._options(low, high):
            ticks = option[(low <= option) & (option <= high)]
            if self._is_integer:
                ticks = ticks[ticks % 1 == 0]
            if self._fit(ticks, low, high):
                break
        return ticks.tolist()

    def _options(self, low: float, high: float) -> Iterator[Floats]:
        """From dense to sparse. Over a short range, even steps suit a log scale too."""
        if self._axis.get_scale() == "log" and high > 5 * low:
            powers = np.arange(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
            for multiples in ([1, 2, 5], [1, 3]):
                yield np.array([float(f"{m}e{power}") for power in powers for m in multiples])
            for stride in range(1, len(powers) + 1):
                yield 10.0 ** powers[powers % stride == 0]
        else:
            for count in range(_MAX_TICKS, 0, -1):
                even = MaxNLocator(count, steps=[1, 2, 5, 10], integer=self._is_integer)
                yield np.asarray(even.tick_values(low, high))

    def _fit(self, ticks: Floats, low: float, high: float) -> bool:
        if len(ticks) < 2:
            return True
        scaled: Any = self._axis.get_transform().transform(np.array([low, high, *ticks]))
        gaps = np.diff(scaled[2:]) / (scaled[1] - scaled[0]) * self._axis.get_tick_space()
        if not isinstance(self._axis, XAxis):
            return len(ticks) <= _MAX_TICKS and bool(gaps.min() >= 1)
        widths = _DIGIT_WIDTH * np.array([len(_label(tick)) for tick in ticks])
        # Matplotlib counts a horizontal axis's room in labels three font sizes wide.
        is_clear = 3 * gaps >= (widths[:-1] + widths[1:]) / 2 + _GAP
        return len(ticks) <= _MAX_TICKS and bool(is_clear.all())


def _label(value: float) -> str:
    rounded = float(f"{value:.14g}") + 0.0  # no −0
    plain = np.format_float_positional(rounded, trim="-")
    short = np.format_float_scientific(rounded, trim="-", exp_digits=1).replace("+", "")
    is_plain = len(plain.lstrip("-")) <= max(_LONGEST_PLAIN, len(short) + 1)
    return (plain if is_plain else short).replace("-", "−")
