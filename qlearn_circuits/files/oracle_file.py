"""A user's oracle, from an OpenQASM 2, OpenQASM 3 or QPY file."""

import contextlib
import io
import re
from pathlib import Path

from qiskit import QuantumCircuit, qasm2, qasm3, qpy

from ..support.checks import within_limit

MAX_FILE_BYTES = 2**28


def read_oracle(path: Path) -> QuantumCircuit:
    """Read the one circuit in a file. The content says which format it is, not the name."""
    within_limit(f"bytes in {path}", path.stat().st_size, MAX_FILE_BYTES, "is it a circuit?")
    content, complaints = path.read_bytes(), io.StringIO()
    try:
        with contextlib.redirect_stderr(complaints):  # the OpenQASM 3 parser prints its errors
            circuits = _parsed(content, path.parent)
    except Exception as error:  # each parser has its own, and they share no base
        cause = " ".join((complaints.getvalue() or str(error) or type(error).__name__).split())
        raise ValueError(f"cannot read {path} as OpenQASM or QPY: {cause:.200}") from error
    if len(circuits) != 1 or not circuits[0].num_qubits:
        found = f"{len(circuits)} circuits" if len(circuits) != 1 else "no qubits"
        raise ValueError(f"{path} holds {found}; save each oracle in a file of its own")
    return circuits[0]


def _parsed(content: bytes, folder: Path) -> list[QuantumCircuit]:
    if content.startswith(b"QISKIT"):
        return list(qpy.load(io.BytesIO(content)))
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    if not text.strip():
        raise ValueError("the file is empty")
    if re.search(r"^\s*OPENQASM\s+2", text, re.MULTILINE):
        # Qiskit writes some gates without defining them. A file's own definitions come first.
        undefined = [
            gate
            for gate in qasm2.LEGACY_CUSTOM_INSTRUCTIONS
            if not re.search(rf"\bgate\s+{gate.name}\b", text)
        ]
        return [qasm2.loads(text, include_path=[folder], custom_instructions=undefined)]
    return [qasm3.loads(text)]
