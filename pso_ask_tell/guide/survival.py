"""What to learn from when a pruner keeps cutting trials off sooner than the guide would.

So early a loss says little of the final one. Left to its curves, the guide would go on believing in
slow starters, and none of them would ever finish.
"""

import numpy as np

from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.reading import Reading
from pso_ask_tell.guide.results import Results
from pso_ask_tell.guide.training_set import Sample, TrainingSet


def are_most_cut_off(results: Results, training: TrainingSet) -> bool:
    """Of the latest trials. A few such stops cost next to nothing."""
    latest = training.indices[-TUNED.cut_window :]
    stops = [results.curves[index] for index in latest if results.is_pruned[index]]
    if len(stops) < TUNED.cut_trials:
        return False
    trusted_from = Reading.of(results, training).trusted_from
    if trusted_from == np.inf:  # with no whole curve, no step is known to be early
        return False
    return sum(not stop or stop[-1].steps < trusted_from for stop in stops) >= TUNED.cut_trials


def verdict_sample(training: TrainingSet) -> Sample:
    """A pruned trial brought no gain, so it counts as a middling one of those that finished."""
    losses = training.losses[:, 0].copy()
    finals = np.sort(losses[~training.is_pruned & ~np.isnan(losses)])
    middling = finals[len(finals) // 2 :]
    middling = middling[middling > finals[:1]]
    losses[training.is_pruned] = middling[0] if middling.size else np.nan
    return Sample(training.units, losses, np.zeros(len(losses), bool))
