"""Keeps BLAS on one thread while the guide works.

Its matrices are too small to share out, and threads that wait for a core busy with training
make an ask many times slower.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

# The limit is process-wide, and overlapping uses would restore it wrongly.
_LOCK = threading.RLock()

if sys.platform != "win32":
    # A child forked in the middle of another thread's ask would inherit the lock and the limit.
    os.register_at_fork(
        before=_LOCK.acquire, after_in_parent=_LOCK.release, after_in_child=_LOCK.release
    )


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _LOCK, _blas().limit(limits=1):
        yield


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
