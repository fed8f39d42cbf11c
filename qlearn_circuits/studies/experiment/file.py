"""An experiment's file: a line of JSON for each thing that was decided, sent or counted.

Lines are only ever added. Every later release must open format 1.
"""

import codecs
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Final, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from ...running.ibm.record import Counts, Misread, from_saved
from ...running.ibm.saved_plan import Chance, Hex, Part, SavedPlan, require
from ..journal import Journal, content_of, held

FORMAT: Final = "qlearn-experiment"
VERSION: Final = 1
_HEADER = json.dumps({"format": FORMAT, "format_version": VERSION}).encode() + b"\n"


class Design(Part):
    """What is to be run for one class and learner, and what it should give. It precedes any run."""

    kind: Literal["design"] = "design"
    key: str
    """A hash of all that was asked for."""
    created: str
    versions: dict[str, str]
    family: str
    parameters: str | None
    concepts: str
    options: str | None
    plan: SavedPlan
    backend: str
    simulated: bool
    seed: NonNegativeInt
    settings: dict[str, Any]
    """How the circuits are compiled and sent."""
    targets: Annotated[list[Hex], Field(min_length=1)]
    weights: list[Annotated[float, Field(gt=0, le=1)]]
    covered: Chance
    """The share of the class that the targets make up; 0 if they are drawn with replacement."""
    shots: PositiveInt
    """For each target."""
    noiseless_success: Chance
    estimated_success: Chance | None
    classical_ceiling: Chance
    qubits: NonNegativeInt | None
    two_qubit_gates: NonNegativeInt | None
    device_seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require(len(self.weights) == len(self.targets), "the weights do not match the targets")
        require(max(self.labels) < int(self.plan.size, 16), "a target is outside the class")
        return self

    @property
    def labels(self) -> list[int]:
        return [int(target, 16) for target in self.targets]


class Circuit(Part):
    """One target of one design."""

    key: str
    index: NonNegativeInt
    """Its place among the design's targets."""
    work_qubits: Annotated[int, Field(ge=0, le=100_000)] | None
    """How many are measured; None if that is not known."""
    readout_errors: Misread


class Counted(Circuit):
    counts: Counts
    """Whole shots: the readout, and above it the work qubits."""


class Sent(Part):
    """A job, which is written here before IBM hears of it."""

    kind: Literal["job"] = "job"
    record: str
    """The path of its record, from the folder of this file."""
    shots: PositiveInt
    circuits: list[Circuit]


class Outcome(Part):
    """Counts from a simulator or from a job. A job that was given up has none."""

    kind: Literal["counts"] = "counts"
    record: str | None
    job_id: str | None
    circuits: list[Counted]


_LINE: TypeAdapter[Design | Sent | Outcome] = TypeAdapter(
    Annotated[Design | Sent | Outcome, Field(discriminator="kind")]
)


class Log:
    """All that an experiment has done so far. With a file, it is on the disk before it counts."""

    def __init__(self) -> None:
        self.designs: dict[str, Design] = {}
        self.waiting: dict[str, Sent] = {}
        """The jobs whose counts are not here yet, by their records."""
        self.counted: defaultdict[tuple[str, int], list[Counted]] = defaultdict(list)
        """By a design's key and a target's place."""
        self.job_ids: defaultdict[str, list[str]] = defaultdict(list)
        self._journal: Journal | None = None

    def add(self, line: Design | Sent | Outcome) -> None:
        if self._journal is not None:
            self._journal.write(line.model_dump_json().encode() + b"\n")
        self._take(line)

    def shots_missing(self, design: Design) -> dict[int, int]:
        """For each target's place, the shots that are neither counted nor in a job."""
        missing = dict.fromkeys(range(len(design.targets)), design.shots)
        for index in missing:
            missing[index] -= sum(sum(c.counts.values()) for c in self.counted[design.key, index])
        for job in self.waiting.values():
            for circuit in job.circuits:
                if circuit.key == design.key:
                    missing[circuit.index] -= job.shots
        return {index: shots for index, shots in missing.items() if shots > 0}

    def _take(self, line: Design | Sent | Outcome) -> None:
        if isinstance(line, Design):
            require(line.key not in self.designs, "this design is in the file twice")
            self.designs[line.key] = line
            return
        for circuit in line.circuits:
            known = circuit.key in self.designs
            require(known and circuit.index < len(self.designs[circuit.key].targets), "no design")
        if isinstance(line, Sent):
            self.waiting[line.record] = line
            return
        if line.record is not None:
            require(self.waiting.pop(line.record, None) is not None, "no job waits for its counts")
        for counted in line.circuits:
            width = self.designs[counted.key].plan.readout.bits + (counted.work_qubits or 0)
            fits = counted.work_qubits is None or max(from_saved(counted.counts)) < 2**width
            require(fits, "an outcome is wider than the register")
            earlier = self.counted[counted.key, counted.index]
            require(line.record is not None or not earlier, "this target is counted twice")
            earlier.append(counted)
            if line.job_id and line.job_id not in self.job_ids[counted.key]:
                self.job_ids[counted.key].append(line.job_id)


def read(path: str | os.PathLike[str]) -> Log:
    """What a file holds now. A last line that is still being written is left out."""
    return _parse(Path(path), content_of(Path(path)))[0]


@contextmanager
def logging_to(file: Path | None) -> Iterator[Log]:
    """Hold a file, new or old, for more lines. Without a file, the log is only in memory."""
    if file is None:
        yield Log()
        return
    with held(file, "experiment") as journal:
        content = journal.content
        log, length = _parse(file, content)
        journal.keep(length)
        if _HEADER.startswith(content):
            journal.write(_HEADER[len(content) :])
        elif not content[:length].endswith(b"\n"):
            journal.write(b"\n")
        log._journal = journal
        yield log


def _parse(file: Path, content: bytes) -> tuple[Log, int]:
    """The log, and the length of the file without a last line that was cut short."""
    log = Log()
    if _HEADER.startswith(content):
        return log, len(content)
    first, *lines = content.removeprefix(codecs.BOM_UTF8).split(b"\n")
    _check_header(file, first)
    for number, line in enumerate(lines, 2):
        try:
            if line.strip():
                log._take(_LINE.validate_json(line))
        except ValidationError as error:
            fault = error.errors()[0]
            if fault["type"] == "json_invalid" and number == len(lines) + 1:
                return log, len(content) - len(line)
            cause = f"{'.'.join(map(str, fault['loc'])):.80} {fault['msg']:.200}".strip()
            raise _damaged(file, number, cause) from None
        except ValueError as error:
            raise _damaged(file, number, str(error)) from None
    return log, len(content)


def _check_header(file: Path, line: bytes) -> None:
    try:
        header = json.loads(line.decode())
    except (ValueError, RecursionError):
        header = None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise ValueError(
            f"{file} is not an experiment's file, whose first line is {_HEADER.decode().strip()} "
            "in UTF-8; use another file"
        )
    if type(version := header.get("format_version")) is not int:
        raise _damaged(file, 1, "format_version must be a whole number")
    if version != VERSION:
        raise ValueError(
            f"{file} has format version {version!r:.20}, and this release reads version "
            f"{VERSION}; upgrade qlearn-circuits"
        )


def _damaged(file: Path, number: int, cause: str) -> ValueError:
    return ValueError(f"{file} is damaged on line {number}: {cause}; restore it from a copy")
