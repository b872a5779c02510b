"""Tune a small network on handwritten digits, beside Optuna's default sampler, TPE.

Needs the extras optuna and sklearn. It takes under a minute.
"""

import warnings

import numpy as np
import optuna
from joblib import Parallel, delayed
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm

from pso_ask_tell import SymmetricPSOSampler

SEEDS, TRIALS, EPOCHS = range(11), 40, 10
SAMPLERS = {"TPE": optuna.samplers.TPESampler, "SymmetricPSO": SymmetricPSOSampler}

X, y = load_digits(return_X_y=True)
X /= 16
TRAINING, VALIDATION, HELD_OUT = np.array_split(np.random.RandomState(0).permutation(len(y)), 3)


def trained(params):
    network = MLPClassifier(**params, max_iter=EPOCHS, random_state=0)
    # Every network gets the same few epochs.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return network.fit(X[TRAINING], y[TRAINING])


def loss(network, rows):
    return log_loss(y[rows], network.predict_proba(X[rows]))


def objective(trial):
    trial.suggest_float("learning_rate_init", 1e-4, 1, log=True)
    trial.suggest_float("alpha", 1e-6, 10, log=True)
    trial.suggest_float("beta_1", 0, 0.99)
    trial.suggest_int("hidden_layer_sizes", 8, 128, log=True)
    trial.suggest_int("batch_size", 32, 512, log=True)
    trial.suggest_categorical("activation", ["relu", "tanh", "logistic"])
    return loss(trained(trial.params), VALIDATION)


def tuned(name, seed, n_trials):
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=SAMPLERS[name](seed=seed))
    study.optimize(objective, n_trials)
    return name, study


def run_studies(seeds, n_trials):
    studies = {name: [] for name in SAMPLERS}
    jobs = [delayed(tuned)(name, seed, n_trials) for seed in seeds for name in SAMPLERS]
    finished = Parallel(n_jobs=-1, return_as="generator")(jobs)
    for name, study in tqdm(finished, total=len(jobs), unit="search", leave=False):
        studies[name].append(study)
        if len({len(runs) for runs in studies.values()}) == 1:
            bests = (f"{name} {runs[-1].best_value:.4f}" for name, runs in studies.items())
            seed = seeds[len(studies[name]) - 1]
            tqdm.write(f"seed {seed}, best validation loss: {', '.join(bests)}")
    return studies


def median_progress(studies):
    losses = [[trial.value for trial in study.trials] for study in studies]
    return np.median(np.minimum.accumulate(losses, axis=1), axis=0)


def compare(studies):
    progress = {name: median_progress(runs) for name, runs in studies.items()}
    target = max(curve[-1] for curve in progress.values())  # the best that both reach
    row = "{:<17}{:>18}{:>17}{:>15}{:>10}".format
    columns = "validation loss", "held-out loss", "accuracy"
    print("\n" + row(f"Median of {len(studies['TPE'])} seeds", f"trials to {target:.4f}", *columns))
    for name, curve in progress.items():
        networks = [trained(study.best_params) for study in studies[name]]
        held_out = np.median([loss(network, HELD_OUT) for network in networks])
        accuracy = np.median([network.score(X[HELD_OUT], y[HELD_OUT]) for network in networks])
        needed = np.argmax(curve <= target) + 1
        print(row(name, needed, f"{curve[-1]:.4f}", f"{held_out:.4f}", f"{accuracy:.1%}"))


if __name__ == "__main__":
    print(f"Tuning 6 settings of a network on handwritten digits, in {TRIALS} trials a search.")
    print(f"A trial trains for {EPOCHS} epochs. Neither sampler sees the held-out images.\n")
    studies = run_studies(SEEDS, TRIALS)
    compare(studies)
    best = min(studies["SymmetricPSO"], key=lambda study: study.best_value).best_params
    shown = (f"{k}={v:.3g}" if isinstance(v, float) else f"{k}={v}" for k, v in best.items())
    print(f"\nBest settings: {', '.join(shown)}")
