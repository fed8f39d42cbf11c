"""Circuits as pictures, through Qiskit's drawers."""

from typing import Any

from qiskit import QuantumCircuit

from ..gates.base import StructuredGate
from ..gates.oracle import OracleGate
from ..support.checks import flag, within_limit

_MOST_CELLS = {"text": 30_000, "mpl": 10_000, "latex_source": 2_000}
"""Qubits × layers. Beyond these a drawer takes minutes, and TeX runs out of room."""
_TEACHER = {"membership": ("#E69F00", "#000000"), "equivalence": ("#F0E442", "#000000")}
_LEARNER = ("#0072B2", "#FFFFFF")
"""Fill and text, from Okabe and Ito's palette, which colour-blind readers can tell apart."""
_FOLD = 40
"""Layers in a row of a picture."""


def draw(circuit: QuantumCircuit, output: str = "text", *, outline: bool = False) -> Any:
    """Draw a circuit. In a figure the teacher's oracles are orange and yellow, our boxes blue.

    Args:
        circuit: Usually ``plan.circuit(teacher)``, or ``expand`` of it for elementary gates.
        output: ``"text"``; ``"mpl"`` for a Matplotlib figure; or ``"latex_source"`` for a LaTeX
            document that uses the package qcircuit. The last two need the extra ``plot``.
        outline: Open each transform into the paper's parts: Fourier transform, signs, inverse.

    Example:
        >>> ships = ql.Battleship(16, 3)
        >>> "Membership" in str(ql.draw(ql.plan(ships).circuit(ships.teacher(5)), outline=True))
        True
    """
    if not isinstance(circuit, QuantumCircuit):
        raise TypeError(f"circuit must be a QuantumCircuit, not {type(circuit).__name__}")
    if output not in _MOST_CELLS:
        raise ValueError(f"output must be one of {', '.join(_MOST_CELLS)}, not {output!r:.40}")
    if flag("outline", outline):
        circuit = outlined(circuit)
    within_limit(
        "qubits × layers to draw",
        circuit.depth() * len({qubit for item in circuit.data for qubit in item.qubits}),
        _MOST_CELLS[output],
        "write it as qasm3 or qpy, or draw a smaller one",
    )
    options: dict[str, Any] = {"idle_wires": circuit.layout is None}
    if output == "mpl":
        options |= {"fold": _FOLD, "style": {"displaycolor": _colours(circuit)}}
    drawing = circuit.draw(output, **options)
    return drawing.replace("†", r"^\dagger") if output == "latex_source" else drawing


def outlined(circuit: QuantumCircuit) -> QuantumCircuit:
    """The same circuit with the learner's boxes opened one level. The teacher's stay shut."""
    opened = circuit.copy_empty_like()
    for item in circuit.data:
        gate = item.operation
        ours = isinstance(gate, StructuredGate) and not isinstance(gate, OracleGate)
        if ours and (parts := gate.outline()) is not None:
            opened.compose(parts, item.qubits[: parts.num_qubits], inplace=True)
        else:
            opened.append(item)
    return opened


def _colours(circuit: QuantumCircuit) -> dict[str, tuple[str, str]]:
    gates = (item.operation for item in circuit.data)
    return {
        gate.name: _TEACHER[gate.kind] if isinstance(gate, OracleGate) else _LEARNER
        for gate in gates
        if isinstance(gate, StructuredGate)
    }
