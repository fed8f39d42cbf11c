"""Choosing the optimal learner: a ready-made one where it is as good as any, or else a search."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

from ...concepts.ceilings import fewest_queries, quantum_bound
from ...concepts.ceilings_by_formula import names_any_concept
from ...concepts.geometry.hadamard import Hadamard
from ...concepts.rule import MAX_TABLE_SIZE
from ...concepts.tasks import Task
from ...support.checks import LimitError
from ...support.threads import one_thread
from ...theory.optimal import search
from ...theory.optimal.layout import finished
from ...theory.optimal.problem import Problem
from ...theory.optimal.shift_sizes import shift_ladder
from ...theory.optimal.shifts import ShiftTrial
from ...theory.optimal.tables import MAX_QUERIES, MAX_WORK, TableTrial, most_queries, table_ladder
from ...theory.patient import CERTAIN
from ..answering import Answering
from ..base import Plan
from .impatient import Impatient
from .optimal_shifts import ShiftPlan
from .optimal_tables import TablePlan
from .patient import Patient

_WAY_OUT = "use the method 'exact' or 'fixed-point'"
_SOLVED_CONCEPTS, _SOLVED_SHIFTS = 32, 256
"""Up to these sizes the search waits for the ceiling to aim at. Past them it takes a quick one."""
_NEARLY_CERTAIN = 1 - 1e-5
"""Where a solver sees more success than this, certainty is worth looking for."""


class Finder:
    """Finds learners for one task."""

    def __init__(self, task: Task, *, bit_form: bool, pointer: bool, seed: int) -> None:
        self.task, self.concepts = task, task.concepts
        self.bit_form, self.pointer, self.seed = bit_form, pointer, seed
        size, points = self.concepts.size, self.concepts.points
        self.table_queries = most_queries(size, points) if size <= MAX_TABLE_SIZE else 0
        """The most queries that a search on the table can have."""
        self.plain = names_any_concept(task)
        # Past the limit for tables, a task's answer is read off the concept.
        self.by_shifts = (self.plain or not self.table_queries) and self._symmetric

    @one_thread()
    def shortest(self, success: float) -> tuple[Plan, int]:
        """A learner that reaches ``success``, and a proved count below which none does."""
        goal = min(success, CERTAIN)
        if not self.bit_form and self._phase_capacity < goal:
            raise ValueError(
                f"the phase oracle cannot tell a concept of {self.concepts!r} from its negation, "
                f"so success stays at or below {self._phase_capacity:.6g}; ask for less, or "
                "leave bit_form=True"
            )
        ready = self._ready(success=success)
        if ready and ready.success_probability < goal:
            ready = None
        if not ready:
            self._check_limit(1)
        at_most = ready.queries if ready else None
        least = fewest_queries(self.task, goal, at_most, quick=True)
        most = ready.queries - 1 if ready else MAX_QUERIES
        if found := self._fewest(goal, least, most, known=ready is not None) or ready:
            return found, least
        raise LimitError(
            f"optimal learning did not reach success {success} on {self.task!r} within its limits, "
            f"and that takes at least {least} queries; ask for less, or {_WAY_OUT}"
        )

    @one_thread()
    def best(self, queries: int) -> Plan:
        """The most successful learner found with at most this many queries."""
        ready = self._ready(queries=queries) if queries else None
        if ready and ready.success_probability >= CERTAIN:
            return min(self.shortest(1.0)[0], ready, key=lambda plan: plan.queries)
        if not (ready and (self._symmetric or queries == 1)):
            self._check_limit(min(queries, self._classical))
        solved = _SOLVED_SHIFTS if self.by_shifts else _SOLVED_CONCEPTS
        if not self.by_shifts:
            queries = min(queries, self._classical)
        bound = quantum_bound(self.task, queries, quick=self.concepts.size > solved)
        if bound.value >= CERTAIN:  # queries that certainty does not need are saved
            least = fewest_queries(self.task, CERTAIN, quick=True)
            most = queries if bound.attainable > _NEARLY_CERTAIN else queries - 1
            if certain := self._fewest(CERTAIN, least, most, known=True):
                return certain
        limit = bound.value if self.bit_form else min(bound.value, self._phase_capacity)
        goal = limit - search.EQUALLY_GOOD
        if ready and ready.success_probability >= goal:
            return ready
        trial = search.best(self._ladder(goal, queries, settle=True), goal)
        found = self._plan(trial, goal) if trial else None
        if found and (not ready or _lead(found, ready) > search.EQUALLY_GOOD):
            return found
        if not ready:
            raise LimitError(f"{self.task!r} is past the limits of optimal learning; {_WAY_OUT}")
        return ready

    @property
    def _classical(self) -> int:
        """So many queries give certainty, one point or one concept at a time."""
        return min(self.concepts.points, self.concepts.size - 1)

    @property
    def _symmetric(self) -> bool:
        """Equal rows, which a task may allow, leave no concept to learn."""
        return self.concepts.symmetric and not self.concepts.twins()

    def _ready(self, **options: Any) -> Plan | None:
        """The patient or the impatient learner, whose gates use what structure the class has."""
        learner: Plan
        if self._symmetric:
            learner = Patient(self.concepts, seed=self.seed, **options)
        elif isinstance(self.concepts.geometry, Hadamard) or (self.plain and self.table_queries):
            learner = Impatient(self.concepts)
        else:
            return None
        return (
            self._answering(learner) if self.bit_form or not learner.separates_complements else None
        )

    def _check_limit(self, queries: int) -> None:
        if not self.by_shifts and self.table_queries < max(queries, 1):
            raise LimitError(
                f"optimal learning on the table of {self.concepts!r} is limited to "
                f"{self.table_queries} queries: at most {MAX_QUERIES}, and concepts² × "
                f"min(concepts, points) × queries at most {MAX_WORK:,}; {_WAY_OUT}"
            )

    @property
    def _phase_capacity(self) -> float:
        """A bound on the success with the phase oracle alone."""
        if self.by_shifts:
            return 0.5 if self.plain and self.concepts.geometry.complement else 1.0
        return self._problem.phase_capacity if self.table_queries else 1.0

    def _fewest(self, goal: float, least: int, most: int, *, known: bool) -> Plan | None:
        # With shifts, patient learning is at most a query or two above the optimum.
        downwards = known and self.by_shifts
        most = most if self.by_shifts else min(most, self.table_queries, self._classical)
        trial = search.fewest(partial(self._ladder, goal), goal, least, most, downwards)
        return self._plan(trial, goal) if trial else None

    def _ladder(self, goal: float, queries: int, *, settle: bool = False) -> Iterator[search.Trial]:
        """Learners that keep to the phase oracle come first, as every teacher can serve them."""
        if not self.by_shifts and max(queries, 1) > self.table_queries:
            return
        idling = self.bit_form and queries and (self.by_shifts or self._problem.gains_from_idling)
        forms = [False, True] if idling else [False]
        if idling and self._phase_capacity < goal:
            forms = [True]
        for idles in forms:
            options: dict[str, Any] = {"idles": idles, "seed": self.seed}
            if self.by_shifts and (symmetry := self.concepts.geometry.symmetry):
                yield from shift_ladder(symmetry, queries, goal, pointer=self.pointer, **options)
            else:
                ladder = table_ladder(self._problem, queries, goal, settle=settle, **options)
                yield from search.while_gaining(ladder, goal)

    @cached_property
    def _problem(self) -> Problem:
        return Problem(self.concepts.table(), self.task.codes, self.task.prior)

    def _plan(self, trial: search.Trial, goal: float) -> Plan:
        if isinstance(trial, TableTrial):
            return TablePlan(self.task, finished(trial, goal))
        assert isinstance(trial, ShiftTrial)
        search.polish(trial)
        return self._answering(ShiftPlan(self.concepts, trial.learner()))

    def _answering(self, learner: Plan) -> Plan:
        task = self.task
        return learner if task.names_concept and task.prior is None else Answering(task, learner)


def _lead(plan: Plan, other: Plan) -> float:
    return plan.success_probability - other.success_probability
