"""A two-dimensional array that grows by rows in amortised constant time."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Table:
    def __init__(self, width: int, dtype: type = float) -> None:
        self._buffer: NDArray[Any] = np.empty((16, width), dtype)
        self._length = 0

    @property
    def array(self) -> NDArray[Any]:
        return self._buffer[: self._length]

    def append(self, row: ArrayLike) -> None:
        if self._length == len(self._buffer):
            self._buffer = np.vstack([self._buffer, np.empty_like(self._buffer)])
        self._buffer[self._length] = row
        self._length += 1

    def widen(self, width: int) -> None:
        """Add columns of NaN, up to `width`."""
        if (extra := width - self._buffer.shape[1]) > 0:
            self._buffer = np.pad(self._buffer, ((0, 0), (0, extra)), constant_values=np.nan)
