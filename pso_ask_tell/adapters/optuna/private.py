"""Every use of Optuna's private names."""

import math
from typing import Any

from optuna.samplers import PartialFixedSampler
from optuna.storages import BaseStorage
from optuna.study import Study
from optuna.trial import FrozenTrial

_CONSTRAINTS = "constraints"


def address(study: Study) -> tuple[BaseStorage, int]:
    """What sets a study apart from its copies, which may have the same name."""
    return study._storage, study._study_id


def all_trials(study: Study) -> list[FrozenTrial]:
    """Every trial, in order of number. Under Hyperband, `get_trials` shows only one bracket."""
    return study._storage.get_all_trials(study._study_id, deepcopy=False)


def write_system_attr(study: Study, trial: FrozenTrial, key: str, value: Any) -> None:
    study._storage.set_trial_system_attr(trial._trial_id, key, value)


def study_attrs(study: Study) -> dict[str, Any]:
    return study._storage.get_study_system_attrs(study._study_id)


def write_study_attr(study: Study, key: str, value: Any) -> None:
    study._storage.set_study_system_attr(study._study_id, key, value)


def preset_params(study: Study, trial: FrozenTrial) -> dict[str, Any]:
    """The values that the trial gets whatever we propose: enqueued, or fixed by a wrapper."""
    params, sampler = dict(trial.system_attrs.get("fixed_params", {})), study.sampler
    while isinstance(sampler, PartialFixedSampler):
        params, sampler = sampler._fixed_params | params, sampler._base_sampler
    return params


def write_constraints(study: Study, trial: FrozenTrial, values: list[float] | None) -> None:
    write_system_attr(study, trial, _CONSTRAINTS, values)


def stored_constraints(trial: FrozenTrial) -> list[float] | None:
    """None if the trial stored none, and NaN if `constraints_func` failed on it.

    This reads the attributes, since `FrozenTrial.constraints` does not tell those two apart.
    """
    attrs = trial.system_attrs
    named = [attrs[key] for key in sorted(attrs) if key.startswith(f"{_CONSTRAINTS}:")]
    if _CONSTRAINTS not in attrs:
        return named or None
    listed = attrs[_CONSTRAINTS]
    return [*([math.nan] if listed is None else listed), *named]
