"""Success against queries: our learners, between the classical and the quantum ceiling."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ...concepts.base import ConceptClass
from ...concepts.ceilings import classical_ceiling, fewest_queries, quantum_bound
from ...concepts.tasks import Task, as_task
from ...learners.base import NotApplicable, Plan
from ...learners.registry import plan
from ...support.checks import LimitError, flag, integer
from ...support.progress import report
from ..planning import QUICK_SEARCHES, Reach, slow_searches
from .canvas import BLUE, GREEN, GREY, ORANGE, axes, axis_unit, describe, evenly, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_COUNTS = 12
"""Each count of queries takes a proof and two searches."""
_REACHES = QUICK_SEARCHES | {"optimal": Reach(64, 256, 32)}
"""Given a count of queries, ``optimal`` solves its ceiling in full, which takes longer."""
_NEARLY_CERTAIN = 0.999
"""The plot cannot show this from 1."""
_STYLES: dict[str, dict[str, Any]] = {
    "optimal": {"color": ORANGE, "marker": "o", "linestyle": "none", "zorder": 4},
    "patient": {"color": GREEN, "marker": "s", "linestyle": ":", "fillstyle": "none", "ms": 9},
    "amplified": {"color": BLUE, "marker": "^", "linestyle": ":"},
}


def ceilings(
    concepts: ConceptClass | Task,
    ax: Axes | None = None,
    *,
    queries: int | None = None,
    thorough: bool = False,
) -> Axes:
    """The success of our learners against their queries, between the two proved ceilings.

    Args:
        concepts: A class or a task.
        ax: The axes to draw on. By default those of a new figure.
        queries: The last count to show. By default just past where success nears 1.
        thorough: Run the searches and the proofs even if they take minutes.

    Example:
        >>> ceilings(ql.Majority(4)).get_ylabel()
        'success on the worst target'
    """
    task, quick = as_task(concepts), not flag("thorough", thorough)
    skipped = slow_searches(task, _REACHES) if quick else []
    searches = [method for method in _REACHES if method not in skipped]
    if queries is None:
        queries = fewest_queries(task, _NEARLY_CERTAIN, quick=quick) + 1
        if "patient" in searches:  # where the ceiling is weak, the learners take longer
            with suppress(ValueError):
                queries = max(queries, plan(task, "patient").queries)
    last = integer("queries", queries, 1)
    counts, (unit, units), ax = evenly(last, _MOST_COUNTS), axis_unit(last), axes(ax)
    places = [count / unit for count in counts]

    bounds = [quantum_bound(task, count, quick=quick) for count in counts]
    quantum = [bound.value for bound in bounds]
    quantum = [min(quantum[i:]) for i in range(len(counts))]  # fewer queries cannot do better
    weaker = any(bound.refusal for bound in bounds)
    name = "quantum ceiling (a weaker bound)" if weaker else "quantum ceiling"
    ax.plot(places, quantum, "-", color="black", linewidth=1.2, label=name)
    ax.fill_between(places, quantum, 1, color="0.92", label="ruled out for membership queries")
    classical = [classical_ceiling(task, count, quick=True) for count in counts]
    ax.plot(places, classical, "--", color=GREY, label="classical ceiling")

    learners = {method: _searched(task, method, counts[1:]) for method in searches}
    for method, plans in (learners | {"amplified": _amplified(task, last)}).items():
        if best := {planned.queries: planned.success_probability for planned in plans}:
            name = "amplified (with equivalence)" if method == "amplified" else method
            spent = [count / unit for count in best]
            ax.plot(spent, list(best.values()), label=name, **_STYLES[method])
    ax.set_ylim(-0.03, 1.05)
    ax.locator_params(axis="x", integer=True)
    return describe(ax, short(task), f"queries in a run{units}", f"success {task.measure}")


def _searched(task: Task, method: str, counts: list[int]) -> Iterator[Plan]:
    """The method's best plan for each count, until one is nearly certain or is past a limit."""
    with suppress(NotApplicable, LimitError):
        for count in counts:
            report(f"planning {method} with {count} queries")
            yield (planned := plan(task, method, queries=count))
            if planned.success_probability > _NEARLY_CERTAIN:
                return


def _amplified(task: Task, last: int) -> Iterator[Plan]:
    """An iteration is two membership queries and an equivalence query."""
    with suppress(ValueError):
        most = min((last - 1) // 3, plan(task).iterations or 0)
        for iterations in evenly(most, _MOST_COUNTS):
            yield plan(task, iterations=iterations)
