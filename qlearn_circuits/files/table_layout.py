"""Which lines of cells are titles, which is the header, and which are the concepts."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from .table_cells import Cells, Line
from .table_strings import NAMES, unpack_strings
from .table_values import USUAL, Spelling, spelling_of

NAME_HEADINGS = {"", "name", "names", "concept", "concepts", "label", "id", "index"}

HEADER = "--header (header=True)"
NO_HEADER = "--no-header (header=False)"


class Layout(NamedTuple):
    """A rectangle of cells. The header may lack its first cell, the one above the names."""

    header: Line | None
    body: list[Line]
    spelling: Spelling


def find_layout(cells: Cells, header: bool | None, names: bool | None, aside: set[int]) -> Layout:
    """Set titles aside and find the header.

    ``header`` and ``names`` are the user's word, and ``aside`` has the numbers of any columns that
    the user says are no points.
    """
    raw = unpack_strings(cells.lines, names)
    lines = [line for line in map(Line.trimmed, raw) if line.cells]
    if not lines:
        raise ValueError("the file holds no table")
    spelling = spelling_of(line.cells for line in lines[1:] or lines)
    if spelling.blanks and not cells.spaced:
        return _marked_layout(raw, spelling, header, names, aside)
    if spelling.blanks:
        _check_blanks_are_written(lines, spelling)
    lines = _without_margin(lines)
    # Until the header is settled, only the rows below it can say what the columns hold.
    full = _full_rows(lines, spelling, notes=not cells.spaced)
    shape = _Shape(full[1:] or full, spelling, names, aside)
    width = shape.width
    start = next(i for i, line in enumerate(lines) if not shape.is_title(line.cells))
    above, body = lines[:start], lines[start:]

    # The header is the first row of the body, the last title or the last comment above it.
    top = None
    remarks = [line.trimmed() for line in cells.comments if line.number < body[0].number]
    undecided = header is None and not cells.bare
    if undecided and shape.is_header(body[0].cells):
        top = body.pop(0)
    elif above and shape.fits(above[-1]):
        body.insert(0, above[-1])
    elif above and not cells.spaced and len(above[-1].cells) >= max(2, width - 1):
        raise _ragged(above[-1], width, spelling)
    elif remarks and shape.fits(remarks[-1]) and header is not False:
        top = remarks[-1] if distinct(remarks[-1].cells) else None
    if top is None and (header or (undecided and shape.opens_with_header(body))):
        top = body.pop(0)

    if top and not shape.fits(top):
        raise _ragged(top, width, spelling)
    if not body:
        raise lines[start].error(0, "the table has labels but no values")
    return Layout(top, [shape.filled(line) for line in body], spelling)


def distinct(cells: list[str]) -> bool:
    """Whether no two cells are equal."""
    return len(set(cells)) == len(cells)


def are_labels(cells: list[str], spelling: Spelling, evidence: int) -> bool:
    """Whether the cells are all words or count upwards, and ``evidence`` of them are no values."""
    if sum(not spelling.kind(cell) for cell in cells) < evidence:
        return False
    values = [cell for cell in cells if spelling.kind(cell)]
    # Among distinct labels, a letter such as x is one more label and no mark.
    if not values or (distinct(cells) and all(len(v) == 1 and v.isalpha() for v in values)):
        return not all(re.fullmatch(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?", cell) for cell in cells)
    whole = all(re.fullmatch(r"-?\d{1,18}", cell) for cell in cells)
    return whole and all(int(a) < int(b) for a, b in pairwise(cells))


class _Shape:
    """What some rows of equal length say about the columns."""

    def __init__(
        self, rows: list[Line], spelling: Spelling, names: bool | None, aside: set[int]
    ) -> None:
        self.spelling, self.width = spelling, len(rows[0].cells)
        self.odd = {number - 1 - rows[0].margin for number in aside}
        """The columns that hold something other than values."""
        for line in rows:
            if others := {cell for cell in set(line.cells) if not spelling.kind(cell)}:
                self.odd.update(i for i, cell in enumerate(line.cells) if cell in others)
        self.named = 0 in self.odd if names is None else names
        self.first = 1 if self.named else 0
        self.plain = [i for i in range(self.first, self.width) if i not in self.odd]

    def fits(self, header: Line) -> bool:
        return self.width - self.first <= len(header.cells) <= self.width

    def filled(self, line: Line) -> Line:
        """The line at full width. Only columns that hold no values, such as notes, may be empty."""
        missing = range(len(line.cells), self.width)
        if len(line.cells) > self.width or not self.odd.issuperset(missing):
            raise _ragged(line, self.width, self.spelling)
        return line.padded(self.width)

    def is_title(self, cells: list[str]) -> bool:
        """Whether a line is prose, and so no row of values that is short or wrongly separated."""
        has_value = self.spelling.has_value
        if len(cells) == self.width and has_value(cells):
            return False
        if has_value(cells[:1]) or (self.named and has_value(cells[-1:])):
            return False
        if not has_value(cells) and len(cells) > 1:
            return True
        words = re.findall(r"[^\s,;]+", " ".join(cells))
        values = sum(bool(self.spelling.kind(word)) for word in words)
        return 2 * values <= len(words) and not re.fullmatch(r"[-+\d]+", "".join(words))

    def is_header(self, cells: list[str]) -> bool:
        """Whether a row is a header beyond doubt. One odd cell may be a typing error, not two."""

        def labels(part: list[str], evidence: int) -> bool:
            return bool(part) and distinct(part) and are_labels(part, self.spelling, evidence)

        if len(cells) != self.width:
            return self.named and len(cells) == self.width - 1 and labels(cells, 1)
        above_values = [cells[index] for index in self.plain if cells[index]]
        if cells[0].lower() in NAME_HEADINGS:
            evidence = 0 if self.named else 1
            return labels(cells[1:], evidence) or labels(above_values, max(evidence, 1))
        if above_values and all(map(self.spelling.kind, above_values)):
            return False  # in 0,1,4,7 the last two may be counts, like the cells below them
        return labels(cells[self.first :], 2) or labels(above_values, 2)

    def opens_with_header(self, body: list[Line]) -> bool:
        """Whether the first row is a header. A row that could be either is an error."""
        first = body[0]
        if self.is_header(first.cells):
            return True
        if len(first.cells) != self.width:
            return False
        odd = next((i for i in self.plain if not self.spelling.kind(first.cells[i])), None)
        if odd is not None:
            number = first.margin + odd + 1
            raise first.error(
                odd,
                f"{self.spelling.refusal(first.cells[odd])}. Correct it, or pass {HEADER} if this "
                f"line names the points, or {NAMES} if the first column names the concepts, or "
                f"leave out column {number} with --ignore {number}",
            )
        rest = first.cells[self.first :]
        counts_up = rest[:2] == ["0", "1"] and are_labels(rest, self.spelling, 2)
        if counts_up or (rest == ["0", "1"] and len(body) > 2):
            raise first.error(
                self.first,
                f"0 and 1 may name two points, or be a concept; pass {HEADER} or {NO_HEADER}",
            )
        return False


def _full_rows(lines: list[Line], spelling: Spelling, *, notes: bool) -> list[Line]:
    """The rows of the usual length, or longer by ``notes`` that only some of them have."""
    rows = [line for line in lines if spelling.has_value(line.cells)]
    if not rows:
        raise lines[-1].error(0, f"found no table here or above; cells must be {USUAL.description}")
    widths = Counter(len(line.cells) for line in rows)
    usual = max(widths, key=lambda count: (widths[count], count))
    full = [
        line
        for line in rows
        if len(line.cells) == usual
        or (notes and len(line.cells) > usual and not spelling.has_value(line.cells[usual:]))
    ]
    width = max(len(line.cells) for line in full)
    return [line.padded(width) for line in full]


def _marked_layout(
    raw: list[Line], spelling: Spelling, header: bool | None, names: bool | None, aside: set[int]
) -> Layout:
    """The layout where empty cells reject, so that a row's length says nothing."""
    lines = [line for line in raw if any(line.cells)]
    indented = _without_margin(lines)
    if not all(spelling.kind(line.cells[0]) for line in indented):
        lines = indented

    def is_lone_text(line: Line) -> bool:
        filled = [cell for cell in line.cells if cell]
        return len(filled) == 1 and not spelling.kind(filled[0])

    start = next(index for index, line in enumerate(lines) if not is_lone_text(line))
    width = max(len(line.trimmed().cells) for line in lines[start:])
    body = [line.trimmed().padded(width) for line in lines[start:]]
    shape = _Shape(body[1:] or body, spelling, names, aside)
    top = body.pop(0) if header or (header is None and shape.opens_with_header(body)) else None
    if not body:
        raise lines[start].error(0, "the table has labels but no values")
    unmarked = [line for line in lines[:start] if len(line.cells) > 1]
    if top is None and unmarked:
        if header is None:
            raise unmarked[0].error(
                0,
                f"this may be a title, or a concept with no marks; pass {NO_HEADER} for a concept, "
                "or start a title with '# '",
            )
        body = [line.trimmed().padded(width) for line in unmarked] + body
    if prose := [line for line in lines[start:] if len(line.cells) == 1 and is_lone_text(line)]:
        raise _ragged(prose[0], width, spelling)
    blank = [line for line in raw if len(line.cells) > 1 and not any(line.cells)]
    blank = [line for line in blank if top is None or line.number > top.number]
    if blank and not shape.odd and not shape.named:
        raise blank[0].error(
            0,
            "this may be an empty line, or a concept with no marks; delete it, or write - in its "
            "first cell",
        )
    return Layout(top, body, spelling)


def _check_blanks_are_written(lines: list[Line], spelling: Spelling) -> None:
    """Between spaces an empty cell vanishes, and the marks after it would move to the left."""
    marked = [line for line in lines if spelling.has_value(line.cells)]
    if not any(cell in spelling.rejecting for line in marked for cell in line.cells):
        raise marked[-1].error(
            0,
            "spaces cannot show which cells are empty; write . or - in those, or separate the "
            "cells by commas or tabs",
        )


def _without_margin(lines: list[Line]) -> list[Line]:
    """Cut off the empty columns to the left of a table that does not start in a sheet's corner."""
    margin = min(next(i for i, cell in enumerate(line.cells) if cell) for line in lines)
    return [Line(line.number, line.cells[margin:], margin) for line in lines] if margin else lines


def _ragged(line: Line, width: int, spelling: Spelling) -> ValueError:
    if line.cells in (["..."], ["…"]):
        return line.error(0, spelling.refusal(line.cells[0]))
    return line.error(
        min(len(line.cells), width),
        f"rows have {width} cells, but this one has {len(line.cells)}. Look for a missing, empty "
        "or extra cell, or start the line with '# ' if it is a note",
    )
