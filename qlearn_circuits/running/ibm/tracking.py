"""Find a record's job at IBM by its tag, and leave no second copy of it running."""

import contextlib
from typing import Any

from .record import Record, State
from .service import JobError, asking, redacted

PENDING = ("queued", "running")
UNFINISHED = (*PENDING, "unknown")
"""The states in which a job may still spend time, and so is worth cancelling."""

_STATES: dict[str, State] = {
    "DONE": "done",
    "RUNNING": "running",
    "QUEUED": "queued",
    "INITIALIZING": "queued",
    "VALIDATING": "queued",
    "ERROR": "failed",
    "CANCELLED - RAN TOO LONG": "failed",
    "CANCELLED": "cancelled",
}
"""The client's states. It passes on any other word of IBM's as it comes."""
_MOST_WORTH_KEEPING = ("done", "running", "queued", "unknown", "failed", "cancelled")


def locate(service: Any, record: Record) -> Any:
    """The client's job for ``record``, or None. Brings the record up to date.

    The client repeats a request that got a server error, so a submission can arrive twice. The
    copy that is furthest on, and then the oldest, is kept: every process will choose the same.
    """
    copies = _copies(service, record)
    if not copies:
        record.state = "not found"
        return None
    with asking("read the job's state", service):
        words = {name: str(job.status()) for name, job in copies.items()}
        states = {name: _STATES.get(word, "unknown") for name, word in words.items()}
        order = _MOST_WORTH_KEEPING
        kept, *others = sorted(
            copies, key=lambda name: (order.index(states[name]), copies[name].creation_date, name)
        )
        error = None
        if states[kept] in ("failed", "unknown"):
            error = copies[kept].error_message() or words[kept].lower()
    for name in others:
        if states[name] in UNFINISHED:
            # If this fails, the copy is reported as it stands, and the next look tries again.
            with contextlib.suppress(JobError), asking("cancel a duplicate", service):
                copies[name].cancel()
                states[name] = "cancelled"
    record.job_id, record.state = kept, states[kept]
    record.error = error and redacted(error, service)
    record.duplicates = {name: states[name] for name in others}
    return copies[kept]


def _copies(service: Any, record: Record) -> dict[str, Any]:
    """By tag, and by the ids that are known, as a listing can lag or fail and tags be edited."""
    known = [record.job_id, *record.duplicates] if record.job_id else []
    copies = {}
    try:
        with asking("look for the job", service):
            tagged = service.jobs(limit=None, job_tags=[record.tag], instance=record.instance)
            copies = {job.job_id(): job for job in tagged if record.tag in (job.tags or ())}
    except JobError:
        if not known:
            raise
    for name in [name for name in known if name not in copies]:
        try:
            with asking(f"look up the job {name}", service):
                copies[name] = service.job(name)
        except JobError:
            if name == record.job_id:  # only a duplicate may be missed
                raise
    return copies
