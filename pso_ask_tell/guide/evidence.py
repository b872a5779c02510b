"""The trials that the guide learns from."""

from typing import NamedTuple

import numpy as np

from pso_ask_tell._types import Floats, Mask
from pso_ask_tell.guide.warping import is_informative

MARGIN = -1
"""The key of the constraints' margin among the quantities. The objectives' are 0, 1, ..."""


class Evidence(NamedTuple):
    units: Floats
    """(trials, parameters), NaN where a parameter is inactive."""
    losses: Floats
    """(trials, objectives), NaN where a trial gave no usable loss."""
    margins: Floats
    """Above 0 where constraints are violated, NaN where a trial reported none."""
    is_feasible: Mask
    has_failed: Mask

    def quantities(self) -> dict[int, Floats]:
        """The values of each thing that varies at all, and so can be modelled."""
        quantities = dict(enumerate(self.losses.T))
        if not self.is_feasible.all():  # a failure counts as the worst violation
            margins = np.nan_to_num(self.margins, posinf=np.nan)
            quantities[MARGIN] = np.where(self.has_failed, np.nan, margins)
        return {key: values for key, values in quantities.items() if is_informative(values)}
