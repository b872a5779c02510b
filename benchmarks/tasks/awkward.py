"""Small tasks in shapes that users really bring."""

import math

import numpy as np

from benchmarks.tasks.task import Task, cube


def _bowl(x, centre):
    return float(((x[: len(centre)] - centre) ** 2).sum())


def _on_cube(dimensions, loss):
    return Task(cube(dimensions), lambda p: loss(np.array(list(p.values()))))


def _blow_ups(x):
    luck = np.random.default_rng(x.view(np.uint64)).random()  # the same in any worker
    return 1e6 if luck < 0.2 else _bowl(x, [0.2, 0.7, 0.85, 0.4])


def _constant_branch(p):
    if p["model"] == "dummy":
        return 1.0
    return _bowl(np.array([p["x0"], p["x1"]]), [0.8, 0.15]) / 0.016


def _shelf(x):
    return min(_bowl(x, [0.88, 0.12]) / 0.1**2, 1 + 10 * max(0, np.abs(x - 0.5).max() - 0.3))


TASKS = {
    # A range that should have had log=True.
    "forgot-log": Task(
        {"a": ("float", 1e-8, 10.0), "b": ("float", 1e-5, 1.0)},
        lambda p: (math.log10(p["a"]) + 2) ** 2 + (math.log10(p["b"]) + 2) ** 2,
    ),
    # One training in five diverges, whatever its settings.
    "blow-ups": _on_cube(4, _blow_ups),
    # One model always scores the same. The other is better on a twentieth of its square.
    "constant-branch": Task(
        {"model": ("cat", ["dummy", "real"])} | cube(3),
        _constant_branch,
        {"x0": ("model", ["real"]), "x1": ("model", ["real"]), "x2": ("model", ["dummy"])},
    ),
    # A flat middle with rising sides, and a dip near the rim.
    "shelf": _on_cube(2, _shelf),
    # Nothing learns until two settings are both near their ends.
    "corner": _on_cube(
        5, lambda x: 1.0 if min(x[0], 1 - x[1]) < 0.8 else _bowl(x, [0.95, 0.1, 0.3, 0.6]) / 2
    ),
    # Four of forty settings matter.
    "few-of-40": _on_cube(40, lambda x: _bowl(x[5::10], [0.1, 0.75, 0.9, 0.3])),
    # Accuracy on 50 rows: wide steps and many ties.
    "steps": _on_cube(
        6, lambda x: math.ceil(50 * _bowl(x, [0.15, 0.9, 0.3, 0.8, 0.65, 0.05])) / 50
    ),
}
