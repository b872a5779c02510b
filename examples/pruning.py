"""Tune a small network by epoch, and stop the trainings that will not pay."""

import optuna
from sklearn.datasets import load_digits
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier

from pso_ask_tell import SymmetricPSOPruner, SymmetricPSOSampler

EPOCHS, TRIALS = 32, 25
X, y = load_digits(return_X_y=True)
X, X_valid, y, y_valid = train_test_split(X / 16, y, train_size=600, random_state=0)


def objective(trial):
    network = MLPClassifier(
        hidden_layer_sizes=trial.suggest_int("units", 8, 128, log=True),
        activation=trial.suggest_categorical("activation", ["relu", "tanh", "logistic"]),
        learning_rate_init=trial.suggest_float("learning_rate", 1e-4, 0.3, log=True),
        alpha=trial.suggest_float("alpha", 1e-6, 10, log=True),
        random_state=0,
    )
    for epoch in range(EPOCHS):
        network.partial_fit(X, y, classes=range(10))
        loss = log_loss(y_valid, network.predict_proba(X_valid))
        trial.report(loss, epoch)
        if trial.should_prune():
            raise optuna.TrialPruned
    return loss


optuna.logging.set_verbosity(optuna.logging.WARNING)
study = optuna.create_study(sampler=SymmetricPSOSampler(seed=0), pruner=SymmetricPSOPruner())
study.optimize(objective, TRIALS)

epochs = [len(trial.intermediate_values) for trial in study.trials]
print(f"Epochs of each trial: {epochs}, or {sum(epochs)} of {TRIALS * EPOCHS}")
print(f"Best settings: {study.best_params}, with a log loss of {study.best_value:.4f}")
