"""Multiply out a long circuit on few qubits, which Aer would load gate by gate."""

from collections.abc import Hashable
from typing import Any

from qiskit import QuantumCircuit
from qiskit.circuit.library import UnitaryGate
from qiskit.quantum_info import Operator

from ...gates.adoption import lowering_for
from ...gates.base import StructuredGate
from ...synthesis.cost_models import Statevector
from ...synthesis.sketch import Sketch
from .final_states import unmeasured

_LONG = 4000
"""Aer takes about half a second over this many boxes."""
_MOST_QUBITS, _MOST_DISTINCT = 8, 64
"""Within these, the matrices and their products take a second or two."""


def fused(circuit: QuantumCircuit) -> QuantumCircuit:
    """The product of the circuit's boxes as one gate, if a few of them repeat very often."""
    if len(circuit.data) < _LONG or circuit.num_clbits > _MOST_QUBITS:
        return circuit
    if (parts := unmeasured(circuit)) is None:
        return circuit
    lowering, numbers, order = lowering_for(Statevector()), dict[Hashable, int](), []
    sketches: list[Sketch] = []
    for item in parts.gates.data:
        if isinstance(gate := item.operation, StructuredGate):
            order.append(numbers.setdefault((gate.token, item.qubits), len(sketches)))
            if order[-1] == len(sketches):
                on = [circuit.find_bit(qubit).index for qubit in item.qubits]
                sketches.append(Sketch(circuit.num_clbits).extend(*lowering.place(gate, on, ())))
        elif not item.is_directive():
            return circuit
        if len(sketches) > _MOST_DISTINCT:
            return circuit
    if (width := max(max(parts.qubits) + 1, *(s.width for s in sketches))) > _MOST_QUBITS:
        return circuit
    matrices = [Operator(Sketch(width).extend(sketch).to_circuit()).data for sketch in sketches]
    whole = QuantumCircuit(width, circuit.num_clbits)
    whole.append(UnitaryGate(_product(matrices, order), check_input=False), whole.qubits)
    whole.measure(parts.qubits, whole.clbits)
    return whole


def _product(matrices: list[Any], order: list[int]) -> Any:
    """Multiply neighbours, round after round. A pair that comes again is multiplied once."""
    while len(order) > 1:
        numbers: dict[tuple[int, ...], int] = {}
        pairs = (tuple(order[start : start + 2]) for start in range(0, len(order), 2))
        order = [numbers.setdefault(pair, len(numbers)) for pair in pairs]
        matrices = [matrices[p[1]] @ matrices[p[0]] if p[1:] else matrices[p[0]] for p in numbers]
    return matrices[order[0]]
