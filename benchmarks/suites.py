"""The suites: which tasks, under which protocol, on how many seeds."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks import protocols
from benchmarks.protocols import after, by_epochs, by_seconds, by_trials, under_noise
from benchmarks.tasks import awkward, yahpo


class Suite(NamedTuple):
    tasks: list[str]
    protocol: Callable = by_trials
    seeds: int = 9
    ours: tuple[str, ...] = ("ours",)
    """The ways in which our tuner is run on it."""

    @property
    def is_available(self):
        return yahpo.DATA or not any(task.startswith(tuple(yahpo.SCENARIOS)) for task in self.tasks)


def _named(pattern, parts):
    return [pattern.format(part) for part in (parts.split() if isinstance(parts, str) else parts)]


NETS = _named(
    "lcbench:{}",
    "126025 167168 189906 189866 189873 167083 167104 168335 7593 167200 189862 167201",
)
BOOSTS = _named("rbv2_xgboost:{}", "1468 1067 4134 46 1489 6332 1487 40978 23 4534 1479 11")
TREES = _named("rbv2_rpart:{}", "41138 28 54 1478 22 1475 23517 18")
TAB = _named("tab:hpobench:{}", "car phoneme vehicle australian")
TAB += [*_named("tab:hpolib:{}", "naval_propulsion protein_structure"), "tab:nb201:cifar10"]
LIVE = _named("live:svm:{}", "credit_data concrete") + _named("live:lgbm:{}", "concrete mlc_churn")
LIVE += ["live:mlp:cells", "live:sgd:credit_data"]
ROUNDS = _named("lgbm:{}", "concrete mlc_churn cells") + _named(
    "mlp:{}", "concrete credit_data cells"
)
MIXINT = _named("coco:bbob-mixint:{}:10:1", range(1, 25, 2))
EIGHT_FUNCTIONS = "2 6 7 10 14 15 20 22"  # none of those that are held out
SOME_OF_EACH = NETS[:4] + BOOSTS[:4]
PRUNED = ("ours", *_named("ours+{}", "ours median hyperband asha"))
WARM, RECOMMENDING = ("ours", "ours+prior"), ("ours", "ours+recommend")

TUNED_ON = {
    "nets": Suite(NETS, seeds=15),
    "boosts": Suite(BOOSTS, seeds=15),
    "trees": Suite(TREES, seeds=15),
    "live": Suite(LIVE, seeds=21),
    "tab": Suite(TAB, seeds=31),
    "conditional": Suite(_named("cash:{}", "credit_data cells mlc_churn"), seeds=21),
    "awkward": Suite(_named("awkward:{}", awkward.TASKS), seeds=15),
    "noisy": Suite(SOME_OF_EACH, under_noise, ours=RECOMMENDING),
    "parallel8": Suite(TAB + MIXINT, partial(by_trials, workers=8)),
    "bbob5": Suite(_named("coco:bbob:{}:5:1", range(1, 25))),
    "mixint10": Suite(MIXINT),
    "idle20": Suite(_named("sparse:20:coco:bbob:{}:5:1", EIGHT_FUNCTIONS)),
    "idle50": Suite(_named("sparse:50:coco:bbob:{}:5:1", EIGHT_FUNCTIONS)),
    "long10": Suite(
        _named("coco:bbob:{}:10:1", range(1, 25, 2)), partial(by_trials, trials=500), 3
    ),
    "pareto_tab": Suite(_named("pareto:{}", TAB)),
    "pareto_math": Suite(_named("pymoo:{}:6", "zdt1 zdt2 zdt3 dtlz2 dtlz7")),
    "constrained": Suite(_named("capped:{}", TAB)),
    "epochs": Suite(NETS, by_epochs, ours=PRUNED),
    "rounds": Suite(ROUNDS, by_epochs, 21, PRUNED),
    "seconds": Suite(BOOSTS[:8] + NETS[:4], by_seconds, ours=("ours", "ours+cost")),
    "transfer": Suite(
        NETS[:6] + BOOSTS[:6],
        partial(after, partial(protocols.on_other_data, NETS + BOOSTS)),
        ours=WARM,
    ),
    "retune": Suite(SOME_OF_EACH, partial(after, protocols.on_less_data), ours=WARM),
    "misled": Suite(SOME_OF_EACH, partial(after, protocols.the_wrong_way), ours=WARM),
}

NEW_TAB = _named("tab:hpobench:{}", "kc1 segment blood_transfusion credit_g")
NEW_TAB += _named("tab:hpolib:{}", "parkinsons_telemonitoring slice_localization")
NEW_TAB += _named("tab:nb201:{}", "cifar100 imagenet")
NEW_LIVE = _named("live:{}", "svm:cells lgbm:credit_data mlp:concrete sgd:mlc_churn")
NEW_NETS = _named("lcbench:{}", "126026 126029 146212 167149")
NEW_MODELS = NEW_NETS + _named("rbv2_xgboost:{}", "1040 1049 1050 1053")
NEW_CURVES = [*NEW_NETS, "lgbm:credit_data", "mlp:mlc_churn"]
SIX_FUNCTIONS = "1 3 8 12 17 21"

# Run to confirm the defaults, never to choose them.
HELD_OUT = {
    "new_live": Suite(NEW_LIVE, seeds=15),
    "new_tab": Suite(NEW_TAB, seeds=15),
    "short": Suite(NEW_TAB + NEW_LIVE, partial(by_trials, trials=30), 15),
    "sparse20": Suite(_named("sparse:20:coco:bbob:{}:5:2", SIX_FUNCTIONS)),
    "sparse50": Suite(_named("sparse:50:coco:bbob:{}:5:2", SIX_FUNCTIONS)),
    "noisy_math": Suite(
        _named("noisy:coco:bbob:{}:5:3", SIX_FUNCTIONS), partial(under_noise, period=1, ticks=100)
    ),
    "boolean": Suite([f"flags:{n}:{k}" for n in (12, 30) for k in (1, 2, 4)]),
    "new_pruned": Suite(NEW_CURVES, by_epochs, 15, ("ours+ours", "ours+median")),
    "new_parallel8": Suite(NEW_TAB, partial(by_trials, workers=8)),
    "new_retune": Suite(NEW_MODELS, partial(after, protocols.on_less_data), ours=("ours+prior",)),
    "new_seconds": Suite(NEW_MODELS, by_seconds, ours=("ours+cost",)),
    "new_noisy": Suite(NEW_MODELS, under_noise, ours=("ours+recommend",)),
}

SUITES = TUNED_ON | HELD_OUT
