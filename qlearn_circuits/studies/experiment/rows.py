"""What an experiment finds: one row for each class and learner, worked out from the raw counts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from ...running.ibm.record import from_saved
from ...running.mitigation import Readings
from ...running.results import words_for
from ...support.display import Summarised, Table, shown
from .file import VERSION, Counted, Design, Log
from .statistics import advantage, pooled

_VERDICTS = {True: "yes", False: "no", None: "undecided"}


@dataclass(frozen=True)
class Trial:
    """The shots of one target."""

    target: int
    weight: float
    """Its share in the pooled success."""
    shots: int
    hits: int
    clean_shots: int | None
    clean_hits: int | None
    counts: dict[int, int]
    """As measured: the readout in the low bits, and any work qubits above it."""


@dataclass(frozen=True, kw_only=True)
class ExperimentRow:
    """One class and learner. A figure that was not found is None."""

    family: str
    parameters: str | None = None
    concepts: str | None = None
    size: int | None = None
    method: str
    options: str | None = None
    backend: str
    simulated: bool | None = None
    seed: int

    membership_queries: int | None = None
    equivalence_queries: int | None = None
    qubits: int | None = None
    two_qubit_gates: int | None = None
    targets: int | None = None
    all_targets: bool | None = None
    shots_per_target: int | None = None
    device_seconds: float | None = None
    noiseless_success: float | None = None
    estimated_success: float | None = None
    """Under the device's noise."""
    classical_ceiling: float | None = None
    """No classical learner with one run's queries has a higher average success."""

    shots: int | None = None
    success: float | None = None
    """Averaged over the targets, with no shot left out."""
    success_low: float | None = None
    success_high: float | None = None
    advantage: bool | None = None
    """None if the interval holds the ceiling, or if nothing was measured."""
    clean_success: float | None = None
    """Among the shots that left the work qubits in |0⟩."""
    clean_share: float | None = None
    queries_per_clean_shot: float | None = None
    """Discarded shots made their queries too."""
    mitigated_success: float | None = None

    job_ids: tuple[str, ...] = ()
    error: str | None = None
    trials: tuple[Trial, ...] = field(default=(), repr=False)

    @property
    def learner(self) -> str:
        """The method with its options."""
        return f"{self.method} {self.options or ''}".strip()

    @property
    def subject(self) -> str:
        """The class, or what was asked for if it could not be built."""
        return self.concepts or f"{self.family} {self.parameters or ''}".strip()

    @property
    def verdict(self) -> str | None:
        """``advantage`` as a word."""
        return None if self.success is None else _VERDICTS[self.advantage]

    @property
    def place(self) -> str:
        """The backend, and whether it was simulated."""
        return f"{self.backend} (simulation)" if self.simulated else self.backend


class Experiment(Summarised, tuple[ExperimentRow, ...]):
    """An experiment's rows. ``pandas.DataFrame(experiment)`` makes a frame of them."""

    @property
    def failures(self) -> "Experiment":
        """The rows that record an error."""
        return Experiment(row for row in self if row.error)

    def summary(self) -> dict[str, Any]:
        return {"format": VERSION, "rows": [asdict(row) for row in self]}

    def table(self) -> Table:
        """The main figures. Columns that say nothing are left out."""
        rows = [_cells(row) for row in self]
        headings = [h for h in (rows[0] if rows else ()) if any(r[h] is not None for r in rows)]
        notes = [f"{row.subject}, {row.learner}: {row.error}" for row in self.failures]
        notes += [
            f"{row.subject}, {row.learner}: a classical learner may be certain with these queries"
            for row in self
            if row.classical_ceiling == 1
        ]
        if places := dict.fromkeys(row.place for row in self if row.shots):
            notes.append(f"run on {', '.join(places)}; the verdict counts every shot")
        cells = [[shown(row[heading]) for heading in headings] for row in rows]
        return Table(cells, headings, notes if self else ["an empty experiment"])


def _cells(row: ExperimentRow) -> dict[str, Any]:
    def chance(value: float | None) -> str | None:
        if value is None:
            return None
        return f"{value:.1e}" if 0 < value < 0.001 else f"{value:.4f}"

    queries = targets = interval = None
    if row.targets is not None:
        queries = f"{row.membership_queries} + {row.equivalence_queries}"
        targets = f"{'all ' if row.all_targets else ''}{row.targets:,} × {row.shots_per_target:,}"
    if row.success is not None:
        interval = f"{chance(row.success_low)} to {chance(row.success_high)}"
    predicted = row.noiseless_success if row.estimated_success is None else row.estimated_success
    planned = row.success is None and row.device_seconds is not None
    return {
        "concepts": row.subject,
        "method": row.learner,
        "queries": queries,
        "targets × shots": targets,
        "device time": f"{row.device_seconds:,.1f} s" if planned else None,
        "predicted": chance(predicted),
        "success": chance(row.success),
        "95% interval": interval,
        "classical": chance(row.classical_ceiling),
        "advantage": row.verdict,
        "clean": chance(row.clean_success),
        "mitigated": chance(row.mitigated_success),
    }


def planned_row(design: Design) -> ExperimentRow:
    """The figures that need no run."""
    plan = design.plan
    copied = (
        "family parameters concepts options backend simulated seed qubits two_qubit_gates "
        "device_seconds noiseless_success estimated_success classical_ceiling"
    )
    return ExperimentRow(
        **{name: getattr(design, name) for name in copied.split()},
        size=int(plan.size, 16),
        method=plan.method,
        membership_queries=plan.membership_queries,
        equivalence_queries=plan.equivalence_queries,
        targets=len(design.targets),
        all_targets=design.covered == 1,
        shots_per_target=design.shots,
    )


def measured_row(design: Design, log: Log, mitigate: bool) -> ExperimentRow:
    """The whole row. There is no verdict until all the shots that were planned are counted."""
    row = replace(planned_row(design), job_ids=tuple(log.job_ids[design.key]))
    counted = [log.counted[design.key, index] for index in range(len(design.targets))]
    trials = tuple(
        _trial(design, target, weight, circuits)
        for target, weight, circuits in zip(design.labels, design.weights, counted, strict=True)
    )
    row = replace(row, trials=tuple(trial for trial in trials if trial.shots))
    if left := sum(trial.shots < design.shots for trial in trials):
        return replace(row, error=f"{left:,} of {len(trials):,} targets are not counted yet")
    shots, weights = np.array([trial.shots for trial in trials]), np.array(design.weights)
    found = pooled([trial.hits for trial in trials], shots, weights, design.covered)
    row = replace(
        row,
        shots=int(shots.sum()),
        success=found.success,
        success_low=found.low,
        success_high=found.high,
        advantage=advantage(found, design.classical_ceiling),
        mitigated_success=_mitigated(design, counted) if mitigate else None,
    )
    if all(trial.clean_shots is None for trial in trials):
        return row
    # A target whose circuit has no work qubits has only clean shots.
    kept = [t.shots if t.clean_shots is None else t.clean_shots for t in trials]
    right = [t.hits if t.clean_hits is None else t.clean_hits for t in trials]
    share = float(np.average(kept / shots, weights=weights))
    if not share:
        return replace(row, clean_share=0.0)
    return replace(
        row,
        clean_share=share,
        clean_success=float(np.average(right / shots, weights=weights)) / share,
        queries_per_clean_shot=(design.plan.membership_queries + design.plan.equivalence_queries)
        / share,
    )


def _trial(design: Design, target: int, weight: float, circuits: Sequence[Counted]) -> Trial:
    readout, answer = design.plan.readout, design.plan.answer(target)
    counts = sum((from_saved(circuit.counts) for circuit in circuits), Counter[int]())
    every, clean = readout.split(counts)
    checked = any(circuit.work_qubits != 0 for circuit in circuits)
    return Trial(
        target=target,
        weight=weight,
        shots=counts.total(),
        hits=readout.answers(every)[answer],
        clean_shots=clean.total() if checked else None,
        clean_hits=readout.answers(clean)[answer] if checked else None,
        counts=dict(counts),
    )


def _mitigated(design: Design, counted: Sequence[Sequence[Counted]]) -> float | None:
    """Each circuit is corrected by the errors of its own qubits. None if any are not known."""
    readout, total = design.plan.readout, 0.0
    for target, weight, circuits in zip(design.labels, design.weights, counted, strict=True):
        shots = sum(sum(circuit.counts.values()) for circuit in circuits)
        for circuit in circuits:
            errors = tuple((up, down) for up, down in circuit.readout_errors[: readout.bits])
            if len(errors) < readout.bits:
                return None
            words = readout.split(from_saved(circuit.counts))[0]
            right = words_for(design.plan.answer(target), words, readout)
            total += weight * words.total() / shots * Readings(words, right, errors).corrected()
    return min(max(total / sum(design.weights), 0.0), 1.0)
