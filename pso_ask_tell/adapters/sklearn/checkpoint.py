"""The file from which a killed `PSOSearchCV` resumes."""

import re
from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import joblib

from pso_ask_tell.adapters.sklearn.evaluation import Fit
from pso_ask_tell.optimizer import codec, storage
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.snapshot import Snapshot
from pso_ask_tell.space.space import Space

_KIND = "search checkpoint"


class Checkpoint:
    """`identity` maps each thing that the scores depend on to a fingerprint of it."""

    def __init__(self, path: str | PathLike[str], identity: Mapping[str, str]) -> None:
        self._path, self._identity = path, identity

    def resume(self, fresh: Optimizer) -> tuple[Optimizer, list[list[Fit]]]:
        if not Path(self._path).exists():
            self.write(fresh, [])  # a bad path should fail before the first fit, not after it
            return fresh, []
        state = storage.read(self._path, _KIND)
        if changed := [k for k, v in self._identity.items() if state["identity"].get(k) != v]:
            raise ValueError(
                f"The checkpoint {self._path} is of a search with other {' and '.join(changed)}. "
                "Choose another file, or delete this one."
            )
        snapshot = Snapshot.from_json(state["optimizer"], Space(fresh.space), fresh.dynamics)
        return Optimizer._restored(snapshot), codec.load(state["fits"])

    def write(self, optimizer: Optimizer, fits: list[list[Fit]]) -> None:
        search = optimizer.__getstate__().to_json()
        state = {"identity": self._identity, "optimizer": search, "fits": codec.dump(fits)}
        storage.write(self._path, state, _KIND)


def fingerprint_data(X: Any, y: Any, params: dict[str, Any], cv: Any) -> dict[str, str]:
    if isinstance(cv, Iterator):
        raise TypeError(
            "A checkpoint cannot tell whether a generator's folds changed. Pass list(cv)."
        )
    return {"data": joblib.hash((X, y, params)), "folds": joblib.hash(cv)}


def fingerprint_settings(settings: object) -> str:
    """By `repr`, less addresses, since estimators and scorers may hold unpicklable functions."""
    return str(joblib.hash(re.sub(r" at 0x[0-9a-fA-F]+", "", repr(settings))))
