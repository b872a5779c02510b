"""The speed-up measure that all benchmarks share, and the store of recorded curves.

Speed-up on a task: take each side's median best-so-far curve over the seeds, and as target the
worse of the two final values; divide what the peer spent to reach it by what we spent. If we end
behind, we are charged the whole budget, so that stalling early on a plateau is no win. A suite's
figure is the geometric mean over its tasks, each clipped to [1/16, 16], with its bootstrap standard
error over the seeds.
"""

import warnings
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

CURVES = Path(__file__).parent / "curves"


def runs(run, tasks, seeds):
    """For each task, `run(task, seed)` on each of so many seeds, using every core."""
    quietly = delayed(_quietly)
    done = Parallel(n_jobs=-1)(quietly(run, task, seed) for task in tasks for seed in range(seeds))
    return {task: done[n * seeds : (n + 1) * seeds] for n, task in enumerate(tasks)}


def _quietly(run, task, seed):
    with warnings.catch_warnings(action="ignore"):
        return run(task, seed)


def store(who, suite, curves):
    """Keep `curves`, which maps each task to a (seeds, trials) array of best-so-far losses."""
    np.savez_compressed(CURVES / f"{who}.{suite}.npz", **curves)


def stored(who, suite):
    path = CURVES / f"{who}.{suite}.npz"
    return dict(np.load(path)) if path.exists() else None


def peers_on(suite):
    names = (path.name.split(".")[0] for path in CURVES.glob(f"*.{suite}.npz"))
    return sorted(name for name in names if not name.startswith("ours"))


def speedups(mine, theirs, pick=lambda runs: runs):
    ratios = []
    for task in mine:
        a, b = np.median(pick(mine[task]), axis=0), np.median(pick(theirs[task]), axis=0)
        target = max(a[-1], b[-1])
        spent = len(a) if a[-1] > b[-1] else np.argmax(a <= target) + 1
        ratios.append((np.argmax(b <= target) + 1) / spent)
    return np.clip(ratios, 1 / 16, 16)


def geomean(ratios):
    return float(np.exp(np.log(ratios).mean()))


def describe(mine, theirs):
    rng, ratios = np.random.default_rng(0), speedups(mine, theirs)
    resampled = [
        geomean(speedups(mine, theirs, lambda runs: rng.choice(runs, len(runs))))
        for _ in range(100)
    ]
    behind = [f"{task} {ratio:.2f}" for task, ratio in zip(mine, ratios, strict=True) if ratio < 1]
    return (
        f"{geomean(ratios):.2f}x ±{np.log(resampled).std():.0%}, "
        f"ahead on {(ratios > 1).sum()}/{len(ratios)}"
        + (f", behind on {', '.join(behind)}" if behind else "")
    )


def show(whos, peers, suites):
    for suite in suites:
        for who in whos:
            for peer in peers:
                mine, theirs = stored(who, suite), stored(peer, suite)
                if mine and theirs and who != peer:
                    print(f"{who} vs {peer} on {suite}: {describe(mine, theirs)}", flush=True)
