"""The first stage of reading a table: from a file to lines of cells, whatever they mean."""

import csv
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import python_calamine

from ..support.checks import within_limit
from .table_values import USUAL, may_be_value

MAX_FILE_BYTES = 2**28
"""Room for 128 by 65,536 cells in the default format of ``numpy.savetxt``."""
MAX_LINES = 2**18
MAX_CELLS = 2**24 + 2**21
"""The largest table, and room for its labels."""

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_SAMPLE_LENGTH = 10_000
"""So much of a long line shows its separator."""

_IGNORED = re.compile(r" *|```\w*")
_WRAPPED = re.compile(r"\s*Columns? \d+( (through|to|and) \d+)?:?\s*")
_RULE = re.compile(r"[\s|:+=-]*[-=][\s|:+=-]*")
_OPENING = re.compile(r"^ *(?:Out\[\d+\]:\s*|\w+ *= *)?(?:[\w.]+\()?(?=[\[{])", re.MULTILINE)
_INNERMOST = re.compile(r"[\[{]([^\[\]{}]*)[\]}]")
_AROUND_ROWS = re.compile(r"[\s,;\[\]{}]*(?:(?:dtype|shape)=[^\[\]]*)?\)?;?\s*")


class Line(NamedTuple):
    """A row of cells, and where it is in the file."""

    number: int
    cells: list[str]
    margin: int = 0
    """How many empty columns to its left were cut off."""

    def trimmed(self) -> "Line":
        """The line without the empty cells at its end."""
        end = len(self.cells)
        while end and not self.cells[end - 1]:
            end -= 1
        return self if end == len(self.cells) else self._replace(cells=self.cells[:end])

    def padded(self, width: int) -> "Line":
        """The line with empty cells up to this width."""
        missing = width - len(self.cells)
        return self._replace(cells=self.cells + [""] * missing) if missing > 0 else self

    def error(self, index: int, problem: str) -> ValueError:
        """An error about the cell at this index."""
        return ValueError(f"line {self.number}, column {self.margin + index + 1}: {problem}")


class Cells(NamedTuple):
    """What the first stage finds."""

    lines: list[Line]
    comments: list[Line]
    spaced: bool = False
    """Spaces separate the cells, so none can be empty, and a title has several."""
    bare: bool = False
    """The file is a matrix, which has no labels unless the user says so."""


def read_cells(file: Path, sheet: str | None = None) -> Cells:
    """Read a workbook or a NumPy array by its extension, and any other file as UTF-8 text."""
    within_limit("bytes", file.stat().st_size, MAX_FILE_BYTES, "write cells as 0 and 1")
    if file.suffix.lower() in WORKBOOKS:
        return Cells(_limited(_workbook(file, sheet)), [])
    if sheet is not None:
        raise ValueError(f"only a workbook has sheets; leave out the sheet {sheet!r}")
    if file.suffix.lower() == ".npy":
        return Cells(_limited(_array(file)), [], bare=True)
    try:
        return _text(file.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(
            f"line {line} is not UTF-8 text; save the table as 'CSV UTF-8', .xlsx or .npy"
        ) from None


def _limited(lines: Iterable[Line]) -> list[Line]:
    kept, total = [], 0
    for line in lines:
        total += len(line.cells)
        within_limit("cells", total, MAX_CELLS, "use a smaller table")
        within_limit("lines", line.number, MAX_LINES, "use fewer concepts")
        kept.append(line)
    return kept


def _stripped(fields: Iterable[str]) -> list[str]:
    # Interning keeps one copy of each spelling, in place of millions.
    return list(map(sys.intern, map(str.strip, fields)))


def _workbook(file: Path, sheet: str | None) -> Iterator[Line]:
    try:
        with python_calamine.CalamineWorkbook.from_path(file) as book:
            names = book.sheet_names
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
    except python_calamine.CalamineError as error:
        raise ValueError(f"it cannot be read as a workbook ({error}); save it as .xlsx") from None
    for found in sheets.values():
        height, width = found.end or (0, 0)
        within_limit("cells", height * width, MAX_CELLS, "delete the cells far from the table")
    rows = {name: found.to_python(skip_empty_area=False) for name, found in sheets.items()}
    # A sheet of prose, such as a "Read me", is no rival to a sheet of values.
    tables = [name for name in names if any(map(_is_row_of_values, rows[name]))] or names[:1]
    if sheet is None and len(tables) == 1:
        sheet = tables[0]
    if sheet not in rows:
        raise ValueError(
            f"choose one of its sheets with --sheet (sheet=): {', '.join(map(repr, tables))}"
        )
    for number, row in enumerate(rows[sheet], 1):
        yield Line(number, _stripped(map(_written, row)))


def _is_row_of_values(row: Iterable[object]) -> bool:
    return any(may_be_value(_written(value).strip()) for value in row if value != "")


def _written(value: object) -> str:
    """A cell as a spreadsheet shows it, where every number is a float."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _array(file: Path) -> Iterator[Line]:
    try:
        array = np.lib.format.open_memmap(file, mode="r")
    except ValueError as error:
        raise ValueError(
            f"it cannot be read as a NumPy array ({error}); write numbers with numpy.save"
        ) from None
    if array.ndim != 2:
        raise ValueError(f"the array must have a row for each concept, not the shape {array.shape}")
    within_limit("cells", array.size, MAX_CELLS, "use a smaller table")
    for number, row in enumerate(array, 1):
        values, places = np.unique(row, return_inverse=True)
        texts = np.array([_written(value) for value in np.real_if_close(values).tolist()], object)
        yield Line(number, texts[places].tolist())


def _text(text: str) -> Cells:
    within_limit("lines", text.count("\n"), MAX_LINES, "use fewer concepts")
    raw = {n: row for n, row in enumerate(text.split("\n"), 1) if not _IGNORED.fullmatch(row)}
    if wrapped := next((n for n, row in raw.items() if _WRAPPED.fullmatch(row)), None):
        raise ValueError(
            f"line {wrapped}: the columns are wrapped ({raw[wrapped].strip()!r}), as MATLAB prints "
            "a wide matrix; save it with writematrix, which puts each row on one line"
        )
    stated = re.fullmatch(r'"?sep=(.)"?[\s,;]*', raw.get(1, ""), re.IGNORECASE)
    if stated:
        del raw[1]
    remarks = {n: row.lstrip()[2:] for n, row in raw.items() if re.match(r" *#( |$)", row)}
    rows = {n: row for n, row in raw.items() if n not in remarks}
    if not stated and (printed := _bracketed(rows) or _markdown(rows)):
        return printed
    sample = [row for row in rows.values() if row.strip(' \t,;"')][-2:]
    separator = stated[1] if stated else _separator(sample)
    comments = [
        Line(number, _fields(remark, separator))
        for number, remark in remarks.items()
        if len(remark) < csv.field_size_limit() or separator in remark[:_SAMPLE_LENGTH]
    ]
    lines = _limited(_delimited(number, row, separator) for number, row in rows.items())
    if separator == " " and lines and rows[lines[0].number][0] == " " and _is_indexed(lines):
        lines[0].cells.insert(0, "")
    return Cells(lines, comments, spaced=separator == " ")


def _is_indexed(lines: list[Line]) -> bool:
    """Whether rows numbered from 0 follow a line with no cell for that number, as pandas prints."""
    top, *body = lines
    numbered = (line.cells[:1] == [str(index)] for index, line in enumerate(body))
    return len(body) > 1 and len(body[0].cells) == len(top.cells) + 1 and all(numbered)


def _bracketed(rows: dict[int, str]) -> Cells | None:
    """A matrix as NumPy, Sage, Python, Mathematica or MATLAB writes it. Rows may be wrapped."""
    text = "\n".join(rows.get(number, "") for number in range(1, max(rows, default=0) + 1))
    if not (opening := _OPENING.search(text)):
        return None
    # NumPy writes ... without brackets for the rows that it leaves out.
    matrix = re.sub(r"(?m)^ *\.\.\.,?$", "[...]", text[opening.end() :])
    parts = _INNERMOST.split(matrix)
    if not all(map(_AROUND_ROWS.fullmatch, parts[::2])):
        return None
    number = text.count("\n", 0, opening.end()) + 1
    # What stands above is a title or a prompt, unless it is a row that has lost its brackets.
    lines = [Line(n, re.findall(r"[^\s,;\]]+", row)) for n, row in rows.items() if n < number]
    lines = [line for line in lines if len(line.cells) > 1 and USUAL.kind(line.cells[-1])]
    for before, inside in zip(parts[::2], parts[1::2], strict=False):
        number += before.count("\n")
        # A lone pair of brackets holds the whole matrix, with a row on each line or before each ;
        for row in re.split(r"(?<=[;\n])", inside) if len(parts) == 3 else [inside]:
            cells = _stripped(re.findall(r"[^\s,;|]+", row))
            if cells and not re.fullmatch(r"-+(\+-+)+|-{3,}", row):  # Sage rules off blocks
                lines.append(Line(number, cells))
            number += row.count("\n")
    return Cells(_limited(lines), [], spaced=True, bare=True)


def _markdown(rows: dict[int, str]) -> Cells | None:
    """The lines with bars, if the second is a rule or all start with one. The rest is prose."""
    barred = {number: row.strip() for number, row in rows.items() if "|" in row}
    texts = list(barred.values())
    ruled = len(texts) > 1 and _RULE.fullmatch(texts[1])
    framed = len(texts) > 1 and all(row[0] == row[-1] == "|" for row in texts)
    if not ruled and not framed:
        return None
    lines = []
    for index, (number, row) in enumerate(barred.items()):
        if not (_RULE.fullmatch(row) and (index == 1 or "--" in row)):
            fields = re.split(r"(?<!\\)\|", row.removeprefix("|").removesuffix("|"))
            plain = (re.sub(r"^\s*(\*\*|`)(.+)\1\s*$", r"\2", field) for field in fields)
            lines.append(Line(number, _stripped(field.replace("\\|", "|") for field in plain)))
    for number, row in rows.items():
        if number not in barred and all(map(may_be_value, row.replace(",", " ").split()[-2:])):
            raise ValueError(f"line {number}: this row has no bars (|) between its cells")
    return Cells(_limited(lines), [])


def _separator(sample: list[str]) -> str:
    """The separator that sets most values apart. Spaces come last, since names hold them too."""

    def score(separator: str) -> tuple[int, int]:
        rows = (_fields(row[:_SAMPLE_LENGTH], separator) for row in sample)
        cells = [cell for fields in rows if len(fields) > 1 for cell in fields]
        return sum(may_be_value(cell) for cell in cells if cell), cells.count("")

    best = max("\t;,", key=score)
    values, blanks = score(best)
    spaced = any(may_be_value(cell) for row in sample for cell in row[:_SAMPLE_LENGTH].split()[1:])
    return best if values or (blanks and not spaced) else " "


def _delimited(number: int, row: str, separator: str) -> Line:
    try:
        line = Line(number, _fields(row, separator))
    except csv.Error as error:
        raise ValueError(f"line {number}: {error}") from None
    if row.count('"') % 2 and _split(row, separator)[-1].endswith("\n"):
        raise line.error(len(line.cells) - 1, "the quote is not closed on this line")
    return line


def _split(row: str, separator: str) -> list[str]:
    if separator == " ":
        row = row.expandtabs(1).strip()
    return next(csv.reader([row + "\n"], delimiter=separator, skipinitialspace=True))


def _fields(row: str, separator: str) -> list[str]:
    return _stripped(_split(row, separator))
