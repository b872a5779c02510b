"""A small summary of any number of earlier searches, which is all that a search keeps of them."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from pso_ask_tell._ranks import normal_scores
from pso_ask_tell.constants import TUNED

Point = dict[str, Any]


class Scored(NamedTuple):
    point: Point
    score: float
    """The normal score of the trial's rank in its own search. Lower is better."""


class Ranking(NamedTuple):
    """An earlier search, with its scale and direction taken out."""

    ranks: Sequence[float]
    """Of each trial, from 1 for the best. Ties share their mean."""
    point: Callable[[int], Point]
    """Of the trial at an index. Few are ever read."""

    def sample(self, size: int) -> list[Scored]:
        """The best trials first, and then an even spread of the others."""
        order, n_best = np.argsort(self.ranks, kind="stable"), max(size // 3, 1)
        if len(order) > size:
            spread = np.linspace(n_best, len(order) - 1, size - n_best, dtype=int)
            order = order[[*range(n_best), *spread]]
        scores = normal_scores(np.take(self.ranks, order), len(self.ranks))
        return list(map(Scored, map(self.point, order.tolist()), scores.tolist(), strict=False))


@dataclass(frozen=True, repr=False)
class Prior:
    hints: list[Point] = field(default_factory=list)
    """The points to try first. They may leave parameters out."""
    groups: list[list[Scored]] = field(default_factory=list)
    """The trials of each model that the guide will make."""
    names: list[list[str]] = field(default_factory=list, compare=False)
    """Of the parameters of each source."""

    @classmethod
    def summarising(cls, beliefs: list[Point], searches: list[Ranking]) -> Self:
        """With more searches than the guide has room for, several share a model."""
        n_groups, names = min(len(searches), TUNED.earlier_models), list(map(list, beliefs))
        groups = []
        for members in (searches[first::n_groups] for first in range(n_groups)):
            size = max(TUNED.earlier_trials // len(members), 2)
            samples = [search.sample(size) for search in members]
            names += [list({name: 0 for point, _ in s for name in point}) for s in samples]
            groups.append([scored for s in samples for scored in s][: TUNED.earlier_trials])
        return cls(beliefs + [group[0].point for group in groups], groups, names)

    def check_overlap(self, ours: Collection[str]) -> None:
        for theirs in self.names:
            if not any(name in ours for name in theirs):
                raise ValueError(
                    f"The prior shares no parameter with this search. It has {theirs}, and the "
                    f"search has {list(ours)}. Give them the same names, or leave that prior out."
                )

    def translated(self, translate: Callable[[Point], Point]) -> Prior:
        """The same prior in other terms. Points that keep no value are dropped."""

        def kept(group: Iterable[Scored]) -> list[Scored]:
            return [Scored(new, score) for point, score in group if (new := translate(point))]

        hints = list(filter(None, map(translate, self.hints)))
        return Prior(hints, list(filter(None, map(kept, self.groups))))

    def to_data(self, dump: Callable[[Any], Any]) -> dict[str, Any]:
        def dumped(point: Point) -> Point:
            return {name: dump(value) for name, value in point.items()}

        groups = [[[dumped(point), dump(score)] for point, score in group] for group in self.groups]
        return {"hints": list(map(dumped, self.hints)), "groups": groups}

    @classmethod
    def from_data(cls, data: Mapping[str, Any], load: Callable[[Any], Any]) -> Self:
        def loaded(point: Point) -> Point:
            return {name: load(value) for name, value in point.items()}

        groups = [[Scored(loaded(p), float(load(s))) for p, s in group] for group in data["groups"]]
        return cls(list(map(loaded, data["hints"])), groups)

    def __bool__(self) -> bool:
        return bool(self.hints or self.groups)

    def __repr__(self) -> str:
        return f"<prior: {len(self.hints)} hints, {sum(map(len, self.groups))} trials>"


NO_PRIOR = Prior()
