"""An experiment's circuits on IBM's device: interleaved, in few jobs, and each paid for once."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...running.ibm import limits
from ...running.ibm.jobs import Job
from ...running.ibm.record import to_saved
from ...running.ibm.sending import Entry, Sender
from ...running.ibm.service import JobError
from ...support.progress import report
from .designing import Arm, Setup, success_by_chance
from .file import Circuit, Counted, Design, Log, Outcome, Sent
from .statistics import shots_to_decide

_MOST_REPEATS = 16
"""A job's circuits all get the same shots, so a target that needs more is sent several times."""
_LOST = ("failed", "cancelled", "not found")


class Remote:
    """Sends what a log lacks, and adds what comes back."""

    def __init__(self, setup: Setup, log: Log, file: Path, service: Any) -> None:
        self.setup, self.log, self.file, self._service = setup, log, file, service
        self._jobs: dict[str, Job] = {}

    def run(self, arms: Sequence[tuple[Arm, Design]], resubmit: bool) -> None:
        keys = {design.key for _, design in arms}
        if resubmit:
            for sent in self._waiting(keys):
                lost = not (self.file.parent / sent.record).exists()
                if lost or self._job(sent).status().state in _LOST:
                    self.log.add(Outcome(record=sent.record, job_id=None, circuits=[]))
        if unsent := [(arm, design) for arm, design in arms if self.log.shots_missing(design)]:
            self._send(unsent)
        failures = []
        for sent in self._waiting(keys):
            try:
                self._collect(sent)
            except JobError as error:  # the other jobs' counts are still worth having
                failures.append(error)
            except TimeoutError as error:
                raise TimeoutError(f"{error}. To go on, run the same experiment again") from None
        if failures:
            raise JobError(
                f"{failures[0]}. To go on, run the same experiment again; add --resubmit "
                "(resubmit=True) to pay for a failed, cancelled or lost job a second time"
            )

    def _waiting(self, keys: set[str]) -> list[Sent]:
        return [s for s in self.log.waiting.values() if any(c.key in keys for c in s.circuits)]

    def _job(self, sent: Sent) -> Job:
        path, announce = self.file.parent / sent.record, self.setup.ibm.announce
        if sent.record not in self._jobs:
            if not path.exists():
                raise JobError(f"the record {path} of one of its jobs is missing; put it back")
            self._jobs[sent.record] = Job(path, service=self._service, announce=announce)
        return self._jobs[sent.record]

    def _send(self, arms: Sequence[tuple[Arm, Design]]) -> None:
        setup, announce = self.setup, self.setup.ibm.announce
        runner: Any = setup.runner
        sender: Sender = runner.sender(setup.qubits, setup.measuring_work)
        missing = [self.log.shots_missing(design) for _, design in arms]
        wanted = [shots for each in missing for shots in each.values()]
        shots = max(min(wanted), math.ceil(max(wanted) / _MOST_REPEATS))
        placed = []
        for (arm, design), lacking in zip(arms, missing, strict=True):
            if not setup.ibm.insist:
                _refuse_noise(arm, design)
            compiled = {
                index: self._compiled(arm, design, index, sender, shots) for index in lacking
            }
            rounds = range(math.ceil(max(lacking.values()) / shots))
            own = [compiled[i] for done in rounds for i in lacking if done * shots < lacking[i]]
            # Each class is spread evenly over the whole run, so that drift touches all alike.
            placed += [((place + 0.5) / len(own), each) for place, each in enumerate(own)]
        entries, circuits, loads = zip(
            *(each for _, each in sorted(placed, key=lambda pair: pair[0])), strict=True
        )
        parts, seconds = limits.into_jobs(loads), sum(load.seconds for load in loads)
        announce(
            f"device time on {sender.backend.name}: at least {seconds:,.1f} s, for "
            f"{len(entries):,} circuits of {shots:,} shots in {len(parts)} job(s)"
        )
        sender.check_allowance(seconds)
        announce(f"to resume, run the same experiment again: its file is {self.file}")
        for _, design in arms:
            if design.key not in self.log.designs:
                self.log.add(design)
        for part in parts:
            self._send_one(sender, [entries[i] for i in part], [circuits[i] for i in part], shots)

    def _send_one(
        self, sender: Sender, entries: list[Entry], circuits: list[Circuit], shots: int
    ) -> None:
        def name(record: Path) -> str:
            return Path(os.path.relpath(record, self.file.parent)).as_posix()

        def recorded(record: Path) -> None:
            self.log.add(Sent(record=name(record), shots=shots, circuits=circuits))

        job = sender.send(entries, shots, self.file.with_name(f"{self.file.stem}-jobs"), recorded)
        self._jobs[name(job.path)] = job

    def _compiled(
        self, arm: Arm, design: Design, index: int, sender: Sender, shots: int
    ) -> tuple[Entry, Circuit, limits.Load]:
        report(f"compiling {design.concepts}: target {index + 1:,} of {len(design.targets):,}")
        arm.check_unchanged(design)
        setup, teacher = self.setup, arm.task.teacher(int(design.targets[index], 16))
        source = arm.plan.circuit(teacher, barriers=setup.compiling.barriers)
        compiled = setup.runner.compile(source, setup.measuring_work)
        circuit = Circuit(
            key=design.key,
            index=index,
            work_qubits=compiled.num_clbits - source.num_clbits,
            readout_errors=[list(pair) for pair in sender.readout_errors(compiled) or ()],
        )
        entry = Entry(arm.plan, teacher, compiled, {"estimated_success": design.estimated_success})
        return entry, circuit, sender.load(compiled, shots)

    def _collect(self, sent: Sent) -> None:
        job = self._job(sent)
        expected = [int(self.log.designs[c.key].targets[c.index], 16) for c in sent.circuits]
        if job.targets != expected:
            raise JobError(f"{job.path} is the record of another job; put the right one back")
        results = zip(sent.circuits, job.raw_counts(self.setup.ibm.timeout), strict=True)
        counted = [Counted(**c.model_dump(), counts=to_saved(counts)) for c, counts in results]
        self.log.add(Outcome(record=sent.record, job_id=job.job_id, circuits=counted))


def _refuse_noise(arm: Arm, design: Design) -> None:
    """A plan that is predicted to lose is worth measuring. One that gives only noise is not."""
    estimated, chance = design.estimated_success or 0.0, success_by_chance(arm.plan)
    if shots_to_decide(estimated, chance) > design.shots * len(design.targets):
        raise ValueError(
            f"{design.concepts} would return only noise on {design.backend}: its estimated "
            f"success is {estimated:.2g}, and chance gives {chance:.2g}. Nothing was submitted; "
            "leave it out, use --best-plan or more shots, or submit anyway with --insist"
        )
