"""Read a truth table from a text file, as people and programs save one."""

import csv
import os
import re
import sys
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..support.arrays import Bools
from ..support.checks import within_limit

MAX_FILE_BYTES = 2**27
"""Room for 2,048 by 2,048 cells in the default format of ``numpy.savetxt``."""
MAX_LINES = 2**18
MAX_CELLS = 2**24

_OTHER, _FALSE, _TRUE, _ONE, _MINUS_ONE = range(5)
_WORDS = {"false": _FALSE, "no": _FALSE, "true": _TRUE, "yes": _TRUE}
# Leading zeros are left out, so that the bit strings 00 and 01 are labels.
_NUMBER = re.compile(r"([-−+]?)([01])(?:[.,]0*)?(?:e[-+]?0+)?")
_EMPTY = re.compile(r'[\s,;"]*|```\w*')
_NAME_HEADINGS = {"", "name", "names", "concept", "concepts", "label", "id", "index"}

_HEADER = "--header (header=True)"
_NO_HEADER = "--no-header (header=False)"
_NAMES = "--names (names=True)"
_NO_NAMES = "--no-names (names=False)"
_VALUES = "0/1, true/false, yes/no or ±1"


@dataclass(frozen=True, eq=False)
class TableFile:
    """What a table file holds."""

    rows: Bools
    """``rows[a, x]`` says whether concept a accepts point x."""
    names: tuple[str, ...] | None
    """The concepts' names, from the first column."""
    points: tuple[str, ...] | None
    """The points' names, from the header."""
    phases: bool
    """The file was a ±1 matrix, in which −1 accepts."""


class _Line(NamedTuple):
    number: int
    cells: list[str]

    def error(self, index: int, problem: str) -> ValueError:
        return ValueError(f"line {self.number}, column {index + 1}: {problem}")


def read_table(
    path: str | os.PathLike[str], *, header: bool | None = None, names: bool | None = None
) -> TableFile:
    """Read a UTF-8 table with one row for each concept and one column for each point.

    ``header`` says whether a first row names the points, and ``names`` whether the first column
    names the concepts. ``None`` takes the answer from the file, and is a ``ValueError`` where the
    file can be read both ways. Errors give the line, and the column counted in cells.
    """
    for name, flag in (("header", header), ("names", names)):
        if flag is not None and not isinstance(flag, bool):
            raise TypeError(f"{name} must be True, False or None, not {flag!r:.40}")
    file = Path(path)
    within_limit(f"{file}: bytes", file.stat().st_size, MAX_FILE_BYTES, "write cells as 0 and 1")
    try:
        return _parse(file.read_text(encoding="utf-8-sig"), header, names)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"{file}: line {line} is not UTF-8 text; save the table as 'CSV UTF-8'"
        ) from None
    except ValueError as error:
        raise type(error)(f"{file}: {error}") from None


def _parse(text: str, header: bool | None, names: bool | None) -> TableFile:
    lines, comments, separator = _split(text)
    widths = Counter(len(line.cells) for line in lines if _has_value(line.cells))
    if not widths:
        if lines:
            raise lines[-1].error(0, f"found no table here or above; cells must be {_VALUES}")
        raise ValueError("the file holds no table")
    width = max(widths, key=lambda count: (widths[count], count))
    # Until the header is settled, only the rows below it can say whether there are names.
    full = [line for line in lines if len(line.cells) == width and _has_value(line.cells)]
    named = any(not _kind(line.cells[0]) for line in full[1:] or full) if names is None else names
    start = next(i for i, line in enumerate(lines) if not _is_title(line.cells, width, named))
    above, body = lines[:start], lines[start:]

    def fits(line: _Line) -> bool:
        return width - named <= len(line.cells) <= width

    # The header is the first row of the body, the last title or the last comment above it.
    top = None
    remark = next((line for line in comments[::-1] if line.number < body[0].number), None)
    if header is None and _is_header(body[0].cells, width, named):
        top = body.pop(0)
    elif above and fits(above[-1]):
        body.insert(0, above[-1])
    elif above and separator != " " and len(above[-1].cells) >= max(2, width - 1):
        raise _ragged(above[-1], width)
    elif remark and fits(remark) and header is not False and _distinct(remark.cells):
        top = remark
    if top is None and (header or (header is None and _opens_with_header(body, width, named))):
        top = body.pop(0)

    if top and not fits(top):
        raise _ragged(top, width)
    for line in body:
        if len(line.cells) != width:
            raise _ragged(line, width)
    if names is None and body:
        names = _has_names(body, top and (top.cells[0] if len(top.cells) == width else ""))
    skip = int(bool(names))
    if not body or width == skip:
        raise lines[start].error(0, "the table has labels but no values")
    if top and len(top.cells) < width - skip:
        raise _ragged(top, width)
    if top and "" in top.cells[skip - width :]:
        raise top.error(top.cells.index("", len(top.cells) + skip - width), "the heading is empty")
    rows, phases = _values(body, skip)
    labels = tuple(line.cells[0] for line in body) if names else None
    return TableFile(rows, labels, tuple(top.cells[skip - width :]) if top else None, phases)


def _split(text: str) -> tuple[list[_Line], list[_Line], str]:
    """Cut the text into cells. Return the rows, the comment lines and the separator."""
    within_limit("lines", text.count("\n"), MAX_LINES, "use fewer concepts")
    raw = {n: line for n, line in enumerate(text.split("\n"), 1) if not _EMPTY.fullmatch(line)}
    stated = re.fullmatch(r'"?sep=(.)"?[\s,;]*', raw.get(1, ""), re.IGNORECASE)
    if stated:
        del raw[1]
    remarks = {n: line.lstrip()[2:] for n, line in raw.items() if re.match(r" *#( |$)", line)}
    rows = {n: line for n, line in raw.items() if n not in remarks}
    separator = stated[1] if stated else _separator(list(rows.values())[-2:])
    lines, total = [], 0
    for number, row in rows.items():
        try:
            line = _Line(number, _cells(row, separator))
        except csv.Error as error:
            raise ValueError(f"line {number}: {error}") from None
        if row.count('"') % 2 and _fields(row, separator)[-1].endswith("\n"):
            raise line.error(len(line.cells) - 1, "the quote is not closed on this line")
        total += len(line.cells)
        within_limit("cells", total, MAX_CELLS, "use a smaller table")
        lines.append(line)
    comments = [
        _Line(number, _cells(remark, separator))
        for number, remark in remarks.items()
        if len(remark) < csv.field_size_limit()
    ]
    return lines, comments, separator


def _separator(sample: list[str]) -> str:
    """The separator that sets most values apart. Spaces come last, since names hold them too."""

    def score(separator: str) -> int:
        rows = (_cells(row[:10_000], separator) for row in sample)
        return sum(bool(_kind(cell)) for cells in rows if len(cells) > 1 for cell in cells)

    best = max("\t;,", key=score)
    return best if score(best) else " "


def _fields(row: str, separator: str) -> list[str]:
    if separator == " ":
        row = row.expandtabs(1).strip()
    return next(csv.reader([row + "\n"], delimiter=separator, skipinitialspace=True))


def _cells(row: str, separator: str) -> list[str]:
    # Interning keeps one copy of each spelling, in place of millions.
    cells = [sys.intern(field.strip()) for field in _fields(row, separator)]
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells or [""]


@lru_cache(maxsize=256)
def _kind(cell: str) -> int:
    if number := _NUMBER.fullmatch(cell.lower()):
        return _FALSE if number[2] == "0" else _ONE if number[1] in ("", "+") else _MINUS_ONE
    return _WORDS.get(cell.lower(), _OTHER)


def _has_value(cells: list[str]) -> bool:
    return any(map(_kind, cells))


def _distinct(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)


def _is_title(cells: list[str], width: int, named: bool) -> bool:
    """Whether a line is prose, and so no row of values that is short or wrongly separated."""
    if len(cells) == width and _has_value(cells):
        return False
    words = re.findall(r"[^\s,;]+", " ".join(cells))
    if _has_value(cells[:1]) or (named and _has_value(cells[-1:])):
        return False
    if not _has_value(cells) and len(cells) > 1:
        return True
    values = sum(bool(_kind(word)) for word in words)
    return 2 * values <= len(words) and not "".join(words).isdecimal()


def _are_labels(cells: list[str], evidence: int) -> bool:
    """Whether the cells are all words or count upwards, and ``evidence`` of them are no values."""
    if sum(not _kind(cell) for cell in cells) < evidence:
        return False
    if not _has_value(cells):
        return not all(re.fullmatch(r"[-+]?\d*[.,]\d+(e[-+]?\d+)?", cell) for cell in cells)
    whole = all(re.fullmatch(r"-?\d{1,18}", cell) for cell in cells)
    return whole and all(int(a) < int(b) for a, b in pairwise(cells))


def _is_header(cells: list[str], width: int, named: bool) -> bool:
    """Whether a row is a header beyond doubt. One odd cell may be a typing error; two are not."""
    if len(cells) != width:
        return named and len(cells) == width - 1 and _distinct(cells) and _are_labels(cells, 1)
    if cells[0].lower() in _NAME_HEADINGS and width > 1:
        return _distinct(cells[1:]) and _are_labels(cells[1:], 0 if named else 1)
    return _distinct(cells[named:]) and _are_labels(cells[named:], 2)


def _opens_with_header(body: list[_Line], width: int, named: bool) -> bool:
    """Whether the first row is a header. A row that could be either is an error."""
    first = body[0]
    if _is_header(first.cells, width, named):
        return True
    if len(first.cells) != width:
        return False
    odd = next((i for i in range(named, width) if not _kind(first.cells[i])), None)
    if odd is not None:
        raise first.error(
            odd,
            f"{_not_a_value(first.cells[odd])}. Correct it, or pass {_HEADER} if this line names "
            f"the points, or {_NAMES} if the first column names the concepts",
        )
    if first.cells[named:] == ["0", "1"] and len(body) > 2:
        raise first.error(
            named, f"0 and 1 may name two points, or be a concept; pass {_HEADER} or {_NO_HEADER}"
        )
    return False


def _has_names(body: list[_Line], heading: str | None) -> bool:
    """Whether the first column holds names. ``heading`` is the header's cell above it."""
    column = [line.cells[0] for line in body]
    announced = heading is not None and heading.lower() in _NAME_HEADINGS and _distinct(column)
    odd = next((line for line in body if not _kind(line.cells[0])), None)
    if odd is None:
        if announced and heading:
            raise body[0].error(
                0, f"the column {heading!r} may hold names or values; pass {_NAMES} or {_NO_NAMES}"
            )
        return announced
    if announced or _are_labels([cell for cell in column if cell], min(2, len(column))):
        return True
    raise odd.error(
        0,
        f"{_not_a_value(odd.cells[0])}. Correct it, or pass {_NAMES} if this column names the "
        "concepts",
    )


def _values(body: list[_Line], skip: int) -> tuple[Bools, bool]:
    kinds = np.array([np.fromiter(map(_kind, line.cells[skip:]), np.int8) for line in body])

    def first(mask: Bools) -> tuple[_Line, int]:
        row, column = divmod(int(mask.argmax()), mask.shape[1])
        return body[row], column + skip

    if unnamed := next((line for line in body if skip and not line.cells[0]), None):
        raise unnamed.error(0, "the concept's name is empty")
    if not kinds.all():
        line, column = first(kinds == _OTHER)
        raise line.error(column, _not_a_value(line.cells[column]))
    minus, truth = kinds == _MINUS_ONE, kinds <= _TRUE
    if not minus.any():
        return kinds != _FALSE, False
    if truth.any():
        rare, usual = sorted((minus, truth), key=np.count_nonzero)
        (line, column), (other, place) = first(rare), first(usual)
        raise line.error(
            column,
            f"{line.cells[column]!r} is mixed with {other.cells[place]!r} (line {other.number}, "
            f"column {place + 1}); write either truth values or ±1 phases throughout",
        )
    return minus, True


def _not_a_value(cell: str) -> str:
    return f"a cell must be {_VALUES}, not {f'{cell[:40]!r}' if cell else 'empty'}"


def _ragged(line: _Line, width: int) -> ValueError:
    return line.error(
        min(len(line.cells), width),
        f"rows have {width} cells, but this one has {len(line.cells)}. Look for a missing, empty "
        "or extra cell, or start the line with '# ' if it is a note",
    )
