"""Digests that tell live objects apart, and are the same for equal objects in another process.

Saved files hold them, so a change here is a change of format.
"""

import copyreg
import hashlib
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import is_dataclass
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_MAX_DEPTH = 40
_SCALARS = (type(None), bool, int, float, complex, str, bytes)
_FOLLOWED_GLOBALS = (*_SCALARS, tuple, list, dict, set, frozenset, np.ndarray, np.generic)

PYTHON = sys.implementation.cache_tag


class Unportable(str):
    """A digest that another version of Python makes differently, as one of bytecode."""

    def may_have_been(self, saved: str | None) -> bool:
        return saved is not None


def agree(saved: str | None, given: str | None, saved_by: str | None) -> bool:
    """`saved_by` is the `PYTHON` that made `saved`, if that is known."""
    if saved == given or saved_by == PYTHON:
        return saved == given
    return isinstance(given, Unportable) and given.may_have_been(saved)


def of_behaviour(value: object) -> str:
    """Changes with all that `value` holds, the code of the user's own functions included."""
    return _Behaviour().fingerprint(value)


def of_choice(value: object) -> str:
    """Says which choice this is. Training a model or editing a named function leaves it alone."""
    return _Choice().fingerprint(value)


class _Behaviour:
    def __init__(self) -> None:
        # Holding each object keeps its address from being used again.
        self._known: dict[int, tuple[object, str]] = {}
        self._has_bytecode = False

    def fingerprint(self, value: object) -> str:
        digest = self.digest([value])  # a bare string, perhaps a secret, would be shown as it is
        return Unportable(digest) if self._has_bytecode else digest

    def digest(self, value: object, depth: int = 0) -> str:
        if type(value) in _SCALARS:
            return repr(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, "cycle"
            parts = [type(value).__name__]
            if depth < _MAX_DEPTH:
                with suppress(Exception):  # such as a lock or a connection: its type must do
                    parts += [self.digest(part, depth + 1) for part in self._parts(value)]
            if isinstance(value, set | frozenset) or type(value) is dict:
                parts.sort()
            self._known[id(value)] = value, hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> Any:
        if type(value) in (tuple, list) or isinstance(value, set | frozenset):
            return value
        if type(value) is dict:
            return value.items()
        if isinstance(value, np.ndarray | np.generic):
            if value.dtype.hasobject:
                return value.shape, value.tolist()
            return value.shape, str(value.dtype), hashlib.sha256(value.tobytes()).digest()
        if isinstance(value, ModuleType):
            return [value.__name__]
        if isinstance(value, type):
            return [value.__qualname__]
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, CodeType):
            self._has_bytecode = True
            return value.co_code, value.co_consts, value.co_names
        if hasattr(value, "get_params"):
            return self._estimator(value)
        return self._object(value)

    def _function(self, function: FunctionType) -> Any:
        if _is_importable(function) and _is_installed(function):
            return [function.__qualname__]
        used = {
            name: value
            for name in _names(function.__code__)
            if isinstance(value := function.__globals__.get(name), _FOLLOWED_GLOBALS)
            or isinstance(value, FunctionType)
            or hasattr(value, "get_params")
        }
        return (
            function.__code__,
            function.__defaults__,
            function.__kwdefaults__,
            [cell.cell_contents for cell in function.__closure__ or ()],
            {} if _is_installed(function) else used,
        )

    def _estimator(self, estimator: Any) -> Any:
        fitted = {name: value for name, value in vars(estimator).items() if name.endswith("_")}
        return estimator.get_params(deep=False), fitted

    def _object(self, value: Any) -> Any:
        """What pickling would keep of it."""
        reduce = copyreg.dispatch_table.get(type(value))
        recipe = reduce(value) if reduce else value.__reduce_ex__(4)
        if isinstance(recipe, str):
            return [recipe]
        return [list(part) if isinstance(part, Iterator) else part for part in recipe[1:]]


class _Choice(_Behaviour):
    def _function(self, function: FunctionType) -> Any:
        return [function.__qualname__] if _is_importable(function) else super()._function(function)

    def _estimator(self, estimator: Any) -> Any:
        return [estimator.get_params(deep=False)]

    def _object(self, value: Any) -> Any:
        # A network's `repr` gives its layers, and leaves out the weights drawn at random.
        text = repr(value)
        is_telling = not (is_dataclass(value) or " at 0x" in text or "..." in text)
        return [text] if is_telling else super()._object(value)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_importable(function: FunctionType) -> bool:
    return "<" not in function.__qualname__


def _is_installed(function: FunctionType) -> bool:
    """Whether a library defines it. Its code and caches may change without the user's doing."""
    path = getattr(sys.modules.get(function.__module__), "__file__", None) or ""
    return path.startswith(sysconfig.get_path("stdlib")) or "-packages" in path
