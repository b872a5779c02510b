"""How much a predicted result is worth. Higher is better, and scores are logarithms."""

import math

import numpy as np
from numpy.random import Generator
from scipy.special import erfcx

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED


def log_expected_improvement(mean: Floats, spread: Floats, best: float) -> Floats:
    z = np.clip((best - mean) / spread, -1e4, 20)
    # φ(z) + zΦ(z), with φ factored out so that hopeless moves still differ.
    rest = np.log1p(z * math.sqrt(math.pi / 2) * erfcx(-z / math.sqrt(2)))
    return np.log(spread) - z * z / 2 + rest


def log_novelty(spread: Floats, noise: float) -> Floats:
    """Discounts a point known about as well as a trial could measure it."""
    ratio = (spread / max(noise, TUNED.least_noise)) ** 2
    return np.log(-np.expm1(-0.5 * np.log1p(ratio)))


def log_hypervolume_gain(hopes: Floats, known: Floats, rng: Generator) -> Floats:
    """How much each hoped-for vector of losses would add to the volume that `known` dominate.

    The volume is estimated along random rays from a reference point,
    which costs the same for any number of objectives.
    """
    gaps = known[:, None] - known
    is_dominated = ((gaps.min(axis=2) >= 0) & (gaps.max(axis=2) > 0)).any(axis=1)
    front = known[~is_dominated]
    ideal, width = front.min(axis=0), np.ptp(front, axis=0)
    width = np.where(width > 0, width, np.ptp(known, axis=0) / 2 + 1e-12)
    rays = np.abs(rng.standard_normal((front.shape[1], TUNED.hypervolume_rays))) + 1e-9
    rays /= np.linalg.norm(rays, axis=0)

    def reach(losses: Floats) -> Floats:
        room = 1 + TUNED.beyond_front - (losses - ideal) / width
        return (room.T[:, :, None] / rays[:, None]).min(axis=0)

    new, old = reach(hopes), reach(front).max(axis=0)
    gain = (np.maximum(new, old) ** len(rays) - old ** len(rays)).mean(axis=1)
    # Moves that add nothing are ordered by how nearly they do.
    return np.where(gain > 0, np.log(gain + 1e-12), (new - old).max(axis=1) - 30)
