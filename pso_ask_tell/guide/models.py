"""One Gaussian process for each quantity of a training set that varies."""

from collections.abc import Mapping

import numpy as np

from pso_ask_tell._types import Indices
from pso_ask_tell.constants import TUNED
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.fitting import missing_logs, prior_kernel
from pso_ask_tell.guide.kernel import Hyperparameters, Kernel
from pso_ask_tell.guide.process import GaussianProcess
from pso_ask_tell.guide.training_set import Quantity, TrainingSet


class Models:
    """A quantity with none of the `kernels` gets the prior's. Only objectives are pessimistic."""

    def __init__(
        self,
        features: Features,
        training: TrainingSet,
        kernels: Mapping[Quantity, Kernel],
        pessimism: float,
    ) -> None:
        self.features, self.training = features, training
        self.points = features(training.units)
        quantities = training.quantities() if self.points.coordinates.size else {}
        self._bests = {key: training.units[np.nanargmin(v)] for key, v in quantities.items()}
        self._of = {
            key: GaussianProcess(
                kernels.get(key) or prior_kernel(features, training.units, self._bests[key]),
                self.points,
                values,
                0 if key == "margin" else pessimism,
                training.is_unchecked & (key == "margin"),
            )
            for key, values in quantities.items()
        }
        self.objectives = [model for key, model in self._of.items() if key != "margin"]
        self.margin = self._of.get("margin")

    def fitted(self) -> dict[Quantity, Hyperparameters]:
        return {key: self._fitted(key) for key in self._of}

    def _fitted(self, key: Quantity) -> Hyperparameters:
        model, best = self._of[key], self._bests[key]
        plain, log_odds = model.refitted(model.kernel)
        if not (bends := missing_logs(self.features, best)).any():
            return plain
        bent, rival = model.refitted(prior_kernel(self.features, self.training.units, best, bends))
        rival -= TUNED.forgotten_log_cost * np.count_nonzero(bends)
        return bent if rival > log_odds else plain

    @property
    def has_opinion(self) -> bool:
        """False while every trial has failed or tied."""
        return bool(self.margin or (self.objectives and self.training.is_feasible.any()))

    @property
    def contenders(self) -> Indices:
        """The places in the training set of the results that could be the single best."""
        losses = self.training.losses
        is_single = losses.shape[1] == 1 and bool(self.objectives)
        return np.flatnonzero(is_single & self.training.is_feasible & ~np.isnan(losses[:, 0]))
