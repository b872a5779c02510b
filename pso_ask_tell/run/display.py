"""What a run shows while it works."""

from tqdm import tqdm

from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.trials import Trial


class ProgressBar:
    def __init__(self, search: Search, total: int | None, *, is_shown: bool) -> None:
        self._search = search
        self._bar = tqdm(
            total=total,
            initial=len(search.record),
            unit="trial",
            postfix=_standing(search),
            disable=not is_shown,
        )

    def advance(self) -> None:
        if not self._search.record.since_improvement:
            self._bar.set_postfix_str(_standing(self._search), refresh=False)
        self._bar.update()

    def close(self) -> None:
        self._bar.close()


def print_trial(optimizer: Optimizer, trial: Trial) -> None:
    result = trial.error or ", ".join(f"{value:.6g}" for value in trial.values)
    took = "" if trial.duration is None else f" in {trial.duration:.3g} s"
    line = f"Trial {trial.number} {trial.state}{took}: {result} at {trial.params}"
    tqdm.write(" ".join(f"{line} {_standing(optimizer.search)}".split()))


def _standing(search: Search) -> str:
    front = search.record.front
    if len(search.directions) > 1:
        return f"front={len(front)}"
    return f"best={search.trial(front[0]).value:.6g}" if front else ""
