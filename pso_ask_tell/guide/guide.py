"""The guide: one model for each objective and one for the constraints, refitted now and then."""

import numpy as np

from pso_ask_tell._types import Floats
from pso_ask_tell.guide.close_up import CloseUp
from pso_ask_tell.guide.evidence import Evidence
from pso_ask_tell.guide.features import Features
from pso_ask_tell.guide.forecast import Forecast
from pso_ask_tell.guide.kernel import Kernel
from pso_ask_tell.guide.surrogate import Surrogate, surrogates
from pso_ask_tell.space.one_hot import OneHot
from pso_ask_tell.space.space import Space

# Results cluster where losses are good, so an unvisited place is likely worse than they are.
_PESSIMISM = 3.0


class Guide:
    def __init__(self, space: Space) -> None:
        self._space, self.one_hot = space, OneHot(space)
        self._fitted: dict[int, Floats] = {}

    def fit(self, evidence: Evidence) -> None:
        """Fit the kernels from their priors, so that the result depends on `evidence` alone."""
        self._fitted = {}
        models = self._models(self._features(evidence), evidence)
        self._fitted = {key: model.refitted_kernel().logs for key, model in models.items()}

    def forecast(self, evidence: Evidence, pending: Floats) -> Forecast:
        features = self._features(evidence)
        return Forecast(features, self._models(features, evidence), evidence.is_feasible, pending)

    def close_up(self, evidence: Evidence, pending: Floats) -> CloseUp | None:
        """A view of the best trial's surroundings, if there is a single best and a fitted model."""
        losses = evidence.losses[evidence.is_feasible]
        if losses.shape[1] > 1 or np.isnan(losses).all() or 0 not in self._fitted:
            return None
        best = evidence.units[evidence.is_feasible][np.nanargmin(losses)]
        return CloseUp(best, Kernel(self._features(evidence), self._fitted[0]), evidence, pending)

    def _features(self, evidence: Evidence) -> Features:
        return Features(self._space, self.one_hot, evidence.units)

    def _models(self, features: Features, evidence: Evidence) -> dict[int, Surrogate]:
        def kernel_for(key: int, values: Floats) -> Kernel:
            if key in self._fitted:
                return Kernel(features, self._fitted[key])
            best = evidence.units[np.nanargmin(values)]
            return Kernel.prior(features, features.cluster_width(evidence.units, best))

        return surrogates(features, evidence, kernel_for, _PESSIMISM)
