"""Reads what users pass as `prior`. Hosts' objects are known by their public attributes."""

import math
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np

from pso_ask_tell._plain import copied
from pso_ask_tell._ranks import mean_ranks
from pso_ask_tell.optimizer import storage
from pso_ask_tell.optimizer.directions import Directions
from pso_ask_tell.optimizer.outcome import Outcome, Tier
from pso_ask_tell.optimizer.search import Search
from pso_ask_tell.optimizer.snapshot import Snapshot
from pso_ask_tell.prior.prior import NO_PRIOR, Point, Prior, Ranking
from pso_ask_tell.space.space import Space


def read_prior(given: Any, space: Space | None = None) -> Prior:
    """`space` supplies the live objects that a saved file cannot hold."""
    if given is None or isinstance(given, Prior):
        return given or NO_PRIOR
    sources = given if isinstance(given, list | tuple) else [given]
    beliefs = [copied(dict(source)) for source in sources if isinstance(source, Mapping)]
    searches = [_ranking(source, space) for source in sources if not isinstance(source, Mapping)]
    return Prior.summarising(beliefs, [search for search in searches if len(search.ranks)])


def _ranking(source: Any, space: Space | None) -> Ranking:
    if isinstance(source, str | PathLike):
        return _of_snapshot(Snapshot.from_json(storage.read(source), _live(space), None))
    if isinstance(search := getattr(source, "search", None), Search):
        return _of_snapshot(Snapshot.of(search))
    if hasattr(source, "get_trials") and hasattr(source, "directions"):
        return _of_study(source)
    if hasattr(source, "cv_results_"):
        outcomes, points = results_of_fitted_search(source)
        return _ranked(outcomes, points.__getitem__)
    if hasattr(source, "fit"):
        raise ValueError(f"The prior, a {type(source).__name__}, has no results. Fit it first.")
    raise TypeError(
        "prior takes an Optuna study, an Optimizer or its saved file, a fitted scikit-learn "
        f"search, a dict of settings, or a list of those, not {source!r}."
    )


def _live(space: Space | None) -> Space:
    parameters = (space or {}).items()
    return Space({n: p.given(None) for n, p in parameters if any(getattr(p, "fingerprints", ()))})


def _of_snapshot(snapshot: Snapshot) -> Ranking:
    space, entries = Space(snapshot.extent), snapshot.entries

    def point(index: int) -> Point:
        return snapshot.outside.get(entries[index].number) or space.decode(entries[index].move.row)

    return _ranked([entry.outcome for entry in entries], point)


def _of_study(study: Any) -> Ranking:
    signed = Directions([direction.name.lower() for direction in study.directions]).signed
    failed = (math.nan,) * len(study.directions)
    trials = [t for t in study.get_trials(deepcopy=False) if t.state.is_finished() and t.params]

    def outcome(trial: Any) -> Outcome:
        constraints = tuple(trial.constraints.values())
        pruned_at = trial.last_step if trial.state.name == "PRUNED" else None
        return Outcome(signed(trial.values or failed), constraints, pruned_at)

    return _ranked(list(map(outcome, trials)), lambda index: trials[index].params)


def results_of_fitted_search(search: Any) -> tuple[list[Outcome], list[Point]]:
    """The outcome and the settings of each candidate of any scikit-learn search."""
    results = search.cv_results_
    metrics = [getattr(search, "search_metric", None), getattr(search, "refit", None), "score"]
    keys = [*(f"mean_test_{metric}" for metric in metrics if isinstance(metric, str)), *results]
    key = next(key for key in keys if key in results and key.startswith("mean_test_"))
    scores = np.asarray(results[key], float).tolist()
    # A halving search scores its candidates in rounds, and drops the worst after each.
    rounds = np.asarray(results.get("iter", np.zeros(len(scores), int))).tolist()
    last = max(rounds, default=0)
    outcomes = [
        Outcome((-score,), (), None if reached == last else reached)
        for score, reached in zip(scores, rounds, strict=True)
    ]
    points = results["params"] if "params" in results else [t.params for t in search.trials_]
    return outcomes, points


def _ranked(outcomes: Sequence[Outcome], point: Callable[[int], Point]) -> Ranking:
    """A search with no finite result has nothing to rank."""
    standings = np.array([outcome.standing for outcome in outcomes]).reshape(-1, 3)
    if not (standings[:, 0] < Tier.FAILED).any():
        return Ranking([], point)
    if len(outcomes[0].losses) > 1:  # a good compromise ranks well on each
        losses = np.nan_to_num([outcome.losses for outcome in outcomes], nan=np.inf)
        standings[:, 2] = sum(map(mean_ranks, losses.T))
    return Ranking(mean_ranks(standings).tolist(), point)
