"""The pictures of docs/plots.md: `python -m benchmarks.gallery`. They are of real trainings."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import optuna
from PIL import Image
from sklearn.datasets import load_digits
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

import pso_ask_tell as pso
from pso_ask_tell import plot

IMAGES = Path(__file__).parents[1] / "docs" / "images"
EPOCHS, TRIALS = 20, 40

X, y = load_digits(return_X_y=True)
X, X_valid, y, y_valid = train_test_split(X / 16, y, train_size=500, test_size=400, random_state=0)


def validation_losses(trial):
    network = MLPClassifier(
        learning_rate_init=trial.suggest_float("learning rate", 1e-4, 0.5, log=True),
        alpha=trial.suggest_float("weight decay", 1e-6, 1, log=True),
        beta_1=trial.suggest_float("momentum", 0, 0.99),
        hidden_layer_sizes=trial.suggest_int("units", 8, 128, log=True),
        batch_size=trial.suggest_int("batch size", 32, 256, log=True),
        activation=trial.suggest_categorical("activation", ["relu", "tanh", "logistic"]),
        random_state=np.random.RandomState(0),
    )
    for _ in range(EPOCHS):
        network.partial_fit(X, y, classes=range(10))
        yield log_loss(y_valid, network.predict_proba(X_valid))


def loss(trial):
    for epoch, value in enumerate(validation_losses(trial), 1):
        trial.report(value, epoch)
        if trial.should_prune():
            raise optuna.TrialPruned
    return value


def loss_and_units(trial):
    *_, last = validation_losses(trial)
    return last, trial.params["units"]


def study(objective, n_trials, **options):
    made = optuna.create_study(**options)
    made.optimize(objective, n_trials)
    return made


def small_axes():
    return plt.subplots(figsize=(6.4, 3.8), layout="constrained")[1]


def save(drawn, name):
    """A palette makes the file a third of the size."""
    path = IMAGES / f"plot-{name}.png"
    drawn.figure.savefig(path, dpi=90)
    plt.close(drawn.figure)
    with Image.open(path) as image:
        image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


def main():
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    ours, tpe = pso.SymmetricPSOSampler, optuna.samplers.TPESampler
    never = optuna.pruners.NopPruner()
    whole = study(loss, 80, sampler=ours(seed=0), pruner=never)
    pruned = study(loss, TRIALS, sampler=ours(seed=0), pruner=pso.SymmetricPSOPruner())
    rival = study(loss, TRIALS, sampler=tpe(seed=0), pruner=optuna.pruners.MedianPruner())
    both = study(loss_and_units, 30, sampler=ours(seed=0), directions=["minimize"] * 2)
    even = study(loss, 110, sampler=optuna.samplers.RandomSampler(0), pruner=never)

    runs = {"SymmetricPSO with its pruner": pruned, "TPE with MedianPruner": rival}
    save(plot.plot_progress(runs, against="steps", ax=small_axes()), "progress")
    save(plot.plot_learning_curves(pruned, ax=small_axes()), "learning-curves")
    save(plot.plot_parameters(whole), "parameters")
    save(plot.plot_importances(even), "importances")
    save(plot.plot_pareto_front(both, (1, 0), ax=small_axes()), "pareto-front")
    save(plot.plot_paths(whole, "learning rate", "units", ax=small_axes()), "paths")
    save(plot.plot_swarm(whole), "swarm")


if __name__ == "__main__":
    main()
