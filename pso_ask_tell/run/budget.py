"""When a run should stop starting trials."""

import math
import time

from pso_ask_tell import _checks
from pso_ask_tell.optimizer.search import Search


class Budget:
    """Limits on trials in all, on seconds from now, and on trials since the last improvement."""

    def __init__(self, n_trials: int | None, timeout: float | None, patience: int | None) -> None:
        self.n_trials = None if n_trials is None else _checks.integer("n_trials", n_trials, 1)
        self._patience = math.inf if patience is None else _checks.integer("patience", patience, 1)
        seconds = math.inf if timeout is None else _checks.real("timeout", timeout, 0)
        self._deadline = time.monotonic() + seconds

    def allows_another(self, search: Search, unfinished: int = 0) -> bool:
        started = len(search.record) + unfinished
        return (
            started < (self.n_trials or math.inf)
            and (started == 0 or time.monotonic() < self._deadline)
            and search.record.since_improvement < self._patience
        )
