"""Chooses the points of learning curves that the guide learns from."""

from collections.abc import Sequence

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.curves import Mark
from pso_ask_tell.guide.outliers import without_blow_ups
from pso_ask_tell.guide.reading import Reading
from pso_ask_tell.guide.results import Results
from pso_ask_tell.guide.training_set import Sample, TrainingSet


def curve_sample(
    results: Results,
    training: TrainingSet,
    reading: Reading,
    running_units: Floats,
    running_curves: Sequence[Sequence[Mark]],
    first_step: float = 0,
) -> Sample:
    """Every trial's last loss, and as many earlier ones as there is room for, the newest first.

    A curve that ends before `first_step` is left out.
    """
    curves = [*(results.curves[index] for index in training.indices), *running_curves]
    finals = results.losses[training.indices, 0]
    finals[np.isinf(finals)] = np.nan
    # A training that was stopped with no loss to show would not have ended well.
    has_final = ~training.is_pruned | np.isnan(finals)
    is_open = [*(~has_final).tolist(), *[True] * len(running_curves)]
    lasts = [
        (place, curve[-1])
        for place, curve in enumerate(curves)
        if curve and is_open[place] and curve[-1].steps >= first_step
    ]
    earlier = [
        (place, mark)
        for place in reversed(range(len(curves)))
        for mark in curves[place][:-1]
        if mark.steps >= reading.trusted_from
    ]
    room = max(TUNED.curve_rows - int(has_final.sum()) - len(lasts), 0)
    chosen = lasts + earlier[:room]
    earliness, losses = reading([mark for _, mark in chosen])
    places = [*np.flatnonzero(has_final).tolist(), *(place for place, _ in chosen)]
    return Sample(
        np.vstack([training.units, running_units])[places],
        without_blow_ups(np.concatenate([finals[has_final], losses])),
        np.zeros(len(places), bool),
        np.concatenate([np.zeros(np.count_nonzero(has_final)), earliness]),
    )
