"""``qlearn compare`` and ``bounds``."""

from typing import Annotated

import typer

from . import options as o
from .output import print_json, print_table, show, working
from .problem import Subject


def compare(
    subject: Subject,
    success: Annotated[
        float, typer.Option(metavar="P", help="The goal for methods that take one.")
    ] = 0.99,
    seed: o.Seed = None,
    json: o.Json = False,
) -> None:
    """Set the methods side by side, the classical one too.

    Example: qlearn compare majority --bits 64
    """
    with working():
        concepts = subject.concepts
        from ..studies import comparison

        compared = comparison.compare(concepts, success=success, seed=seed)
    if json:
        print_json(compared.summary())
        return
    print_table(compared.table())


def bounds(subject: Subject, json: o.Json = False) -> None:
    """Give γ and the bounds on queries, beside our learners'.

    Example: qlearn bounds battleship --size 64 --length 3
    """
    from ..studies.bounds import bounds as compute

    with working():
        found = compute(subject.concepts)
        document = found.summary()
    show(json, document, found.rows())


COMMANDS = (compare, bounds)
