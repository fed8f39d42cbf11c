"""``qlearn ceiling`` and ``verify``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import show, working
from .problem import Subject
from .writing import check_writable


def ceiling(
    subject: Subject,
    queries: Annotated[int, typer.Option(metavar="K", help="The number of membership queries.")],
    save: Annotated[
        Path | None,
        typer.Option(
            "--save", "--output", metavar="FILE", help="Write the proof as a certificate."
        ),
    ] = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Prove how often the best learner can succeed with K queries.

    Example: qlearn ceiling majority --bits 16 --queries 2 --save proof.json
    """
    from ..concepts import ceilings

    if save is not None:
        from ..files.certificate_file import START

        check_writable(subject.context, "save", force, START)
    with working():
        limit = ceilings.ceiling(subject.task, queries)
        document = limit.summary()
        if save is not None:
            limit.save(save, force=force)
    show(json, document, limit.rows())


@dataclass
class Expected(Subject):
    """The task that a certificate must be about, if the user names one."""

    family: Annotated[
        str,
        typer.Argument(
            metavar="[FAMILY]",
            show_default=False,
            help="The class that the certificate must be about, with its options: see below.",
        ),
    ] = ""


def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From qlearn ceiling --save.")],
    expected: Expected,
    json: o.Json = False,
) -> None:
    """Recheck a ceiling's certificate, without the solver.

    Example: qlearn verify proof.json
    """
    from ..concepts import certificates

    if not expected.family and (expected.answers or expected.prior):
        raise ValueError("--answers and --prior need a class; name its family after the file")
    with working():
        verified = certificates.verify(file, expected.task if expected.family else None)
    show(json, verified.summary(), verified.rows())


COMMANDS = (ceiling, verify)
