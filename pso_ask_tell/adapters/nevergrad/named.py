"""A parametrization's parts by the names that its user gave them, which priors are matched to."""

from contextlib import suppress
from typing import Any

from nevergrad.parametrization import container, core

from pso_ask_tell.adapters.nevergrad.translation import Translation
from pso_ask_tell.prior.prior import Point


class NamedParts:
    """The keys of a `Dict`, or the keywords of an `Instrumentation`."""

    def __init__(self, root: core.Parameter, translation: Translation) -> None:
        self._scratch, self._translation = root.copy(), translation
        holder: Any = self._scratch
        self._path = ""
        if isinstance(holder, container.Instrumentation):
            holder, self._path = holder[1], "/1"
        self.parts = dict(holder.items()) if isinstance(holder, container.Dict) else {}

    def candidate(self, point: Point) -> tuple[core.Parameter, tuple[str, ...]]:
        """A candidate, good until the next call, with the values that fit; and their paths."""
        paths = []
        for name in point.keys() & self.parts.keys():
            with suppress(ValueError, TypeError, RuntimeError):
                self.parts[name].value = point[name]
                paths += [f"{self._path}/{name!r}{after}" for after in "[/"]
        return self._scratch, tuple(paths)

    def params(self, point: Point) -> Point:
        """The values that fit, as the core's parameters."""
        candidate, paths = self.candidate(point)
        params = self._translation.read(candidate, clip=False)
        return {name: value for name, value in params.items() if name.startswith(paths)}
