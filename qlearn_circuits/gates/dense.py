"""A unitary without structure, given by its matrix."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy
from qiskit.circuit.library import UnitaryGate

from ..support.arrays import Numbers, read_only
from ..support.checks import within_limit
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.dense import synthesised
from ..synthesis.sketch import Sketch
from .base import BoxGate, StructuredGate
from .table import TablePhaseGate

MAX_DENSE_QUBITS = 11


class DenseGate(StructuredGate):
    """A unitary on the first len(matrix) basis states. The others are left alone.

    Args:
        matrix: A unitary of any order up to 2,048.
        generic: Whether it is known to have no structure, which saves the search for some.

    Example:
        >>> DenseGate(np.eye(3)[[1, 2, 0]]).num_qubits
        2
    """

    def __init__(self, matrix: Numbers, *, generic: bool = False) -> None:
        bits = dense_qubits(len(matrix))
        self.matrix, self.generic = read_only(matrix), generic
        super().__init__("dense_unitary", bits)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Numbers:
        padded = np.eye(2**self.data_qubits, dtype=complex)
        padded[: len(self.matrix), : len(self.matrix)] = self.matrix
        return np.asarray(padded, dtype=dtype)

    def controlled(self) -> StructuredGate:
        """Only the eigenvalues need the control."""
        triangle, vectors = scipy.linalg.schur(self.matrix, output="complex")
        phases = TablePhaseGate(self.data_qubits, np.angle(triangle.diagonal())).controlled()
        body = Sketch.of(DenseGate(vectors.conj().T)).around(Sketch.of(phases))
        return BoxGate("controlled_dense_unitary", body)

    def _inverse(self) -> "DenseGate":
        return DenseGate(self.matrix.conj().T, generic=self.generic)

    @construction(decisive=True)
    def _as_matrix(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if model.accepts(gate := UnitaryGate(self.to_matrix(), check_input=False)):
            yield Sketch.of(gate)

    @construction(Feature.GATES)
    def _by_decomposition(self, model: CostModel, work: int) -> Iterator[Sketch]:
        yield synthesised(self.to_matrix(), generic=self.generic)


def dense_qubits(states: int) -> int:
    """The width of a dense transform on this many states, if it is within the limit."""
    within_limit(
        "states in a dense transform",
        states,
        2**MAX_DENSE_QUBITS,
        "use a size that is a power of two, or a method without a Fourier transform",
    )
    return max((states - 1).bit_length(), 1)
