"""Migrates a search checkpoint of format 1, which only the search that wrote it can check."""

import re
from collections.abc import Callable
from typing import Any

import joblib

from pso_ask_tell.adapters.sklearn.cross_validator import CrossValidator
from pso_ask_tell.adapters.sklearn.data_digest import DataDigest
from pso_ask_tell.optimizer import codec, storage
from pso_ask_tell.optimizer.record import Move
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.snapshot import Snapshot
from pso_ask_tell.run import resuming
from pso_ask_tell.run.checkpoint import refusal
from pso_ask_tell.space.parameters import Float, Ordered
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space

KIND = "pso_ask_tell search checkpoint"
_OTHER_SPACE = "It is of a search with other param_distributions."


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
            saved = storage.FORMAT.upgraded(state["optimizer"], 1, KIND)
            old = resuming.loaded(saved, _as_saved(fresh, saved["space"]))
            resuming.check_fingerprints(state["identity"], _identity(owner, data, old, validator))
            region = _region(old.region.full_space, fresh.region.space)
            moves = iter([_moved(entry.move, old, region) for entry in old.record.entries])
        except ValueError as error:
            raise refusal(owner.checkpoint, str(error)) from None
        # Format 1 kept the initial settings that lie outside the space out of its optimizer.
        new = Search(region, old.directions, old.settings)
        new.outside = fresh.outside
        for move in fresh.pending.values():
            new.add(move)
        for number, fits in enumerate(codec.load(state["fits"])):
            if number not in new.outside:
                new.add_pending(number, next(moves))
            new.tell(number, *validator.conclude(number, fits))
        return Snapshot.of(new).to_json() | {"run": {"fingerprints": fingerprints()}}

    return migrate


def _as_saved(fresh: Search, saved_space: list[Any]) -> Search:
    """Format 1 kept fewer values of a distribution or a long list, so take those from the file."""
    parameters = dict(fresh.region.space)
    for name, data in saved_space:
        if "Ordered" in data and name in parameters:
            today, saved = parameters[name], data["Ordered"]["choices"]
            choices = getattr(today, "choices", ())
            if codec.dump(list(choices)) != saved:
                # The identity hashes their `repr`, which shows NumPy's types.
                known = {repr(codec.dump(choice)): choice for choice in choices}
                kept = [known[repr(c)] if repr(c) in known else codec.load(c) for c in saved]
                parameters[name] = Ordered(kept, when=today.when)
    space = Space(parameters)
    return Search(Region(space.covering(space), space), fresh.directions, fresh.settings)


def _region(old: Space, space: Space) -> Region:
    """Today's space, in one that also holds the ends of ranges, which format 1 proposed."""
    if list(old) != list(space):
        raise ValueError(_OTHER_SPACE)
    ranges = {n: p for n, p in old.items() if isinstance(p, Float) and isinstance(space[n], Float)}
    return Region(space.covering(Space(ranges)), space)


def _moved(move: Move, old: Search, region: Region) -> Move:
    """The same values, as a row of today's space."""
    try:
        return move._replace(row=region.full_space.encode(old.region.full_space.decode(move.row)))
    except TypeError, ValueError:
        raise ValueError(_OTHER_SPACE) from None


def _identity(owner: Any, data: Any, old: Search, validator: CrossValidator) -> dict[str, str]:
    settings = {
        "estimator settings": (type(owner.estimator), owner.estimator.get_params()),
        "scoring": (owner.scoring, validator.metric, owner.error_score, owner.return_train_score),
        "param_distributions": old.region.space,
        "initial_params": owner.initial_params,
    }
    return {"data": DataDigest.of(data), "folds": DataDigest.of(owner.cv)} | {
        name: joblib.hash(re.sub(r" at 0x[0-9a-fA-F]+", "", repr(part)))
        for name, part in settings.items()
    }
