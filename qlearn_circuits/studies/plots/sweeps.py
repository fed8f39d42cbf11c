"""Pictures of a sweep: queries and gates against the size of the class."""

from __future__ import annotations

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from ..sweep.rows import Row
from .canvas import COLOURS, axes, describe, log_scale, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LABELS = 12


def queries(rows: Iterable[Row], ax: Axes | None = None) -> Axes:
    """Queries of both kinds in one run, against size. A line for each learner.

    Args:
        rows: From :func:`sweep` or ``read_sweep``.
        ax: The axes to draw on. By default those of a new figure.

    Example:
        >>> rows = ql.sweep("grover", size=[8, 16], run=False, workers=0)
        >>> queries(rows).get_ylabel()
        'queries in a run'
    """

    def total(row: Row) -> int | None:
        membership, equivalence = row.membership_queries, row.equivalence_queries or 0
        return None if membership is None else membership + equivalence

    return _against_size(rows, ax, total, "queries in a run")


def gates(rows: Iterable[Row], ax: Axes | None = None) -> Axes:
    """Two-qubit gates with all qubits connected, against size. Of several targets, the most.

    Args:
        rows: From :func:`sweep` or ``read_sweep``.
        ax: The axes to draw on. By default those of a new figure.

    Example:
        >>> rows = ql.sweep("grover", size=[8, 16], run=False, workers=0)
        >>> gates(rows).get_ylabel()
        'two-qubit gates in a run'
    """
    return _against_size(rows, ax, lambda row: row.two_qubit_gates, "two-qubit gates in a run")


def _against_size(
    rows: Iterable[Row], ax: Axes | None, figure: Callable[[Row], int | None], what: str
) -> Axes:
    rows = [row for row in rows if row.size]
    families, apart = sorted({row.family for row in rows}), _distinguishing(rows)
    # Lines without a figure are kept, so that a learner has one colour in every plot of a sweep.
    lines: dict[str, dict[float, float]] = {}
    for row in rows:
        words = [row.family, row.learner] if len(families) > 1 else [row.learner]
        words += [f"{k}={v}" for k, v in _parameters(row).items() if (row.family, k) in apart]
        line = lines.setdefault(", ".join(words), {})
        if (value := figure(row)) is not None and value < 10**300:
            bits = math.log2(row.size or 1)
            line[bits] = max(line.get(bits, 0), float(value))

    ax = axes(ax)
    styles = zip(itertools.cycle(COLOURS), itertools.cycle("os^Dv"))
    for (name, line), (colour, mark) in zip(lines.items(), styles, strict=False):
        if line:
            label = short(name, 50) if len(lines) <= _MOST_LABELS else None
            sizes, values = zip(*sorted(line.items()), strict=True)
            ax.plot(sizes, values, marker=mark, markersize=5, color=colour, label=label)
    widths = [bits for line in lines.values() for bits in line]
    heights = [value for line in lines.values() for value in line.values() if value]
    if widths and max(widths) > max(32, 12 * min(widths)):
        ax.set_xscale("log", base=2)
        ax.xaxis.set_major_formatter("{x:,.0f}")
    else:
        ax.locator_params(axis="x", integer=True)
    if heights and max(heights) > 20 * min(heights):
        log_scale(ax, min(heights) / 1.5, max(heights) * 1.5)
        if max(heights) < 5000:  # so few decades need ticks between them
            ax.locator_params(axis="y", subs=(1, 2, 5))
            ax.yaxis.set_major_formatter("{x:,g}")
    else:
        ax.set_ylim(bottom=0)
        ax.locator_params(axis="y", integer=True)
    ax.grid(color="0.92")
    title = short(", ".join(families), 50) if widths else "no point has this figure"
    return describe(ax, title, "bits in a label: log₂ of the number of concepts", what)


def _parameters(row: Row) -> dict[str, str]:
    return dict(re.findall(r"(\w+)=(.*?)(?= \w+=|$)", row.parameters or ""))


def _distinguishing(rows: list[Row]) -> set[tuple[str, str]]:
    """Each family's options that take several values at one size, and so need a line each."""
    seen: defaultdict[tuple[str, str, int | None], set[str]] = defaultdict(set)
    for row in rows:
        for name, value in _parameters(row).items():
            seen[row.family, name, row.size].add(value)
    return {(family, name) for (family, name, _), values in seen.items() if len(values) > 1}
