"""Every use of Optuna's private names."""

from typing import Any

from optuna.study import Study
from optuna.trial import FrozenTrial


def all_trials(study: Study) -> list[FrozenTrial]:
    """Every trial, in order of number. Under Hyperband, `get_trials` shows only one bracket."""
    return study._storage.get_all_trials(study._study_id, deepcopy=False)


def write_system_attr(study: Study, trial: FrozenTrial, key: str, value: Any) -> None:
    study._storage.set_trial_system_attr(trial._trial_id, key, value)


def enqueued_params(trial: FrozenTrial) -> dict[str, Any]:
    return dict(trial.system_attrs.get("fixed_params", {}))


def write_constraints(study: Study, trial: FrozenTrial, values: list[float]) -> None:
    write_system_attr(study, trial, "constraints", values)


def constraints_of(trial: FrozenTrial) -> list[float]:
    if hasattr(trial, "constraints"):  # from Optuna 5.0
        return list(trial.constraints.values())
    return list(trial.system_attrs.get("constraints") or ())
