"""How many candidates are open at a time, and when their results are told."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Window:
    """Tells each result as it comes, so that no worker waits, but timing shapes the search."""

    size: int

    def due(self, opened: list[int], finished: list[int]) -> list[int]:
        """The candidates to tell before the next ask."""
        return finished

    def due_at_exit(self, finished: list[int]) -> list[int]:
        """Those that can be told with no ask to follow, without changing a resumed search."""
        return finished


class OrderedWindow(Window):
    """Asks for candidate k when exactly those up to k − size are told. Timing changes nothing."""

    def due(self, opened: list[int], finished: list[int]) -> list[int]:
        return [number for number in opened[:1] if number in finished]

    def due_at_exit(self, finished: list[int]) -> list[int]:
        return []
