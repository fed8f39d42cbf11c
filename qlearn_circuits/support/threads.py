"""Linear algebra on one thread, for loops of many small products."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@cache
def _controller() -> ThreadpoolController:
    importlib.import_module("scipy.linalg")  # only a library that is loaded can be limited
    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """A ``with`` block or a decorator, inside which BLAS starts no threads.

    NumPy and SciPy each keep threads that spin while they wait. On a busy machine that made the
    solvers twenty times slower than one thread.
    """
    with _controller().limit(limits=1, user_api="blas"):
        yield
