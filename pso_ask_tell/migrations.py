"""Brings what an earlier release stored up to today's form."""

from collections.abc import Callable
from typing import Any


class Format:
    """A chain of migrations. The first turns version 1 into version 2, and so on."""

    def __init__(self, *migrations: Callable[[Any], Any]) -> None:
        self._migrations = migrations
        self.version = len(migrations) + 1

    def check(self, version: object, source: str) -> int:
        if not isinstance(version, int) or version < 1:
            raise ValueError(
                f"{source} was edited or damaged: {version!r} is no format version. "
                "Load an earlier copy."
            )
        if version > self.version:
            raise ValueError(
                f"{source} has format version {version!r}, and this release reads up to version "
                f"{self.version}. Upgrade pso_ask_tell."
            )
        return version

    def upgraded(self, data: Any, version: object, source: str) -> Any:
        for migrate in self._migrations[self.check(version, source) - 1 :]:
            data = migrate(data)
        return data

    def pickled(self, state: dict[str, Any]) -> dict[str, Any]:
        return {**state, "format_version": self.version}

    def unpickled(self, state: Any) -> dict[str, Any]:
        """The first release's pickles carry no version."""
        version = 1
        if isinstance(state, dict):
            state = dict(state)
            version = state.pop("format_version", 1)
        return self.upgraded(state, version, "This pickle")
