"""Axes to draw on and files to save to. Matplotlib is loaded only when one is needed."""

from __future__ import annotations

import importlib.util
import math
import os
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#777777"
COLOURS = (BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", "#000000")

_SUFFIXES = (".png", ".svg", ".pdf")
_WIDTH, _HEIGHT = 5.6, 4.2
"""Of one panel, in inches."""
_TITLE_WIDTH = 48
"""In characters: a name that leaves room on its line for a method."""
_LEGEND_WIDTH = 76
_HANDLE_WIDTH = 6
"""In characters of the legend's font: what fits under one panel, and the mark before a label."""
_LARGEST_TICKED = 1e100
"""Above this, matplotlib's own ticks on a log scale would step past the largest float."""
_LONGEST_AXIS = 10**6
"""Larger counts are easier to read in units of a power of two."""


def axes(ax: Axes | None) -> Axes:
    """The caller's axes, or those of a new pyplot figure, which a notebook shows by itself."""
    if ax is None:
        _require_matplotlib()
        from matplotlib import pyplot

        ax = pyplot.subplots(figsize=(_WIDTH, _HEIGHT), layout="constrained")[1]
    return ax


def describe(ax: Axes, title: str, x: str, y: str) -> Axes:
    """Give the axes their title and labels, and a legend if anything on them is labelled."""
    ax.set_title(title, parse_math=False, fontsize="medium")
    ax.set(xlabel=x, ylabel=y)
    ax.spines[["top", "right"]].set_visible(False)
    if labels := ax.get_legend_handles_labels()[1]:
        widths = [len(label) + _HANDLE_WIDTH for label in labels]
        one_row = sum(widths) <= _LEGEND_WIDTH
        legend = ax.legend(  # under the axes, where it can hide no data
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=4.2,
            ncols=len(labels) if one_row else max(1, _LEGEND_WIDTH // max(widths)),
            fontsize="small",
            frameon=False,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
    return ax


def log_scale(ax: Axes, low: float, high: float) -> None:
    """Make the y axis logarithmic between these limits."""
    ax.set_ylim(low, high)
    ax.set_yscale("log")
    if high > _LARGEST_TICKED:
        powers = range(0, int(math.log10(high)), 50)
        ax.set_yticks([10.0**power for power in powers])
        ax.set_yticks([], minor=True)


def evenly(last: int, most: int) -> list[int]:
    """0 … last, thinned to at most ``most`` steps."""
    return sorted({last * step // most for step in range(most + 1)})


def axis_unit(last: int) -> tuple[int, str]:
    """A unit for an axis, and its caption. Counts can be beyond the range of a float."""
    power = last.bit_length() - 7  # so that the axis ends between 64 and 128
    return (2**power, f", in units of 2^{power}") if last > _LONGEST_AXIS else (1, "")


def short(text: object, most: int = _TITLE_WIDTH) -> str:
    """Text on one line, without its middle if it is long."""
    line = "".join(char if char.isprintable() else " " for char in str(text))
    return line if len(line) <= most else f"{line[: most // 2]}…{line[1 - most // 2 :]}"


def check_file(path: str | os.PathLike[str]) -> None:
    """Raise now, before any long work, if a plot could not be saved to ``path``.

    Args:
        path: A file that ends in .png, .svg or .pdf.

    Example:
        >>> check_file("counts.png")
    """
    file = Path(path)
    if file.suffix.lower() not in _SUFFIXES:
        raise ValueError(f"cannot save a plot as {file}; end its name in {', '.join(_SUFFIXES)}")
    if not file.parent.is_dir():
        raise ValueError(f"cannot save {file}: there is no folder {file.parent}; create it first")
    if file.is_dir() or not os.access(file if file.exists() else file.parent, os.W_OK):
        raise ValueError(f"cannot save {file}: it is a folder or read-only; choose another name")
    _require_matplotlib()


def save(path: str | os.PathLike[str], panels: Sequence[Callable[[Axes], object]]) -> None:
    """Draw panels side by side into a file. This needs no display, and leaves pyplot alone."""
    check_file(path)
    from matplotlib.figure import Figure

    figure = Figure(figsize=(_WIDTH * len(panels), _HEIGHT), layout="constrained")
    for draw, ax in zip(panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True):
        draw(ax)
    with warnings.catch_warnings():  # a name in a script that the font lacks is drawn as boxes
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure.savefig(path, dpi=120)


def _require_matplotlib() -> None:
    if importlib.util.find_spec("matplotlib") is None:
        raise ImportError("plots need matplotlib: pip install matplotlib, or the extra 'plot'")
