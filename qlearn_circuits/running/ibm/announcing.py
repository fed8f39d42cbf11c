"""What a user must be told around a job, whether or not anyone watches its progress."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...support.interrupts import raising_interrupts
from .service import JobError

Announce = Callable[[str], None]


def to_stderr(line: str) -> None:
    print(line, file=sys.stderr)


@contextmanager
def recoverable(path: Path, announce: Announce) -> Iterator[None]:
    """However the work inside is cut short, say where the job's record is."""
    way_back = f"the record is {path}; go on with qlearn fetch or Job(path).fetch()"
    try:
        with raising_interrupts():
            yield
    except KeyboardInterrupt:
        announce(f"interrupted, and the job is not cancelled: {way_back}")
        raise
    except (JobError, TimeoutError) as error:
        raise type(error)(f"{error}; {way_back}") from None
