"""A user's oracle, from an OpenQASM 2, OpenQASM 3 or QPY file. Qiskit's loaders do the reading."""

import bisect
import contextlib
import io
import re
from pathlib import Path
from typing import Any

import openqasm3
from openqasm3 import ast
from qiskit import QuantumCircuit, qasm2, qpy
from qiskit.circuit.library import GlobalPhaseGate
from qiskit_qasm3_import import convert

from ..support.checks import within_limit
from ..synthesis.standard import STANDARD

MAX_FILE_BYTES = 2**28

_UNDEFINED = {
    **{
        name: qasm2.CustomInstruction(name, len(op.params), op.num_qubits, op.base_class, True)
        for name, op in STANDARD.items()
        if name not in ("measure", "reset", "delay", "global_phase")
    },
    **{gate.name: gate for gate in qasm2.LEGACY_CUSTOM_INSTRUCTIONS if gate.builtin},
    "gphase": qasm2.CustomInstruction("gphase", 1, 0, GlobalPhaseGate, True),  # PennyLane's
}
"""Gates that exporters use in OpenQASM 2 without defining them."""
_DELAY = [gate for gate in qasm2.LEGACY_CUSTOM_INSTRUCTIONS if gate.name == "delay"]


def read_oracle(path: Path) -> QuantumCircuit:
    """Read the one circuit in a file. The content says which format it is, not the name."""
    within_limit(f"bytes in {path}", path.stat().st_size, MAX_FILE_BYTES, "is it a circuit?")
    content = path.read_bytes()
    try:
        if content.startswith(b"QISKIT"):
            circuits = qpy.load(io.BytesIO(content))
        else:
            circuits = [_from_text(_decoded(content), path.parent)]
    except Exception as error:  # each loader has its own, and they share no base
        cause = " ".join((getattr(error, "message", None) or str(error) or repr(error)).split())
        raise ValueError(f"cannot read {path} as OpenQASM or QPY: {cause:.300}") from error
    if len(circuits) != 1 or not circuits[0].num_qubits:
        found = f"{len(circuits)} circuits" if len(circuits) != 1 else "no qubits"
        raise ValueError(f"{path} holds {found}; save each oracle in a file of its own")
    return circuits[0]


def _decoded(content: bytes) -> str:
    """Bytes that are not UTF-8 can only stand in comments, where nothing depends on them."""
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", errors="replace").read()
    if "\0" in text:
        raise ValueError("it is not UTF-8 text; save it so")
    if not text.strip():
        raise ValueError("the file is empty")
    return text


def _from_text(text: str, folder: Path) -> QuantumCircuit:
    circuit = _loaded(text, folder)
    if circuit.size():
        return circuit
    # Without a gate it is the oracle that says no to everything, unless a call was left out.
    if not (gates := _uncalled_gates(text)):
        return circuit
    if circuit.num_qubits or len(gates) > 1 or gates[0].arguments:
        names = " and ".join(repr(gate.name.name) for gate in gates)
        raise ValueError(f"it defines the gate {names} and never applies it; add that call")
    name, width = gates[0].name.name, len(gates[0].qubits)
    qubits = ", ".join(f"{name}_qubits[{i}]" for i in range(width))
    return _loaded(f"{text}\nqreg {name}_qubits[{width}];\n{name} {qubits};", folder)


def _loaded(text: str, folder: Path) -> QuantumCircuit:
    """By whichever loader takes it."""
    try:
        return _openqasm2(text, folder)
    except qasm2.QASM2Error as error:
        failure = error
    try:
        return _openqasm3(text, folder)
    except ValueError:
        if re.search(r'^\s*(OPENQASM\s+2|include\s+"qelib1)', text, re.MULTILINE):
            raise failure from None  # the complaint that is of use to its author
        raise


def _openqasm2(text: str, folder: Path) -> QuantumCircuit:
    """A file's own definitions come first: a known gate is added only once the loader misses it."""
    added = list(_DELAY)
    while True:
        try:
            return qasm2.loads(
                text,
                include_path=[folder],
                custom_instructions=added,
                custom_classical=qasm2.LEGACY_CUSTOM_CLASSICAL,
            )
        except qasm2.QASM2Error as error:
            missed = re.search(r"'(\w+)' is not defined", error.message)
            gate = _UNDEFINED.get(missed[1]) if missed else None
            if gate is None or gate in added:
                raise
            added.append(gate)


def _openqasm3(text: str, folder: Path) -> QuantumCircuit:
    program = _tree(text)
    program.statements = [
        part for statement in program.statements for part in _included(statement, folder)
    ]
    try:
        return convert(program)
    except Exception as error:  # beside its own error, the importer lets others through
        complaint = re.sub(r"^\d+,\d+: ", "", getattr(error, "message", str(error)))
        missed = re.search(r"gate '(\w+)' is not defined", complaint)
        if missed and missed[1] in STANDARD and "stdgates.inc" not in text:
            raise ValueError(f'{missed[0]}; add the line include "stdgates.inc";') from error
        raise ValueError(f"Qiskit stops at {_first_unread(program)}: {complaint:.160}") from error


def _tree(text: str) -> ast.Program:
    complaints = io.StringIO()
    try:
        with contextlib.redirect_stderr(complaints):  # the parser prints its errors
            return openqasm3.parse(text, ignore_version=True)
    except Exception as error:
        raise ValueError(complaints.getvalue() or _syntax_error(error)) from error


def _syntax_error(error: Exception) -> str:
    cause: Any = error.__cause__.args[0] if error.__cause__ and error.__cause__.args else None
    if token := getattr(cause, "offendingToken", None):
        return f"line {token.line}: {token.text!r} was not expected"
    return str(error) or "it is not valid OpenQASM"


def _included(statement: Any, folder: Path) -> list[Any]:
    """Qiskit's importer knows only the standard include."""
    if not isinstance(statement, ast.Include) or statement.filename == "stdgates.inc":
        return [statement]
    if not (path := folder / statement.filename).is_file():
        raise ValueError(f"it includes {statement.filename!r}, which is not in {folder}")
    return list(_tree(_decoded(path.read_bytes())).statements)


def _first_unread(program: ast.Program) -> str:
    """The kind and the line of the statement that the importer cannot take."""

    def fails(last: int) -> bool:
        try:
            convert(ast.Program(program.statements[: last + 1], program.version))
        except Exception:
            return True
        return False

    statements = program.statements
    statement = statements[bisect.bisect(range(len(statements) - 1), False, key=fails)]
    words = " ".join(re.findall("[A-Z][a-z]*", type(statement).__name__)).lower()
    line = statement.span.start_line if statement.span else 1
    return f"the {words.replace('for in', 'for')} on line {line}, so write that in plain gates"


def _uncalled_gates(text: str) -> list[ast.QuantumGateDefinition]:
    """The gates that a file defines, and that no other definition uses."""
    gates = [s for s in _tree(text).statements if isinstance(s, ast.QuantumGateDefinition)]
    calls = (call for gate in gates for call in gate.body if isinstance(call, ast.QuantumGate))
    used = {call.name.name for call in calls}
    return [gate for gate in gates if gate.name.name not in used]
