"""An ask/tell particle swarm optimizer, for your own loop, Optuna, scikit-learn and Nevergrad.

Start with `minimize`, or with `Optimizer` for a loop of your own. These names load on first use,
and each needs its extra, as in pip install ".[optuna]":

    optuna      `SymmetricPSOSampler`, `SymmetricPSOPruner`
    sklearn     `PSOSearchCV`, `PSOFeatureSelector`
    nevergrad   `SymmetricPSO`, `ConfiguredSymmetricPSO`
    plot        `plot`, a module of pictures
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pso_ask_tell.optimizer.optimizer import Optimizer
from pso_ask_tell.optimizer.trials import Candidate, Particle, Trial
from pso_ask_tell.run.minimize import minimize
from pso_ask_tell.run.running_trial import RunningTrial
from pso_ask_tell.space.parameters import Bool, Categorical, Float, Int, Ordered
from pso_ask_tell.swarm.boundaries import Clip, Redraw, Reflect
from pso_ask_tell.swarm.dynamics import Dynamics
from pso_ask_tell.swarm.factors import Normal, Uniform
from pso_ask_tell.swarm.inertia import AdaptiveInertia, ConstantInertia, LinearInertia
from pso_ask_tell.swarm.mutations import GaussianKick, NoMutation
from pso_ask_tell.swarm.neighbourhoods import Elite, GlobalBest, Ring, SelfOnly
from pso_ask_tell.swarm.restarts import NoRestart, RestartOnStagnation
from pso_ask_tell.swarm.rules import (
    BinaryRule,
    ConstrictionRule,
    DifferentialRule,
    InertiaRule,
    OriginalRule,
    SymmetricRule,
)
from pso_ask_tell.swarm.speed_limits import ConstantLimit, DecayingLimit
from pso_ask_tell.swarm.swarm import Swarm
from pso_ask_tell.theory import alpha, alpha_margins, constriction_factor, inertia_for_alpha

if TYPE_CHECKING:
    from pso_ask_tell.adapters.nevergrad.optimizer import (
        ConfiguredSymmetricPSO as ConfiguredSymmetricPSO,
    )
    from pso_ask_tell.adapters.nevergrad.optimizer import SymmetricPSO as SymmetricPSO
    from pso_ask_tell.adapters.optuna.pruner import SymmetricPSOPruner as SymmetricPSOPruner
    from pso_ask_tell.adapters.optuna.sampler import SymmetricPSOSampler as SymmetricPSOSampler
    from pso_ask_tell.adapters.sklearn.search import PSOSearchCV as PSOSearchCV
    from pso_ask_tell.adapters.sklearn.selector import PSOFeatureSelector as PSOFeatureSelector

__version__ = "0.3.1"

# The adapters are left out, so that `import *` works without any host.
__all__ = [
    "AdaptiveInertia",
    "BinaryRule",
    "Bool",
    "Candidate",
    "Categorical",
    "Clip",
    "ConstantInertia",
    "ConstantLimit",
    "ConstrictionRule",
    "DecayingLimit",
    "DifferentialRule",
    "Dynamics",
    "Elite",
    "Float",
    "GaussianKick",
    "GlobalBest",
    "InertiaRule",
    "Int",
    "LinearInertia",
    "NoMutation",
    "NoRestart",
    "Normal",
    "Optimizer",
    "Ordered",
    "OriginalRule",
    "Particle",
    "Redraw",
    "Reflect",
    "RestartOnStagnation",
    "Ring",
    "RunningTrial",
    "SelfOnly",
    "Swarm",
    "SymmetricRule",
    "Trial",
    "Uniform",
    "alpha",
    "alpha_margins",
    "constriction_factor",
    "inertia_for_alpha",
    "minimize",
]

_ADAPTERS = {
    "SymmetricPSOPruner": ("optuna", "pruner"),
    "SymmetricPSOSampler": ("optuna", "sampler"),
    "PSOSearchCV": ("sklearn", "search"),
    "PSOFeatureSelector": ("sklearn", "selector"),
    "SymmetricPSO": ("nevergrad", "optimizer"),
    "ConfiguredSymmetricPSO": ("nevergrad", "optimizer"),
}


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module(f"{__name__}.plot")
    if name not in _ADAPTERS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    host, module = _ADAPTERS[name]
    return getattr(import_module(f"{__name__}.adapters.{host}.{module}"), name)


def __dir__() -> list[str]:
    """`help` loads every name listed here, so those of a missing extra are left out."""
    needs = {name: host for name, (host, _) in _ADAPTERS.items()} | {"plot": "matplotlib"}
    usable = [name for name, module in needs.items() if find_spec(module)]
    return [*__all__, *usable, *(name for name in globals() if name.startswith("__"))]
