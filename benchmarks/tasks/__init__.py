"""Tuning tasks on public data and public benchmarks. A name is a maker and its arguments."""

from functools import cache, partial

from benchmarks.tasks import awkward, functions, tables, trained, yahpo

_MAKERS = {
    "awkward": awkward.TASKS.__getitem__,
    "coco": functions.coco,
    "sparse": functions.sparse,
    "noisy": functions.noisy,
    "flags": functions.flags,
    "pymoo": functions.pymoo,
    "tab": tables.table,
    "pareto": tables.error_and_cost,
    "capped": tables.capped,
    "live": trained.live,
    "cash": trained.model_choice,
    "lgbm": trained.boosting_by_round,
    "mlp": trained.network_by_epoch,
} | {scenario: partial(yahpo.task, scenario) for scenario in yahpo.SCENARIOS}


@cache
def load(name, **options):
    kind, *args = name.split(":")
    return _MAKERS[kind](*args, **options)
