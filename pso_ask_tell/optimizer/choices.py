"""Binary PSO for categoricals: each is a group of one-hot bits with a velocity for every bit."""

import numpy as np
from numpy.random import Generator

from pso_ask_tell._types import Floats, Indices
from pso_ask_tell.constants import TUNED
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.swarm.rules import BinaryRule


class Choices:
    """Takes and returns whole unit points, and reads or writes only their categorical columns."""

    def __init__(self, one_hot: OneHot, rule: BinaryRule, n_particles: int) -> None:
        self._one_hot, self._rule = one_hot, rule
        self.velocities = np.zeros((n_particles, one_hot.width))

    def pulled(
        self, who: Indices, positions: Floats, own_bests: Floats, leaders: Floats, rng: Generator
    ) -> Floats:
        """The bit velocities of the particles `who` after one step of the rule."""
        bits, own, led = map(self._one_hot.bits, (positions, own_bests, leaders))
        return self._rule.velocity(self._rule.w * self.velocities[who], own - bits, led - bits, rng)

    def draw(
        self, velocities: Floats, positions: Floats, dimensions: int, rng: Generator
    ) -> Floats:
        """One choice from each group, by softmax: the many-choice form of the binary sigmoid."""
        one_hot = self._one_hot
        loyalties = rng.uniform(TUNED.least_loyalty, TUNED.most_loyalty, (len(positions), 1))
        loyalty = loyalties * np.log(2 * dimensions * (one_hot.sizes - 1))
        logits = velocities + one_hot.bits(positions) * np.repeat(loyalty, one_hot.sizes, axis=1)
        # Laid end to end, all groups can be sampled by one search of one cumulative sum.
        weights = np.exp(logits.clip(-10, 10))
        totals = np.concatenate([[0], weights.cumsum()])
        first = np.arange(len(logits))[:, None] * one_hot.width + one_hot.starts
        below, above = totals[first], totals[first + one_hot.sizes]
        drawn = totals.searchsorted(below + rng.random(first.shape) * (above - below), "right") - 1
        return ((drawn - first).clip(0, one_hot.sizes - 1) + 0.5) / one_hot.sizes
