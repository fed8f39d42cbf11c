"""What each column of a table's cells holds: names, values, answers or weights."""

import math
import re
import shlex
from collections import Counter

import numpy as np

from ..support.arrays import Bools, Reals
from ..support.checks import abridged
from .table_cells import Line
from .table_layout import NAME_HEADINGS, Layout, are_labels, distinct
from .table_strings import NAMES, NO_NAMES
from .table_values import FALSE, MINUS_ONE, OTHER, TRUE

Column = str | int
"""A column's heading, or its number counted from 1."""

_LISTED_COLUMNS = 6
"""With more columns than this at fault, leaving them out is not the cure."""
_LISTED_HEADINGS = 20
_DISTINCT_NAMES = 0.75
"""A column of names repeats few of them. One with a smaller share of distinct words holds kinds."""


class Columns:
    """A rectangle of cells, read down its columns."""

    def __init__(self, layout: Layout) -> None:
        self.header, self.body, self.spelling = layout
        self.width, self.margin = len(self.body[0].cells), self.body[0].margin
        self.headings = self.header.cells if self.header else []
        self.cornerless = len(self.headings) == self.width - 1 and self.header is not None
        if self.cornerless:
            self.headings = ["", *self.headings]
        self.kinds = np.array([self._kinds(line.cells) for line in self.body])

    def _kinds(self, cells: list[str]) -> np.ndarray:
        kinds = {cell: self.spelling.kind(cell) for cell in set(cells)}
        return np.fromiter(map(kinds.__getitem__, cells), np.int8, len(cells))

    def cells(self, index: int) -> list[str]:
        return [line.cells[index] for line in self.body]

    def find(self, column: Column) -> int:
        """The index of a column that the user names."""
        if isinstance(column, bool) or not isinstance(column, str | int | np.integer):
            raise TypeError(f"a column is a heading or a number from 1, not {column!r:.40}")
        if isinstance(column, str):
            exact = [i for i, heading in enumerate(self.headings) if heading == column]
            alike = [i for i, h in enumerate(self.headings) if h.casefold() == column.casefold()]
            if len(found := exact or alike) > 1:
                raise ValueError(f"several columns are headed {column!r}; give its number instead")
            if found:
                return found[0]
        if str(column).isdecimal() and 0 < int(column) - self.margin <= self.width:
            return int(column) - self.margin - 1
        if "," in str(column):
            raise ValueError(f"there is no column {column!r}; repeat the option for each one")
        known = abridged([repr(heading) for heading in self.headings], _LISTED_HEADINGS)
        raise ValueError(
            f"there is no column {column!r}; give a number from {self.margin + 1} to "
            f"{self.margin + self.width}" + (f", or a heading: {known}" if self.header else "")
        )

    def naming(self, kept: list[int], names: bool | None) -> int | None:
        """Which of the kept columns holds the names: the first, the last or neither."""
        first, last = kept[0], kept[-1]
        if names is False:
            return None
        all_values = self.kinds[:, first].all()
        if all_values and self._holds_words(last):
            return last
        if names:
            return first
        column = self.cells(first)
        heading = self.headings[first] if self.header else None
        announced = heading is not None and heading.lower() in NAME_HEADINGS and distinct(column)
        if all_values and announced and heading:
            raise self.body[0].error(
                first,
                f"the column {heading!r} may hold names or values; pass {NAMES} or {NO_NAMES}",
            )
        if heading and heading.lower() in NAME_HEADINGS and not any(column):
            return first
        labels = are_labels([cell for cell in column if cell], self.spelling, min(2, len(column)))
        return first if announced or (labels and not self._holds_counts(first)) else None

    def _holds_words(self, index: int) -> bool:
        """Whether a last column is one of names, and not of counts, notes or kinds."""
        column = self.cells(index)
        if self.header and self.headings[index].lower() in NAME_HEADINGS - {"", "label"}:
            return not self.kinds[:, index].all()
        words = all(cell and written_number(cell) is None for cell in column)
        mostly_distinct = len(set(column)) > _DISTINCT_NAMES * len(column)
        return words and mostly_distinct and are_labels(column, self.spelling, min(2, len(column)))

    def _holds_counts(self, index: int) -> bool:
        column = self.cells(index)
        return not distinct(column) and all(written_number(cell) is not None for cell in column)

    def texts(self, index: int, what: str) -> tuple[str, ...]:
        if empty := next((line for line in self.body if not line.cells[index]), None):
            raise empty.error(index, f"the concept's {what} is empty")
        return tuple(self.cells(index))

    def names(self, index: int) -> tuple[str, ...]:
        """The concepts' names. One that is used twice gets its line number."""
        names = self.texts(index, "name")
        uses = Counter(names)
        return tuple(
            name if uses[name] == 1 else f"{name} (line {line.number})"
            for name, line in zip(names, self.body, strict=True)
        )

    def point_names(self, points: list[int]) -> tuple[str, ...] | None:
        if self.header is None:
            return None
        if (empty := next((index for index in points if not self.headings[index]), None)) is None:
            return tuple(self.headings[index] for index in points)
        if self.cornerless and empty == 0:
            raise self.header.error(self.width - 1, "the header is one cell short")
        raise self.header.error(empty - 1 if self.cornerless else empty, "the heading is empty")

    def weights(self, index: int) -> Reals:
        weights = []
        # Beside decimal commas, the point in 1.200 is as doubtful as the comma in 1,200 always is.
        marks = ",." if any("," in cell for cell in self.cells(index)) else ","
        for line in self.body:
            if doubtful := re.fullmatch(rf"[1-9]\d{{0,2}}([{marks}])\d{{3}}", line.cells[index]):
                raise line.error(
                    index,
                    f"the {'comma' if doubtful[1] == ',' else 'point'} in {doubtful[0]!r} may mark "
                    "thousands or decimals; write the number without it",
                )
            weight = written_number(line.cells[index])
            if weight is None or weight < 0:
                raise line.error(
                    index,
                    "a weight must be a number from 0 up, such as 3, 0.25, 1/4 or 25%, "
                    f"not {line.cells[index][:40]!r}",
                )
            weights.append(weight)
        if not any(weights):
            raise self.body[0].error(index, "every weight in this column is 0")
        return np.array(weights) / sum(weights)

    def values(self, points: list[int]) -> tuple[Bools, bool]:
        """The truth table in these columns, and whether it was written as phases."""
        kinds = self.kinds[:, points]

        def first(mask: Bools) -> tuple[Line, int]:
            row, place = divmod(int(mask.argmax()), mask.shape[1])
            return self.body[row], points[place]

        if (odd := kinds == OTHER).any():
            line, index = first(odd)
            columns = [points[place] for place in np.flatnonzero(odd.any(axis=0))]
            raise line.error(index, self._refusal(line.cells[index], columns, points[0]))
        minus, truth = kinds == MINUS_ONE, kinds <= TRUE
        if not minus.any():
            return kinds != FALSE, False
        if truth.any():
            rare, usual = sorted((minus, truth), key=np.count_nonzero)
            (line, index), (other, place) = first(rare), first(usual)
            raise line.error(
                index,
                f"{line.cells[index]!r} is mixed with {other.cells[place]!r} (line {other.number}, "
                f"column {self.margin + place + 1}); write either truth values or ±1 phases "
                "throughout",
            )
        return minus, True

    def _refusal(self, cell: str, columns: list[int], first: int) -> str:
        """Why a cell is no value, and how to leave out all the columns that have such cells."""
        problem = self.spelling.refusal(cell)
        if len(columns) > _LISTED_COLUMNS or "..." in problem:
            return problem
        handles = [self._handle(index) for index in columns]
        flags = " ".join(f"--ignore {shlex.quote(str(handle))}" for handle in handles)
        which = " and ".join(self._title(index) for index in columns)
        advice = f"Correct it, or leave out {which} with {flags} (ignore={handles})"
        if columns[0] == first:
            advice += f", or pass {NAMES} if the first column names the concepts"
        return f"{problem}. {advice}"

    def _handle(self, index: int) -> Column:
        """How the user can name this column."""
        heading = self.headings[index] if self.header else ""
        return heading if heading and self.headings.count(heading) == 1 else self.margin + index + 1

    def _title(self, index: int) -> str:
        heading = f" ({self.headings[index]})" if self.header and self.headings[index] else ""
        return f"column {self.margin + index + 1}{heading}"


def written_number(cell: str) -> float | None:
    """The finite number in a cell, with a decimal point or comma, as a fraction or in per cent."""
    top, _, bottom = cell.removesuffix("%").replace(",", ".").partition("/")
    try:
        number = float(top) / float(bottom or 1) / (100 if cell.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        return None
    return number if math.isfinite(number) else None
