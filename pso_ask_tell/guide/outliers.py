"""Results that should not be taken at their word: blow-ups, chance failures and false bests."""

import numpy as np

from pso_ask_tell._types import Floats, Mask
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.results import Results
from pso_ask_tell.space.space import Space


def without_blow_ups(losses: Floats) -> Floats:
    """NaN, as for a failure, in place of losses that lie far beyond the bulk."""
    halves = np.sort(losses[~np.isnan(losses)]) / 2  # halved, so that differences cannot overflow
    last_of_bulk = max(2, int(TUNED.bulk_share * len(halves)))
    gaps = halves[last_of_bulk:] - halves[:1]
    is_jump = (gaps[1:] / TUNED.blow_up > gaps[:-1]) & (gaps[:-1] > 0)
    if not is_jump.any():
        return losses
    return np.where(losses / 2 > halves[last_of_bulk + is_jump.argmax()], np.nan, losses)


def doubts_about(suspects: Mask, whitening: Floats, residuals: Floats) -> Floats:
    """Variances to add to those `suspects` that are far worse than all other results predict.

    So a failure among failures marks a bad region, and one among good results is bad luck.
    """
    doubts, suspects, inverse = np.zeros(len(suspects)), suspects.copy(), whitening.T @ whitening
    while suspects.any():
        # Rasmussen and Williams, equation 5.12: the errors of leave-one-out predictions.
        precisions = inverse.diagonal()
        scores = np.where(suspects, inverse @ residuals / np.sqrt(np.abs(precisions)), 0)
        if scores[worst := scores.argmax()] < TUNED.outlier_score:
            break
        suspects[worst], doubts[worst] = False, (2 * scores[worst]) ** 2 / abs(precisions[worst])
        inverse -= np.outer(
            inverse[worst], inverse[worst] / (1 / doubts[worst] + precisions[worst])
        )
    return doubts


class FalseBests:
    """Finds bests that later trials right beside them contradict, as one from older data may be."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self.indices: set[int] = set()
        self._best, self._best_unit = -1, np.empty(0)
        self._beside: list[float] = []

    def observe(self, results: Results) -> bool:
        """Take in the newest result. Return whether it shows the best one to be false."""
        best = next(index for index in results.ranking if index not in self.indices)
        if best != self._best:
            self._best, self._beside = best, []
            self._best_unit = self._space.to_unit(results.rows[best])
        elif results.is_complete[-1] and self._is_beside_best(results.rows[-1]):
            self._beside = [*self._beside, float(results.losses[-1, 0])][-TUNED.witnesses :]
            lead = min(self._beside) - float(results.losses[best, 0])
            scatter = max(self._beside) - min(self._beside)
            if len(self._beside) == TUNED.witnesses and lead > TUNED.false_lead * scatter > 0:
                self.indices.add(best)
        return best in self.indices

    def _is_beside_best(self, row: Floats) -> bool:
        reach = np.where(self._space.is_categorical, 0, TUNED.beside)
        return not (np.abs(self._space.to_unit(row) - self._best_unit) > reach).any()
