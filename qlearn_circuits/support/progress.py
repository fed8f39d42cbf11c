"""Progress reports from long work, to whoever is listening."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def progress(listener: Listener) -> Iterator[None]:
    """Send one-line reports from the work inside the ``with`` block to ``listener``.

    Args:
        listener: A function of one string, such as ``print``.

    Example:
        >>> reports = []
        >>> with ql.progress(reports.append):
        ...     result = ql.learn(ql.plan(ql.Grover(8)), ql.Grover(8).teacher(5))
        >>> reports[-1]
        'running 3 qubits on Aer as a statevector'
    """
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(message: str) -> None:
    """Say what is being worked on now."""
    if listener := _listener.get():
        listener(message)
