"""Draw the recorded curves of the race: `python -m benchmarks.chart`."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from benchmarks import measure

IMAGES = Path(__file__).parents[1] / "docs" / "images"
SUITES = ["live", "tab", "conditional", "parallel8", "bbob5", "mixint10", "long10"]
STYLES = {"ours": "C3", "tpe": "C0", "gp": "C2", "random": "grey"}


def speedups():
    figure = Figure(figsize=(8, 3.6), layout="constrained")
    ax, rng = figure.subplots(), np.random.default_rng(0)
    for row, suite in enumerate(SUITES):
        ratios = measure.speedups(measure.stored("ours", suite), measure.stored("tpe", suite))
        mean = measure.geomean(ratios)
        colours = np.where(ratios < 1, "C3", "C0")
        ax.scatter(ratios, row + rng.uniform(-0.15, 0.15, len(ratios)), 16, colours, alpha=0.6)
        ax.plot([mean, mean], [row - 0.3, row + 0.3], "k", linewidth=2.5)
        ax.text(9.2, row, f"{mean:.1f}×", va="center", weight="bold")
    ax.axvline(1, color="grey", linewidth=0.8)
    ax.set(xscale="log", xlim=(0.2, 12), ylim=(len(SUITES) - 0.5, -0.5))
    ax.set_xticks([0.25, 0.5, 1, 2, 4, 8], ["¼×", "½×", "TPE", "2×", "4×", "8×"])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set_yticks(range(len(SUITES)), SUITES)
    ax.set_title(
        "Times fewer trials than TPE to the same score (a dot is a task; red: we lose)", size=10
    )
    figure.savefig(IMAGES / "race.png", dpi=100)


def curves():
    figure = Figure(figsize=(13, 9), layout="constrained")
    tasks = [(suite, task) for suite in SUITES[:3] for task in measure.stored("ours", suite)]
    for ax, (suite, task) in zip(figure.subplots(4, 4).flat, tasks, strict=True):
        medians = {
            who: np.median(runs[task], axis=0)
            for who in STYLES
            if (runs := measure.stored(who, suite))
        }
        for who, median in medians.items():
            ax.plot(np.arange(len(median)) + 1, median, STYLES[who], label=who)
        low, high = min(median[-1] for median in medians.values()), medians["tpe"][19]
        ax.set(ylim=(low - 0.05 * (high - low), high))
        ax.set_title(task, size=10)
    figure.axes[0].legend()
    figure.supxlabel("trials")
    figure.supylabel("median best loss")
    figure.savefig(IMAGES / "curves.png", dpi=75)


def main():
    speedups()
    curves()


if __name__ == "__main__":
    main()
