"""Pictures of a concept class: its query matrix and its spectrum."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ...concepts.base import ConceptClass
from ...concepts.tasks import Task, class_of
from .canvas import BLUE, GREY, ORANGE, axes, describe, log_scale, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMES = 16
"""As many labels as fit along an axis."""
_NAME_WIDTH = 14
_SQUARE_WIDTH, _WIDE_WIDTH = 18, 36
"""In characters: one name, and the names that fit unturned under a square or a wide matrix."""
_MOST_MARKS = 4096
_MOST_STEMS = 128
"""More marks than this only hide each other, and more stems run together."""
_ZERO = 1e-12
"""A singular value that is zero but for rounding."""
_LINEAR_RANGE = 30
"""Values further apart than this factor need a log scale."""


def query_matrix(concepts: ConceptClass | Task, ax: Axes | None = None) -> Axes:
    """The signs of A: a column for each concept, dark at the points that it accepts.

    Args:
        concepts: A class, or a task on it.
        ax: The axes to draw on. By default those of a new figure.

    Example:
        >>> query_matrix(ql.Battleship(16, 3)).get_xlabel()
        'concept'
    """
    concepts = class_of(concepts)
    accepted = concepts.table().T
    ax = axes(ax)
    square = concepts.size == concepts.points
    ax.imshow(accepted, cmap="Blues", vmin=-0.1, vmax=1.2, aspect="equal" if square else "auto")
    ax.locator_params(integer=True)
    if concepts.size <= _MOST_NAMES:
        names = [short(concepts.name(label), _NAME_WIDTH) for label in range(concepts.size)]
        turn = 90 if sum(map(len, names)) > (_SQUARE_WIDTH if square else _WIDE_WIDTH) else 0
        ax.set_xticks(range(concepts.size), names, rotation=turn, parse_math=False)
    if concepts.points <= _MOST_NAMES:
        points = getattr(concepts, "point_names", None) or range(concepts.points)
        ax.set_yticks(
            range(concepts.points), [short(x, _NAME_WIDTH) for x in points], parse_math=False
        )
    return describe(ax, f"{short(concepts)}\nquery matrix: dark is −1", "concept", "query point")


def spectrum(concepts: ConceptClass | Task, ax: Axes | None = None) -> Axes:
    """|λ| for each frequency, marked by the sign or phase that the impatient transform removes.

    A class without a symmetry has no Fourier basis, so its singular values are shown.

    Args:
        concepts: A class, or a task on it.
        ax: The axes to draw on. By default those of a new figure.

    Example:
        >>> spectrum(ql.Battleship(16, 3)).get_xlabel()
        'frequency'
    """
    concepts = class_of(concepts)
    values, across = concepts.spectrum(), concepts.geometry.spectrum_axis
    # An odd step cannot lock on to a pattern of signs whose period is a power of two.
    step = len(values) // _MOST_MARKS | 1
    places, values = np.arange(0, len(values), step), values[::step]
    heights = np.abs(values)
    zero = heights <= (0 if across else _ZERO)
    least, most = heights[~zero].min(), heights.max()
    floor = least / 3 if most / _LINEAR_RANGE > least else 0.0

    ax = axes(ax)
    if floor:
        log_scale(ax, floor, most * 3)
    else:
        ax.set_ylim(0, most * 1.15)
    area = float(np.clip(1500 / len(places), 3, 40))
    if len(places) <= _MOST_STEMS:
        ax.vlines(places, floor, np.maximum(heights, floor), color="0.85", zorder=0)
    if np.iscomplexobj(values):
        phases = np.angle(values[~zero])
        dots = ax.scatter(
            places[~zero], heights[~zero], area, phases, cmap="hsv", vmin=-np.pi, vmax=np.pi
        )
        bar = ax.figure.colorbar(dots, ax=ax, label="phase of λ")
        bar.set_ticks([-np.pi, 0, np.pi], labels=["−π", "0", "π"])
    elif across:
        for kept, mark, colour, label in (
            (values > 0, "^", BLUE, "λ > 0"),
            (values < 0, "v", ORANGE, "λ < 0"),
        ):
            if kept.any():
                ax.scatter(places[kept], heights[kept], area, colour, marker=mark, label=label)
    else:
        ax.scatter(places[~zero], heights[~zero], area, BLUE)
    if zero.any():
        level = np.full(zero.sum(), floor)
        ax.scatter(places[zero], level, area, GREY, marker="x", label="zero", clip_on=False)
    ax.locator_params(axis="x", integer=True)

    if not across:
        return describe(ax, f"{short(concepts)}\nno group symmetry", "rank", "singular value of A")
    mean = concepts.geometry.amplitudes[0]
    ax.axhline(mean, color=GREY, linestyle="--", linewidth=1, label=f"s = mean |λ| = {mean:.3g}")
    if step > 1:
        across += f" (one in {step:,} shown)"
    return describe(ax, f"{short(concepts)}\nspectrum", across, "|λ|")
