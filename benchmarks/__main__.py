"""Rerun every published figure: `python -m benchmarks`. It takes about 70 minutes on two cores.

The peers' curves are kept in curves/, and each module's docstring says how to record them again.
"""

from benchmarks import (
    chart,
    feature_selection,
    measure,
    overhead,
    paper,
    race,
    sklearn_search,
    swarm_quality,
)

TUNED_ON = ["live", "tab", "bbob5", "mixint10", "long10", "parallel8", "conditional"]
OTHER_GOALS = ["pareto_tab", "pareto_math", "constrained"]
HELD_OUT = ["new_live", "new_tab", "short", "sparse20", "sparse50", "noisy", "boolean"]
HELD_OUT += ["fresh_live", "fresh_tab", "fresh_bbob5", "fresh_mixint10"]
VARIANTS = ["ours-ng", "no-guide", "random-moves", "u01-factors"]

if __name__ == "__main__":
    for suite in TUNED_ON + OTHER_GOALS + HELD_OUT:
        race.record("ours", suite)
    for who in VARIANTS:
        for suite in ("tab", "bbob5", "mixint10"):
            race.record(who, suite)
    peers = ["tpe", "gp", "cma", "ngopt", "nsga2", "random"]
    measure.show(["ours"], peers, TUNED_ON + OTHER_GOALS + HELD_OUT)
    measure.show(VARIANTS, ["tpe"], TUNED_ON)
    chart.main()
    for module in (sklearn_search, feature_selection, swarm_quality, paper, overhead):
        module.main()
