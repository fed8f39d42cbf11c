"""The transform of a Paley matrix: a filter on Z_p, and one more point at infinity."""

import math
from collections.abc import Iterator

import numpy as np
import scipy

from ..support.arrays import Ints, Numbers, read_only
from ..synthesis.cost_models import CostModel
from ..synthesis.sketch import Sketch, set_bits
from .base import with_control
from .dense import DenseGate
from .filters import FilterGate
from .point import PointPhaseGate
from .ring import RingGate
from .shift import SMALL_QUBITS, at_least
from .table import TablePhaseGate
from .uniform import UniformGate
from .window import DEFINED, Window


class ResidueFilterGate(RingGate):
    """A unitary on p + 1 points that commutes with the shifts of the first p, in O(p) gates.

    A point may have one more qubit, below its own. The block at frequency j > 0 must depend only
    on whether j is a square modulo the prime p.
    """

    def __init__(self, prime: int, matrix: Numbers) -> None:
        self.prime, self._matrix = prime, read_only(matrix)
        small = len(matrix) <= 2**SMALL_QUBITS
        super().__init__("residue_filter", len(matrix), 0 if small else DEFINED + 1)

    def matrix(self) -> Numbers:
        return self._matrix

    def by_transforms(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """Infinity becomes a second copy of the uniform state, told apart by a work qubit."""
        prime, flag = self.prime, self.data_qubits
        if self.size <= 2**SMALL_QUBITS or not (window := Window.shortest(prime, model)):
            return
        bits = prime.bit_length()
        low, ring = range(flag - bits), range(flag - bits, flag)
        blocks = self._matrix.reshape(prime + 1, 2 ** len(low), prime + 1, -1).transpose(0, 2, 1, 3)
        by_frequency = np.fft.fft(blocks[:prime, 0], axis=0)
        squares = np.isin(np.arange(prime + 1), np.arange(prime + 1) ** 2 % prime)
        on_squares, on_others = by_frequency[1], by_frequency[np.argmin(squares)]
        triangle, basis = scipy.linalg.schur(on_squares.conj().T @ on_others, output="complex")

        def middle(frequencies: Ints) -> Sketch:
            angles = np.outer(np.angle(triangle.diagonal()), ~squares[frequencies]).ravel()
            return Sketch.of(TablePhaseGate(len(angles).bit_length() - 1, angles))

        spare = range(flag + 1, flag + 1 + window.extra)
        filtered = Sketch(spare.stop).extend(_on_qubits(basis.conj().T), low)
        filtered.add(FilterGate((prime,), middle, len(low)), *ring, *low, *spare)
        filtered.extend(_on_qubits(on_squares @ basis), low)

        root, uniform = math.sqrt(prime), UniformGate(bits, prime)
        at_zero = np.block(
            [[by_frequency[0], root * blocks[0, prime]], [root * blocks[prime, 0], blocks[-1, -1]]]
        )
        rest = DenseGate(at_zero @ np.kron(np.eye(2), on_squares.conj().T))
        is_zero = Sketch(0).add(uniform.inverse(), *ring).h(spare[0])
        is_zero.add(PointPhaseGate(bits, 0).controlled(), *ring, spare[0]).h(spare[0])
        filtered.extend(is_zero.around(Sketch(0).add(rest.controlled(), *low, flag, spare[0])))

        copy = Sketch(bits).x(*set_bits(prime)).add(uniform, *range(bits))
        enter = at_least(bits, prime).extend(with_control(copy, bits))
        yield Sketch(0).extend(enter, [*ring, flag]).around(filtered)


def _on_qubits(matrix: Numbers) -> Sketch:
    """A matrix of order 1 is a global phase."""
    if len(matrix) == 1:
        return Sketch(0, float(np.angle(matrix[0, 0])))
    return Sketch.of(DenseGate(matrix))
