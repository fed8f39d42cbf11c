"""``qlearn compare`` and ``bounds``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from . import options as o
from .output import print_json, print_table, show, working
from .problem import Subject
from .writing import check_plot, check_writable

Goal = Annotated[float, typer.Option(metavar="P", help="The goal for methods that take one.")]
Thorough = Annotated[
    bool, typer.Option("--thorough", help="Run searches and proofs even if they take minutes.")
]

_FORMATS = {".md": "markdown", ".tex": "latex"}
_STARTS = {
    "markdown": rb"\ALearners of .*\n\n\| method \|",
    "latex": rb"\A\\begin\{table\}\n(.*\n){3}method & ",
}
"""What marks a file as a comparison, and not a document that quotes one."""


def compare(
    subject: Subject,
    success: Goal = 0.99,
    seed: o.Seed = None,
    thorough: Thorough = False,
    format: Annotated[
        Literal["markdown", "latex"] | None, typer.Option(help="Give the table in this markup.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Also write the table, as .md or .tex."
        ),
    ] = None,
    plot: o.Plot = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Set the methods side by side, with the proved minimum of queries.

    Example: qlearn compare majority --bits 64
    """
    markup = format or (_FORMATS.get(output.suffix.lower()) if output else None)
    if output:
        if markup is None:
            raise ValueError(f"end the name of {output} in .md or .tex, or give --format")
        check_writable(subject.context, "output", force, _STARTS[markup])
    elif format and json:
        raise ValueError("--json and --format both print; leave one out, or give --output")
    check_plot(subject.context, force)
    with working():
        task = subject.task
        from ..studies import comparison, plots

        compared = comparison.compare(task, success=success, seed=seed, thorough=thorough)
        if plot:
            plots.save_ceilings(task, plot, thorough=thorough)
    text = compared.to_latex() if markup == "latex" else compared.to_markdown()
    if output:
        output.write_text(text, encoding="utf-8", newline="\n")
    if json:
        print_json(compared.summary())
    elif format and not output:
        print(text, end="")
    else:
        print_table(compared.table())


def bounds(
    subject: Subject, success: Goal = 0.99, thorough: Thorough = False, json: o.Json = False
) -> None:
    """Give the proved lower bounds on queries and γ, beside our learners' queries.

    Example: qlearn bounds battleship --size 64 --length 3
    """
    from ..studies.bounds import bounds as compute

    with working():
        found = compute(subject.task, success=success, thorough=thorough)
        document = found.summary()
    show(json, document, found.rows())


COMMANDS = (compare, bounds)
