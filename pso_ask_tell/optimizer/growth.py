"""When the ranges of numbers without bounds grow."""

from collections.abc import Mapping
from typing import Protocol

from numpy.typing import ArrayLike

from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.space.box import Box
from pso_ask_tell.space.parameters import Parameter
from pso_ask_tell.space.space import Space

_COMFORTABLE_REACH = 0.6  # an open-ended range grows when the best lies further out than this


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

    def admit(self, search: Search, point: Mapping[str, ArrayLike]) -> None:
        """Make room for a point that the search did not propose."""
        self._grow(search, point, reach=1)

    def follow(self, search: Search, point: Mapping[str, ArrayLike]) -> None:
        """Make room around the point just told, if it is the best and near an open side."""
        told = len(search.record)
        may_grow = search.record.since_improvement == 0 and told >= self.not_before
        if may_grow and self._grow(search, point, _COMFORTABLE_REACH):
            self.not_before = told + told // 10

    def _grow(self, search: Search, point: Mapping[str, ArrayLike], reach: float) -> bool:
        grown = [box.make_room(point[name], reach) for name, box in self._source.boxes.items()]
        if any(grown):
            search.change_space(Space(self._source.space()))
        return any(grown)
