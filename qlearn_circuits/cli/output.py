"""Results on standard output; progress, notices and errors on standard error."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..support.progress import progress


def show(as_json: bool, document: Mapping[str, Any], rows: Iterable[tuple[str, str]]) -> None:
    """Print a result as one JSON document, or as aligned rows."""
    if as_json:
        print_json(document)
        return
    rows = list(rows)
    width = max(len(key) for key, _ in rows)
    for key, value in rows:  # not a table: long values must stay whole, to be copied
        line = Text.assemble((key.ljust(width + 2), "bold"), _printable(value))
        Console(soft_wrap=True).print(line)


def print_json(document: Mapping[str, Any]) -> None:
    finite = {k: None if v == math.inf else v for k, v in document.items()}
    print(json.dumps(finite, indent=2, allow_nan=False))


def print_table(headings: Sequence[str], cells: Iterable[Sequence[str]]) -> None:
    """Print a table whose first column is text and whose others are figures."""
    table = Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="right" if index else "left", overflow="fold")
    for row in cells:
        table.add_row(*(Text(_printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def notice(message: str) -> None:
    """One line for the user that is not the result."""
    print(f"qlearn: {_printable(' '.join(message.split()))}", file=sys.stderr)


@contextmanager
def working() -> Iterator[None]:
    """Show what long work is doing, on a terminal only."""
    if not sys.stderr.isatty():
        yield
        return
    with (
        Console(stderr=True).status("starting") as status,
        progress(lambda message: status.update(Text(message))),
    ):
        yield


def _printable(text: str) -> str:
    """Names come from users' files, so they may not move the cursor or start a line."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)
