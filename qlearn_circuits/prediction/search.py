"""The plans of every method that are worth compiling for a device."""

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from ..compiling.calibration import Calibration
from ..compiling.costs import cost
from ..concepts.tasks import Task
from ..learners.base import Plan
from ..learners.methods.impatient import Impatient
from ..learners.one_query import OneQueryPlan
from ..learners.registry import METHODS, options_of, plan
from ..support.checks import LimitError
from ..support.progress import report
from ..teachers.teacher import Teacher
from .estimates import HOPELESS, estimated_success, unrouted_budget

_OVERHEAD = 1.5
"""Routing, waits and one-qubit gates multiply the unrouted errors by 1.5 to 3 on IBM's models."""
_MOST_QUERIES = 8
"""For methods that optimise each transform, which take ever longer to plan."""
_SUCCESSES = (0.5, 0.9, 0.99)
"""What is asked of a method whose only option is its success."""
_MOST_GAIN = 9
"""One more query at most triples an amplitude, in all the learners that we know."""
_ITERATION_GROWTH = 1.25
"""Near its peak the success is flat, so large iteration counts need not be tried one by one."""


class Prospect(NamedTuple):
    """A plan, and its errors and success by a count of gates that leans to the hopeful side."""

    plan: Plan
    errors: float
    success: float


def prospects(
    task: Task,
    calibration: Calibration,
    teacher: Teacher | None,
    seed: int,
    *,
    with_goals: bool = True,
) -> list[Prospect]:
    """Plans that have one circuit and that the teacher can serve, the most promising first.

    Without ``with_goals``, the methods that take ``success=`` are left out. They are slow to plan.
    """
    search = _Search(task, calibration, teacher, seed)
    methods = [name for name, learner in METHODS.items() if not learner.adaptive]
    # The methods that take long to plan go last, when there is a success to beat.
    for method in sorted(methods, key=lambda name: "queries" in options_of(name)):
        if (with_goals or "success" not in options_of(method)) and not search.rules_out(method):
            search.try_method(method)
    if not search.found:
        raise search.refusals[0]
    # Several methods come down to the same plan when they are short. The first stands for all.
    distinct: dict[tuple[float, int, float], Prospect] = {}
    for found in search.found:
        distinct.setdefault((-round(found.success, 9), found.plan.queries, found.errors), found)
    return [distinct[key] for key in sorted(distinct)]


class _Search:
    def __init__(
        self, task: Task, calibration: Calibration, teacher: Teacher | None, seed: int
    ) -> None:
        self.task, self.calibration, self.teacher, self.seed = task, calibration, teacher, seed
        self.found: list[Prospect] = []
        self.refusals: list[ValueError] = []

    def rules_out(self, method: str) -> bool:
        """Whether one query's transform is hopeless, and the method's would be no smaller."""
        learner = METHODS[method]
        if not any(isinstance(f.plan, Impatient) and f.errors > HOPELESS for f in self.found):
            return False
        return issubclass(learner, OneQueryPlan) or "queries" in options_of(method)

    def try_method(self, method: str) -> None:
        """Make its plan longer and longer, until that has stopped paying."""
        report(f"trying the method {method!r}")
        last = None
        try:
            for options in self._settings(method):
                planned = plan(self.task, method, seed=self.seed, **options)
                if not planned.queries:  # a blind guess
                    continue
                self.found.append(this := self._prospect(planned))
                best = max(found.success for found in self.found)
                falling = (
                    last and last.plan.queries < planned.queries and this.success < last.success
                )
                if falling or self._hope(this, "queries" in options) <= best + 1e-9:
                    return
                last = this
        except ValueError as refusal:  # the method does not suit the class, or the teacher
            self.refusals.append(refusal)

    def _settings(self, method: str) -> Iterator[dict[str, Any]]:
        """A method's options, from its shortest plan to its longest."""
        taken, fixed = options_of(method), {}
        if "bit_form" in taken and self.teacher is not None:
            fixed["bit_form"] = self.teacher.for_class(self.task.concepts).has_bit("membership")
        if "iterations" in taken:
            full = plan(self.task, method).iterations or 0
            counts = itertools.accumulate(
                itertools.repeat(0), lambda m, _: max(m + 1, int(m * _ITERATION_GROWTH))
            )
            yield from ({"iterations": m} for m in itertools.takewhile(full.__gt__, counts))
            yield {}
        elif "queries" in taken:
            yield from (fixed | {"queries": k} for k in range(1, _MOST_QUERIES + 1))
        elif "success" in taken:
            yield from (fixed | {"success": success} for success in _SUCCESSES)
        else:
            yield fixed

    def _prospect(self, planned: Plan) -> Prospect:
        errors = math.inf  # if its transform is too large to be counted quickly
        with suppress(LimitError):
            counted = cost(planned, self.teacher, quick=True)
            errors = _OVERHEAD * unrouted_budget(counted, self.calibration).errors
        return Prospect(planned, errors, estimated_success(planned, errors, planned.readout.bits))

    @staticmethod
    def _hope(found: Prospect, by_single_queries: bool) -> float:
        """The most that the method's next plan can reach."""
        if not by_single_queries:
            return math.exp(-found.errors)
        # A query adds less than its share of the errors, as some gates are there only once.
        errors = found.errors * (1 + 0.5 / found.plan.queries)
        return math.exp(-errors) * min(_MOST_GAIN * found.plan.success_probability, 1)
