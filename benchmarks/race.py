"""Compare tuners by what they spend: trials, epochs or seconds of training.

    python -m benchmarks.race run  WHO[,WHO] SUITE[,SUITE] [SEEDS]   record curves
    python -m benchmarks.race show WHO[,WHO] PEER[,PEER] SUITE[,SUITE]

WHO is a name from tuners.py, and SUITE one from suites.py. A recording replaces the one in curves/.
"""

import sys
from functools import partial

from benchmarks import measure
from benchmarks.suites import SUITES


def record(who, name, seeds=None):
    suite = SUITES[name]
    if not suite.is_available:
        print(f"Skipping {name}: set YAHPO_DATA, as benchmarks/tasks/yahpo.py explains.")
        return
    run = partial(suite.protocol, who)
    measure.store(who, name, measure.runs(run, suite.tasks, seeds or suite.seeds))


def main(verb, whos, *rest):
    if verb == "show":
        measure.show(whos.split(","), rest[0].split(","), rest[1].split(","))
        return
    for who in whos.split(","):
        for suite in rest[0].split(","):
            record(who, suite, *map(int, rest[1:]))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 3 else sys.exit(__doc__)
