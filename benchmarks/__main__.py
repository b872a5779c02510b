"""Rerun every published figure: `python -m benchmarks`.

The peers' curves are kept in curves/, and each module's docstring says how to record them again.
"""

import time

from benchmarks import (
    chart,
    feature_selection,
    gallery,
    measure,
    overhead,
    paper,
    parallel,
    race,
    scale,
    sklearn_search,
    swarm_quality,
)
from benchmarks.suites import SUITES

VARIANTS = ["ours-ng", "no-guide", "random-moves", "u01-factors"]

if __name__ == "__main__":
    start = time.monotonic()
    for name, suite in SUITES.items():
        for who in suite.ours:
            race.record(who, name)
        measure.show(suite.ours, ["ours", *measure.peers_on(name)], [name])
    for who in VARIANTS:
        race.record(who, "tab", seeds=9)
    measure.show(VARIANTS, ["tpe"], ["tab"])
    chart.main()
    for module in (sklearn_search, feature_selection, swarm_quality, paper, gallery):
        module.main()
    for timed in (overhead, scale, parallel):
        timed.main()
    print(f"All of it took {(time.monotonic() - start) / 60:.0f} minutes.")
