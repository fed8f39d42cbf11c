"""Oracles as a user would write them."""

import numpy as np
from dense import table
from qiskit import QuantumCircuit
from qiskit.circuit.library import DiagonalGate

import qlearn_circuits as ql


def oracle(answers, bits, *, bit=False, work=False):
    """The plain way: a diagonal, or one multi-controlled X for each accepted point."""
    circuit = QuantumCircuit(bits + bit + work)
    if not (bit or work):
        signs = np.where(np.pad(answers, (0, 2**bits - len(answers))), -1.0, 1.0)
        circuit.append(DiagonalGate(signs.tolist()), range(bits))
        return circuit
    for point in np.flatnonzero(answers):
        circuit.mcx(list(range(bits)), circuit.num_qubits - 1, ctrl_state=int(point))
    if work:
        write = circuit.copy()
        circuit.cx(bits + 1, bits) if bit else circuit.z(bits)
        circuit.compose(write, inplace=True)
    return circuit


def black_box(concepts, target, *, bit=False, work=False, equivalence=True):
    answers = {"membership": table(concepts)[target]}
    if equivalence:
        answers["equivalence"] = np.arange(concepts.size) == target
    circuits = {
        f"{kind}_bit" if bit else kind: oracle(row, concepts.qubits, bit=bit, work=work)
        for kind, row in answers.items()
    }
    return ql.Teacher(**circuits, exact_phase=True)
