"""Draw the recorded curves: `python -m benchmarks.chart`."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from benchmarks import measure

IMAGES = Path(__file__).parents[1] / "docs" / "images"
HELD_OUT = {
    "new_live": "SVM, LightGBM, MLP and SGD",
    "new_tab": "Tables of trained networks",
    "short": "Both of those, in 30 trials",
    "boolean": "Functions of 12 or 30 switches",
    "sparse20": "Functions where 5 of 20 parameters matter",
    "sparse50": "Functions where 5 of 50 parameters matter",
    "noisy_math": "Noisy functions",
}
REALLY_TRAINED = ["live", "tab", "conditional"]
STYLES = {
    "ours": ("SymmetricPSOSampler", "C3"),
    "tpe": ("TPE", "C0"),
    "gp": ("GPSampler", "C2"),
    "random": ("Random search", "grey"),
}


def speedups():
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    ax, rng = figure.subplots(), np.random.default_rng(0)
    for row, suite in enumerate(HELD_OUT):
        ratios = measure.speedups(measure.stored("ours", suite), measure.stored("tpe", suite))
        mean = measure.geomean(ratios)
        colours = np.where(ratios < 1, "C3", "C0")
        ax.scatter(ratios, row + rng.uniform(-0.15, 0.15, len(ratios)), 16, colours, alpha=0.6)
        ax.plot([mean, mean], [row - 0.3, row + 0.3], "k", linewidth=2.5)
        ax.text(19, row, f"{mean:.1f}×", va="center", weight="bold")
    ax.axvline(1, color="grey", linewidth=0.8)
    ax.set(xscale="log", xlim=(0.2, 30), ylim=(len(HELD_OUT) - 0.5, -0.5))
    ax.set_xticks([0.25, 0.5, 1, 2, 4, 8, 16], ["¼×", "½×", "TPE", "2×", "4×", "8×", "16×"])
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set_yticks(range(len(HELD_OUT)), HELD_OUT.values())
    figure.suptitle(
        "Times fewer trials than TPE to the same score, on tasks that no default was chosen on\n"
        "(a dot is a task; red: we lose)",
        size=10,
    )
    figure.savefig(IMAGES / "speedups.png", dpi=100)


def curves():
    figure = Figure(figsize=(13, 9), layout="constrained")
    tasks = [(suite, task) for suite in REALLY_TRAINED for task in measure.stored("ours", suite)]
    for ax, (suite, task) in zip(figure.subplots(4, 4).flat, tasks, strict=True):
        medians = {
            who: np.median(runs[task], axis=0)
            for who in STYLES
            if (runs := measure.stored(who, suite))
        }
        for who, median in medians.items():
            label, colour = STYLES[who]
            ax.plot(np.arange(len(median)) + 1, median, colour, label=label)
        low, high = min(median[-1] for median in medians.values()), medians["tpe"][19]
        ax.set(ylim=(low - 0.05 * (high - low), high))
        title = task.removeprefix(f"{suite}:").replace("cash:", "model choice:")
        ax.set_title(title.replace(":", ", "), size=10)
    figure.axes[0].legend()
    figure.supxlabel("trials")
    figure.supylabel("median best loss")
    figure.savefig(IMAGES / "curves.png", dpi=75)


def main():
    speedups()
    curves()


if __name__ == "__main__":
    main()
