"""Plots. Each takes ``ax=`` and returns the axes. They need the extra ``plot`` (matplotlib)."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ...concepts.base import ConceptClass
from ...concepts.tasks import Task
from ...learners.base import Plan
from ...support.checks import LimitError
from ..sweep.rows import Row
from .canvas import check_file, save
from .classes import query_matrix, spectrum
from .experiments import advantage
from .limits import ceilings
from .plans import budget, counts, success
from .sweeps import gates, measured, queries

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ...running.results import Result
    from ..experiment.rows import ExperimentRow

__all__ = [
    "advantage",
    "budget",
    "ceilings",
    "check_file",
    "counts",
    "gates",
    "measured",
    "queries",
    "query_matrix",
    "save_ceilings",
    "save_experiment",
    "save_plan",
    "save_result",
    "save_sweep",
    "spectrum",
    "success",
]

_LEGIBLE_MATRIX = 512
"""A larger query matrix has more cells than its panel has pixels."""
_QUICK_SPECTRUM = 2**20
"""About a second of work."""


def save_plan(plan: Plan, path: str | os.PathLike[str]) -> None:
    """Save :func:`budget`, with the query matrix and the spectrum where they are quick to find.

    Args:
        plan: From :func:`plan`.
        path: A file that ends in .png, .svg or .pdf.

    Example:
        >>> save_plan(ql.plan(ql.Grover(8)), "plan.svg")
    """
    concepts = plan.concepts
    panels: list[Callable[[Axes], object]] = []
    if max(concepts.size, concepts.points) <= _LEGIBLE_MATRIX:
        panels.append(partial(query_matrix, concepts))
    if _has_quick_spectrum(concepts):
        panels.append(partial(spectrum, concepts))
    save(path, [*panels, partial(budget, plan)])


def save_ceilings(
    concepts: ConceptClass | Task,
    path: str | os.PathLike[str],
    *,
    queries: int | None = None,
    thorough: bool = False,
) -> None:
    """Save :func:`ceilings`.

    Args:
        concepts: A class or a task.
        path: A file that ends in .png, .svg or .pdf.
        queries: The last count to show.
        thorough: Run the searches and the proofs even if they take minutes.

    Example:
        >>> save_ceilings(ql.Grover(8), "ceilings.svg")
    """
    save(path, [partial(ceilings, concepts, queries=queries, thorough=thorough)])


def save_result(
    result: Result, plan: Plan, path: str | os.PathLike[str], *, target: int | str | None = None
) -> None:
    """Save :func:`counts`.

    Args:
        result: From :func:`learn`.
        plan: The plan that was run.
        path: A file that ends in .png, .svg or .pdf.
        target: The secret, as a label or a name.

    Example:
        >>> plan = ql.plan(ql.Grover(8))
        >>> result = ql.learn(plan, ql.Grover(8).teacher(5))
        >>> save_result(result, plan, "counts.svg")
    """
    save(path, [partial(counts, result, plan, target=target)])


def save_sweep(rows: Sequence[Row], path: str | os.PathLike[str]) -> None:
    """Save :func:`queries`, with :func:`gates` and :func:`measured` if any row has their figures.

    Args:
        rows: From :func:`sweep` or ``read_sweep``.
        path: A file that ends in .png, .svg or .pdf.

    Example:
        >>> rows = ql.sweep("grover", size=[8, 16], run=False, workers=0)
        >>> save_sweep(rows, "sweep.svg")
    """
    panels = [queries, gates] if any(row.two_qubit_gates for row in rows) else [queries]
    if any(row.shots for row in rows):
        panels.append(measured)
    save(path, [partial(panel, rows) for panel in panels])


def save_experiment(rows: Sequence[ExperimentRow], path: str | os.PathLike[str]) -> None:
    """Save :func:`advantage`.

    Args:
        rows: From :func:`experiment` or ``read_experiment``.
        path: A file that ends in .png, .svg or .pdf.

    Example:
        >>> save_experiment(ql.experiment("grover", size=[4, 8]), "experiment.svg")
    """
    save(path, [partial(advantage, rows)])


def _has_quick_spectrum(concepts: ConceptClass) -> bool:
    with contextlib.suppress(LimitError):
        return concepts.geometry.spectrum_work <= _QUICK_SPECTRUM and len(concepts.spectrum()) > 0
    return False
