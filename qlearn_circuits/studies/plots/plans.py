"""Pictures of a learner: its success, and its measured outcomes beside the predicted ones."""

from __future__ import annotations

import contextlib
import heapq
from typing import TYPE_CHECKING

import numpy as np

from ...concepts.base import ConceptClass
from ...concepts.ceilings_by_formula import classical_by_formula
from ...concepts.tasks import Task, class_of
from ...learners.base import Plan
from ...learners.methods.amplified import Amplified
from ...support.checks import brief, integer, within_limit
from ...support.progress import report
from ...support.seeds import derived, seed_for_shots
from ...theory.amplification import amplified_success, paper_iterations
from .canvas import BLUE, GREY, ORANGE, axes, axis_unit, describe, evenly, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ...running.results import Result
    from ...running.runners.registry import Backend

_MOST_STEPS = 200
"""Enough points for a smooth curve."""
_MOST_MARKS = 40
"""More marks on a curve would touch."""
_MOST_RUNS = 50
"""Each run on a device model takes seconds."""
_MOST_BARS = 16
"""As many labels as fit beside a panel."""
_OUTCOME_WIDTH = 24
"""In characters. A longer name would squeeze the bars."""
_LARGEST_DISTRIBUTION = 2**20
"""Sorting a longer distribution takes longer than the plot."""
_NEGLIGIBLE = 1e-9
"""A chance that is zero but for rounding."""


def success(
    concepts: ConceptClass | Task,
    ax: Axes | None = None,
    *,
    backend: Backend = None,
    iterations: int | None = None,
    target: int | str | None = None,
    shots: int = 1024,
    seed: int | None = None,
) -> Axes:
    """Amplified learning's success after 0 … ``iterations``, by default to twice the paper's m.

    With a ``backend``, each count is also run there, and shown with its 95% interval. The curve
    is that of ``target``; without one it is the worst target's, or a typical one's if it is run.

    Args:
        concepts: The class. For a task, the curve is that of naming the concept.
        ax: The axes to draw on. By default those of a new figure.
        backend: Where to run each count, as in :func:`learn`. By default nothing is run.
        iterations: The last count to show.
        target: A label or a name.
        shots: The runs for each count.
        seed: Makes the runs repeatable.

    Example:
        >>> success(ql.Majority(8)).get_xlabel()
        'iterations'
    """
    concepts = class_of(concepts)
    planned = Amplified(concepts, iterations=0)
    best = paper_iterations(planned.amplitude)
    last = 2 * best + 2 if iterations is None else integer("iterations", iterations, 0, 2**600)
    label = None if target is None else concepts.label(target)
    measured = []
    if backend is not None:
        from ...compiling.costs import typical_target  # planning alone does not load Qiskit
        from ...running.learning import learn

        within_limit("iteration counts to run", last + 1, _MOST_RUNS, "lower iterations=")
        label = typical_target(concepts) if label is None else label
        teacher, seed = concepts.teacher(label), seed_for_shots(seed)
        for m in range(last + 1):
            report(f"running {m} of {last} iterations")
            longer = Amplified(concepts, iterations=m)
            measured.append(learn(longer, teacher, backend, shots, derived(seed, "plot", m)))

    ax = axes(ax)
    amplitudes = planned.amplitudes
    if label is not None:
        amplitudes = amplitudes[[label % len(amplitudes)]]
    steps, (unit, units) = evenly(last, _MOST_STEPS), axis_unit(last)
    ideal = [amplified_success(amplitudes, m).min() for m in steps]
    style = "o-" if last <= _MOST_MARKS else "-"
    ax.plot([m / unit for m in steps], ideal, style, color=BLUE, label="ideal")
    if label is not None and measured:
        rates, errors = _rates([(result.counts.get(label, 0), result.shots) for result in measured])
        name = f"on {short(measured[0].backend)}"
        ax.errorbar(steps, rates, errors, fmt="s-", color=ORANGE, capsize=3, label=name)
        ax.axhline(1 / concepts.size, color=GREY, linestyle=":", label="a blind guess")
    if best <= last:
        name = f"the paper's m = {brief(best)}"
        ax.axvline(best / unit, color=GREY, linestyle="--", linewidth=1, label=name)
    ax.set_ylim(-0.03, 1.05)
    ax.locator_params(axis="x", integer=True)
    whose = "" if label is None else f", target {short(concepts.name(label), 20)}"
    return describe(ax, short(concepts) + whose, f"iterations{units}", "success")


def budget(plan: Plan, ax: Axes | None = None) -> Axes:
    """A plan's success and queries, beside amplified learning and the classical ceiling.

    Args:
        plan: From :func:`plan`.
        ax: The axes to draw on. By default those of a new figure.

    Example:
        >>> budget(ql.plan(ql.Majority(8))).get_xlabel()
        'queries of both kinds in a run'
    """
    concepts, ax = plan.concepts, axes(ax)
    last = 2 * plan.queries + 4
    unit, units = axis_unit(last)
    # A method that reports no s also plans where s is out of reach.
    if plan.task.plain and plan._reported_amplitude() is not None:
        with contextlib.suppress(ValueError):
            amplified = plan if isinstance(plan, Amplified) else Amplified(concepts)
            most = min((last - 1) // 3, 2 * paper_iterations(amplified.amplitude) + 1)
            steps = evenly(most, _MOST_STEPS)
            ax.plot(
                [(3 * m + 1) / unit for m in steps],
                [amplified_success(amplified.amplitudes, m).min() for m in steps],
                "o-" if len(steps) <= _MOST_MARKS else "-",
                color=BLUE,
                markersize=4,
                label="amplified, for each m",
            )
    steps = evenly(last, _MOST_STEPS)
    ceiling = [classical_by_formula(plan.task, queries) for queries in steps]
    name = "classical ceiling (proved)"
    ax.plot([queries / unit for queries in steps], ceiling, "--", color=GREY, label=name)
    name = f"this plan ({brief(plan.queries)}, {plan.success_probability:.4f})"
    ax.plot(plan.queries / unit, plan.success_probability, "*", color=ORANGE, ms=14, label=name)
    ax.set_ylim(-0.03, 1.05)
    ax.locator_params(axis="x", integer=True)
    title = f"{short(plan.task)}\n{plan.method}"
    return describe(
        ax, title, f"queries of both kinds in a run{units}", f"success {plan.task.measure}"
    )


def counts(
    result: Result, plan: Plan, ax: Axes | None = None, *, target: int | str | None = None
) -> Axes:
    """The share of shots for each leading outcome, with 95% intervals, and the ideal share.

    The prediction is for ``target``, or else the guessed concept. With neither, there is none.

    Args:
        result: From :func:`learn`.
        plan: The plan that was run.
        ax: The axes to draw on. By default those of a new figure.
        target: The secret, as a label or a name.

    Example:
        >>> plan = ql.plan(ql.Grover(8))
        >>> result = ql.learn(plan, ql.Grover(8).teacher(5))
        >>> counts(result, plan).get_ylabel()
        'outcome'
    """
    task, concepts = plan.task, plan.concepts
    if (result.concepts, result.method) != (repr(task), plan.method):
        raise ValueError(
            f"the result is of {result.method} on {result.concepts}, but the plan is of "
            f"{plan.method} on {task!r}; pass the plan that was run"
        )
    label = result.guess if task.names_concept else None  # an answer does not tell the concept
    if target is not None:
        label = concepts.label(target)
    predicted = {} if label is None else _leading_chances(plan, label, result)
    shown = list(predicted) or list(result.counts)[: _MOST_BARS // 2]
    names = [short(task.name(outcome), _OUTCOME_WIDTH) for outcome in shown]
    hits, chances = [result.counts.get(outcome, 0) for outcome in shown], [*predicted.values()]
    if sum(hits) < result.shots or (task.names_concept and len(shown) < concepts.size):
        names.append("all others")
        hits.append(result.shots - sum(hits))
        chances.append(max(1 - sum(chances), 0))

    ax, places = axes(ax), range(len(names))
    rates, errors = _rates([(count, result.shots) for count in hits])
    name = "measured, 95% interval"
    ax.barh(places, rates, xerr=errors, color=BLUE, alpha=0.55, capsize=2, label=name)
    if predicted:
        name = "predicted without noise"
        ax.plot(chances, places, "D", color=ORANGE, markersize=5, label=name, clip_on=False)
    ax.set_yticks(places, names, parse_math=False, fontsize="small")
    ax.set_ylim(max(len(names), 3) - 0.4, -0.6)
    ax.set_xlim(left=0)
    title = f"{short(task)}, {plan.method}\n{result.shots:,} shots on {short(result.backend)}"
    if label is None and result.guess is None:
        title += ": no answer"
    return describe(ax, title, "share of shots", "outcome")


def _leading_chances(plan: Plan, target: int, result: Result) -> dict[int, float]:
    """The ideal probability of each outcome that gets a bar."""
    task, right = plan.task, plan.task.answer(target)
    if plan.concepts.size > _LARGEST_DISTRIBUTION:
        return {right: plan.success_for(target)}
    chances = dict(zip(task.values, plan.distribution(target).tolist(), strict=True))
    if len(chances) <= _MOST_BARS:
        return chances

    def weight(outcome: int) -> float:
        return max(chances[outcome], result.counts.get(outcome, 0) / result.shots)

    leading = heapq.nlargest(_MOST_BARS // 2, chances, key=weight)
    return {a: chances[a] for a in [right, *leading] if a == right or weight(a) > _NEGLIGIBLE}


def _rates(tallies: list[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
    """For each (hits, shots), the rate and its distance to the ends of its interval."""
    from ...running.results import proportion_interval  # planning alone does not load Qiskit

    rates = np.array([hits / shots for hits, shots in tallies])
    return rates, np.abs(np.array([proportion_interval(*tally) for tally in tallies]).T - rates)
