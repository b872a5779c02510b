"""Real processes that share nothing but a storage."""

import os
import runpy
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import optuna
import pytest
from optuna.storages._grpc.auto_generated import api_pb2_grpc
from optuna.storages._grpc.servicer import OptunaStorageProxyService
from optuna.trial import TrialState

from pso_ask_tell import SymmetricPSOSampler
from pso_ask_tell.adapters.optuna.sampler import search_of

WORKER = Path(__file__).with_name("optuna_worker.py")
worker = runpy.run_path(WORKER)

pytestmark = pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")


@pytest.fixture
def proxy():
    """The address of a real gRPC storage proxy."""
    server = grpc.server(ThreadPoolExecutor(4))
    service = OptunaStorageProxyService(optuna.storages.InMemoryStorage())
    api_pb2_grpc.add_StorageServiceServicer_to_server(service, server)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    yield f"grpc://127.0.0.1:{port}"
    server.stop(None).wait()


@pytest.fixture(params=["sqlite", "journal", "postgresql", "grpc"])
def address(request, tmp_path):
    if request.param == "grpc":
        return request.getfixturevalue("proxy")
    if request.param == "postgresql":
        return os.environ.get("PSO_TEST_POSTGRES_URL") or pytest.skip(
            "set PSO_TEST_POSTGRES_URL to a PostgreSQL database, as .ci/run does"
        )
    return {"sqlite": "sqlite:///", "journal": ""}[request.param] + str(tmp_path / "studies")


@pytest.fixture
def study(address):
    return optuna.create_study(storage=worker["open_storage"](address), study_name=uuid.uuid4().hex)


def run_workers(address, study, *jobs):
    command = [sys.executable, WORKER, address, study.study_name]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    processes = [subprocess.Popen([*command, *job.split()], **pipes) for job in jobs]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.close()
        process.stdout.close()
    return [process.wait(timeout=200) for process in processes]


def test_workers_with_one_seed_fly_one_swarm_though_one_is_killed(address, study):
    assert run_workers(address, study, "20", "20", "20", "1 die") == [0, 0, 0, 9]
    complete = study.get_trials(states=[TrialState.COMPLETE])
    assert (len(complete), len(study.trials)) == (60, 61)
    assert len({str(sorted(trial.params.items())) for trial in study.trials}) == 61
    assert study.best_value <= 1

    study.sampler = SymmetricPSOSampler(seed=0)
    study.optimize(worker["objective"], 1)
    assert len(search_of(study).search.particles) == study.sampler.settings.n_particles


def test_15_trials_and_15_more_in_a_new_process_equal_30(address, study):
    assert run_workers(address, study, "15") == run_workers(address, study, "15") == [0]
    unbroken = optuna.create_study(sampler=SymmetricPSOSampler(seed=0))
    unbroken.optimize(worker["objective"], 30)
    assert [trial.params for trial in study.trials] == [trial.params for trial in unbroken.trials]


def nested(trial):
    """Every parent sorts after its children."""
    if trial.suggest_categorical("z_model", ["linear", "tree", "net"]) != "net":
        return 1.5 + trial.suggest_float("penalty", 0, 1)
    layers = trial.suggest_int("y_layers", 1, 3)
    widths = [trial.suggest_float(f"width{i}", 0, 1) for i in range(layers)]
    return sum((width - 0.8) ** 2 for width in widths) + 0.3 * abs(layers - 2)


@pytest.mark.parametrize("seed", range(3))
def test_the_proxy_loses_the_order_of_parameters_but_changes_nothing(proxy, seed):
    def run(storage):
        study = optuna.create_study(storage=storage, sampler=optuna.samplers.RandomSampler(seed))
        study.optimize(nested, 2 * seed)
        study.enqueue_trial({"z_model": "net", "y_layers": 3, "width0": 0.1, "width1": 0.1})
        for _ in range(2):
            study.sampler = SymmetricPSOSampler(seed=seed)
            study.optimize(nested, 12)
        return study

    proxied, in_memory = run(worker["open_storage"](proxy)), run(None)
    assert [t.params for t in proxied.trials] == [t.params for t in in_memory.trials]
    space = search_of(proxied).search.region.space
    assert {name: parameter.when for name, parameter in space.items() if name < "width1"} == {
        "penalty": {"z_model": [0, 1]},
        "width0": {"z_model": [2]},
    }


@pytest.mark.filterwarnings("ignore:Choices for a categorical")
def test_tuples_are_learnt_though_the_storage_returns_them_as_lists(tmp_path):
    def objective(trial):
        return sum(trial.suggest_categorical("shape", shapes)) + trial.suggest_float("x", 0, 1)

    shapes = [(width, width) for width in range(6)]
    storage = worker["open_storage"](f"sqlite:///{tmp_path / 'studies'}")
    stored, in_memory = (
        optuna.create_study(storage=each, sampler=SymmetricPSOSampler(seed=0))
        for each in (storage, None)
    )
    for study in (stored, in_memory):
        study.optimize(objective, 15)
    assert [t.value for t in stored.trials] == [t.value for t in in_memory.trials]
