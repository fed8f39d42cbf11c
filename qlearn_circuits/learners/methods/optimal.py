"""Optimal learning: the best learner from membership queries, beside the proved ceiling."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...concepts.ceilings import ceiling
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
    from ...teachers.teacher import Oracles


class Optimal(Plan):
    """Membership queries only: the best learner there is, with a proof of how close it comes.

    Args:
        concepts: The task.
        success: Asks for the fewest queries that reach it. 1 is certainty, and 0.99 the default.
        queries: Asks for the best success with at most this many.
        bit_form: False keeps to the phase oracle, for a teacher that has no bit form.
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
        seed: int = 0,
    ) -> None:
        super().__init__(concepts)
        success, queries = success_or_queries(success, queries, least=0)
        if not isinstance(bit_form, bool):
            raise TypeError(f"bit_form must be True or False, not {bit_form!r:.40}")
        finder = Finder(self.task, bit_form, integer("seed", seed, 0))
        self.fewest_queries: int | None = None
        """Proved: with fewer, no learner reaches the success asked for. None with ``queries=``."""
        if queries is None:
            learner, self.fewest_queries = finder.shortest(success)
        else:
            learner = finder.best(queries)
        self._learner = learner
        self.membership_queries, self.successes = learner.membership_queries, learner.successes
        self.separates_complements = learner.separates_complements

    @cached_property
    def ceiling(self) -> float:
        """Proved: no learner with this plan's queries has a higher success."""
        if self.success_probability >= CERTAIN:
            return 1.0
        return ceiling(self.task, queries=self.membership_queries).quantum

    @property
    def readout(self) -> Readout:
        return self._learner.readout

    def program(self, oracles: Oracles) -> Program | None:
        return self._learner.program(oracles)

    def _distribution(self, target: int) -> Reals:
        return self._learner.distribution(target)

    def _reported_amplitude(self) -> None:
        """s belongs to the equal superposition, from which this learner need not start."""

    def summary(self) -> dict[str, Any]:
        return super().summary() | {"ceiling": self.ceiling, "fewest_queries": self.fewest_queries}
