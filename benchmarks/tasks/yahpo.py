"""YAHPO Gym's surrogates of real trainings, with learning curves and training times.

The models are by Pfisterer, Schneider, Moosbauer, Binder and Bischl (2022), fitted to LCBench
(Zimmer, Lindauer and Hutter, 2021) and to the runs of Binder, Pfisterer and Bischl (2020). Set
YAHPO_DATA to a clone of https://github.com/slds-lmu/yahpo_data, version 1.0.2.
"""

import json
import os
from functools import cache
from math import exp
from pathlib import Path

import numpy as np

from benchmarks.tasks.task import STEPS, Task

DATA = os.environ.get("YAHPO_DATA")
_TEST_ROWS = 500
_IMPUTE = {"num.impute.selected.cpo": ("cat", ["impute.mean", "impute.median", "impute.hist"])}
SCENARIOS = {
    "lcbench": {  # a funnel-shaped MLP
        "batch_size": ("logint", 16, 512),
        "learning_rate": ("log", 1e-4, 0.1),
        "momentum": ("float", 0.1, 0.99),
        "weight_decay": ("float", 1e-5, 0.1),
        "num_layers": ("int", 1, 5),
        "max_units": ("logint", 64, 1024),
        "max_dropout": ("float", 0.0, 1.0),
    },
    "rbv2_xgboost": {
        "booster": ("cat", ["gblinear", "gbtree", "dart"]),
        "nrounds": ("logint", 7, 2981),
        "eta": ("log", exp(-7), 1.0),
        "gamma": ("log", exp(-10), exp(2)),
        "lambda": ("log", exp(-7), exp(7)),
        "alpha": ("log", exp(-7), exp(7)),
        "subsample": ("float", 0.1, 1.0),
        "max_depth": ("int", 1, 15),
        "min_child_weight": ("log", exp(1), exp(5)),
        "colsample_bytree": ("float", 0.01, 1.0),
        "colsample_bylevel": ("float", 0.01, 1.0),
        "rate_drop": ("float", 0.0, 1.0),
        "skip_drop": ("float", 0.0, 1.0),
        **_IMPUTE,
    },
    "rbv2_rpart": {  # one decision tree
        "cp": ("log", exp(-7), 1.0),
        "maxdepth": ("int", 1, 30),
        "minbucket": ("int", 1, 100),
        "minsplit": ("int", 1, 100),
        **_IMPUTE,
    },
}
_WHEN = dict.fromkeys(
    ["eta", "gamma", "max_depth", "min_child_weight", "colsample_bytree", "colsample_bylevel"],
    ("booster", ["gbtree", "dart"]),
) | dict.fromkeys(["rate_drop", "skip_drop"], ("booster", ["dart"]))


@cache
def _surrogate(scenario):
    import onnxruntime

    folder, options = Path(DATA) / scenario, onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    codes = json.loads((folder / "encoding.json").read_text())
    return onnxruntime.InferenceSession(folder / "model.onnx", options), codes


def task(scenario, instance, share=1.0):
    """The error rate on one data set, after training on that `share` of the rows or epochs."""
    space, is_net = SCENARIOS[scenario], scenario == "lcbench"
    labels = [name for name, (kind, *_) in space.items() if kind == "cat"]
    numbers = [name for name in space if name not in labels]
    labels = ["OpenML_task_id" if is_net else "task_id", *labels]
    numbers = ["epoch", *numbers] if is_net else [*numbers, "trainsize", "repl"]
    fixed = {labels[0]: instance, "trainsize": share, "epoch": 1 + STEPS * share, "repl": 10}

    def errors_and_seconds(points):
        model, codes = _surrogate(scenario)
        rows = [fixed | point for point in points]
        inputs = {
            "x_cat": np.array([[codes[k][row[k]] for k in labels] for row in rows], np.int32),
            "x_cont": np.array([[row.get(k, 0) for k in numbers] for row in rows], np.float32),
        }
        out = model.run(None, inputs)[0].astype(float)
        return (1 - out[:, 1] / 100, out[:, 0]) if is_net else (1 - out[:, 0], out[:, 6])

    def loss(p):
        return errors_and_seconds([p])[0][0]

    def curve(p):  # YAHPO advises against its first and last epochs
        return errors_and_seconds([p | {"epoch": epoch + 2} for epoch in range(STEPS)])[0]

    return Task(
        space,
        loss,
        _WHEN if "booster" in space else {},
        curve=curve if is_net else None,
        seconds=lambda p: errors_and_seconds([p])[1][0],
        measured=lambda p, rng: rng.binomial(_TEST_ROWS, np.clip(loss(p), 0, 1)) / _TEST_ROWS,
    )
