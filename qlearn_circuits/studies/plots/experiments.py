"""The picture of an experiment: measured success, its prediction and the classical ceiling."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from .canvas import axes, log_scale, short
from .sweeps import against_bits, lines_of, styles

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..experiment.rows import ExperimentRow

_LINEAR_DOWN_TO = 0.02
"""A smaller ceiling could not be told from 0 on a linear axis."""


def advantage(rows: Iterable[ExperimentRow], ax: Axes | None = None) -> Axes:
    """Measured success with its 95% interval, the prediction and the classical ceiling, by size.

    Args:
        rows: From :func:`experiment` or ``read_experiment``.
        ax: The axes to draw on. By default those of a new figure.

    Example:
        >>> advantage(ql.experiment("grover", size=[4, 8])).get_title()
        'grover on aer (simulation)'
    """
    rows = [row for row in rows if row.size and row.classical_ceiling is not None]
    places = list(dict.fromkeys(row.place for row in rows))
    lines = {
        f"{name}, {place}" if len(places) > 1 else name: line
        for place in places
        for name, line in lines_of([row for row in rows if row.place == place]).items()
    }
    ax, widths, least = axes(ax), list[float](), 1.0
    for (name, line), (colour, mark) in zip(lines.items(), styles(), strict=False):
        line.sort(key=lambda row: row.size)
        bits = np.array([math.log2(row.size) for row in line])
        names = "success success_low success_high estimated_success noiseless_success"
        rate, low, high, estimated, noiseless, ceiling = (
            np.array([getattr(row, figure) for row in line], dtype=float)  # None becomes NaN
            for figure in [*names.split(), "classical_ceiling"]
        )
        whose = f"{short(name, 30)}: " if len(lines) > 1 else ""
        if not np.isnan(rate).all():
            bars = np.maximum([rate - low, high - rate], 0)
            style = {"color": colour, "markersize": 5, "capsize": 3, "zorder": 3}
            ax.errorbar(bits, rate, bars, fmt=mark, label=f"{whose}measured", **style)  # type: ignore[arg-type]
        predicted = np.where(np.isnan(estimated), noiseless, estimated)
        ax.plot(bits, predicted, "_--", color=colour, markersize=12, label=f"{whose}predicted")
        dark = colour if len(lines) > 1 else "black"
        ax.plot(bits, ceiling, "x:", color=dark, label=f"{whose}classical ceiling")
        widths += list(bits)
        least = min(least, *(value for value in (*ceiling, *predicted, *rate) if value > 0))
    if least < _LINEAR_DOWN_TO:
        log_scale(ax, max(least / 2, 1e-300), 1.5)
    else:
        ax.set_ylim(0, 1.04)
    where = f" on {short(places[0], 40)}" if len(places) == 1 else ""
    return against_bits(ax, rows, widths, "success of one run, averaged over targets", where)
