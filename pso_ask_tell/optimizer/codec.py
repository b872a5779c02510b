"""Parameters, choices and swarm parts as JSON. Only the classes listed here are ever built."""

import math
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import numpy as np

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


def dump(value: Any) -> Any:
    """Plain data stands for itself. Anything else is `{tag: content}`."""
    if isinstance(value, np.generic) and isinstance(value.item(), bool | int | float | str):
        value = value.item()
    kind = type(value)
    if kind is float and not math.isfinite(value):
        return {"float": repr(value)}
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is list:
        return [dump(item) for item in value]
    if kind is tuple:
        return {"tuple": dump(list(value))}
    if kind is dict:
        return {"dict": [[dump(key), dump(item)] for key, item in value.items()]}
    if _CLASSES.get(kind.__name__) is kind:
        return {kind.__name__: {f.name: dump(getattr(value, f.name)) for f in fields(value)}}
    return {"object": getattr(value, "__qualname__", kind.__qualname__)}


def load(data: Any) -> Any:
    if isinstance(data, list):
        return [load(item) for item in data]
    if not isinstance(data, dict):
        return data
    ((tag, content),) = data.items()
    if tag == "object":
        raise LiveObjectError(content)
    if tag == "float":
        return float(content)
    if tag in ("tuple", "dict"):
        return (tuple if tag == "tuple" else dict)(load(content))
    return _CLASSES[tag](**{name: load(item) for name, item in content.items()})


def dump_space(space: Mapping[str, Parameter]) -> list[Any]:
    return [[name, _dump_parameter(parameter)] for name, parameter in space.items()]


def load_space(data: list[Any], given: Space) -> Space:
    """Rebuild a space, taking from `given` the choices that are live objects."""
    return Space({name: _load_parameter(name, item, given) for name, item in data})


def _dump_parameter(parameter: Parameter) -> Any:
    if not isinstance(parameter, Categorical):
        return dump(parameter)
    content = {"choices": dump(list(parameter.choices)), "when": dump(parameter.when)}
    kind = next(kind for kind in (Bool, Ordered, Categorical) if isinstance(parameter, kind))
    return {kind.__name__: content}


def _load_parameter(name: str, data: Any, given: Space) -> Any:
    ((tag, content),) = data.items()
    mine = given.get(name)
    if isinstance(mine, Categorical) and dump(list(mine.choices)) != content.get("choices"):
        raise LiveObjectError(
            f"{name!r} was saved with other choices than {mine}. Pass the original space."
        )
    if mine is not None and _dump_parameter(mine) == data:
        return mine
    try:
        if tag == "Bool":
            return Bool(when=load(content["when"]))
        if tag in ("Categorical", "Ordered"):
            choices = mine.choices if isinstance(mine, Categorical) else load(content["choices"])
            return (Ordered if tag == "Ordered" else Categorical)(
                choices, when=load(content["when"])
            )
        return load(data)
    except LiveObjectError as error:
        raise LiveObjectError(
            f"Parameter {name!r} involves a {error} object, which a file cannot hold. "
            "Pass the original space: Optimizer.load(path, space=space)."
        ) from None
