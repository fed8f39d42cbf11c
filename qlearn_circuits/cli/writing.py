"""The check that every command makes before it writes a file."""

import os
from pathlib import Path

import typer

from ..files.outputs import check_output


def check_writable(
    context: typer.Context, option: str, force: bool, kind: str | bytes | None = None
) -> None:
    """Check the file that ``option`` names, if any. By default its suffix says its kind."""
    if context.params[option] is None:
        return
    path = Path(context.params[option])
    words = [value for name, value in context.params.items() if name not in (option, "family")]
    words += [part for word in context.args for part in (word, word.partition("=")[2])]
    inputs = [Path(word) for word in words if isinstance(word, str | Path) and os.path.isfile(word)]
    check_output(path, kind or path.suffix.lower()[1:], inputs=inputs, force=force)
