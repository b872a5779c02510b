"""A Nevergrad parametrization as a space, and its candidates as points of that space."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from nevergrad.parametrization import choice, container, core, data

from pso_ask_tell.adapters.nevergrad import layers
from pso_ask_tell.space.box import Box
from pso_ask_tell.space.parameters import Categorical, Ordered, Parameter

_When = dict[str, int] | None


class Translation:
    def __init__(self, root: core.Parameter) -> None:
        self._choices: dict[str, Parameter] = {}
        self.boxes: dict[str, Box] = {}
        self._skipped: dict[str, int] = {}
        self._names: dict[str, list[str]] = {}
        self._whens: dict[str, _When] = {}
        for path, node, when in _walk(root):
            if isinstance(node, choice.BaseChoice):
                is_ordered = isinstance(node, choice.TransitionChoice) and node._ref is None
                self._choices[path] = (Ordered if is_ordered else Categorical)(range(len(node)))
                size = node._repetitions or 1
            else:
                self.boxes[path], self._skipped[path] = layers.box_of(node)
                size = self.boxes[path].initial.size
            self._names[path] = [_name(path, index) for index in range(size)]
            self._whens[path] = when

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The first release searched every number above all its layers.
        self.__dict__.update({"_skipped": dict.fromkeys(state["boxes"], 0)} | state)

    def space(self) -> dict[str, Parameter]:
        space: dict[str, Parameter] = {}
        for path, names in self._names.items():
            box = self.boxes.get(path)
            parameters = box.parameters() if box else [self._choices[path]] * len(names)
            space |= {n: p.given(self._whens[path]) for n, p in zip(names, parameters, strict=True)}
        return space

    def initial_numbers(self) -> dict[str, float]:
        """The initial values of the numbers that are always active."""
        return {
            name: value
            for path, box in self.boxes.items()
            if self._whens[path] is None
            for name, value in zip(self._names[path], box.nearest(box.initial), strict=True)
        }

    def write(self, params: Mapping[str, Any], child: core.Parameter) -> None:
        for path, node, _ in _walk(child):
            if self._names[path][0] in params:
                values = np.array([params[name] for name in self._names[path]])
                if isinstance(node, choice.BaseChoice):
                    node.indices.value = values
                else:
                    layers.set_numbers(node, self._skipped[path], values)

    def read(self, candidate: core.Parameter, *, clip: bool = True) -> dict[str, Any]:
        """The candidate as the core's parameters, by default moved into today's ranges."""
        params: dict[str, Any] = {}
        for path, node, _ in _walk(candidate):
            if isinstance(node, choice.BaseChoice):
                values = node.indices.value.tolist()
            else:
                numbers = layers.numbers_of(node, self._skipped[path])
                values = self.boxes[path].nearest(numbers) if clip else numbers.ravel().tolist()
            params.update(zip(self._names[path], values, strict=True))
        return params

    def numbers(self, candidate: core.Parameter) -> dict[str, Any]:
        """The candidate's values for each box, wherever they lie."""
        return {
            path: layers.numbers_of(node, self._skipped[path])
            for path, node, _ in _walk(candidate)
            if path in self.boxes
        }


def _walk(node: Any, path: str = "", when: _When = None) -> Iterator[tuple[str, Any, _When]]:
    """Each choice and each array of numbers, parents first, with the condition that it hangs on."""
    if isinstance(node, choice.BaseChoice):
        yield path, node, when
        for index, option in enumerate(node.choices):
            # An option of a repeated choice is shared by all the repetitions.
            condition = when if node._repetitions else {_name(path, 0): index}
            yield from _walk(option, f"{path}/{index}", condition)
    elif isinstance(node, container.Container):
        for key, content in node._content.items():
            yield from _walk(content, f"{path}/{key!r}", when)
    elif isinstance(node, data.Data):
        if node.dimension:
            yield path, node, when
    elif not isinstance(node, core.Constant):
        raise TypeError(f"SymmetricPSO cannot search a {type(node).__name__}. Use Array or Choice.")


def _name(path: str, index: int) -> str:
    return f"{path}[{index}]"
