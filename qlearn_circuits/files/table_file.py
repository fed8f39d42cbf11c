"""Read a truth table from a file, as people and programs save one.

The first stage, in ``table_cells``, turns the file into cells. The second finds their layout
and what each column is for, and turns them into a table.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..support.arrays import Bools, Reals
from .table_cells import Cells, read_cells
from .table_columns import Column, Columns
from .table_layout import find_layout


@dataclass(frozen=True, eq=False)
class TableFile:
    """What a table file holds."""

    rows: Bools
    """``rows[a, x]`` says whether concept a accepts point x."""
    names: tuple[str, ...] | None
    """The concepts' names, from the first or the last column."""
    points: tuple[str, ...] | None
    """The points' names, from the header."""
    phases: bool
    """The file was a ±1 matrix, in which −1 accepts."""
    answers: tuple[str, ...] | None = None
    """The cells of the column of answers, if one was asked for."""
    prior: Reals | None = None
    """The column of weights divided by its sum, if one was asked for."""


def read_table(
    path: str | os.PathLike[str],
    *,
    header: bool | None = None,
    names: bool | None = None,
    ignore: Column | Iterable[Column] | None = None,
    sheet: str | None = None,
    answers: Column | None = None,
    prior: Column | None = None,
) -> TableFile:
    """Read a table with one row for each concept and one column for each point.

    Errors give the line, and the column counted in cells.

    Args:
        path: A text file, a workbook or a ``.npy`` file.
        header: Whether a first row names the points. ``None`` takes the answer from the file, and
            is a ``ValueError`` where the file can be read both ways.
        names: Whether a column names the concepts, with ``None`` as for ``header``.
        ignore: The columns to leave out, each by its heading or by its number from 1.
        sheet: The sheet to read, if the workbook has several.
        answers: The column that holds each concept's answer.
        prior: The column that holds each concept's weight.
    """
    for name, flag in (("header", header), ("names", names)):
        if flag is not None and not isinstance(flag, bool):
            raise TypeError(f"{name} must be True, False or None, not {flag!r:.40}")
    if isinstance(ignore, str) or not isinstance(ignore, Iterable):
        ignore = [] if ignore is None else [ignore]
    ignored = [part for column in ignore for part in _listed_numbers(column)]
    file = Path(path)
    try:
        return _table(read_cells(file, sheet), header, names, ignored, answers, prior)
    except ValueError as error:
        raise type(error)(f"{file}: {error}") from None


def _listed_numbers(column: Column) -> list[Column]:
    """The columns in a text such as 14,18. Anything else is one column."""
    if isinstance(column, str) and re.fullmatch(r"\d+(,\d+)+", column):
        return [*column.split(",")]
    return [column]


def _table(
    cells: Cells,
    header: bool | None,
    names: bool | None,
    ignore: list[Column],
    answers: Column | None,
    prior: Column | None,
) -> TableFile:
    asked = [column for column in (*ignore, answers, prior) if column is not None]
    numbers = {int(column) for column in asked if str(column).isdecimal()}
    if header is None and any(not str(column).isdecimal() for column in asked):
        header = True  # a column was asked for by its heading
    if names is None and cells.bare:
        names = False
    columns = Columns(find_layout(cells, header, names, numbers))
    aside = {columns.find(column) for column in asked}
    kept = [index for index in range(columns.width) if index not in aside]
    naming = columns.naming(kept, names) if kept else None
    points = [index for index in kept if index != naming]
    if not points:
        raise columns.body[0].error(0, "the table has labels but no values")
    rows, phases = columns.values(points)
    return TableFile(
        rows,
        None if naming is None else columns.names(naming),
        columns.point_names(points),
        phases,
        None if answers is None else columns.texts(columns.find(answers), "answer"),
        None if prior is None else columns.weights(columns.find(prior)),
    )
