"""``Job``: a learner's run on an IBM device, which outlives the process."""

import contextlib
import os
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...compiling.expansion import WORK_CHECK
from ...support.progress import report
from ..results import Result
from . import storage
from .announcing import Announce, recoverable, to_stderr
from .options import patience
from .service import JobError, asking, connect
from .status import Status
from .tracking import PENDING, UNFINISHED, locate

_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 20.0
"""Seconds between looks: a short job is seen at once, and a long queue is not pestered."""


class Job:
    """A submitted job, opened from its record by any process. Nothing here submits again.

    Args:
        record: The file that :func:`submit` wrote.
        service: A ``QiskitRuntimeService``, for an account other than the default one.
        announce: Takes each line that the user should see. By default, standard error.

    Example:
        After ``ql.submit(plan, teacher, "least-busy", record="job.json")``, call
        ``ql.Job("job.json").fetch()``. Without that file there is nothing to open:

        >>> ql.Job("job.json")
        Traceback (most recent call last):
        FileNotFoundError: ...
    """

    def __init__(
        self, record: str | os.PathLike[str], *, service: Any = None, announce: Announce = to_stderr
    ) -> None:
        self.path = Path(record).expanduser().resolve()
        self._record = storage.read(self.path)
        self._service, self._announce = service, announce

    def __repr__(self) -> str:
        return f"Job({str(self.path)!r})"

    @property
    def job_id(self) -> str | None:
        """IBM's name for the job, once it is known."""
        return self._record.job_id

    @property
    def targets(self) -> list[int | None]:
        """The secret of each built-in teacher, in the order of the results."""
        return [circuit.target for circuit in self._record.circuits]

    @property
    def target_names(self) -> list[str | None]:
        """The same, as people write them."""
        return self._named(lambda plan, target: plan.concept_name(target))

    @property
    def answer_names(self) -> list[str | None]:
        """The right answer for each target, where a task asks for something else than it."""
        return self._named(lambda plan, a: plan.task and plan.answer_name(plan.answer(a)))

    def _named(self, name: Callable[[Any, int], str | None]) -> list[str | None]:
        record = self._record
        return [
            None if circuit.target is None else name(record.plan_of(circuit), circuit.target)
            for circuit in record.circuits
        ]

    def status(self, *, refresh: bool = True) -> Status:
        """Ask IBM, unless the counts are saved or ``refresh`` is false."""
        record = self._record
        if refresh and not record.fetched:
            with recoverable(self.path, self._announce):
                self._look()
        return Status.of(record, self.path)

    def fetch(self, timeout: float | None = None) -> list[Result]:
        """Wait for the job, save its counts, and return a result for each teacher.

        After ``timeout`` seconds this raises ``TimeoutError``, and the job goes on.
        """
        self.raw_counts(timeout)
        return self._record.results(str(self.path))

    def raw_counts(self, timeout: float | None = None) -> list[Counter[int]]:
        """As :meth:`fetch`, but just each circuit's shots: the readout, with work qubits above."""
        record, seconds = self._record, patience(timeout)
        if not record.fetched:
            with recoverable(self.path, self._announce):
                job = self._wait(seconds)
                if record.state == "done":
                    self._download(job)
        if not record.fetched:
            raise self._ended()
        return [circuit.shots for circuit in record.circuits]

    def cancel(self) -> Status:
        """Stop the job and any copy of it. The record is kept."""
        record = self._record
        job = None if record.fetched else self._look()
        if record.fetched or record.state == "done":
            raise JobError(f"the job {record.job_id} has finished already; fetch {self.path}")
        if job is None:
            raise self._ended()
        if record.state in UNFINISHED:
            with asking("cancel the job", self._service):
                job.cancel()
            record.state = "cancelled"
            self._save()
        return self.status(refresh=False)

    def _send(self, post: Callable[[], str]) -> None:
        record, failure = self._record, None
        try:
            record.job_id, record.state = post(), "queued"
            self._save()
        except JobError as error:  # the job may have arrived even so
            failure = error
        with contextlib.suppress(JobError):  # any later look will search again
            self._look()
        if record.job_id is None:
            raise JobError(f"{failure}. No job has been seen yet, but look before you submit again")
        self._announce(f"submitted the job {record.job_id} to {record.backend}")

    def _look(self) -> Any:
        record = self._record
        if self._service is None:
            self._service = connect(record.instance)
        before = record.job_id, record.state, record.duplicates
        job = locate(self._service, record)
        if before != (record.job_id, record.state, record.duplicates):
            self._save()
        for name, state in record.duplicates.items():
            if before[2].get(name) != state:
                self._announce(f"a retry by IBM's client made a duplicate job, {name}: {state}")
        return job

    def _wait(self, seconds: float) -> Any:
        record, deadline, pause = self._record, time.monotonic() + seconds, _FIRST_PAUSE
        while (job := self._look()) is not None and record.state in PENDING:
            standing = f"the job {record.job_id} is still {record.state} on {record.backend}"
            if (left := deadline - time.monotonic()) <= 0:
                raise TimeoutError(f"{standing} after {seconds:g} s")
            report(standing)
            time.sleep(min(pause, left))
            pause = min(1.5 * pause, _LONGEST_PAUSE)
        return job

    def _download(self, job: Any) -> None:
        record = self._record
        with asking("fetch the result", self._service):
            arrays = [  # the work qubits go above the readout, in whatever order IBM sends them
                result.join_data(sorted(result.data, key=lambda name: name == WORK_CHECK))
                for result in job.result() or ()
            ]
        if not arrays:
            raise JobError(
                f"the job {record.job_id} has finished, but IBM sent an empty result; it may not "
                "be ready yet, or it may have been deleted"
            )
        expected = [record.plan_of(c).readout.bits + c.work_qubits for c in record.circuits]
        if [array.num_bits for array in arrays] != expected or not all(a.num_shots for a in arrays):
            raise JobError(f"the result of the job {record.job_id} does not match its record")
        record.keep([array.get_int_counts() for array in arrays])
        self._save()

    def _save(self) -> None:
        """A full disk must not cost the caller a job's id, or counts that are already here."""
        try:
            storage.update(self.path, self._record)
        except (OSError, ValueError) as error:
            self._announce(f"the record of the job {self.job_id} was not updated: {error}")

    def _ended(self) -> JobError:
        record = self._record
        if record.state == "not found":
            return JobError(
                f"IBM has no job with the tag of {self.path}, so the submission has not arrived; "
                "if that is still so in a few minutes, submit again with a new record"
            )
        if record.state == "unknown":
            return JobError(
                f"the job {record.job_id} is in a state that this release does not know "
                f"({record.error}); look it up among your workloads at IBM, and fetch {self.path} "
                "again if it completes"
            )
        what = f"failed: {record.error}" if record.state == "failed" else "was cancelled"
        return JobError(f"the job {record.job_id} {what}; {self.path} has no result to fetch")
