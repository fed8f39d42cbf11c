"""Every method that applies to a class, side by side."""

from dataclasses import asdict, dataclass
from typing import Any

from ..compiling.costs import cost
from ..concepts.base import ConceptClass
from ..learners.base import NotApplicable
from ..learners.registry import METHODS, options_of, plan
from ..support.checks import LimitError, fraction
from ..support.display import Summarised, Table, shown
from ..support.progress import report

HEADINGS = ("method", "membership", "equivalence", "success", "qubits", "two-qubit gates")


@dataclass(frozen=True)
class MethodRow:
    """One method's figures for one run. Success is that of the worst target."""

    method: str
    membership_queries: int
    equivalence_queries: int
    success_probability: float
    qubits: int | None = None
    two_qubit_gates: int | None = None


@dataclass(frozen=True, repr=False)
class Comparison(Summarised):
    """The methods for one class. ``comparison["exact"]`` is one row."""

    concepts: str
    methods: tuple[MethodRow, ...]
    left_out: dict[str, str]
    """For each method that applies but lacks some figures, the limit that it met."""
    note: str | None = None

    def __getitem__(self, method: str) -> MethodRow:
        return {row.method: row for row in self.methods}[method]

    def summary(self) -> dict[str, Any]:
        return asdict(self)

    def table(self) -> Table:
        cells = [[shown(value) for value in asdict(row).values()] for row in self.methods]
        notes = [f"{method}: {why}" for method, why in self.left_out.items()]
        return Table(cells, HEADINGS, [*notes, self.note] if self.note else notes)


def compare(
    concepts: ConceptClass, *, success: float = 0.99, seed: int | None = None
) -> Comparison:
    """Plan and cost every method that applies, the classical learner among them.

    Args:
        concepts: The class.
        success: The goal for the methods that take one.
        seed: For methods that search at random. By default 0.

    Example:
        >>> ql.compare(ql.Grover(16))["classical"].membership_queries
        15
    """
    success = fraction("success", success)
    rows, left_out = [], {}
    for method in METHODS:
        report(f"planning {method}")
        goal: dict[str, Any] = {"success": success} if "success" in options_of(method) else {}
        try:
            planned = plan(concepts, method, seed=seed, **goal)
        except NotApplicable:
            continue
        except LimitError as error:
            left_out[method] = str(error)
            continue
        sizes: tuple[int, ...] = ()
        try:
            costed = cost(planned, quick=True)
            sizes = (costed.qubits, costed.two_qubit_gates) if costed.qubits else ()
        except LimitError as error:
            left_out[method] = str(error)
        queries = planned.membership_queries, planned.equivalence_queries
        rows.append(MethodRow(method, *queries, planned.success_probability, *sizes))
    return Comparison(repr(concepts), tuple(rows), left_out, concepts.note)
