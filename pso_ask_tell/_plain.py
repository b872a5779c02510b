"""Plain data: numbers, text and None, and the built-in containers."""

from typing import Any

import numpy as np


def is_plain(value: Any) -> bool:
    """Whether a JSON file can hold all of `value`."""
    if type(value) is dict:
        return all(map(is_plain, value.items()))
    if type(value) in (list, tuple):
        return all(map(is_plain, value))
    item = value.item() if isinstance(value, np.generic) else value
    return item is None or type(item) in (bool, int, float, str)


def copied(value: Any) -> Any:
    """A copy of the containers in `value`, around the very same other objects."""
    kind = type(value)
    if kind is dict:
        return {key: copied(item) for key, item in value.items()}
    return kind(map(copied, value)) if kind in (list, tuple, set) else value
