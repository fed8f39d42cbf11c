"""``qlearn circuit``."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import notice, print_json, show, working
from .problem import Building, Problem
from .writing import check_writable

_SUFFIXES = {".qasm": "qasm3", ".txt": "text", ".tex": "latex"}


def circuit(
    problem: Problem,
    building: Building,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write here; the suffix is the format."
        ),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="text (the default), qasm3, qpy, latex, png, svg or pdf."
        ),
    ] = None,
    outline: Annotated[
        bool, typer.Option("--outline", help="Open each transform into the paper's parts.")
    ] = False,
    expand: Annotated[
        bool, typer.Option("--expand", help="Open the boxes into their best constructions.")
    ] = False,
    backend: Annotated[
        str | None, typer.Option(metavar="NAME", help="Compile for this backend.")
    ] = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Draw the learner's circuit, or write it as OpenQASM 3 or QPY.

    Example: qlearn circuit battleship --size 64 --length 3 --target 37 -o ship.qasm
    """
    with working():
        planned = problem.plan
        from ..compiling.expansion import expand as expanded
        from ..files import circuit_file, drawing
        from ..running.compiling import compile_for

        suffix = output.suffix.lower() if output else ".txt"
        format = circuit_file.checked_format(format or _SUFFIXES.get(suffix, suffix[1:]))
        if output is None and format not in circuit_file.TEXT_FORMATS:
            raise ValueError(f"{format} is not text; name a file with --output")
        check_writable(problem.subject.context, "output", force, format)
        compiling = asdict(building)
        built = planned.circuit(problem.teacher, barriers=compiling.pop("barriers"))
        honest = compiling.pop("honest_queries")
        if outline:
            if expand or backend is not None:
                raise ValueError("--expand and --backend leave no boxes; leave out --outline")
            built = drawing.outlined(built)
        if backend is not None:
            built = compile_for(built, backend, problem.seed, honest_queries=honest, **compiling)
        elif expand or building.max_work_qubits is not None:
            built = expanded(built, **compiling)
        if format == "qasm3" and circuit_file.has_matrices(built):
            built = expanded(built, **compiling)
        content = circuit_file.exported(built, format)

    if planned.concepts.note and not json:
        notice(planned.concepts.note)
    document = planned.summary() | {"target": problem.label, "format": format}
    document |= {"qubits": built.num_qubits, "instructions": dict(built.count_ops())}
    if output is not None:
        output.write_bytes(content)
        rows = [("concepts", repr(planned.concepts)), *problem.target_rows()]
        show(json, document | {"output": str(output)}, [*rows, ("written", str(output))])
    elif json:
        print_json(document | {"circuit": content.decode()})
    else:
        sys.stdout.write(content.decode())
        for key, value in [] if problem.chosen else problem.target_rows():
            notice(f"{key} {value}")


COMMANDS = (circuit,)
