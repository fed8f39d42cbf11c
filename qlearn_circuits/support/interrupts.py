"""Who sees Ctrl-C. Python only notices it between its own steps, and an Aer run is a single one."""

import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any


def stopping_at_once() -> AbstractContextManager[None]:
    """Inside the block, Ctrl-C ends the process at once, whatever it is doing."""
    return _replaced(signal.default_int_handler, signal.SIG_DFL)


def raising_interrupts() -> AbstractContextManager[None]:
    """Inside the block, Ctrl-C raises ``KeyboardInterrupt``: for work that has to tidy up."""
    return _replaced(signal.SIG_DFL, signal.default_int_handler)


@contextmanager
def _replaced(old: Any, new: Any) -> Iterator[None]:
    """Any other handler is the caller's own choice, and stays."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not old:
        yield
        return
    signal.signal(signal.SIGINT, new)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, old)
