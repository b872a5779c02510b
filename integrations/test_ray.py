"""The Ray Tune recipe on a real local Ray. Ray is large, so no extra installs it."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from pso_ask_tell import SymmetricPSOSampler

pytest.importorskip("ray.tune", reason='needs pip install "ray[tune]"')

EXAMPLE = Path(__file__).parents[1] / "examples" / "ray_tune.py"


def offline_environment(home):
    """Ray on loopback alone, asking nothing of any other address."""
    # Without this file Ray asks the clouds' metadata services where it is, even with stats off.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    return os.environ | {
        "HOME": str(home),
        "RAY_ADDRESS": "local",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on Linux too, makes the node 127.0.0.1
    }


def test_ray_tune_runs_the_points_that_the_sampler_chose(tmp_path):
    result = subprocess.run(
        [sys.executable, EXAMPLE],
        cwd=tmp_path,
        env=offline_environment(tmp_path),
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stderr

    # Tune resumes from this pickle, so the sampler must come back from it too.
    (saved,) = tmp_path.glob("ray_results/svm/searcher-state-*.pkl")
    study = pickle.loads(saved.read_bytes())["_ot_study"]
    assert isinstance(study.sampler, SymmetricPSOSampler)
    assert [trial.state.name for trial in study.trials] == ["COMPLETE"] * 16
    particles = [t.system_attrs.get("pso_ask_tell", {}).get("particle") for t in study.trials]
    assert sum(particle is not None for particle in particles) >= 6
    assert study.best_value > 0.95
    assert f"accuracy {study.best_value:.3f}" in result.stdout.splitlines()[-1]
    assert study.ask(study.best_trial.distributions).params not in [
        trial.params for trial in study.trials[:16]
    ]
