"""Pictures of a search. Each takes an `Optimizer`, a fitted `PSOSearchCV` or an Optuna study."""

from pso_ask_tell._extras import require

require("matplotlib", extra="plot")

from pso_ask_tell.plot.results import plot_parameters, plot_pareto_front, plot_progress  # noqa: E402
from pso_ask_tell.plot.swarm import animate_paths, plot_paths, plot_swarm  # noqa: E402

__all__ = [
    "animate_paths",
    "plot_parameters",
    "plot_pareto_front",
    "plot_paths",
    "plot_progress",
    "plot_swarm",
]
