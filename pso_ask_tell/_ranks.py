"""Ranks of rows, which SciPy has only for single numbers, and their normal scores."""

import numpy as np
from scipy.special import ndtri

from pso_ask_tell._types import Floats


def mean_ranks(rows: Floats) -> Floats:
    """From 1, by the first column and then the next. Equal rows share the mean of their ranks."""
    _, groups, sizes = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - (sizes - 1) / 2)[groups.ravel()]


def normal_scores(ranks: Floats, count: int) -> Floats:
    """Where these ranks, of `count` in all, would lie in a standard normal sample."""
    return ndtri((ranks - 0.5) / count)
