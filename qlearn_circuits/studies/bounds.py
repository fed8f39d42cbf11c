"""§8's bounds on query complexity, beside what our learners use."""

import contextlib
import math
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from typing import Any

from ..concepts.base import ConceptClass, check_class
from ..learners.base import NotApplicable
from ..learners.registry import METHODS, plan
from ..support.checks import LimitError
from ..support.display import Summarised, shown
from ..support.progress import report
from ..theory.gamma import classical_lower_bound, quantum_lower_bound

_NO_CONSTANT = "asymptotic, without its constant"


@dataclass(frozen=True, repr=False)
class Bounds(Summarised):
    """Bounds on the membership queries needed to learn a class."""

    concepts: str
    size: int
    gamma_interval: tuple[Fraction, Fraction]
    """A proved interval for γ."""
    classical_lower_bound: int
    """Proved, for a learner that is always right."""
    quantum_lower_bound: int
    """Proved, for success of at least 2/3 on every target."""
    conjecture_1: float
    """√|C|: an asymptotic upper bound, without its constant."""
    conjecture_2: float
    """log₂|C|/√γ at the interval's lower end: asymptotic too, and since proved by Kothari."""
    note: str | None
    _class: ConceptClass

    @cached_property
    def queries(self) -> dict[str, tuple[int, int, float]]:
        """Each method's membership queries, equivalence queries and success.

        They are found on first use, because a patient plan is a search.
        """
        found = {}
        for method in METHODS:
            report(f"planning {method}")
            with contextlib.suppress(NotApplicable, LimitError):
                planned = plan(self._class, method)
                counts = planned.membership_queries, planned.equivalence_queries
                found[method] = (*counts, planned.success_probability)
        return found

    @property
    def classical_queries(self) -> int | None:
        """The worst case of our classical learner."""
        return self.queries["classical"][0] if "classical" in self.queries else None

    @property
    def gamma(self) -> Fraction | None:
        """γ, exactly; None where only :attr:`gamma_interval` is known."""
        low, high = self.gamma_interval
        return low if low == high else None

    def summary(self) -> dict[str, Any]:
        keys = ("membership_queries", "equivalence_queries", "success_probability")
        public = (item.name for item in fields(self) if not item.name.startswith("_"))
        return {name: getattr(self, name) for name in public} | {
            "classical_queries": self.classical_queries,
            "gamma": self.gamma and str(self.gamma),
            "gamma_interval": [str(end) for end in self.gamma_interval],
            "conjectures_are": _NO_CONSTANT,
            "queries": {m: dict(zip(keys, row, strict=True)) for m, row in self.queries.items()},
        }

    def rows(self) -> list[tuple[str, str]]:
        low, high = map(_fraction, self.gamma_interval)
        return [
            ("concepts", f"{self.concepts}: {shown(self.size)}"),
            ("γ", f"{low} (exact)" if self.gamma else f"in [{low}, {high}] (a proved interval)"),
            ("classical lower bound", f"{shown(self.classical_lower_bound)} (proved)"),
            ("quantum lower bound", f"{shown(self.quantum_lower_bound)} (proved, success 2/3)"),
            ("Conjecture 1, √|C|", f"{self.conjecture_1:.4g} ({_NO_CONSTANT})"),
            ("Conjecture 2, log|C|/√γ", f"{self.conjecture_2:.4g} ({_NO_CONSTANT})"),
            *(
                (
                    f"  {method}",
                    f"{shown(asked)} membership + {shown(guessed)} equivalence, "
                    f"success {success:.4g}",
                )
                for method, (asked, guessed, success) in self.queries.items()
            ),
            *([("note", self.note)] if self.note else []),
        ]


def bounds(concepts: ConceptClass) -> Bounds:
    """γ, the lower bounds that follow from it, the conjectured upper bounds, and our queries.

    Args:
        concepts: The class.

    Example:
        >>> ql.bounds(ql.Battleship(64, 3)).gamma
        Fraction(3, 64)
    """
    check_class(concepts)
    low, high = concepts.gamma()
    size = concepts.size
    return Bounds(
        concepts=repr(concepts),
        size=size,
        gamma_interval=(low, high),
        classical_lower_bound=classical_lower_bound(high, size),
        quantum_lower_bound=quantum_lower_bound(high, size, concepts.points),
        conjecture_1=_root(Fraction(size)),
        conjecture_2=math.log2(size) * _root(1 / low),
        note=concepts.note,
        _class=concepts,
    )


def _root(value: Fraction) -> float:
    exponent = (math.log2(value.numerator) - math.log2(value.denominator)) / 2
    return 2**exponent if exponent < 1000 else math.inf


def _fraction(value: Fraction) -> str:
    if value.denominator < 10**15:
        return str(value)
    return f"2^{math.log2(value.numerator) - math.log2(value.denominator):.6g}"
