"""Parameters, choices and swarm parts as JSON. Only the classes listed here are ever built.

Other JSON tools turn 1.0 into 1 and round long integers, so such numbers are tagged text.
"""

import json
import math
import os
from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from pso_ask_tell import _fingerprints
from pso_ask_tell._types import Floats
from pso_ask_tell.space.parameters import Bool, Categorical, Float, Int, Ordered, Parameter
from pso_ask_tell.space.space import Space
from pso_ask_tell.swarm import (
    boundaries,
    factors,
    inertia,
    mutations,
    neighbourhoods,
    restarts,
    rules,
    speed_limits,
)
from pso_ask_tell.swarm.dynamics import Dynamics

_SHORT = 10**15  # every JSON tool writes smaller integers back digit for digit

_CLASSES: dict[str, Any] = {
    cls.__name__: cls
    for cls in (
        *(Float, Int, Dynamics, factors.Uniform, factors.Normal),
        *(rules.InertiaRule, rules.OriginalRule, rules.ConstrictionRule),
        *(rules.SymmetricRule, rules.BinaryRule, rules.DifferentialRule),
        *(
            neighbourhoods.GlobalBest,
            neighbourhoods.Ring,
            neighbourhoods.SelfOnly,
            neighbourhoods.Elite,
        ),
        *(inertia.ConstantInertia, inertia.LinearInertia, inertia.AdaptiveInertia),
        *(speed_limits.ConstantLimit, speed_limits.DecayingLimit),
        *(boundaries.Clip, boundaries.Reflect, boundaries.Redraw),
        *(mutations.NoMutation, mutations.GaussianKick),
        *(restarts.NoRestart, restarts.RestartOnStagnation),
    )
}


class LiveObjectError(ValueError):
    """The file names an object that it cannot hold."""


def _by_name(value: Any) -> Any:
    return {"object": getattr(value, "__qualname__", type(value).__qualname__)}


def dump(value: Any, otherwise: Callable[[Any], Any] = _by_name) -> Any:
    """Plain data stands for itself. Anything else is `{tag: content}`."""
    if isinstance(value, np.generic) and isinstance(value.item(), bool | int | float | str):
        value = value.item()
    kind = type(value)
    if kind is float and (value.is_integer() or not math.isfinite(value)):
        return {"float": repr(value)}
    if kind is int and abs(value) >= _SHORT:
        return {"int": repr(value)}
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is list:
        return [dump(item, otherwise) for item in value]
    if kind is tuple:
        return {"tuple": dump(list(value), otherwise)}
    if kind is dict:
        return {"dict": [dump(list(pair), otherwise) for pair in value.items()]}
    if _CLASSES.get(kind.__name__) is kind:
        content = {f.name: dump(getattr(value, f.name), otherwise) for f in fields(value)}
        return {kind.__name__: content}
    return otherwise(value)


def dump_data(value: Any) -> Any:
    """For what users only read back: it always loads, an array as a list, an object as text."""
    return dump(value, _as_data)


def _as_data(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return {"path": os.fsdecode(value)}
    if isinstance(value, Mapping):
        return dump_data(dict(value))
    if hasattr(value, "shape") and hasattr(value, "tolist") and not isinstance(value, np.generic):
        return dump_data(value.tolist())
    return repr(value)


def dump_number(number: float) -> Any:
    """For a number that will be read as a float, however it is written."""
    return int(number) if number.is_integer() and abs(number) < _SHORT else dump(number)


def dump_row(row: Floats) -> list[Any]:
    return [None if math.isnan(code) else dump_number(code) for code in row.tolist()]


def load_row(data: list[Any]) -> Floats:
    return np.array(load(data), float)


_BUILDERS: dict[str, Any] = {"float": float, "int": int, "path": Path, "tuple": tuple, "dict": dict}


def load(data: Any) -> Any:
    if isinstance(data, list):
        return [load(item) for item in data]
    if not isinstance(data, dict):
        return data
    ((tag, content),) = data.items()
    if tag == "object":
        raise LiveObjectError(content)
    if tag in _BUILDERS:
        return _BUILDERS[tag](load(content))
    return _CLASSES[tag](**{name: load(item) for name, item in content.items()})


def load_dynamics(data: Any) -> Any:
    try:
        return load(data)
    except LiveObjectError as error:
        raise LiveObjectError(
            f"This optimizer flew with your own {error}, which a file cannot hold. "
            "Pass it again: Optimizer.load(path, dynamics=dynamics)."
        ) from None


def dump_space(space: Mapping[str, Parameter]) -> list[Any]:
    return [[name, _dump_parameter(parameter)] for name, parameter in space.items()]


def load_space(data: list[Any], given: Space, python: str | None) -> Space:
    """Rebuild a space, taking from `given` the choices that are live objects."""
    return Space({name: _load_parameter(name, item, given, python) for name, item in data})


def _dump_parameter(parameter: Parameter) -> Any:
    if not isinstance(parameter, Categorical):
        return dump(parameter)
    content = {"choices": dump(list(parameter.choices)), "when": dump(parameter.when)}
    if parameter.weights:
        content["weights"] = list(map(dump_number, parameter.weights))
    if any(parameter.fingerprints):
        content["fingerprints"] = [known and str(known) for known in parameter.fingerprints]
    kind = next(kind for kind in (Bool, Ordered, Categorical) if isinstance(parameter, kind))
    return {kind.__name__: content}


def _load_parameter(name: str, data: Any, given: Space, python: str | None) -> Any:
    ((tag, content),) = data.items()
    mine = given.get(name)
    if isinstance(mine, Categorical) and not _has_choices(mine, content, python):
        raise LiveObjectError(
            f"{name!r} was saved with other choices than {mine}, or with these in another order. "
            "Pass the original choices."
        )
    try:
        ours = _dump_parameter(mine).get(tag) if isinstance(mine, Categorical) else None
        if mine is not None and ours and ours.get("weights") == content.get("weights"):
            return mine if ours["when"] == content["when"] else mine.given(load(content["when"]))
        if mine is not None and _dump_parameter(mine) == data:
            return mine
        if tag == "Bool":
            return Bool(when=load(content["when"]))
        if tag in ("Categorical", "Ordered"):
            choices = mine.choices if isinstance(mine, Categorical) else load(content["choices"])
            return (Ordered if tag == "Ordered" else Categorical)(
                choices, weights=load(content.get("weights")), when=load(content["when"])
            )
        return load(data)
    except LiveObjectError as error:
        raise LiveObjectError(
            f"Parameter {name!r} involves a {error} object, which a file cannot hold. "
            "Pass the original space: Optimizer.load(path, space=space)."
        ) from None


def _has_choices(parameter: Categorical, saved: dict[str, Any], python: str | None) -> bool:
    # As text, since 1 == True. Version 1 has no fingerprints.
    ours, theirs = dump(list(parameter.choices)), saved.get("choices")
    pairs = zip(saved.get("fingerprints", ()), parameter.fingerprints, strict=False)
    return json.dumps(ours, sort_keys=True) == json.dumps(theirs, sort_keys=True) and all(
        _fingerprints.agree(old, new, python) for old, new in pairs
    )
