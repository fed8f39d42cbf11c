"""Plan every method that applies to a task, and prove how few queries its success needs."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..concepts.ceilings import fewest_queries
from ..concepts.ceilings_by_formula import names_any_concept
from ..concepts.geometry.hadamard import Hadamard
from ..concepts.tasks import Task
from ..learners.base import NotApplicable, Plan
from ..learners.registry import METHODS, options_of, plan
from ..support.checks import fraction, integer
from ..support.progress import report
from ..theory.symmetry import WeightSymmetry

MINIMUM_MEANS = (
    "no quantum learner has a method's success with fewer membership queries than the proved "
    "minimum beside it, unless it also asks equivalence queries"
)
_SUCCESS_ROUNDING = 1e-9
"""A plan's success is computed from its gates, and may be too high by far less than this."""


class Reach(NamedTuple):
    """The largest classes on which a search takes only seconds."""

    bits: int
    """Of a class by Hamming distance."""
    shifts: int
    concepts: int
    """Of a table."""


QUICK_SEARCHES = {"patient": Reach(1024, 4096, 4096), "optimal": Reach(512, 1024, 64)}
"""The methods that search for their learner. Within these sizes they take 2 to 30 seconds."""


def checked_success(success: float) -> float:
    """A goal above 0, and up to certainty."""
    if success == 1 and not isinstance(success, bool):
        return 1.0
    return fraction("success", success)


def slow_searches(task: Task, reaches: dict[str, Reach] = QUICK_SEARCHES) -> list[str]:
    """The methods whose search could take minutes on this task."""
    concepts = task.concepts
    if isinstance(concepts.geometry, Hadamard):  # one query, with no search
        return []
    slow = []
    for method, reach in reaches.items():
        if method == "patient" and not concepts.symmetric:  # it does not apply
            continue
        if not concepts.symmetric or (method == "optimal" and not names_any_concept(task)):
            too_large = concepts.size > reach.concepts
        elif isinstance(concepts.symmetry, WeightSymmetry):
            too_large = concepts.qubits > reach.bits
        else:
            too_large = concepts.size > reach.shifts
        if too_large:
            slow.append(method)
    return slow


def plan_all(
    task: Task, success: float, seed: int | None, skipped: Iterable[str]
) -> tuple[dict[str, Plan], dict[str, str]]:
    """The plan of each method that applies, and why any of those methods has none."""
    seed = None if seed is None else integer("seed", seed, 0)
    plans: dict[str, Plan] = {}
    why = "on a class this large it is tried only with --thorough (thorough=True)"
    left_out = dict.fromkeys(skipped, why)
    for method in (method for method in METHODS if method not in left_out):
        report(f"planning {method}")
        goal: dict[str, Any] = {"success": success} if "success" in options_of(method) else {}
        try:
            plans[method] = plan(task, method, seed=seed, **goal)
        except NotApplicable:
            continue
        except ValueError as error:  # a limit, or a goal that this method cannot have
            left_out[method] = str(error)
    return plans, left_out


def proved_minimum(task: Task, success: float, plans: Iterable[Plan], thorough: bool) -> int:
    """The fewest membership queries for ``success``. Plans that reach it shorten the proof."""
    goal = success * (1 - _SUCCESS_ROUNDING)
    enough = (p for p in plans if not p.equivalence_queries and p.success_probability >= goal)
    at_most = min((planned.queries for planned in enough), default=None)
    return fewest_queries(task, goal, at_most, quick=not thorough)
