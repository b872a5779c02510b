"""Keeps BLAS on one thread while the guide works.

Its matrices are too small to share out, and threads that wait for a core busy with training
make an ask many times slower.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_LOCK = (
    threading.RLock()
)  # the limit is process-wide, and overlapping uses would restore it wrongly


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _LOCK, _blas().limit(limits=1):
        yield


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
