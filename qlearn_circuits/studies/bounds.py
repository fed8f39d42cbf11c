"""Lower bounds on queries, and §8's conjectured upper bounds, beside what our learners use."""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any

from ..concepts.base import ConceptClass
from ..concepts.ceilings import fewest_classical_queries
from ..concepts.ceilings_by_formula import names_any_concept
from ..concepts.tasks import Task, as_task
from ..learners.base import Plan
from ..support.checks import LimitError, flag
from ..support.display import Summarised, shown
from ..theory.gamma import classical_lower_bound, quantum_lower_bound
from .planning import MINIMUM_MEANS, checked_success, plan_all, proved_minimum, slow_searches

_NO_CONSTANT = "asymptotic, without its constant"
_BOUNDED_ERROR = 2 / 3
_LARGEST_EXPONENT = 1000
"""Floats end at 2^1024."""
_LONGEST_FRACTION = 10**15
"""A larger denominator is easier to read as a power of two."""


class Bounds(Summarised):
    """Bounds on the membership queries that a task needs. Each is found when it is first read.

    γ and the conjectures are about naming any concept, so they are None for other tasks.
    """

    def __init__(self, task: Task, success: float, thorough: bool) -> None:
        self._task, self._thorough, self.success = task, thorough, success
        self.concepts, self.size, self.note = repr(task), task.concepts.size, task.concepts.note

    @cached_property
    def gamma_interval(self) -> tuple[Fraction, Fraction] | None:
        """A proved interval for γ; None too if that needs a table, and the class is too large."""
        with suppress(LimitError):
            return self._task.concepts.gamma() if names_any_concept(self._task) else None
        return None

    @property
    def gamma(self) -> Fraction | None:
        """γ, exactly; None where only :attr:`gamma_interval` is known."""
        ends = self.gamma_interval
        return ends[0] if ends and ends[0] == ends[1] else None

    @property
    def conjecture_1(self) -> float | None:
        """√|C|: an asymptotic upper bound, without its constant."""
        return _root(Fraction(self.size)) if self.gamma_interval else None

    @property
    def conjecture_2(self) -> float | None:
        """log₂|C|/√γ at the interval's lower end: asymptotic too, and since proved by Kothari."""
        ends = self.gamma_interval
        return math.log2(self.size) * _root(1 / ends[0]) if ends else None

    @cached_property
    def classical_lower_bound(self) -> int:
        """Proved, for a learner that is always right."""
        ends = self.gamma_interval
        by_gamma = classical_lower_bound(ends[1], self.size) if ends else 0
        return max(by_gamma, fewest_classical_queries(self._task, 1.0))

    @cached_property
    def quantum_lower_bound(self) -> int:
        """Proved, for success of at least 2/3."""
        return self._minimum(_BOUNDED_ERROR)

    @cached_property
    def fewest_queries(self) -> int:
        """Proved: no quantum learner reaches :attr:`success` with fewer membership queries."""
        return self._minimum(self.success)

    @cached_property
    def _planned(self) -> tuple[dict[str, Plan], dict[str, str]]:
        skipped = [] if self._thorough else slow_searches(self._task)
        return plan_all(self._task, self.success, None, skipped)

    @property
    def queries(self) -> dict[str, tuple[int, int, float]]:
        """Each method's membership queries, equivalence queries and success."""
        return {
            method: (plan.membership_queries, plan.equivalence_queries, plan.success_probability)
            for method, plan in self._planned[0].items()
        }

    @cached_property
    def fewest_by_method(self) -> dict[str, int]:
        """For each method, the proved minimum of membership queries at its success."""
        plans = self._planned[0]
        return {m: self._minimum(p.success_probability, *plans.values()) for m, p in plans.items()}

    @property
    def left_out(self) -> dict[str, str]:
        """For each method that applies but has no figures, the limit that it met."""
        return self._planned[1]

    @property
    def classical_queries(self) -> int | None:
        """The worst case of our classical learner."""
        with suppress(LimitError):
            return None if self._task.concepts.twins() else self._task.concepts.classical_queries
        return None

    def _minimum(self, success: float, *plans: Plan) -> int:
        by_gamma = 0
        # γ is that of some subclass, which bounds the worst target and not an average.
        if self._task.plain and success >= _BOUNDED_ERROR and (ends := self.gamma_interval):
            by_gamma = quantum_lower_bound(ends[1], self.size, self._task.concepts.points)
        return max(by_gamma, proved_minimum(self._task, success, plans, self._thorough))

    def summary(self) -> dict[str, Any]:
        keys = ("membership_queries", "equivalence_queries", "success_probability")
        names = (
            "concepts size classical_lower_bound quantum_lower_bound success fewest_queries "
            "conjecture_1 conjecture_2 classical_queries left_out note"
        )
        return {name: getattr(self, name) for name in names.split()} | {
            "gamma": self.gamma and str(self.gamma),
            "gamma_interval": self.gamma_interval and [str(end) for end in self.gamma_interval],
            "conjectures_are": _NO_CONSTANT,
            "queries": {
                method: dict(
                    zip(keys, row, strict=True), fewest_queries=self.fewest_by_method[method]
                )
                for method, row in self.queries.items()
            },
        }

    def rows(self) -> list[tuple[str, str]]:
        return list(self._rows())

    def _rows(self) -> Iterator[tuple[str, str]]:
        yield "concepts", f"{self.concepts}: {shown(self.size)}"
        yield "classical lower bound", f"{shown(self.classical_lower_bound)} (proved, success 1)"
        yield "quantum lower bound", f"{shown(self.quantum_lower_bound)} (proved, success 2/3)"
        yield "fewest queries", f"{shown(self.fewest_queries)} (proved, success {self.success})"
        if self.gamma_interval:
            low, high = map(_fraction, self.gamma_interval)
            yield "γ", f"{low} (exact)" if self.gamma else f"in [{low}, {high}] (a proved interval)"
            yield "Conjecture 1, √|C|", f"{self.conjecture_1:.4g} ({_NO_CONSTANT})"
            yield "Conjecture 2, log|C|/√γ", f"{self.conjecture_2:.4g} ({_NO_CONSTANT})"
        for method, (asked, guessed, success) in self.queries.items():
            spent = f"{shown(asked)} membership + {shown(guessed)} equivalence"
            fewest = shown(self.fewest_by_method[method])
            yield f"  {method}", f"{spent}, success {success:.4g} (proved minimum {fewest})"
        yield from ((f"  {method}", f"left out: {why}") for method, why in self.left_out.items())
        yield from (("note", note) for note in (MINIMUM_MEANS, self.note) if note)


def bounds(
    concepts: ConceptClass | Task, *, success: float = 0.99, thorough: bool = False
) -> Bounds:
    """Proved lower bounds on queries, γ with the conjectured upper bounds, and our queries.

    Args:
        concepts: A class or a task.
        success: The goal for ``fewest_queries``, and for the methods that take one.
        thorough: Run the searches of ``patient`` and ``optimal``, and the proofs, even if they
            take minutes.

    Example:
        >>> found = ql.bounds(ql.Battleship(64, 3))
        >>> found.gamma, found.fewest_queries
        (Fraction(3, 64), 4)
    """
    return Bounds(as_task(concepts), checked_success(success), flag("thorough", thorough))


def _root(value: Fraction) -> float:
    exponent = _log2(value) / 2
    return 2**exponent if exponent < _LARGEST_EXPONENT else math.inf


def _fraction(value: Fraction) -> str:
    return str(value) if value.denominator < _LONGEST_FRACTION else f"2^{_log2(value):.6g}"


def _log2(value: Fraction) -> float:
    return math.log2(value.numerator) - math.log2(value.denominator)
