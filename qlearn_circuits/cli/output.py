"""Results on standard output; progress, notices and errors on standard error."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from rich.console import Console
from rich.text import Text

from ..support.display import Table, printable
from ..support.progress import progress


def show(as_json: bool, document: Mapping[str, Any], rows: Iterable[tuple[str, str]]) -> None:
    """Print a result as one JSON document, or as aligned rows."""
    if as_json:
        print_json(document)
        return
    print_table(Table(list(rows)))


def print_json(document: Mapping[str, Any]) -> None:
    finite = {k: None if v == math.inf else v for k, v in document.items()}
    print(json.dumps(finite, indent=2, allow_nan=False))


def print_table(table: Table) -> None:
    """Print a table, and its notes as notices."""
    print(replace(table, notes=()).text())
    for note in table.notes:
        notice(note)


def notice(message: str) -> None:
    """One line for the user that is not the result."""
    print(f"qlearn: {printable(' '.join(message.split()))}", file=sys.stderr)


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
        status.console.show_cursor()  # Ctrl-C leaves no chance to bring it back
        yield
