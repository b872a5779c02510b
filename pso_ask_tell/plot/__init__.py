"""Pictures of a search: an `Optimizer`, a fitted scikit-learn search or an Optuna study."""

# ruff: noqa: E402
from pso_ask_tell._extras import require

require("matplotlib", extra="plot")

from pso_ask_tell.plot.curves import plot_learning_curves
from pso_ask_tell.plot.importances import parameter_importances, plot_importances
from pso_ask_tell.plot.parameters import plot_parameters
from pso_ask_tell.plot.pareto import plot_pareto_front
from pso_ask_tell.plot.progress import plot_progress
from pso_ask_tell.plot.swarm import animate_paths, plot_paths, plot_swarm

__all__ = [
    "animate_paths",
    "parameter_importances",
    "plot_importances",
    "plot_learning_curves",
    "plot_parameters",
    "plot_pareto_front",
    "plot_paths",
    "plot_progress",
    "plot_swarm",
]
