"""The OptunaHub package, loaded as the registry loads it."""

from pathlib import Path

import optuna
import optunahub

from pso_ask_tell import SymmetricPSOPruner, SymmetricPSOSampler


def test_the_package_loads_and_optimises():
    registry = Path(__file__).parent / "hub" / "package"
    module = optunahub.load_local_module("samplers/symmetric_pso", registry_root=str(registry))
    assert module.SymmetricPSOSampler is SymmetricPSOSampler
    assert module.SymmetricPSOPruner is SymmetricPSOPruner
    study = optuna.create_study(sampler=module.SymmetricPSOSampler(seed=0))
    study.optimize(lambda trial: (trial.suggest_float("x", -5, 5) - 2) ** 2, 20)
    assert study.best_value < 0.01
