"""A job's state, as it is shown."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from ...support.display import Summarised
from .record import Record, State


@dataclass(frozen=True, repr=False)
class Status(Summarised):
    """Where a job stands."""

    state: State
    job_id: str | None
    backend: str
    concepts: str
    method: str
    circuits: int
    shots: int
    created: str
    fetched: bool
    """Whether the counts are saved in the record."""
    error: str | None
    duplicates: dict[str, State] | None
    """Further copies of the job that the client's retries made, and what became of each."""
    tag: str
    record: str

    @classmethod
    def of(cls, record: Record, path: Path) -> Self:
        return cls(
            state=record.state,
            job_id=record.job_id,
            backend=record.backend,
            concepts=", ".join(plan.concepts for plan in (record.plan, *record.other_plans)),
            method=record.plan.method,
            circuits=len(record.circuits),
            shots=record.shots,
            created=record.created,
            fetched=record.fetched,
            error=record.error,
            duplicates=dict(record.duplicates) or None,
            tag=record.tag,
            record=str(path),
        )

    def summary(self) -> dict[str, Any]:
        return asdict(self)
