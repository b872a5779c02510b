"""When the ranges of numbers without bounds, or with loose ones, grow."""

from collections.abc import Mapping
from typing import Protocol

from numpy.typing import ArrayLike

from pso_ask_tell.optimizer.outcome import Outcome, Tier
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.space.box import Box
from pso_ask_tell.space.parameters import Parameter
from pso_ask_tell.space.space import Space

_COMFORTABLE_REACH = 0.6  # an open-ended range grows when the best lies further out than this
_FAR = 3  # in radii of a range


class OpenSpace(Protocol):
    """A space that is made from boxes, among other things."""

    boxes: dict[str, Box]

    def space(self) -> dict[str, Parameter]: ...


class Growth:
    """A `point` maps the name of each box to the numbers in it."""

    def __init__(self, source: OpenSpace, not_before: int = 0) -> None:
        self._source = source
        self.not_before = not_before
        """Growing replays the record, so the chances to grow thin out as the record lengthens."""

    def wants_probe(self, number: int) -> bool:
        """Whether ask `number` should sample the whole bounds: ever more rarely, at powers of 2."""
        is_due = number.bit_count() == 1
        return is_due and any(box.needs_probes for box in self._source.boxes.values())

    def admit(self, search: Search, point: Mapping[str, ArrayLike], outcome: Outcome) -> bool:
        """Make room for a point that the search did not propose, and say whether it now fits.

        A far one must lead to earn it, since a wide range makes the search coarse.
        """
        boxes = self._source.boxes.items()
        is_far = any(box.is_past(point[name], _FAR).any() for name, box in boxes)
        if is_far and not _leads(outcome, search):
            return False
        self._grow(search, point, reach=1)
        return True

    def follow(self, search: Search, point: Mapping[str, ArrayLike]) -> None:
        """Make room around the point just told, if it is the best and near an open side."""
        told = len(search.record)
        may_grow = search.record.since_improvement == 0 and told >= self.not_before
        if may_grow and self._grow(search, point, _COMFORTABLE_REACH):
            self.not_before = told + told // 10

    def make_room(self, point: Mapping[str, ArrayLike], reach: float = _COMFORTABLE_REACH) -> bool:
        """Widen the boxes alone, and say whether any grew."""
        grown = [box.make_room(point[name], reach) for name, box in self._source.boxes.items()]
        return any(grown)

    def _grow(self, search: Search, point: Mapping[str, ArrayLike], reach: float) -> bool:
        if has_grown := self.make_room(point, reach):
            search.change_space(Space(self._source.space()))
        return has_grown


def _leads(outcome: Outcome, search: Search) -> bool:
    record, standing = search.record, outcome.standing
    if standing.tier is Tier.COMPLETE and record.front:
        front = record.results().losses[record.front]
        return not (front <= outcome.losses).all(axis=1).any()
    return standing < record.standings[record.best] if record else standing.tier is not Tier.FAILED
