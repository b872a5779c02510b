"""One worker process: `optuna_worker.py STORAGE STUDY TRIALS [die]`. All have the same seed."""

import os
import sys

import optuna
from optuna.storages.journal import JournalFileBackend

from pso_ask_tell import SymmetricPSOSampler


def open_storage(address):
    if address.startswith("grpc://"):
        host, port = address.removeprefix("grpc://").split(":")
        return optuna.storages.GrpcStorageProxy(host=host, port=int(port))
    return (
        address if "://" in address else optuna.storages.JournalStorage(JournalFileBackend(address))
    )


def objective(trial):
    a, b = trial.suggest_int("a", 0, 11), trial.suggest_int("b", 0, 11)
    c = trial.suggest_int("c", 0, 3) if trial.suggest_categorical("deep", [False, True]) else 5
    if "die" in sys.argv:
        os._exit(9)  # like a kill, this gives Optuna no chance to mark the trial
    return (a - 9) ** 2 + (b - 2) ** 2 + c


if __name__ == "__main__":
    address, name, trials = sys.argv[1:4]
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.load_study(
        study_name=name, storage=open_storage(address), sampler=SymmetricPSOSampler(seed=0)
    )
    print("ready", flush=True)
    sys.stdin.read()  # closed when every worker is ready, so that they really overlap
    study.optimize(objective, int(trials))
