"""Optimal learning: the best learner from membership queries, beside the proved ceiling."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...concepts.ceilings import ceiling, fewest_queries, quantum_bound
from ...concepts.geometry.shifted import Weight
from ...concepts.tasks import Task
from ...support.arrays import Reals
from ...support.checks import integer
from ...theory.patient import CERTAIN
from ..base import Plan
from ..program import Program
from ..readout import Readout
from .optimal_finder import Finder
from .patient import success_or_queries

if TYPE_CHECKING:
    from ...teachers.oracles import Oracles
    from ...teachers.teacher import Teacher

_AT_CEILING = 1e-3
"""A success this close to the ceiling counts as optimal."""
_ONLY_PARTS_RUN = range(21, 65)
"""On this many bits, Aer can run a learner with the register in parts, but none with a pointer."""


class Optimal(Plan):
    """Membership queries only: the best learner there is, with a proof of how close it comes.

    Args:
        concepts: The task.
        success: Asks for the fewest queries that reach it. 1 is certainty, and 0.99 the default.
        queries: Asks for the best success with at most this many.
        bit_form: False keeps to the phase oracle, for a teacher that has no bit form.
        pointer: Whether a class by Hamming distance may have a workspace that points at one bit.
            By default it may, except from 21 to 64 bits, where Aer could not run it.
        seed: For the search's starting points.

    Example:
        >>> plan = ql.plan(ql.Majority(16), "optimal", success=0.99)
        >>> plan.membership_queries, plan.fewest_queries
        (3, 3)
    """

    method = "optimal"
    takes_tasks = True

    def __init__(
        self,
        concepts: Task,
        *,
        success: float | None = None,
        queries: int | None = None,
        bit_form: bool = True,
        pointer: bool | None = None,
        seed: int = 0,
    ) -> None:
        super().__init__(concepts)
        success, queries = success_or_queries(success, queries, least=0)
        self._pointer_withheld = pointer is None and self.concepts.qubits in _ONLY_PARTS_RUN
        if pointer is None:
            pointer = not self._pointer_withheld
        for name, value in (("bit_form", bit_form), ("pointer", pointer)):
            if not isinstance(value, bool):
                raise TypeError(f"{name} must be True or False, not {value!r:.40}")
        finder = Finder(
            self.task, bit_form=bit_form, pointer=pointer, seed=integer("seed", seed, 0)
        )
        self._goal, self._needed = min(success, CERTAIN), None
        if queries is None:
            learner, self._needed = finder.shortest(success)
        else:
            learner = finder.best(queries)
        self._learner = learner
        self.membership_queries, self.successes = learner.membership_queries, learner.successes
        self.separates_complements = learner.separates_complements

    @cached_property
    def ceiling(self) -> float:
        """Proved: no learner with this plan's queries has a higher success.

        With ``success=`` the proof that matters is :attr:`fewest_queries`, so this one is given
        only a few seconds. On a large class it is then weaker than that of :func:`ceiling`.
        """
        if self.success_probability >= CERTAIN:
            return 1.0
        quick = self._needed is not None
        return quantum_bound(self.task, self.membership_queries, quick=quick).value

    @cached_property
    def fewest_queries(self) -> int | None:
        """Proved: with fewer, no learner reaches the success asked for. None with ``queries=``."""
        if self._needed in (None, self.membership_queries):
            return self._needed
        return fewest_queries(self.task, self._goal, self.membership_queries)

    @property
    def readout(self) -> Readout:
        return self._learner.readout

    def oracles(self, teacher: Teacher) -> Oracles:
        oracles = super().oracles(teacher)
        if self.separates_complements and not oracles.has_bit("membership"):
            raise ValueError(
                "this plan needs the membership oracle's bit form, which a phase circuit does not "
                "settle, as its global phase may be off. Give membership_bit=, vouch for the phase "
                "with exact_phase=True, or plan with bit_form=False for what phases alone can do"
            )
        return oracles

    def program(self, oracles: Oracles) -> Program | None:
        return self._learner.program(oracles)

    def _distribution(self, target: int) -> Reals:
        return self._learner.distribution(target)

    def _reported_amplitude(self) -> None:
        """s belongs to the equal superposition, from which this learner need not start."""

    def summary(self) -> dict[str, Any]:
        facts = super().summary()
        notes = filter(None, [facts.pop("note", None), self._shortfall()])
        return facts | {
            "bit_form": self.separates_complements,
            "ceiling": self.ceiling,
            "fewest_queries": self.fewest_queries,
            "note": "; ".join(notes) or None,
        }

    def _shortfall(self) -> str | None:
        """What stands between the plan and its proof, if they are apart."""
        if self.fewest_queries is None and self.ceiling - self.success_probability > _AT_CEILING:
            gap = "a learner nearer to the ceiling is not ruled out"
            if weaker := ceiling(self.task, self.membership_queries).note:
                gap += f", but {weaker}"
        elif self.fewest_queries not in (None, self.membership_queries):
            gap = f"a learner with {self.fewest_queries} queries is neither found nor ruled out"
        else:
            return None
        if self._pointer_withheld and isinstance(self.concepts.geometry, Weight):
            gap += "; pointer=True (--pointer) may do better, with a circuit that Aer cannot run"
        return gap
