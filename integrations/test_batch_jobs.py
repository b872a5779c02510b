"""The batch recipe: its job script, started several times at once as a SLURM array would be."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage

EXAMPLES = Path(__file__).parents[1] / "examples"


def run_array(size, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    jobs = [
        subprocess.Popen(
            ["bash", EXAMPLES / "batch_job.sbatch"],
            cwd=folder,
            env=os.environ | {"PATH": path, "TRIALS": "30"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        for _ in range(size)
    ]
    outputs = [job.communicate(timeout=300)[0] for job in jobs]
    assert all("Best settings" in output for output in outputs), outputs
    storage = JournalStorage(JournalFileBackend(str(folder / "study.journal")))
    return optuna.load_study(study_name="tree", storage=storage).trials


def test_jobs_share_one_study_and_one_budget(tmp_path):
    shutil.copy(EXAMPLES / "batch_job.py", tmp_path)
    trials = run_array(2, tmp_path)
    assert len(trials) in (30, 31)  # the other job finishes the trial that it has begun
    assert all(trial.state.name == "COMPLETE" for trial in trials)
    assert len({tuple(sorted(trial.params.items())) for trial in trials}) == len(trials)
    assert run_array(1, tmp_path) == trials
