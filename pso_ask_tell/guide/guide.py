"""The guide: it is handed results, and alone decides what to learn from and how to score."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.costs import CostModel
from pso_ask_tell.guide.earlier import EarlierResults
from pso_ask_tell.guide.forecast import Forecast
from pso_ask_tell.guide.modeller import Modeller
from pso_ask_tell.guide.noise import is_noisy
from pso_ask_tell.guide.pruning import Judge
from pso_ask_tell.guide.results import Pending, Results
from pso_ask_tell.guide.stance import Stance
from pso_ask_tell.guide.trust_region import TrustRegion
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space


class Advice(NamedTuple):
    forecast: Forecast
    leader: int | None
    """The result that is expected to be best, if there is a single one."""


class Guide:
    def __init__(self, space: Space, earlier: Sequence[EarlierResults] = ()) -> None:
        self._space, self.one_hot = space, OneHot(space)
        self._modeller = Modeller(space, self.one_hot, earlier)

    def observe(self, results: Results) -> None:
        self._modeller.observe(results)

    def advise(
        self, results: Results, pending: Pending, number: int, rng: Generator
    ) -> Iterator[Advice]:
        """Ways to score the moves of ask `number`, to be tried in turn; none to look elsewhere."""
        if rng.random() < _chance_to_look_elsewhere(results):
            return
        models = self._modeller.for_asking(results, pending)
        if not models.has_opinion:
            return
        units, leader = self._space.to_unit(pending.rows), None
        reading = self._modeller.reading(results) if models.has_curves else None
        stance = Stance.of(len(results.rows), reading)
        expected = [model.warp.targets for model in models.objectives]
        if models.objectives and models.has_curves:
            expected = [models.expected]
        if (contenders := models.contenders).size:
            is_uncertain = models.training.is_pruned.mean() > TUNED.few_pruned or is_noisy(models)
            if is_uncertain:
                expected, standing = [models.expected], models.expected
            else:
                standing = np.where(models.training.is_pruned, np.inf, models.training.losses[:, 0])
            best = contenders[standing[contenders].argmin()]
            leader, centre = int(models.training.indices[best]), models.training.units[best]
            # Steps finer than the wide model's would drown in the uncertainty.
            is_refining = not is_uncertain and _is_time_to_refine(results, number)
            if is_refining and (local := TrustRegion.around(centre, models, units, stance)):
                yield Advice(local, leader)
        costs = CostModel.of(results, models, reading)
        yield Advice(Forecast(models, expected, units, stance, costs), leader)

    def judge(self, results: Results) -> Judge | None:
        """What running trials are held against. None until there is a complete one to beat."""
        models = self._modeller.with_curves(results)
        if models.training.is_pruned[models.contenders].all():
            return None
        return Judge(models, self._modeller.reading(results))

    def recommend(self, results: Results) -> int:
        """The index of the complete result that is expected to be best. There must be one."""
        models = self._modeller.of_final_losses(results)
        if not ((contenders := models.contenders).size and is_noisy(models)):
            return results.ranking[0]
        return int(models.training.indices[contenders[models.expected[contenders].argmin()]])


def _chance_to_look_elsewhere(results: Results) -> float:
    """High on a plateau, where trials only tie with the best, and rising in any long stall."""
    if len(results.front) != 1:
        return 0
    recent = results.losses[-TUNED.plateau_window :]
    ties = np.count_nonzero((recent == results.losses[results.front[0]]).all(axis=1))
    plateau = TUNED.plateau_chance * (ties - TUNED.chance_ties) / len(recent)
    stall = min(results.since_improvement / TUNED.long_stall - 1, 1) * TUNED.stall_chance
    return min(max(plateau, stall), TUNED.max_chance)


def _is_time_to_refine(results: Results, number: int) -> bool:
    return (
        len(results.rows) >= TUNED.trust_after
        and results.since_improvement >= TUNED.trust_patience
        and number % TUNED.trust_period > 0
    )
