"""The CSV file of a sweep: read as spreadsheets save it, and only ever added to."""

import codecs
import csv
import io
import os
import re
import typing
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import MISSING, astuple, fields
from pathlib import Path
from typing import NamedTuple

from ..journal import content_of, held
from .cells import from_cell, to_cell
from .rows import FORMAT, Row, Sweep

_KINDS: dict[str, typing.Any] = {
    f.name: (typing.get_args(f.type) or (f.type,))[0] for f in fields(Row)
}
_REQUIRED = [field.name for field in fields(Row) if field.default is MISSING]
COLUMNS = ["format", *_KINDS]
# The byte-order mark tells Excel that names are in UTF-8.
_HEADER = codecs.BOM_UTF8 + ",".join(COLUMNS).encode() + b"\n"
_KEY = "k[0-9a-f]{20}"
_MOST_TITLES = 20


class _Contents(NamedTuple):
    rows: Sweep
    length: int
    """In bytes, without a last row that was cut short."""
    appendable: bool


def read_sweep(path: str | os.PathLike[str]) -> Sweep:
    """The rows of a sweep's file. A last row that is still being written is left out.

    Args:
        path: The CSV file that :func:`sweep` wrote.

    Example:
        >>> rows = ql.sweep("grover", size=8, run=False, workers=0, output="grover.csv")
        >>> read_sweep("grover.csv")[0].concepts
        'Grover(8)'
    """
    file = Path(path)
    return _parse(file, content_of(file)).rows


@contextmanager
def appending(path: str | os.PathLike[str]) -> Iterator[tuple[Sweep, Callable[[Row], None]]]:
    """Hold a sweep's file, new or old. Gives its rows, and a function that adds one for good."""
    file = Path(path)
    with held(file, "sweep") as journal:
        content, write = journal.content, journal.write
        rows, length, appendable = _parse(file, content)
        if not appendable:
            raise ValueError(
                f"{file} was saved with other separators or another order of columns, so rows "
                "cannot be added to it; restore its commas and columns, or use another file"
            )
        ending = b"\r\n" if b"\r\n" in content else b"\n"
        journal.keep(length)
        if _HEADER.startswith(content):
            write(_HEADER[len(content) :])
        elif not content[:length].endswith((b"\n", b"\r")):
            write(ending)
        yield rows, lambda row: write(_line([FORMAT, *astuple(row)]) + ending)


def _line(values: Iterable[str | float | None]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(map(to_cell, values))
    return text.getvalue().encode()


def _parse(file: Path, content: bytes) -> _Contents:
    if _HEADER.startswith(content):
        return _Contents(Sweep(), len(content), True)
    start = max(content.rfind(b"\n"), content.rfind(b"\r")) + 1
    last = content[start:]
    torn = re.match(rb"%d(,|\Z)" % FORMAT, last) and not re.search(_KEY.encode(), last)
    length = start if torn else len(content)
    try:
        lines = io.StringIO(content[:length].decode("utf-8-sig"), newline=None).readlines()
        top, separator, header = _find_header(lines)
        rows = Sweep(_rows(lines, top, separator, header))
    except UnicodeDecodeError:
        raise ValueError(
            f"{file} is not UTF-8 text; if it is a sweep, save it as 'CSV UTF-8', and if not, "
            "use another file"
        ) from None
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{file}: {error}") from None
    return _Contents(rows, length, separator == "," and header[: len(COLUMNS)] == COLUMNS)


def _find_header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's place, its separator and its names. Every format has these three columns."""
    for index, line in enumerate(lines[:_MOST_TITLES]):
        for separator in ",;\t":
            names = [cell.strip().strip('"').lower() for cell in line.split(separator)]
            if {"format", "method", "key"} <= set(names):
                return index, separator, [re.sub("[ -]", "_", name) for name in names]
    raise ValueError(
        "this is not a sweep's file, since no header has the columns format, method and key "
        "between commas; use another file"
    )


def _rows(lines: list[str], top: int, separator: str, header: list[str]) -> Iterator[Row]:
    reader = csv.reader(lines[top + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    records = [
        (top + 1 + reader.line_num, dict(zip(header, cells, strict=False)))
        for cells in reader
        if any(map(str.strip, cells)) and [c.strip("\ufeff") for c in cells] != header
    ]
    for _, cells in records:
        version = cells.get("format", "").strip()
        if version.isdecimal() and int(version) > FORMAT:
            raise ValueError(
                f"the sweep is in format {version}, and this release reads format {FORMAT}; "
                "upgrade qlearn-circuits"
            )
    for name in COLUMNS:
        if header.count(name) != 1:
            state = "appears twice" if name in header else "is missing"
            raise ValueError(f"the column {name} {state}; restore the columns, or use another file")
    for number, cells in records:
        try:
            yield _row(cells, decimal_comma=separator != ",")
        except ValueError as error:
            raise ValueError(
                f"line {number}: {error}; mend the line, or delete it to have its point run again"
            ) from None


def _row(cells: dict[str, str], *, decimal_comma: bool) -> Row:
    if not re.fullmatch(_KEY, cells.get("key", "").strip()) or not cells.keys() >= set(COLUMNS):
        raise ValueError("the row has no key, or its cells have moved")
    values = {}
    for name, kind in {"format": int, **_KINDS}.items():
        try:
            values[name] = from_cell(cells[name], kind, decimal_comma=decimal_comma)
        except ValueError as error:
            raise ValueError(f"column {name}: {error}") from None
        if values[name] is None and name in _REQUIRED:
            raise ValueError(f"column {name} is empty")
    if values.pop("format") != FORMAT:
        raise ValueError(f"column format must be {FORMAT}")
    return Row(**values)
