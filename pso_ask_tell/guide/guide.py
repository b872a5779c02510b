"""The guide: one model for each objective and one for the constraints, refitted now and then."""

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.guide.evidence import Evidence
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.forecast import Forecast
from pso_ask_tell.guide.kernel import Kernel
from pso_ask_tell.guide.surrogate import Surrogate
from pso_ask_tell.guide.warping import is_informative
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space

PESSIMISM = 3.0
"""Results cluster where losses are good, so an unvisited place is likely worse than they are."""

_MARGIN = -1  # the key of the constraints' model; the objectives' are 0, 1, ...


class Guide:
    def __init__(self, space: Space) -> None:
        self._space, self.one_hot = space, OneHot(space)
        self._fitted: dict[int, Floats] = {}

    def fit(self, evidence: Evidence) -> None:
        """Fit the kernels from their priors, so that the result depends on `evidence` alone."""
        self._fitted = {}
        _, models = self._models(evidence, PESSIMISM)
        self._fitted = {key: model.refitted_kernel().logs for key, model in models.items()}

    def forecast(self, evidence: Evidence, pending: Floats, pessimism: float) -> Forecast:
        features, models = self._models(evidence, pessimism)
        margin = models.pop(_MARGIN, None)
        return Forecast(features, list(models.values()), margin, evidence.is_feasible, pending)

    def _models(
        self, evidence: Evidence, pessimism: float
    ) -> tuple[Features, dict[int, Surrogate]]:
        """A model of each quantity that varies at all."""
        quantities = dict(enumerate(evidence.losses.T))
        if not evidence.is_feasible.all():  # a failure counts as the worst violation
            margins = np.nan_to_num(evidence.margins, posinf=np.nan)
            quantities[_MARGIN] = np.where(evidence.has_failed, np.nan, margins)
        units = evidence.units
        features, models = Features(self._space, self.one_hot, units), {}
        points = features(units)
        for key, values in quantities.items():
            if points.size and is_informative(values):
                if key in self._fitted:
                    kernel = Kernel(features, self._fitted[key])
                else:
                    best = units[np.nanargmin(values)]
                    kernel = Kernel.prior(features, features.cluster_width(units, best))
                models[key] = Surrogate(kernel, points, values, 0 if key == _MARGIN else pessimism)
        return features, models
