"""scikit-learn's `random_state`, and folds that stay the same for every candidate."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np


def seed_of(random_state: int | np.random.RandomState | None) -> int | None:
    """None stays None: fresh entropy leaves NumPy's global generator alone."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    return random_state


class SameFolds:
    """Splits once, and answers every later call with those folds."""

    def __init__(self, splitter: Any, seed: int) -> None:
        if getattr(splitter, "random_state", 0) is None:
            # An unseeded shuffle takes the search's seed, so that a resumed search repeats it.
            splitter = copy.copy(splitter)
            splitter.random_state = seed % 2**32
        self._splitter = splitter
        self._folds: list[Any] | None = None

    def split(self, *data: Any, **params: Any) -> Iterator[Any]:
        if self._folds is None:
            self._folds = list(self._splitter.split(*data, **params))
        return iter(self._folds)
