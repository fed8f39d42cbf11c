"""A unitary without structure, given by its matrix."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from qiskit.circuit.library import UGate, UnitaryGate
from qiskit.quantum_info import Operator, random_statevector
from qiskit.synthesis import qs_decomposition

from ..support.arrays import Numbers
from ..support.checks import within_limit
from ..support.progress import report
from ..synthesis.sketch import Sketch
from .base import StructuredGate, Style

MAX_DENSE_QUBITS = 11
MAX_SYNTHESIS_QUBITS = 10
_CHECKED_QUBITS = 7


class DenseGate(StructuredGate):
    """A unitary on the first len(matrix) basis states. The others are left alone."""

    def __init__(self, matrix: Numbers) -> None:
        super().__init__("dense_unitary", dense_qubits(len(matrix)))
        self.matrix = matrix

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Numbers:
        matrix = self._padded()
        return np.asarray(matrix.conj().T if self.inverted else matrix, dtype=dtype)

    def native(self) -> Sketch:
        """The matrix as one of Qiskit's ``UnitaryGate``."""
        return Sketch.of(UnitaryGate(self._padded(), check_input=False))

    def constructions(self, style: Style, work: int) -> Iterator[Sketch]:
        if not style.on_device:
            yield self.native()
            return
        within_limit(
            "qubits in a dense transform to turn into gates",
            self.data_qubits,
            MAX_SYNTHESIS_QUBITS,
            "run it on Aer, or use a size that is a power of two",
        )
        report(f"synthesising a dense transform on {self.data_qubits} qubits")
        yield _synthesised(self._padded(), self.data_qubits)

    def _padded(self) -> Numbers:
        padded = np.eye(2**self.data_qubits, dtype=complex)
        padded[: len(self.matrix), : len(self.matrix)] = self.matrix
        return padded


def _synthesised(matrix: Numbers, bits: int) -> Sketch:
    """Qiskit's Shannon decomposition, without the rounding of nearly special two-qubit blocks.

    A fixed scrambling circuit leaves no block nearly special. It costs n − 1 CX, so it is used
    where the plain decomposition proves inexact, or is too long to check.
    """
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


def dense_qubits(states: int) -> int:
    """The width of a dense transform on this many states, if it is within the limit."""
    within_limit(
        "states in a dense transform",
        states,
        2**MAX_DENSE_QUBITS,
        "use a size that is a power of two, or a method without a Fourier transform",
    )
    return max((states - 1).bit_length(), 1)
