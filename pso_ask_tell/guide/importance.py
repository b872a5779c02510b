"""Which parameters matter, by the guide's model of the results."""

from collections.abc import Callable

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.guide.curve_sample import curve_sample
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.fitting import most_probable, prior_settings
from pso_ask_tell.guide.kernel import whitener
from pso_ask_tell.guide.models import kernel_for
from pso_ask_tell.guide.reading import Reading
from pso_ask_tell.guide.results import Results
from pso_ask_tell.guide.threads import one_blas_thread
from pso_ask_tell.guide.training_set import Sample, TrainingSet
from pso_ask_tell.guide.warping import is_informative
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space

_POINTS = 2048


def importances(results: Results, region: Region) -> dict[str, float]:
    """Each free parameter's share of the total effects on the single objective, largest first.

    A total effect is the mean square change in the predicted loss when one parameter of a random
    point is drawn again (Jansen's estimate of Sobol's index). Conditions are applied after the
    draw, so a parameter counts only where it is active, and its parent also for switching it on.
    """
    space, full_space, rng = region.space, region.full_space, np.random.default_rng(0)
    whole = Region(space, space)
    points, others = rng.random((2, _POINTS, len(space)))
    with one_blas_thread():
        predict = _predictor(results, full_space)

        def loss_at(units: Floats) -> Floats:
            return predict(full_space.to_unit(region.widen(whole.rows(units, rng))))

        losses, effects = loss_at(points), {}
        for name, column in space.columns.items():
            if space.is_free[column]:
                redrawn = np.where(np.arange(len(space)) == column, others, points)
                effects[name] = float(np.mean((loss_at(redrawn) - losses) ** 2))
    total = sum(effects.values()) or 1
    return {name: effects[name] / total for name in sorted(effects, key=lambda n: -effects[n])}


def _predictor(results: Results, space: Space) -> Callable[[Floats], Floats]:
    """The final loss at unit points, up to a shift and a scale.

    This is the guide's kernel and fit without its warp. A warp magnifies the best results, and
    so gives a weak parameter as much weight as a strong one that the search has settled.
    """
    training = TrainingSet.of(results, list(range(len(results.rows))), space)
    if training.is_pruned.any():
        sample = curve_sample(
            results, training, Reading.of(results, training), training.units[:0], []
        )
    else:  # the training set's own losses have had their blow-ups, which matter most, taken out
        losses = np.where(results.has_failed, np.nan, results.losses[:, 0])
        sample = Sample(training.units, losses, is_unknown=np.zeros(len(losses), bool))
    if not (space.is_free.any() and is_informative(sample.values)):
        raise ValueError(
            "The trials do not differ, so no parameter has mattered yet. Run more of them."
        )
    features, targets = Features(space, OneHot(space), training.units), _standardised(sample.values)
    known, no_doubts = features(sample.units, sample.earliness), np.zeros(len(targets))
    prior = prior_settings(features, training.units, sample.units[targets.argmin()])
    fitted, _ = most_probable(kernel_for(sample, features, prior), known, targets, no_doubts)
    kernel = kernel_for(sample, features, fitted)
    whitening = whitener(kernel.between(known, known), no_doubts + kernel.noise**2)
    weights = whitening.T @ (whitening @ targets)
    return lambda units: kernel.between(features(units), known) @ weights


def _standardised(losses: Floats) -> Floats:
    """A failure counts as a little worse than the worst loss."""
    halves = losses / 2 - np.nanmin(losses) / 2  # so that differences cannot overflow
    scaled = np.nan_to_num(halves / (np.nanmax(halves) or 1), nan=1.1)
    return (scaled - scaled.mean()) / scaled.std()
