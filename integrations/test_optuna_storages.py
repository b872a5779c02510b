"""Real processes that share nothing but a storage."""

import os
import runpy
import subprocess
import sys
import uuid
from pathlib import Path

import optuna
import pytest
from optuna.trial import TrialState

from pso_ask_tell import SymmetricPSOSampler

WORKER = Path(__file__).with_name("optuna_worker.py")
worker = runpy.run_path(WORKER)


@pytest.fixture(params=["sqlite", "journal", "postgresql"])
def address(request, tmp_path):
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
    assert len(study.sampler._known.search.particles) == study.sampler.settings.n_particles


def test_15_trials_and_15_more_in_a_new_process_equal_30(address, study):
    assert run_workers(address, study, "15") == run_workers(address, study, "15") == [0]
    unbroken = optuna.create_study(sampler=SymmetricPSOSampler(seed=0))
    unbroken.optimize(worker["objective"], 30)
    assert [trial.params for trial in study.trials] == [trial.params for trial in unbroken.trials]
