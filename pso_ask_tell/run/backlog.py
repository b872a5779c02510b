"""What a run knows about the candidates that it has not told yet."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

from pso_ask_tell.optimizer import codec
from pso_ask_tell.run.evaluator import Result

_SUSPICIOUS = 2  # one crash may be anyone's doing, or come from outside


@dataclass
class Backlog:
    results: dict[int, dict[int, Result]] = field(default_factory=dict)
    """The finished jobs, by candidate and part."""
    running: set[int] = field(default_factory=set)
    """The candidates with a job under way. In a file at rest, those that a crash cut short."""
    crashes: Counter[int] = field(default_factory=Counter)

    def count_crash(self) -> int | None:
        """Hold a crash against the running candidates. Return the one to blame, if that is sure."""
        witnesses, self.running = list(self.running), set()
        self.crashes.update(witnesses)
        return witnesses[0] if len(witnesses) == 1 and self.is_suspect(witnesses[0]) else None

    def is_suspect(self, number: int) -> bool:
        """Whether it should run alone, so that the next crash shows if it is the cause."""
        return self.crashes[number] >= _SUSPICIOUS

    def forget(self, number: int) -> None:
        self.results.pop(number, None)
        self.crashes.pop(number, None)
        self.running.discard(number)

    def to_json(self) -> dict[str, Any]:
        return {
            "results": codec.dump_data(self.results),
            "running": sorted(self.running),
            "crashes": codec.dump(dict(self.crashes)),
        }

    @classmethod
    def from_json(cls, data: Any) -> Self:
        crashes = Counter(codec.load(data["crashes"]))
        return cls(codec.load(data["results"]), set(data["running"]), crashes)
