"""Reads any kind of search: as a list of trials, or as a `Search` over its parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pso_ask_tell import _checks
from pso_ask_tell._types import Floats
from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.prior_sources import results_of_fitted_search
from pso_ask_tell.optimizer.record import Move
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.settings import Settings
from pso_ask_tell.optimizer.trials import Trial
from pso_ask_tell.space.parameters import Categorical
from pso_ask_tell.space.region import Region
from pso_ask_tell.space.space import Space

Choices = Mapping[str, Sequence[Any]]
"""Of each categorical parameter, as its user gave them."""


class Run(NamedTuple):
    """What a search found. Trials are in the order of finishing, with their users' parameters."""

    directions: tuple[str, ...]
    trials: list[Trial]

    def values(self, objective: int) -> Floats:
        """NaN for a trial that is not complete and feasible."""
        index = checked_objective(objective, self.directions)
        return np.array([t.values[index] if t.state == "complete" else np.nan for t in self.trials])


def run_of(source: Any) -> Run:
    if is_foreign_search(source):  # its space is not needed, and may be in any library's terms
        return Run(("maximize",), _foreign_trials(source))
    return run_in(search_of(source)[0], source)


def run_in(search: Search, source: Any) -> Run:
    """The trials of the `search` that was read from `source`."""
    trials = list(map(search.trial, range(len(search.record))))
    if (study := _study_of(source)) is not None:
        stored = study.get_trials(deepcopy=False)
        trials = [_as_stored(trial, stored[trial.number]) for trial in trials]
    elif hasattr(source, "cv_results_"):
        for index, params in enumerate(source.cv_results_["params"]):
            trials[index] = replace(trials[index], params=params)
    return Run(search.directions.names, trials)


def search_of(source: Any) -> tuple[Search, Choices]:
    if (study := _study_of(source)) is not None:
        search, choices = _search_of_study(study)
    else:
        search = _foreign_search(source) if is_foreign_search(source) else _own_search(source)
        parameters = search.region.full_space.items()
        choices = {name: p.choices for name, p in parameters if isinstance(p, Categorical)}
    if not search.record:
        raise ValueError("There is nothing to draw yet. Finish a trial first.")
    return search, choices


def is_foreign_search(source: Any) -> bool:
    """Whether this is a scikit-learn search that keeps its results only in `cv_results_`."""
    keeps_more = hasattr(source, "optimizer_") or _study_of(source) is not None
    return not keeps_more and hasattr(source, "cv_results_")


def checked_objective(objective: int, directions: Sequence[str]) -> int:
    count = len(directions)
    return _checks.integer("objective", objective, -count, count - 1) % count


def _study_of(source: Any) -> Any:
    study = getattr(source, "study_", source)  # as `OptunaSearchCV` has it
    return study if hasattr(study, "study_name") and hasattr(study, "get_trials") else None


def _own_search(source: Any) -> Search:
    if isinstance(optimizer := getattr(source, "optimizer_", source), Optimizer):
        return optimizer.search
    if hasattr(source, "fit"):
        raise TypeError(
            f"This {type(source).__name__} has no results to draw. Pass a fitted PSOSearchCV, or "
            "any other fitted scikit-learn search."
        )
    raise TypeError(
        f"Expected an Optimizer, a fitted scikit-learn search or an Optuna study, not {source!r}."
    )


def _search_of_study(study: Any) -> tuple[Search, Choices]:
    from pso_ask_tell.adapters.optuna import sampler

    known = sampler.search_of(study)
    return known.search, {n: getattr(d, "choices", ()) for n, d in known.distributions.items()}


def _as_stored(trial: Trial, stored: Any) -> Trial:
    seconds = stored.duration.total_seconds() if stored.duration else None
    return replace(trial, params=dict(stored.params), duration=seconds)


def _foreign_trials(source: Any) -> list[Trial]:
    outcomes, points = results_of_fitted_search(source)
    times = [source.cv_results_.get(f"mean_{part}_time", np.nan) for part in ("fit", "score")]
    seconds = np.broadcast_to(np.add(*times) * getattr(source, "n_splits_", 1), len(points))
    return [
        Trial(
            number,
            point,
            values=(-outcome.losses[0],),
            state=outcome.standing.tier.name.lower(),
            duration=float(seconds[number]),
        )
        for number, (outcome, point) in enumerate(zip(outcomes, points, strict=True))
    ]


def _foreign_search(source: Any) -> Search:
    """A search that declares no distributions, such as a grid, spans the values that it tried."""
    from pso_ask_tell.adapters.sklearn.distributions import Grids

    outcomes, points = results_of_fitted_search(source)
    names = {name: None for point in points for name in point}
    tried = {name: Categorical(p[name] for p in points if name in p).choices for name in names}
    grids = Grids(getattr(source, "param_distributions", tried), [])
    space, coded = Space(grids.space), grids.coder()
    region = Region(space.covering(space), space)
    search = Search(region, Directions("maximize"), Settings.checked(seed=0, guide=False))
    for number, (outcome, codes) in enumerate(zip(outcomes, map(coded, points), strict=True)):
        search.observe(number, Move(np.array([codes.get(n, np.nan) for n in space])), outcome)
    return search
