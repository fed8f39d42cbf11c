"""Measurements of work qubits, which neither a circuit's placement nor its estimate should feel."""

from qiskit import QuantumCircuit
from qiskit.circuit import ClassicalRegister

from .expansion import WORK_CHECK


def split_work_check(circuit: QuantumCircuit) -> tuple[QuantumCircuit, list[int]]:
    """The circuit without those measurements and their register, and the qubits that they read."""
    checks = [bit for register in circuit.cregs if register.name == WORK_CHECK for bit in register]
    if not checks:
        return circuit, []
    rest = QuantumCircuit(
        circuit.qubits,
        [bit for bit in circuit.clbits if bit not in checks],
        *circuit.qregs,
        *(register for register in circuit.cregs if register.name != WORK_CHECK),
        name=circuit.name,
        global_phase=circuit.global_phase,
        metadata=circuit.metadata,
    )
    read = {}
    for item in circuit.data:
        if item.clbits and item.clbits[0] in checks:
            read[item.clbits[0]] = circuit.find_bit(item.qubits[0]).index
        else:
            rest._append(item)
    return rest, [read[bit] for bit in checks]


def add_work_check(compiled: QuantumCircuit, work: list[int]) -> None:
    """Measure these qubits of a circuit, wherever routing has left them."""
    if work:
        places = compiled.layout.final_index_layout()
        compiled.add_register(check := ClassicalRegister(len(work), WORK_CHECK))
        compiled.measure([places[qubit] for qubit in work], check)
