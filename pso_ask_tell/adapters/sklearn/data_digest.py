"""Tells one table from another, also across versions of Python."""

from typing import Any, Self

import joblib

from pso_ask_tell._fingerprints import Unportable
from pso_ask_tell.adapters.sklearn import private


class DataDigest(Unportable):
    """joblib's hash follows the default pickle protocol, which was 4 before Python 3.14."""

    _data: Any

    @classmethod
    def of(cls, data: Any) -> Self:
        digest = cls(joblib.hash(data))
        digest._data = data
        return digest

    def may_have_been(self, saved: str | None) -> bool:
        return saved == private.Protocol4Hasher().hash(self._data)
