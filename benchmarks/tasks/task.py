"""What every tuning task offers, whichever tuner runs it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

STEPS = 50  # of every learning curve


class Constrained(NamedTuple):
    loss: float
    constraint: float


@dataclass
class Task:
    space: dict
    """Maps a name to ("float" | "log" | "int" | "logint", low, high) or ("cat", choices)."""
    loss: Callable
    """Of a dict of parameters: a number to minimise, a tuple of them, or a `Constrained`."""
    when: dict = field(default_factory=dict)
    """Maps a name to the parameter, and its values, that switch it on."""
    curve: Callable | None = None
    """Yields the loss after each step of training."""
    seconds: Callable | None = None
    """How long the training takes."""
    measured: Callable | None = None
    """The loss as a tuner sees it, if that is noisy. It also takes a random generator."""
    objectives: int = 1

    def suggest(self, trial):
        params = {}
        for name, (kind, *args) in self.space.items():
            if name in self.when and params[self.when[name][0]] not in self.when[name][1]:
                continue
            if kind == "cat":
                params[name] = trial.suggest_categorical(name, args[0])
            else:
                ask = trial.suggest_int if kind.endswith("int") else trial.suggest_float
                params[name] = ask(name, *args, log=kind.startswith("log"))
        return params

    def random_losses(self, count=1000):
        rng = np.random.default_rng(0)
        draw = {
            "cat": lambda choices: choices[rng.integers(len(choices))],
            "int": lambda low, high: rng.integers(low, high + 1),
            "float": rng.uniform,
        }
        points = (
            {name: draw[kind](*args) for name, (kind, *args) in self.space.items()}
            for _ in range(count)
        )
        return np.array([self.loss(point) for point in points])


def cube(dimensions):
    return {f"x{i}": ("float", 0.0, 1.0) for i in range(dimensions)}
