"""Where in a `Data` parameter's stack of layers the search reads and sets its numbers.

The search follows the layers up from the raw data for as long as a range, on a linear or a log
scale, still describes their output. That is usually to the top, so it works on the user's own
values. The layers above that point are *skipped*: they are only ever applied forwards.
"""

from typing import Any, NamedTuple

import numpy as np
from nevergrad.parametrization import _datalayers as layers
from nevergrad.parametrization.data import Data

from pso_ask_tell._types import Floats
from pso_ask_tell.space.box import Box

_INSET = 1e-12  # some transforms are infinite at a bound, or round past it


class _Scale(NamedTuple):
    """What is known of a layer's output. On a log scale, `sigma` is that of the logarithm."""

    lower: Any
    upper: Any
    sigma: Any
    is_log: bool = False
    is_uniform: bool = False
    """Whether Nevergrad would sample the whole range."""


def box_of(node: Data) -> tuple[Box, int]:
    """The range to search, and how many layers it skips."""
    scale, operations = _Scale(np.array(-np.inf), np.array(np.inf), node.sigma.value), _stack(node)
    skipped = len(operations)
    for layer in operations:
        with np.errstate(over="ignore"):
            if (following := _after(layer, scale)) is None:
                break
        scale, skipped = following, skipped - 1
    initial = numbers_of(node, skipped)
    lower, upper, sigma = (np.broadcast_to(x, initial.shape).ravel() * 1.0 for x in scale[:3])
    box = Box(
        initial.ravel(),
        lower,
        upper,
        sigma,
        is_log=scale.is_log,
        is_integer=node.integer and not skipped,
        is_uniform=scale.is_uniform,
    )
    return box, skipped


def numbers_of(node: Data, skipped: int) -> Floats:
    value = node.value  # reading it lets the bounds bounce the data back inside
    if skipped:
        value = [node, *_stack(node)][-1 - skipped]._layered_get_value()
    return np.atleast_1d(value)


def set_numbers(node: Data, skipped: int, numbers: Floats) -> None:
    followed = _stack(node)[: -skipped or None]
    n_angles = sum(isinstance(layer, layers.AngleOp) for layer in followed)
    values = numbers.astype(float).reshape(node._value.shape[n_angles:])
    for layer in reversed(followed):
        if isinstance(layer, layers.BoundLayer):
            values = _inside(values, *_bounds(layer))
        if isinstance(layer, layers.Bound):
            values = layer._transform.backward(values)
        elif isinstance(layer, layers.ForwardableOperation):
            values = layer.backward(values)
        elif isinstance(layer, layers.AngleOp):
            values = np.stack([np.cos(values), np.sin(values)])
    del node.value
    node._layered_set_value(np.asarray(values))


def _stack(node: Data) -> list[Any]:
    """The layers that change a value, from the data up. Those above them only cast it."""
    return [layer for layer in node._layers if layer._LAYER_LEVEL is layers.Operation._LAYER_LEVEL]


def _after(layer: Any, scale: _Scale) -> _Scale | None:
    """The scale of the layer's output, or None if no range describes it."""
    if isinstance(layer, layers.BoundLayer):
        return _bounded(layer, scale)
    if isinstance(layer, layers.AngleOp):
        return _Scale(-np.pi, np.pi, np.pi / 3)
    is_linear = not scale.is_log
    if isinstance(layer, layers.Add) and is_linear:
        stretch = 1
    elif isinstance(layer, layers.Multiply) and is_linear and np.all(layer._mult):
        stretch = np.abs(layer._mult)
    elif isinstance(layer, layers.Multiply) and np.all(layer._mult > 0):
        stretch = 1
    elif isinstance(layer, layers.Exponent) and is_linear and layer._base != 1:
        stretch, scale = abs(np.log(layer._base)), scale._replace(is_log=True)
    else:
        return None
    ends = layer.forward(scale.lower), layer.forward(scale.upper)
    return scale._replace(
        lower=np.minimum(*ends), upper=np.maximum(*ends), sigma=scale.sigma * stretch
    )


def _bounded(layer: layers.BoundLayer, scale: _Scale) -> _Scale | None:
    lower, upper = _bounds(layer)
    is_uniform = scale.is_uniform or layer.uniform_sampling
    folds_the_line = isinstance(layer, layers.Modulo) or (
        isinstance(layer, layers.Bound) and layer._method not in ("bouncing", "clipping")
    )
    if not folds_the_line:
        lower, upper = np.maximum(scale.lower, lower), np.minimum(scale.upper, upper)
        return scale._replace(lower=lower, upper=upper, is_uniform=is_uniform)
    if np.isfinite(scale.lower).any() or np.isfinite(scale.upper).any():
        return None
    return _Scale(lower, upper, upper - lower, is_uniform=is_uniform)


def _bounds(layer: layers.BoundLayer) -> tuple[Floats, Floats]:
    lower, upper = layer.bounds
    return (
        np.asarray(-np.inf if lower is None else lower, float),
        np.asarray(np.inf if upper is None else upper, float),
    )


def _inside(values: Floats, lower: Floats, upper: Floats) -> Floats:
    sizes = (np.nan_to_num(np.abs(bound), posinf=0) + 1 for bound in (lower, upper))
    below, above = (_INSET * np.minimum(size, upper - lower) for size in sizes)
    return values.clip(np.nextafter(lower + below, upper), np.nextafter(upper - above, lower))
