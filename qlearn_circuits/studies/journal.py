"""A file that one process adds lines to, so that a crash costs at most the line being written."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import portalocker

from ..support.checks import within_limit

MAX_FILE_BYTES = 2**30


class Journal:
    """An open file, and what it held when it was opened."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        stream.seek(0)
        self.content = stream.read()

    def keep(self, length: int) -> None:
        """Drop whatever follows the first ``length`` bytes, such as a line that was cut short."""
        if length < len(self.content):
            self._stream.truncate(length)

    def write(self, data: bytes) -> None:
        """Add to the end, and wait until it is on the disk."""
        self._stream.write(data)
        self._stream.flush()
        os.fsync(self._stream.fileno())


@contextmanager
def held(file: Path, writer: str) -> Iterator[Journal]:
    """Open a file, new or old, that no other ``writer`` has open.

    The lock is on a file beside it, because Windows lets nobody else read a locked file. The
    system releases the lock when the process ends, however it ends.
    """
    if file.exists():
        _check_readable(file)
    elif not file.parent.is_dir():
        raise ValueError(f"there is no folder {file.parent} for {file}; create it")
    real = file.resolve()
    lock = portalocker.TemporaryFileLock(real.with_name(f".{real.name}.lock"), timeout=0)
    with ExitStack() as stack:
        try:
            stack.enter_context(lock)
        except portalocker.AlreadyLocked:
            raise ValueError(
                f"another {writer} is writing to {file}; wait for it, or use another file"
            ) from None
        yield Journal(stack.enter_context(file.open("a+b")))


def content_of(file: Path) -> bytes:
    """What a file holds now, even while it is being added to."""
    _check_readable(file)
    return file.read_bytes()


def _check_readable(file: Path) -> None:
    within_limit(f"{file}: bytes", file.stat().st_size, MAX_FILE_BYTES, "is it the right file?")
    if not file.is_file():
        raise ValueError(f"{file} is not a regular file; name another")
