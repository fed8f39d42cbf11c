"""Any unitary matrix as gates."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from qiskit.circuit import Gate
from qiskit.circuit.library import UGate
from qiskit.quantum_info import Operator, random_statevector
from qiskit.synthesis import qs_decomposition

from ..support.arrays import Numbers
from ..support.checks import within_limit
from ..support.progress import report
from .sketch import Sketch
from .standard import two_qubit_gates

MAX_SYNTHESIS_QUBITS = 10
_CHECKED_QUBITS = 7
"""Simulating a wider decomposition takes longer than making it."""
_COMPARED_QUBITS = 4
"""Up to here the best of a few decompositions saves a noticeable share, in milliseconds."""


class AerMultiplexer(Gate):
    """Aer's own instruction for a block-diagonal matrix, whose parameters are the blocks."""

    def __init__(self, blocks: Numbers) -> None:
        super().__init__("multiplexer", (len(blocks) * len(blocks[0])).bit_length() - 1, [])
        self.params.extend(np.array(blocks))  # Aer reads a read-only matrix as its transpose

    def validate_parameter(self, parameter: Any) -> Any:
        return parameter

    def inverse(self, annotated: bool = False) -> "AerMultiplexer":
        return AerMultiplexer(np.array(self.params).conj().transpose(0, 2, 1))

    def __deepcopy__(self, memo: Any = None) -> "AerMultiplexer":
        return self


def synthesised(matrix: Numbers, *, generic: bool = False) -> Sketch:
    """Qiskit's Shannon decomposition, without the rounding of nearly special two-qubit blocks.

    A fixed scrambling circuit leaves no block nearly special. It costs n − 1 CX, so it is used
    where the decompositions without it prove inexact, or are too long to check. A ``generic``
    matrix has no structure to lose, so less time is spent on it.
    """
    bits = len(matrix).bit_length() - 1
    within_limit(
        "qubits in a dense transform to turn into gates",
        bits,
        MAX_SYNTHESIS_QUBITS,
        "run it on Aer, or use a size that is a power of two",
    )
    report(f"synthesising a dense transform on {bits} qubits")
    if bits <= (_COMPARED_QUBITS if generic else _CHECKED_QUBITS):
        exact = (sketch for sketch in _decompositions(matrix, bits) if _is_exact(sketch, matrix))
        compared = None if bits <= _COMPARED_QUBITS and not generic else 1
        if found := list(itertools.islice(exact, compared)):
            return min(found, key=two_qubit_gates)
    scramble = _turns(bits)
    for qubit in range(bits - 1):
        scramble.cx(qubit, qubit + 1)
    return _after(scramble, matrix)


def _decompositions(matrix: Numbers, bits: int) -> Iterator[Sketch]:
    """Which blocks come out special, or nearly so, is the luck of the starting point."""
    yield Sketch.from_circuit(qs_decomposition(matrix))
    if bits > 2:
        yield Sketch.from_circuit(qs_decomposition(matrix.conj().T)).inverse()
        yield _after(_turns(bits), matrix)
        mirrored = Operator(matrix).reverse_qargs().data
        yield Sketch.from_circuit(qs_decomposition(mirrored).reverse_bits())


def _turns(bits: int) -> Sketch:
    sketch = Sketch(bits)
    for qubit, angles in enumerate(np.random.default_rng(0).uniform(0, 3, (bits, 3))):
        sketch.add(UGate(*angles), qubit)
    return sketch


def _after(first: Sketch, matrix: Numbers) -> Sketch:
    """The matrix, as ``first`` and then a decomposition of the rest."""
    rest = matrix @ Operator(first.to_circuit()).data.conj().T
    return first.extend(Sketch.from_circuit(qs_decomposition(rest)))


def _is_exact(sketch: Sketch, matrix: Numbers) -> bool:
    state = random_statevector(len(matrix), seed=0)
    final = state.evolve(sketch.to_circuit()).data
    return np.allclose(final, matrix @ state.data, rtol=0, atol=1e-10)
