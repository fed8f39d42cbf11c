"""Any unitary matrix as gates."""

import numpy as np
from qiskit.circuit.library import UGate
from qiskit.quantum_info import Operator, random_statevector
from qiskit.synthesis import qs_decomposition

from ..support.arrays import Numbers
from ..support.checks import within_limit
from ..support.progress import report
from .sketch import Sketch

MAX_SYNTHESIS_QUBITS = 10
_CHECKED_QUBITS = 7
"""Simulating a wider decomposition takes longer than making it."""


def synthesised(matrix: Numbers) -> Sketch:
    """Qiskit's Shannon decomposition, without the rounding of nearly special two-qubit blocks.

    A fixed scrambling circuit leaves no block nearly special. It costs n − 1 CX, so it is used
    where the plain decomposition proves inexact, or is too long to check.
    """
    bits = len(matrix).bit_length() - 1
    within_limit(
        "qubits in a dense transform to turn into gates",
        bits,
        MAX_SYNTHESIS_QUBITS,
        "run it on Aer, or use a size that is a power of two",
    )
    report(f"synthesising a dense transform on {bits} qubits")
    if bits <= _CHECKED_QUBITS:
        circuit = qs_decomposition(matrix)
        state = random_statevector(len(matrix), seed=0)
        if np.allclose(state.evolve(circuit).data, matrix @ state.data, rtol=0, atol=1e-10):
            return Sketch.from_circuit(circuit)
    scramble = Sketch(bits)
    for qubit, angles in enumerate(np.random.default_rng(0).uniform(0, 3, (bits, 3))):
        scramble.add(UGate(*angles), qubit)
    for qubit in range(bits - 1):
        scramble.cx(qubit, qubit + 1)
    rest = matrix @ Operator(scramble.to_circuit()).data.conj().T
    return scramble.extend(Sketch.from_circuit(qs_decomposition(rest)))
