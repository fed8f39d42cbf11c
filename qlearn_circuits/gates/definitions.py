"""The definitions that Qiskit sees: what plain ``transpile``, QPY and OpenQASM make of a gate."""

import functools

from qiskit.circuit import Gate, Instruction, Operation, QuantumCircuit
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.transpiler.passes.synthesis.plugin import HighLevelSynthesisPluginManager

from ..synthesis.lowering import Lowering, is_qiskits
from ..synthesis.sketch import Sketch
from .base import StructuredGate, Style
from .oracle import OracleGate

_AERS_NAMES = ("mc", "diagonal", "unitary", "pauli", "multiplexer", "initialize", "kraus", "save_")


def definition(gate: StructuredGate) -> QuantumCircuit:
    """The gate in standard gates, on its own work qubits alone.

    Inside an oracle a user's gates keep their names, so that their calls can be found and counted.
    """
    lowering = Lowering(Style.GATES, keep_dense=True)
    if isinstance(gate, OracleGate):
        return _with_names(gate.body, gate.num_qubits, lowering)
    sketch = lowering.lower(gate, gate.num_qubits - gate.data_qubits)
    return Sketch(gate.num_qubits).extend(sketch).with_phase_in_gates().to_circuit()


def _with_names(body: Sketch, width: int, lowering: Lowering) -> QuantumCircuit:
    sketch = Sketch(width, body.phase)
    for op, on in body.ops:
        if _has_own_name(op):
            named = Gate(op.name, op.num_qubits, [], label=op.label)
            if op.definition is not None:
                inner = Sketch.from_circuit(op.definition)
                named.definition = _with_names(inner, op.num_qubits, lowering)
            sketch.add(named, *on)
        else:
            sketch.extend(lowering.flatten(Sketch(body.width).add(op, *on), width - body.width))
    return sketch.with_phase_in_gates().to_circuit()


def _has_own_name(op: Operation) -> bool:
    """Whether it is a user's gate whose name Qiskit and Aer will not take for one of theirs."""
    if not isinstance(op, Instruction) or isinstance(op, StructuredGate) or is_qiskits(op):
        return False
    return op.name not in _qiskits_names() and not op.name.startswith(_AERS_NAMES)


@functools.cache
def _qiskits_names() -> set[str]:
    return {*get_standard_gate_name_mapping(), *HighLevelSynthesisPluginManager().op_names()}
