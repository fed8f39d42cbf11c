"""What a sweep finds: one row for each point."""

from dataclasses import asdict, dataclass
from typing import Any

from ...support.display import Summarised, Table, shown

FORMAT = 1
"""The version of the columns, in files and in JSON."""

_MOST_SHOWN = 60


@dataclass(frozen=True, kw_only=True)
class Row:
    """One class, method, target and backend. A figure that was not found is None."""

    family: str
    parameters: str | None = None
    concepts: str | None = None
    size: int | None = None
    method: str
    options: str | None = None
    target: int | None = None
    target_name: str | None = None
    backend: str
    seed: int

    amplitude: float | None = None
    iterations: int | None = None
    membership_queries: int | None = None
    equivalence_queries: int | None = None
    success_probability: float | None = None
    """Of one noiseless run, for the worst target or under the prior."""
    target_success: float | None = None
    """The same for this row's target."""
    qubits: int | None = None
    two_qubit_gates: int | None = None
    depth: int | None = None
    device_two_qubit_gates: int | None = None
    estimated_success: float | None = None
    """Under a device's noise."""

    shots: int | None = None
    hits: int | None = None
    """The shots that gave the target, or a task's answer for it, whatever the guess."""
    success_rate: float | None = None
    success_low: float | None = None
    success_high: float | None = None
    total_membership_queries: int | None = None
    total_equivalence_queries: int | None = None
    confirmation_queries: int | None = None
    guess: int | None = None
    confirmed: bool | None = None

    error: str | None = None
    key: str
    """A hash of the point. It is last, so that a row that has its key is whole."""

    @property
    def learner(self) -> str:
        """The method with its options."""
        return f"{self.method} {self.options or ''}".strip()

    @property
    def subject(self) -> str:
        """The class, or what was asked for if it could not be built."""
        return self.concepts or f"{self.family} {self.parameters or ''}".strip()


class Sweep(Summarised, tuple[Row, ...]):
    """A sweep's rows. ``pandas.DataFrame(sweep)`` makes a frame of them."""

    def where(self, **columns: Any) -> "Sweep":
        """The rows that have these values."""
        return Sweep(r for r in self if all(getattr(r, k) == v for k, v in columns.items()))

    @property
    def failures(self) -> "Sweep":
        """The rows that record an error."""
        return Sweep(row for row in self if row.error)

    def summary(self) -> dict[str, Any]:
        return {"format": FORMAT, "rows": [asdict(row) for row in self]}

    def table(self, most: int | None = _MOST_SHOWN) -> Table:
        """The main figures of the first rows. Columns that say nothing are left out."""
        first = Sweep(self[:most])
        rows = [_cells(row) for row in first]
        headings = [h for h in (rows[0] if rows else ()) if any(r[h] is not None for r in rows)]
        notes = [f"{row.subject}, {row.learner}: {row.error}" for row in first.failures]
        if len(first) < len(self):
            notes.append(f"… {len(self):,} rows in all")
        cells = [[shown(row[heading]) for heading in headings] for row in rows]
        return Table(cells, headings, notes if self else ["an empty sweep"])


def _cells(row: Row) -> dict[str, Any]:
    def chance(value: float | None) -> str | None:
        return None if value is None else f"{value:.4f}"

    measured = row.shots is not None
    name = row.target_name or ""
    return {
        "concepts": row.subject,
        "method": row.learner,
        "target": (name if len(name) <= 20 else f"{name[:19]}…") or None,
        "backend": row.backend if measured or row.backend != "aer" else None,
        "membership": row.membership_queries,
        "equivalence": row.equivalence_queries,
        "two-qubit gates": row.two_qubit_gates,
        "on device": row.device_two_qubit_gates,
        "predicted": chance(row.target_success),
        "with noise": chance(row.estimated_success),
        "measured": chance(row.success_rate),
    }
