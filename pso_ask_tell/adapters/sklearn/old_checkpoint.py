"""Migrates a search checkpoint of format 1, which only the search that wrote it can check."""

import re
from collections.abc import Callable
from typing import Any

import joblib

from pso_ask_tell.adapters.sklearn.cross_validator import CrossValidator
from pso_ask_tell.optimizer import codec, storage
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.snapshot import Snapshot
from pso_ask_tell.run import resuming
from pso_ask_tell.run.checkpoint import refusal

KIND = "pso_ask_tell search checkpoint"


def migration(
    owner: Any,
    data: tuple[Any, Any, dict[str, Any]],
    fresh: Search,
    validator: CrossValidator,
    fingerprints: Callable[[], dict[str, str]],
) -> Callable[[Any], Any]:
    """`fresh` is the search as `fit` sets it up, with its initial settings pending."""

    def migrate(state: Any) -> Any:
        try:
            resuming.check_fingerprints(state["identity"], _identity(owner, data, fresh, validator))
            old = resuming.loaded(storage.FORMAT.upgraded(state["optimizer"], 1, KIND), fresh)
        except ValueError as error:
            raise refusal(owner.checkpoint, str(error)) from None
        # Format 1 kept the initial settings that lie outside the space out of its optimizer.
        new = Search(old.region, old.directions, old.settings)
        new.outside = fresh.outside
        for move in fresh.pending.values():
            new.add(move)
        entries = iter(old.record.entries)
        for number, fits in enumerate(codec.load(state["fits"])):
            if number not in new.outside:
                new.add_pending(number, next(entries).move)
            new.tell(number, *validator.conclude(number, fits))
        return Snapshot.of(new).to_json() | {"run": {"fingerprints": fingerprints()}}

    return migrate


def _identity(owner: Any, data: Any, fresh: Search, validator: CrossValidator) -> dict[str, str]:
    settings = {
        "estimator settings": (type(owner.estimator), owner.estimator.get_params()),
        "scoring": (owner.scoring, validator.metric, owner.error_score, owner.return_train_score),
        "param_distributions": fresh.region.space,
        "initial_params": owner.initial_params,
    }
    return {"data": joblib.hash(data), "folds": joblib.hash(owner.cv)} | {
        name: joblib.hash(re.sub(r" at 0x[0-9a-fA-F]+", "", repr(part)))
        for name, part in settings.items()
    }
