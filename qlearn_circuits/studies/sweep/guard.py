"""A process that kills a worker once the worker's parent has ended, however that ended.

The worker cannot watch for itself: while Aer simulates, none of its Python threads runs.
This file is run as a script, so it imports nothing of the package.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil

_SECONDS_BETWEEN_LOOKS = 0.1


def end_with(parent: int) -> None:
    """In a worker: start its guard. Ctrl-C is left to the parent, whose end is the worker's."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the guard inherits this
    command = [sys.executable, "-P", __file__, str(parent), str(os.getpid())]
    quiet = subprocess.DEVNULL
    subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)


def _alive(process: psutil.Process) -> bool:
    """A process that nobody has waited for yet still has its number, as a zombie."""
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


def _guard(parent_id: int, worker_id: int) -> None:
    worker = psutil.Process(worker_id)
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while _alive(parent) and _alive(worker):
            time.sleep(_SECONDS_BETWEEN_LOOKS)
    with suppress(psutil.NoSuchProcess):
        worker.kill()


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _guard(*map(int, sys.argv[1:]))
