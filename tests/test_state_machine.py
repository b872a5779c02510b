"""Random spaces, driven through random calls beside a twin that is saved and loaded."""

import math
import pickle
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from pso_ask_tell import (
    Bool,
    Categorical,
    Dynamics,
    Float,
    Int,
    Optimizer,
    Ordered,
    RestartOnStagnation,
    Ring,
)

CHOICES = st.lists(
    st.sampled_from([None, 1, True, 1.5, "a", (1, 2), {"k": 1}]), min_size=1, max_size=4
)
PARAMETERS = st.one_of(
    st.builds(lambda low, width: Float(low, low + width), st.floats(-1e6, 1e6), st.floats(0, 1e6)),
    st.builds(
        lambda low, ratio: Float(low, low * ratio, log=True), st.floats(1e-9, 1), st.floats(1, 1e9)
    ),
    st.builds(lambda step: Float(-0.3, 0.7, step=step), st.sampled_from([0.1, 0.25, 1 / 3])),
    st.builds(
        lambda low, width, step: Int(low, low + width, step=step),
        st.integers(-9, 9),
        st.integers(0, 9),
        st.integers(1, 3),
    ),
    st.builds(lambda high: Int(1, high, log=True), st.integers(1, 1000)),
    st.builds(Categorical, CHOICES),
    st.builds(Ordered, CHOICES),
)
VALUES = st.one_of(st.floats(), st.floats(-1, 1), st.sampled_from([0, 1e300, 1e-300]))


def is_allowed(parameter, value):
    if isinstance(parameter, Categorical):
        return repr(value) in map(repr, parameter.choices)
    steps = (value - parameter.low) / (parameter.step or math.inf)
    kind = int if isinstance(parameter, Int) else float
    return (
        type(value) is kind
        and parameter.low <= value <= parameter.high
        and abs(steps - round(steps)) < 1e-9
    )


class Search(RuleBasedStateMachine):
    @initialize(
        always=st.lists(PARAMETERS, min_size=1, max_size=3),
        branch=st.lists(PARAMETERS, max_size=2),
        guide=st.booleans(),
        n_particles=st.integers(1, 5),
        dynamics=st.sampled_from(
            [None, Dynamics(neighbourhood=Ring(), restart=RestartOnStagnation(2))]
        ),
        direction=st.sampled_from(["minimize", "maximize"]),
    )
    def start(self, always, branch, **options):
        self.space = {f"p{i}": parameter for i, parameter in enumerate(always)}
        if branch:
            self.space["on"] = Bool()
            self.space |= {
                f"q{i}": parameter.given({"on": True}) for i, parameter in enumerate(branch)
            }
        self.unbroken = Optimizer(self.space, seed=0, **options)
        self.resumed = pickle.loads(pickle.dumps(self.unbroken))
        self.pending, self.told, self.queued = [], [], 0

    @rule(count=st.integers(1, 3))
    def ask(self, count):
        for _ in range(count):
            may_repeat = self.queued or self.unbroken.is_exhausted
            self.queued = max(self.queued - 1, 0)
            candidate = self.unbroken.ask()
            params = candidate.params
            assert repr(self.resumed.ask()) == repr(candidate)
            assert list(params) == [
                name for name in self.space if params.get("on") or name[0] != "q"
            ]
            assert all(is_allowed(self.space[name], value) for name, value in params.items())
            known = [repr(c.params) for c in self.pending] + [repr(p) for p, *_ in self.told]
            assert may_repeat or repr(params) not in known
            self.pending.append(candidate)

    @precondition(lambda self: self.pending)
    @rule(
        place=st.integers(0, 99),
        value=VALUES,
        constraint=st.one_of(st.just(0), VALUES),
        pruned_at=st.sampled_from([None] * 5 + [2]),
    )
    def tell(self, place, value, constraint, pruned_at):
        candidate = self.pending.pop(place % len(self.pending))
        for optimizer in (self.unbroken, self.resumed):
            optimizer.tell(candidate, value, constraints=constraint, pruned_at=pruned_at)
        self.told.append((candidate.params, value, constraint <= 0 and pruned_at is None))

    @rule(values=st.lists(VALUES, min_size=1, max_size=4))
    def run_trials(self, values):
        for value in values:
            self.ask(1)
            self.tell(-1, value, 0, None)

    @precondition(lambda self: self.pending)
    @rule()
    def abandon(self):
        candidate = self.pending.pop(0)
        self.unbroken.abandon(candidate)
        self.resumed.abandon(candidate)

    @rule(seed=st.integers(0, 99), value=st.none() | VALUES)
    def warm_start(self, seed, value):
        params = Optimizer(self.space, seed=seed).ask_batch(2)[1].params
        for optimizer in (self.unbroken, self.resumed):
            optimizer.enqueue(params) if value is None else optimizer.tell(params, value)
        if value is None:
            self.queued += 1
        else:
            self.told.append((params, value, True))

    @rule()
    def save_and_load(self):
        with tempfile.TemporaryDirectory() as folder:
            self.resumed.save(Path(folder) / "search.json")
            self.resumed = Optimizer.load(Path(folder) / "search.json")
        assert repr(self.resumed.trials) == repr(self.unbroken.trials)

    @invariant()
    def the_best_is_the_best_told(self):
        values = [value for _, value, counts in self.told if counts and math.isfinite(value)]
        best = min if self.unbroken.directions == ("minimize",) else max
        assert [t.value for t in self.resumed.pareto_front] == ([best(values)] if values else [])


TestSearch = Search.TestCase
TestSearch.settings = settings(
    max_examples=30, stateful_step_count=25, deadline=None, derandomize=True, database=None
)
