"""Quicker forms of the two NumPy operations that would otherwise take most of a generation."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pso_ask_tell._types import Floats

LARGEST_SHORT = 2**16 - 1


def is_within(values: Floats, low: float, high: float) -> bool:
    """False if any value is NaN. `argmax` and `argmin` start far faster than `max` and `min`."""
    return values.item(values.argmax()) <= high and values.item(values.argmin()) >= low


def random_shorts(shape: tuple[int, ...], rng: Generator) -> NDArray[np.uint16]:
    """Uniform integers from 0 to `LARGEST_SHORT`, four cut from each 64-bit draw."""
    return np.ndarray(shape, np.uint16, rng.bit_generator.random_raw(math.prod(shape) // 4 + 1))
