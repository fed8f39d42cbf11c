"""Find a record's job at IBM by its tag, and leave no second copy of it running."""

import contextlib
from typing import Any

from .record import Record, State
from .service import JobError, asking, redacted

PENDING = ("queued", "running")

_STATES: dict[str, State] = {
    "DONE": "done",
    "RUNNING": "running",
    "QUEUED": "queued",
    "ERROR": "failed",
    "CANCELLED": "cancelled",
}
"""The client's states, the one most worth keeping first."""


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
        states = {name: _STATES.get(job.status(), "queued") for name, job in copies.items()}
        order = list(_STATES.values())
        kept, *others = sorted(
            copies, key=lambda name: (order.index(states[name]), copies[name].creation_date, name)
        )
        error = copies[kept].error_message() if states[kept] == "failed" else None
    for name in others:
        if states[name] in PENDING:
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
