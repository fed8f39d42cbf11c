"""Ceilings: proved bounds on the success of every learner with a given number of queries."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..support.checks import LimitError, integer
from ..support.display import Summarised
from ..theory.ceilings import classical, quantum
from ..theory.ceilings.classical import ClassicalBound
from ..theory.ceilings.quantum import QuantumBound
from ..theory.ceilings.table import Table
from .base import ConceptClass
from .ceilings_by_formula import (
    classical_by_formula,
    largest_split,
    names_any_concept,
    quantum_by_formula,
)
from .geometry.hadamard import Hadamard
from .rule import MAX_TABLE_SIZE
from .tasks import Task, as_task

_solved: WeakKeyDictionary[object, dict[int, QuantumBound]] = WeakKeyDictionary()
"""The ceilings found so far for each task, by the number of queries."""


class Ceiling(Summarised):
    """What no learner can beat with so many membership queries. Made by :func:`ceiling`.

    Each bound is computed when it is first read.
    """

    def __init__(self, task: Task, queries: int) -> None:
        self.task, self.queries = task, queries

    @cached_property
    def _quantum(self) -> QuantumBound:
        return quantum_bound(self.task, self.queries)

    @cached_property
    def _classical(self) -> ClassicalBound:
        return _classical_bound(self.task, self.queries, 0, average=False)

    @property
    def quantum(self) -> float:
        """No quantum learner's success is higher."""
        return self._quantum.value

    @property
    def classical(self) -> float:
        """No classical learner's success is higher, even if it tosses coins."""
        return self._classical.value

    def summary(self) -> dict[str, Any]:
        names = "queries", "quantum", "classical"
        return {"concepts": repr(self.task)} | {name: getattr(self, name) for name in names}


def ceiling(concepts: ConceptClass | Task, queries: int) -> Ceiling:
    """Proved upper bounds on the success of every learner with this many membership queries.

    Success is that of the worst target, or the average if the task has a prior.

    Args:
        concepts: A class or a task.
        queries: The number of membership queries, from 0.

    Example:
        >>> limit = ql.ceiling(ql.Majority(8), queries=2)
        >>> round(limit.quantum, 4), limit.classical
        (0.9732, 0.015625)
    """
    return Ceiling(as_task(concepts), integer("queries", queries, 0))


def classical_ceiling(
    concepts: ConceptClass | Task, membership: int, equivalence: int = 0, *, average: bool = False
) -> float:
    """A proved bound on the success of every classical learner, for a class of any size.

    Args:
        concepts: A class or a task.
        membership: The number of membership queries.
        equivalence: The number of equivalence queries, each answered yes or no.
        average: Without a prior, bound the average over all targets and not the worst of them.
    """
    return _classical_bound(as_task(concepts), membership, equivalence, average).value


def fewest_queries(
    concepts: ConceptClass | Task,
    success: float,
    at_most: int | None = None,
    *,
    work: float = quantum.MAX_WORK,
) -> int:
    """Proved: no quantum learner reaches ``success`` with fewer membership queries than this.

    Args:
        concepts: A class or a task.
        success: The success to reach. 1 is certainty.
        at_most: The queries of a learner that is known to reach it.
        work: The operations to spend on any one ceiling. Past that, the count may be too low.
    """
    task = as_task(concepts)
    low, high = 0, task.concepts.points if at_most is None else at_most
    # The formulas rise with the queries, so a bisection finds the last that they rule out.
    top = high
    while low < top:
        middle = (low + top) // 2
        if quantum_by_formula(task, middle) < success:
            low = middle + 1
        else:
            top = middle
    # Programs grow with the queries, so the steps start small, and halve once one has passed.
    step = 1
    while low < high:
        tried = min(low + step - 1, (low + high) // 2)
        if quantum_bound(task, tried, goal=success, work=work).value < success:
            low, step = tried + 1, 2 * step
        else:
            high = tried
    return low


def quantum_bound(
    task: Task, queries: int, *, goal: float | None = None, work: float = quantum.MAX_WORK
) -> QuantumBound:
    """The best bound that ``work`` affords. With a ``goal``, only its side of that is settled."""
    key = task.concepts if task.names_concept and task.prior is None else task
    known = _solved.setdefault(key, {})
    if queries in known:
        return known[queries]
    formula = quantum_by_formula(task, queries)
    if _formula_is_attained(task, queries):
        return QuantumBound(formula, formula, None)
    try:
        bound = _solve(task, queries, goal, work)
    except LimitError:
        return QuantumBound(formula, 0.0, None)
    if formula <= bound.value:
        bound = QuantumBound(formula, bound.attainable, None)
    if goal is None:
        known[queries] = bound
    return bound


def _formula_is_attained(task: Task, queries: int) -> bool:
    concepts = task.concepts
    if queries == 0 or queries >= min(concepts.points, concepts.size - 1):
        return True  # by a guess, or by a classical learner
    if isinstance(concepts.geometry, Hadamard):
        return True
    if not names_any_concept(task):
        return False
    searches = concepts.symmetric and largest_split(concepts) == 1  # by Grover's learner
    reads_bits = concepts.size.bit_count() == 1 and concepts.size.bit_length() > concepts.points
    return searches or reads_bits  # the second by van Dam's


def _solve(task: Task, queries: int, goal: float | None, work: float) -> QuantumBound:
    concepts = task.concepts
    if names_any_concept(task) and concepts.symmetric:
        symmetry = concepts.geometry.symmetry
        assert symmetry is not None
        return quantum.symmetric_ceiling(symmetry, queries, goal=goal, work=work)
    quantum.check_table_size(concepts.size, concepts.points)
    rows = concepts.table()
    return quantum.table_ceiling(rows, queries, task.answers, task.prior, goal=goal, work=work)


def _classical_bound(
    task: Task, membership: int, equivalence: int, average: bool
) -> ClassicalBound:
    concepts = task.concepts
    formula = classical_by_formula(task, membership, equivalence, average)
    plain = names_any_concept(task)
    with suppress(LimitError):
        if membership >= concepts.classical_queries:
            return ClassicalBound(1.0, True)
    if membership == 0 and equivalence == 0:
        return ClassicalBound(formula, plain or concepts.size <= MAX_TABLE_SIZE)
    if plain and concepts.symmetric and largest_split(concepts) == 1 and not equivalence:
        return ClassicalBound(formula, True)  # by asking one point after another
    small = max(concepts.size, concepts.points) <= MAX_TABLE_SIZE
    if equivalence or not small or concepts.size * concepts.points > classical.MAX_ENTRIES:
        return ClassicalBound(formula, False)
    prior = np.ones(concepts.size) if average and task.prior is None else task.prior
    table = Table(concepts.table(), task.answers, prior)
    found = classical.tree_ceiling(table, membership, transitive=plain and concepts.symmetric)
    return ClassicalBound(min(found.value, formula), found.exact)
