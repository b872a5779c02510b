"""One `fit` of a `PSOSearchCV`: which candidates come next, and what became of them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sklearn.base import clone
from sklearn.model_selection._search import BaseSearchCV

from pso_ask_tell.adapters.sklearn.checkpoint import Checkpoint, fingerprint_settings
from pso_ask_tell.adapters.sklearn.distributions import Grids
from pso_ask_tell.adapters.sklearn.evaluation import Evaluation, mean_score
from pso_ask_tell.adapters.sklearn.seeding import SameFolds, seed_of
from pso_ask_tell.budget import Budget
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.trials import Candidate


class Entrant(NamedTuple):
    settings: dict[str, Any]
    point: Candidate | dict[str, Any] | None
    """What to tell the optimizer. None for initial settings that lie outside the space."""


class Run:
    """The state of one `fit`, kept off the search so that it is not pickled into workers."""

    def __init__(self, search: BaseSearchCV, evaluate_candidates: Callable[..., Any]) -> None:
        self._search = search
        self._budget = Budget(search.n_iter, search.timeout, search.patience)
        self._metric = search.search_metric or (
            search.refit if isinstance(search.refit, str) else None
        )
        initial = search.initial_params or []
        in_full = [
            clone(search.estimator).set_params(**clone(s, safe=False)).get_params() | s
            for s in initial
        ]
        self._grids = grids = Grids(search.param_distributions, in_full)
        points = map(grids.point, in_full, initial)
        self._starts = [
            Entrant(given if point is None else grids.settings(point), point)
            for given, point in zip(initial, points, strict=True)
        ]
        self.optimizer = Optimizer(
            grids.space,
            direction="maximize",
            seed=seed_of(search.random_state),
            guide=search.guide,
            dynamics=search.dynamics,
            n_particles=search.n_particles,
        )
        self._checkpoint = search.checkpoint and Checkpoint(search.checkpoint, self._identity())
        self.optimizer, fits = (
            self._checkpoint.resume(self.optimizer) if self._checkpoint else (self.optimizer, [])
        )
        # Other kinds of `cv` already give the same folds each time.
        folds = SameFolds(search.cv, self.optimizer.seed) if hasattr(search.cv, "split") else None
        self.evaluation = Evaluation(search, evaluate_candidates, folds)
        self.evaluation.fits = fits
        self.settings = [start.settings for start in self._starts[: len(fits)]]
        n_told_starts = sum(start.point is not None for start in self._starts)
        self.settings += [
            grids.settings(trial.params) for trial in self.optimizer.trials[n_told_starts:]
        ]

    def next_batch(self) -> list[Entrant]:
        optimizer, done, size = self.optimizer, len(self.settings), self._search.batch_size
        batch: list[Entrant] = []
        while len(batch) < size and self._budget.allows_another(optimizer, done + len(batch)):
            if done + len(batch) < len(self._starts):
                batch.append(self._starts[done + len(batch)])
            elif done < len(self._starts) or optimizer.is_exhausted:
                break
            else:
                candidate = optimizer.ask()
                batch.append(Entrant(self._grids.settings(candidate.params), candidate))
        return batch

    def evaluate(self, batch: list[Entrant], context: Any) -> None:
        results = self.evaluation.run([entrant.settings for entrant in batch], context)
        for (settings, point), fits in zip(batch, results, strict=True):
            if point is not None:
                self.optimizer.tell(point, mean_score(fits, self._metric))
            self.settings.append(settings)
            self.evaluation.fits.append(fits)
        if self._checkpoint:
            self._checkpoint.write(self.optimizer, self.evaluation.fits)

    def _identity(self) -> dict[str, str]:
        search = self._search
        parts = {
            "estimator settings": (type(search.estimator), search.estimator.get_params()),
            "scoring": (
                search.scoring,
                self._metric,
                search.error_score,
                search.return_train_score,
            ),
            "param_distributions": self._grids.space,
            "initial_params": search.initial_params,
        }
        return search._data_identity | {
            name: fingerprint_settings(part) for name, part in parts.items()
        }
