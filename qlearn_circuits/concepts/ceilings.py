"""Ceilings: proved bounds on the success of every learner with a given number of queries."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..support.checks import LimitError, integer
from ..support.display import Summarised, rounded_up, shown
from ..theory.ceilings import classical, proofs, quantum
from ..theory.ceilings.classical import ClassicalBound
from ..theory.ceilings.quantum import QuantumBound
from ..theory.ceilings.table import Table
from ..theory.symmetry import WeightSymmetry
from .base import ConceptClass
from .ceilings_by_formula import (
    classical_by_formula,
    is_search,
    names_any_concept,
    quantum_by_formula,
    quantum_formula_is_attained,
)
from .rule import MAX_TABLE_SIZE
from .tasks import MAX_TABULATED, Task, as_task

TIGHT = 1e-4
"""A ceiling this close to the solver's estimate of the optimum is called tight."""
_SUM_ROUNDING = 1e-12
"""A classical ceiling is a sum of probabilities, which rounding can leave this far short."""

_solved: WeakKeyDictionary[object, dict[tuple[int, float | None], QuantumBound]]
_solved = WeakKeyDictionary()
"""The programs solved so far for each task, by their queries and the goal that ended them."""


class Ceiling(Summarised):
    """What no learner can beat with so many membership queries. Made by :func:`ceiling`.

    The quantum and the classical bound are each computed when first read.
    """

    def __init__(self, task: Task, queries: int) -> None:
        self.task, self.queries = task, queries

    @cached_property
    def _quantum(self) -> QuantumBound:
        return quantum_bound(self.task, self.queries)

    @cached_property
    def _classical(self) -> ClassicalBound:
        return _classical_bound(self.task, self.queries)

    @property
    def quantum(self) -> float:
        """No quantum learner's success is higher."""
        return self._quantum.value

    @property
    def quantum_tight(self) -> bool:
        """Whether the best quantum learner is within 0.0001 of it, by the solver's estimate."""
        bound = self._quantum
        return bound.refusal is None and bound.value - bound.attainable < TIGHT

    @property
    def classical(self) -> float:
        """No classical learner's success is higher, even if it tosses coins."""
        return self._classical.value

    @property
    def classical_tight(self) -> bool:
        """Whether a classical learner is known to reach it."""
        return self._classical.exact

    @property
    def note(self) -> str | None:
        """Why the quantum ceiling may be well above the best learner, if it is not tight."""
        bound = self._quantum
        if self.quantum_tight:
            return None
        if bound.refusal is None:
            return f"rounding stopped the solver; the optimum is at least {bound.attainable:.4g}"
        source = "a formula" if bound.proof is None else "a subclass"
        return f"the quantum ceiling is a weaker bound, from {source} ({bound.refusal})"

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the quantum ceiling's proof as a certificate, which :func:`verify` rechecks.

        Args:
            path: A JSON file.
            force: Replace the file even if it is not a certificate.
        """
        from . import certificates  # only files need pydantic, which is slow to load

        certificates.check_path(path, force)
        certificates.save(path, self.task, self.queries, self.quantum, self._quantum.proof)

    def summary(self) -> dict[str, Any]:
        names = "queries", "quantum", "quantum_tight", "classical", "classical_tight", "note"
        return {"concepts": repr(self.task)} | {name: getattr(self, name) for name in names}

    def rows(self) -> list[tuple[str, str]]:
        labels = {True: "proved, and tight", False: "proved; the best learner may be lower"}
        notes = filter(None, [self.note, self.task.concepts.note])
        return [
            ("concepts", repr(self.task)),
            ("membership queries", shown(self.queries)),
            ("success", self.task.measure),
            ("quantum ceiling", f"{rounded_up(self.quantum)} ({labels[self.quantum_tight]})"),
            ("classical ceiling", f"{rounded_up(self.classical)} ({labels[self.classical_tight]})"),
            *(("note", note) for note in notes),
        ]


def ceiling(concepts: ConceptClass | Task, queries: int) -> Ceiling:
    """Proved upper bounds on the success of every learner with this many membership queries.

    Success is that of the worst target, or the average if the task has a prior. Past the
    solvers' limits the bounds are weaker, and ``quantum_tight`` or ``classical_tight`` is False.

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
    concepts: ConceptClass | Task,
    membership: int,
    equivalence: int = 0,
    *,
    average: bool = False,
    quick: bool = False,
) -> float:
    """A proved bound on the success of every classical learner, for a class of any size.

    Args:
        concepts: A class or a task.
        membership: The number of membership queries.
        equivalence: The number of equivalence queries, each answered yes or no.
        average: Without a prior, bound the average over all targets and not the worst of them.
        quick: Search decision trees for a tenth of a second at most, and not for three.
    """
    return _classical_bound(as_task(concepts), membership, equivalence, average, quick).value


def fewest_queries(
    concepts: ConceptClass | Task,
    success: float,
    at_most: int | None = None,
    *,
    quick: bool = False,
) -> int:
    """Proved: no quantum learner reaches ``success`` with fewer membership queries than this.

    Args:
        concepts: A class or a task.
        success: The success to reach. 1 is certainty.
        at_most: The queries of a learner that is known to reach it.
        quick: Solve only programs that take seconds. The count may then be lower.
    """
    task = as_task(concepts)
    high = task.concepts.points if at_most is None else at_most
    low = _first(lambda k: quantum_by_formula(task, k) >= success, 0, high)
    return _first(lambda k: quantum_bound(task, k, success, quick).value >= success, low, high)


def fewest_classical_queries(concepts: ConceptClass | Task, success: float) -> int:
    """Proved: no classical learner reaches ``success`` with fewer membership queries than this."""
    task, goal = as_task(concepts), success * (1 - _SUM_ROUNDING)
    high = task.concepts.points
    low = _first(lambda k: classical_by_formula(task, k) >= goal, 0, high)
    return _first(lambda k: _classical_bound(task, k, quick=True).value >= goal, low, high)


def _first(allows: Callable[[int], bool], low: int, high: int) -> int:
    """The count after the last that is ruled out, from ``low`` to ``high``.

    Work grows with the queries, so the steps start small and double.
    """
    step = 1
    while low < high:
        tried = min(low + step - 1, (low + high) // 2)
        if allows(tried):
            high = tried
        else:
            low, step = tried + 1, 2 * step
    return low


def quantum_bound(
    task: Task, queries: int, goal: float | None = None, quick: bool = False
) -> QuantumBound:
    """The best bound within the limits. With a ``goal``, only its side of that is settled."""
    formula = quantum_by_formula(task, queries)
    if quantum_formula_is_attained(task, queries):
        return QuantumBound(formula, formula)
    work = quantum.QUICK_WORK if quick else quantum.MAX_WORK
    try:
        bound = _remembered(task, queries, goal, work)
    except LimitError as error:
        bound = replace(_subclass(task, queries, work), refusal=str(error))
    return bound if bound.value < formula else replace(bound, value=formula, proof=None)


def _remembered(task: Task, queries: int, goal: float | None, work: float) -> QuantumBound:
    known = _solved.setdefault(task.concepts if task.plain else task, {})
    for (count, aim), bound in known.items():
        settles = goal is not None and not bound.attainable <= goal <= bound.value
        if count == queries and (aim in (None, goal) or settles):
            return bound
    concepts = task.concepts
    if names_any_concept(task) and concepts.symmetric:
        most = proofs.MAX_ONE_QUERY_SHIFTS
        if concepts.geometry.spectrum_work > most:  # before the pattern is written out
            raise LimitError(f"a solved ceiling takes at most {most:,} shifts; use a smaller class")
        assert concepts.geometry.symmetry is not None
        bound = quantum.symmetric_ceiling(concepts.geometry.symmetry, queries, goal=goal, work=work)
    else:
        proofs.check_table_size(concepts.size, concepts.points)
        rows = concepts.table()
        bound = quantum.table_ceiling(rows, queries, task.answers, task.prior, goal=goal, work=work)
    known[queries, goal] = bound
    return bound


def _subclass(task: Task, queries: int, work: float) -> QuantumBound:
    symmetry = task.concepts.symmetry
    if names_any_concept(task) and isinstance(symmetry, WeightSymmetry):
        return quantum.subclass_ceiling(symmetry, queries, work)
    return QuantumBound(1.0, 0.0)


def _classical_bound(
    task: Task, membership: int, equivalence: int = 0, average: bool = False, quick: bool = False
) -> ClassicalBound:
    bound = _classical_sum(task, membership, equivalence, average, quick)
    return bound._replace(value=1.0) if bound.value > 1 - _SUM_ROUNDING else bound


def _classical_sum(
    task: Task, membership: int, equivalence: int, average: bool, quick: bool
) -> ClassicalBound:
    concepts, alike = task.concepts, names_any_concept(task)
    formula = classical_by_formula(task, membership, equivalence, average)
    if membership >= min(concepts.points, concepts.size - 1) or is_search(task):
        return ClassicalBound(formula, True)  # by asking one point after another
    if membership == equivalence == 0:
        return ClassicalBound(formula, alike or concepts.size <= MAX_TABULATED)
    entries = concepts.size * concepts.points
    if equivalence or concepts.size > MAX_TABLE_SIZE or entries > classical.MAX_ENTRIES:
        return ClassicalBound(formula, False)
    prior = np.ones(concepts.size) if average and task.prior is None else task.prior
    work = classical.QUICK_WORK if quick else classical.MAX_WORK
    with suppress(LimitError):
        table = Table(concepts.table(), task.answers, prior)
        transitive = alike and concepts.symmetric
        found = classical.tree_ceiling(table, membership, transitive=transitive, work=work)
        return ClassicalBound(min(found.value, formula), found.exact)
    return ClassicalBound(formula, False)
