"""``qlearn circuit``."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import notice, print_json, show, working
from .problem import Problem

_SUFFIXES = {".qasm": "qasm3", ".txt": "text"}


def circuit(
    context: typer.Context,
    family: o.Family,
    target: o.Target = None,
    method: o.Method = "amplified",
    iterations: o.Iterations = None,
    success: o.Success = None,
    queries: o.Queries = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write here; the suffix is the format."
        ),
    ] = None,
    format: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="text (the default), qasm3, qpy, png, svg or pdf."),
    ] = None,
    expand: Annotated[
        bool, typer.Option("--expand", help="Open the boxes into their best constructions.")
    ] = False,
    backend: Annotated[
        str | None, typer.Option(metavar="NAME", help="Compile for this backend.")
    ] = None,
    seed: o.Seed = None,
    membership: o.Membership = None,
    equivalence: o.Equivalence = None,
    membership_bit: o.MembershipBit = None,
    equivalence_bit: o.EquivalenceBit = None,
    barriers: o.Barriers = False,
    max_work_qubits: o.MaxWorkQubits = None,
    json: o.Json = False,
) -> None:
    """Draw the learner's circuit, or write it as OpenQASM 3 or QPY.

    Example: qlearn circuit battleship --size 64 --length 3 --target 37 -o ship.qasm
    """
    with working():
        problem = Problem(context)
        from ..compiling.expansion import expand as expanded
        from ..files import circuit_file as export

        suffix = output.suffix.lower() if output else ".txt"
        format = export.checked_format(format or _SUFFIXES.get(suffix, suffix[1:]))
        if output is None and format not in export.TEXT_FORMATS:
            raise ValueError(f"{format} is not text; name a file with --output")
        built = problem.plan.circuit(problem.teacher, barriers=barriers)
        if backend is not None:
            from ..running.backends import backend_named
            from ..running.compiling import compile_for

            device = backend_named(backend)
            built = compile_for(built, device, seed, max_work_qubits=max_work_qubits)
        elif expand or max_work_qubits is not None:
            built = expanded(built, max_work_qubits=max_work_qubits)
        content = export.exported(built, format)

    planned = problem.plan
    if problem.concepts.note and not json:
        notice(problem.concepts.note)
    document = planned.summary() | {"target": problem.target, "format": format}
    document |= {"qubits": built.num_qubits, "instructions": dict(built.count_ops())}
    if output is not None:
        output.write_bytes(content)
        rows = [("concepts", repr(problem.concepts)), *problem.target_rows()]
        show(json, document | {"output": str(output)}, [*rows, ("written", str(output))])
    elif json:
        print_json(document | {"circuit": content.decode()})
    else:
        sys.stdout.write(content.decode())
        for key, value in [] if problem.chosen else problem.target_rows():
            notice(f"{key} {value}")


COMMANDS = (circuit,)
