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


def check_plot(context: typer.Context, force: bool) -> None:
    """Check ``--plot``, if it is given, before any work is done."""
    if context.params["plot"] is None:
        return
    from ..studies import plots

    plot = Path(context.params["plot"])
    plots.check_file(plot)
    for option in ("output", "record"):  # these need not exist yet
        if (other := context.params.get(option)) and Path(other).resolve() == plot.resolve():
            raise ValueError(f"--plot would overwrite --{option}; give them different names")
    check_writable(context, "plot", force)
