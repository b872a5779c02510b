"""Squares a saved search with the one that a run was given. A `ValueError` says why it cannot."""

import warnings
from collections.abc import Mapping
from typing import Any

from pso_ask_tell import _fingerprints
from pso_ask_tell.optimizer import codec
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.snapshot import Snapshot
from pso_ask_tell.space.space import Space


def check_fingerprints(
    saved: Mapping[str, str], given: Mapping[str, str], python: str | None = None
) -> None:
    """`python` names the version that made the saved ones."""
    if bool(saved) != bool(given):
        raise ValueError("It is of another kind of search.")
    unlike = [name for name in {**given, **saved} if saved.get(name) != given.get(name)]
    if changed := [
        n for n in unlike if not _fingerprints.agree(saved.get(n), given.get(n), python)
    ]:
        raise ValueError(f"It is of a search with other {' and '.join(changed)}.")
    if unchecked := [name for name in unlike if type(given[name]) is _fingerprints.Unportable]:
        warnings.warn(
            f"The checkpoint may be from another version of Python, so your code in the "
            f"{' and '.join(unchecked)} cannot be compared with it, and is taken to be unchanged. "
            "If it has changed, choose another file.",
            stacklevel=2,
        )


def loaded(state: Any, given: Search) -> Search:
    """The saved search, if it has the settings that were asked for."""
    if tuple(state["directions"]) != given.directions.names:
        raise ValueError(f"It is of a search in another direction: {state['directions']}.")
    settings = given.settings
    for name, value in settings.options().items():
        saved = state["settings"][name]
        if name not in settings.defaulted and codec.dump(value) != saved:
            was = "other dynamics" if name == "dynamics" else f"{name}={codec.load(saved)}"
            raise ValueError(f"It is of a search with {was}. Pass the same to go on with it.")
    dynamics = None if "dynamics" in settings.defaulted else settings.dynamics
    # An optimizer may know live objects that its space has since dropped.
    live = Space({**given.region.full_space, **given.region.space})
    return Snapshot.from_json(state, live, dynamics).search()


def lead(given: Search, saved: Search) -> int:
    """How many more results the given search has. One must have all those of the other."""
    for ours, theirs in zip(given.record.entries, saved.record.entries, strict=False):
        is_same_point = given.region.full_space.codes(ours.move.row) == (
            saved.region.full_space.codes(theirs.move.row)
        )
        if not is_same_point or ours.outcome.standing != theirs.outcome.standing:
            raise ValueError(
                f"Its trial {theirs.number} differs from that of the Optimizer given. "
                "To go on with the file's trials, pass the space instead."
            )
    return len(given.record) - len(saved.record)


def change_space(search: Search, space: Space) -> None:
    """Change the space, and give up the pending points that it leaves out."""
    if not space.keys() & search.region.full_space.keys():
        raise ValueError(f"It is of a search over another space: {search.region.space}.")
    if space != search.region.space:
        search.change_space(space)
        for number, move in list(search.pending.items()):
            if number not in search.outside and not search.region.holds(move.row):
                search.drop_pending(number)


def add_queue(saved: Search, given: Search) -> None:
    """Take over the queued points that the saved search has not met."""
    moves = [*(entry.move for entry in saved.record.entries), *saved.pending.values()]
    for codes in given.queue:
        met = [*saved.queue, *(saved.region.full_space.codes(move.row) for move in moves)]
        if not any(codes.items() <= point.items() for point in met):
            saved.queue.append(codes)


def take_prior(saved: Search, given: Search) -> None:
    """A prior that is given replaces the saved one."""
    if given.prior and given.prior != saved.prior:
        saved.prior = given.prior
        saved.replay(saved.region)
