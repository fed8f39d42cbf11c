"""Every method that applies to a task, side by side, with the proved minimum of queries."""

from dataclasses import asdict, dataclass
from typing import Any

from ..compiling.costs import cost
from ..concepts.base import ConceptClass
from ..concepts.ceilings import fewest_classical_queries
from ..concepts.tasks import Task, as_task
from ..support.checks import LimitError, flag
from ..support.display import Summarised, Table, shown
from .planning import MINIMUM_MEANS, checked_success, plan_all, proved_minimum, slow_searches

_COLUMNS = {
    "method": "method",
    "membership_queries": "membership",
    "equivalence_queries": "equivalence",
    "success_probability": "success",
    "fewest_queries": "proved minimum",
    "qubits": "qubits",
    "two_qubit_gates": "two-qubit gates",
}


@dataclass(frozen=True)
class MethodRow:
    """One method's figures for one run. Success is the worst target's, or the prior's average."""

    method: str
    membership_queries: int
    equivalence_queries: int
    success_probability: float
    fewest_queries: int
    """Proved: with fewer membership queries, and no others, no learner has this success."""
    qubits: int | None = None
    two_qubit_gates: int | None = None


@dataclass(frozen=True, repr=False)
class Comparison(Summarised):
    """The methods for one task. ``comparison["exact"]`` is one row."""

    concepts: str
    success: float
    """The goal of the methods that take one."""
    fewest_queries: int
    """Proved: no quantum learner reaches that goal with fewer membership queries."""
    fewest_classical_queries: int
    """The same for classical learners."""
    methods: tuple[MethodRow, ...]
    left_out: dict[str, str]
    """For each method that applies but lacks some figures, the limit that it met."""
    note: str | None = None

    def __getitem__(self, method: str) -> MethodRow:
        return {row.method: row for row in self.methods}[method]

    def summary(self) -> dict[str, Any]:
        return asdict(self)

    def table(self) -> Table:
        cells = [[shown(getattr(row, name)) for name in _COLUMNS] for row in self.methods]
        notes = [
            f"success {self.success} is proved to take at least {shown(self.fewest_queries)} "
            f"quantum or {shown(self.fewest_classical_queries)} classical membership queries",
            MINIMUM_MEANS,
            *(f"{method}: {why}" for method, why in self.left_out.items()),
            *filter(None, [self.note]),
        ]
        return Table(cells, list(_COLUMNS.values()), notes, f"Learners of {self.concepts}")

    def to_markdown(self) -> str:
        """The table and its notes, as Markdown."""
        return self.table().markdown()

    def to_latex(self) -> str:
        """A LaTeX ``table`` environment, with the notes in its caption. It needs no package."""
        return self.table().latex()


def compare(
    concepts: ConceptClass | Task,
    *,
    success: float = 0.99,
    seed: int | None = None,
    thorough: bool = False,
) -> Comparison:
    """Plan and cost every method that applies, beside the fewest queries that any learner needs.

    Args:
        concepts: A class or a task.
        success: The goal for the methods that take one. 1 is certainty.
        seed: For methods that search at random. By default 0.
        thorough: Run the search of ``optimal``, and the proofs, even if they take minutes.

    Example:
        >>> classical = ql.compare(ql.Grover(16))["classical"]
        >>> classical.membership_queries, classical.fewest_queries
        (15, 3)
    """
    task, success, thorough = (
        as_task(concepts),
        checked_success(success),
        flag("thorough", thorough),
    )
    skipped = [] if thorough else [method for method in slow_searches(task) if method == "optimal"]
    plans, left_out = plan_all(task, success, seed, skipped)
    rows = []
    for method, planned in plans.items():
        sizes: tuple[int, ...] = ()
        try:
            costed = cost(planned, quick=True)
            sizes = (costed.qubits, costed.two_qubit_gates) if costed.qubits else ()
        except LimitError as error:
            left_out[method] = str(error)
        queries = planned.membership_queries, planned.equivalence_queries
        reached = planned.success_probability
        fewest = proved_minimum(task, reached, plans.values(), thorough)
        rows.append(MethodRow(method, *queries, reached, fewest, *sizes))
    return Comparison(
        concepts=repr(task),
        success=success,
        fewest_queries=proved_minimum(task, success, plans.values(), thorough),
        fewest_classical_queries=fewest_classical_queries(task, success),
        methods=tuple(rows),
        left_out=left_out,
        note=task.concepts.note,
    )
