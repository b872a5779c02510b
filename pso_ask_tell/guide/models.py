"""One Gaussian process for each quantity of a training set that varies."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from pso_ask_tell._types import Floats, Indices
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.curve_kernel import CurveKernel
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.fitting import missing_logs, prior_settings
from pso_ask_tell.guide.kernel import Hyperparameters, Kernel
from pso_ask_tell.guide.process import GaussianProcess
from pso_ask_tell.guide.training_set import Quantity, Sample, TrainingSet
from pso_ask_tell.guide.warping import is_informative


class Models:
    """A quantity with none of the `kernels` gets the prior's. The margin has no pessimism."""

    def __init__(
        self,
        features: Features,
        training: TrainingSet,
        samples: Mapping[Quantity, Sample],
        kernels: Mapping[Quantity, Kernel],
        pessimism: float,
    ) -> None:
        self.features, self.training = features, training
        self.points = features(training.units)
        self._samples = {
            key: sample
            for key, sample in samples.items()
            if self.points.coordinates.size and is_informative(sample.values)
        }
        self._of = {
            key: GaussianProcess(
                kernels.get(key) or self._prior(sample),
                self.points
                if sample.units is training.units
                else features(sample.units, sample.earliness),
                sample.values,
                0 if key == "margin" else pessimism,
                sample.is_unknown,
            )
            for key, sample in self._samples.items()
        }
        self.objectives = [model for key, model in self._of.items() if isinstance(key, int)]
        self.margin, self.lag = self._of.get("margin"), self._of.get("lag")
        self.is_rival = training.is_feasible & ~(training.is_pruned & bool(self.lag))
        """Which results a new trial must beat. Those that cannot keep the pace never finish."""

    def fitted(self) -> dict[Quantity, Hyperparameters]:
        return {key: self._fitted(self._of[key], sample) for key, sample in self._samples.items()}

    def _fitted(self, model: GaussianProcess, sample: Sample) -> Hyperparameters:
        plain, log_odds = model.refitted(model.kernel)
        if not (bends := missing_logs(self.features, _best(sample))).any():
            return plain
        bent, rival = model.refitted(self._prior(sample, bends))
        rival -= TUNED.forgotten_log_cost * np.count_nonzero(bends)
        return bent if rival > log_odds else plain

    def _prior(self, sample: Sample, bends: Floats | None = None) -> Kernel:
        logs = prior_settings(self.features, self.training.units, _best(sample), bends)
        return kernel_for(sample, self.features, logs)

    @property
    def has_curves(self) -> bool:
        return any(sample.earliness is not None for sample in self._samples.values())

    @property
    def has_opinion(self) -> bool:
        """False while every trial has failed or tied."""
        return bool(self.margin or (self.objectives and self.training.is_feasible.any()))

    @property
    def contenders(self) -> Indices:
        """The places in the training set of the results that could be the single best."""
        losses = self.training.losses
        is_single = losses.shape[1] == 1 and bool(self.objectives)
        return np.flatnonzero(is_single & self.is_rival & ~np.isnan(losses[:, 0]))

    @cached_property
    def expected(self) -> Floats:
        """For each result, the single objective's warped final loss to count on."""
        mean, spread = self.objectives[0].predict(self.points)
        return mean + TUNED.caution * spread


def kernel_for(sample: Sample, features: Features, logs: Hyperparameters) -> Kernel:
    return (Kernel if sample.earliness is None else CurveKernel)(features, logs)


def _best(sample: Sample) -> Floats:
    return sample.units[np.nanargmin(sample.values)]
