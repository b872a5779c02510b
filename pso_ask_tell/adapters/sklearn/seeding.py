"""scikit-learn's `random_state`, and folds that a resumed search draws again."""

import copy
import dataclasses
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.model_selection import check_cv

from pso_ask_tell.optimizer.settings import Settings


def settings_and_splitter(owner: Any, y: Any) -> tuple[Settings, Any]:
    """For a search or a selector. A seed of None leaves NumPy's global generator alone."""
    state = owner.random_state
    splitter = check_cv(owner.cv, y, classifier=is_classifier(owner.estimator))
    if owner.checkpoint:
        # Drawing from the user's generators would give the next `fit` other folds.
        state, splitter = copy.deepcopy((state, splitter))
    is_drawn = isinstance(state, np.random.RandomState)
    seed = int(state.randint(2**31)) if is_drawn else state
    settings = Settings.checked(seed, owner.guide, owner.dynamics, owner.n_particles)
    if is_drawn:
        settings = dataclasses.replace(settings, defaulted=settings.defaulted | {"seed"})
    return settings, splitter


def seeded(splitter: Any, seed: int) -> Any:
    """An unseeded shuffle takes the search's seed."""
    if getattr(splitter, "random_state", 0) is None:
        splitter = copy.copy(splitter)
        splitter.random_state = seed % 2**32
    return splitter
