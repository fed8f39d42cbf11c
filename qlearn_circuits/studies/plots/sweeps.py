"""Pictures of a sweep: queries, gates and measured success against the size of the class."""

from __future__ import annotations

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..sweep.rows import Row
from .canvas import COLOURS, axes, describe, log_scale, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LABELS = 12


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


def measured(rows: Iterable[Row], ax: Axes | None = None) -> Axes:
    """Measured success against size, beside the prediction. Several targets' shots are pooled.

    The bars are 95% intervals for the targets that were run, and say nothing of the others.

    Args:
        rows: From :func:`sweep` or ``read_sweep``.
        ax: The axes to draw on. By default those of a new figure.

    Example:
        >>> rows = ql.sweep("grover", size=[8, 16], workers=0)
        >>> measured(rows).get_ylabel()
        'success of one run'
    """
    from ...running.results import proportion_interval  # this loads Qiskit

    rows = [row for row in rows if row.size]
    ax, widths = axes(ax), list[float]()
    lines = lines_of(rows)
    for (name, line), (colour, mark) in zip(lines.items(), styles(), strict=False):
        backends = dict.fromkeys(row.backend for row in line if row.shots)
        for backend, dashes in zip(backends, itertools.cycle(("-", "--", "-.")), strict=False):
            points = []
            for size in sorted({row.size or 1 for row in line}):
                run = [r for r in line if (r.size, r.backend) == (size, backend) and r.shots]
                if shots := sum(row.shots or 0 for row in run):
                    hits = sum(row.hits or 0 for row in run)
                    predicted = [row.estimated_success or row.target_success or 0 for row in run]
                    interval = proportion_interval(hits, shots)
                    points.append((math.log2(size), hits / shots, *interval, np.mean(predicted)))
            bits, rates, lows, highs, expected = np.array(points).T
            label = f"{short(name, 40)}, {backend}" if len(lines) <= MOST_LABELS else None
            bars = [rates - lows, highs - rates]
            face = colour if dashes == "-" else "white"
            ax.errorbar(bits, rates, bars, fmt=mark + dashes, color=colour, mfc=face, label=label)
            ax.plot(bits, expected, "_", markersize=14, color="black")
            widths += list(bits)
    if widths:
        ax.plot([], [], "_", markersize=14, color="black", label="predicted")
    ax.set_ylim(0, 1.04)
    return against_bits(ax, rows, widths, "success of one run")


def _against_size(
    rows: Iterable[Row], ax: Axes | None, figure: Callable[[Row], int | None], what: str
) -> Axes:
    rows = [row for row in rows if row.size]
    ax, widths, heights = axes(ax), list[float](), list[float]()
    # Lines without a figure are kept, so that a learner has one colour in every plot of a sweep.
    lines = lines_of(rows)
    for (name, line), (colour, mark) in zip(lines.items(), styles(), strict=False):
        most: dict[float, float] = {}
        for row in line:
            if (value := figure(row)) is not None and value < 10**300:
                bits = math.log2(row.size or 1)
                most[bits] = max(most.get(bits, 0), float(value))
        if most:
            label = short(name, 50) if len(lines) <= MOST_LABELS else None
            sizes, values = zip(*sorted(most.items()), strict=True)
            ax.plot(sizes, values, marker=mark, markersize=5, color=colour, label=label)
            widths += sizes
            heights += filter(None, values)
    if heights and max(heights) > 20 * min(heights):
        log_scale(ax, min(heights) / 1.5, max(heights) * 1.5)
        if max(heights) < 5000:  # so few decades need ticks between them
            ax.locator_params(axis="y", subs=(1, 2, 5))
            ax.yaxis.set_major_formatter("{x:,g}")
    else:
        ax.set_ylim(bottom=0)
        ax.locator_params(axis="y", integer=True)
    return against_bits(ax, rows, widths, what)


def styles() -> Iterator[tuple[str, str]]:
    """A colour and a marker for each line."""
    return zip(itertools.cycle(COLOURS), itertools.cycle("os^Dv"))


def lines_of(rows: Sequence[Any]) -> dict[str, list[Any]]:
    """The rows of a sweep or an experiment, by the name of the line that they lie on."""
    several, apart = len({row.family for row in rows}) > 1, _distinguishing(rows)
    lines: dict[str, list[Any]] = {}
    for row in rows:
        words = [row.family, row.learner] if several else [row.learner]
        words += [f"{k}={v}" for k, v in _parameters(row).items() if (row.family, k) in apart]
        lines.setdefault(", ".join(words), []).append(row)
    return lines


def against_bits(
    ax: Axes, rows: Sequence[Any], widths: Sequence[float], what: str, where: str = ""
) -> Axes:
    """Finish axes on which ``what`` is drawn at these widths, for these rows."""
    if widths and max(widths) > max(32, 12 * min(widths)):
        ax.set_xscale("log", base=2)
        ax.xaxis.set_major_formatter("{x:,.0f}")
    else:
        ax.locator_params(axis="x", integer=True, min_n_ticks=1)
    ax.grid(color="0.92")
    families = short(", ".join(sorted({row.family for row in rows})), 50)
    title = families + where if widths else "no point has this figure"
    return describe(ax, title, "bits in a label: log₂ of the number of concepts", what)


def _parameters(row: Row) -> dict[str, str]:
    return dict(re.findall(r"(\w+)=(.*?)(?= \w+=|$)", row.parameters or ""))


def _distinguishing(rows: Sequence[Row]) -> set[tuple[str, str]]:
    """Each family's options that take several values at one size, and so need a line each."""
    seen: defaultdict[tuple[str, str, int | None], set[str]] = defaultdict(set)
    for row in rows:
        for name, value in _parameters(row).items():
            seen[row.family, name, row.size].add(value)
    return {(family, name) for (family, name, _), values in seen.items() if len(values) > 1}
