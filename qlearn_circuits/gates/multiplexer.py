"""A different unitary on the low qubits for each state of the high ones."""

from collections.abc import Iterator

import numpy as np
import scipy
from qiskit.circuit.library import UnitaryGate

from ..support.arrays import Numbers, Reals, read_only
from ..support.checks import within_limit
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.dense import AerMultiplexer
from ..synthesis.sketch import Sketch
from .base import StructuredGate
from .dense import MAX_DENSE_QUBITS, DenseGate
from .table import TablePhaseGate

MAX_SYNTHESIS_ENTRIES = 2**19
"""A transform whose widest gate has this many comes to half a million CX, and takes gigabytes."""
_SMALL_QUBITS = 7
"""Up to here the whole matrix is no more work for a simulator than its blocks."""


class MultiplexerGate(StructuredGate):
    """|b⟩|j⟩ → |b⟩·blocks[b]|j⟩, with j on the low qubits.

    Args:
        blocks: Unitaries of one order. That order and their number are powers of two.

    Example:
        >>> MultiplexerGate(np.array([np.eye(4), -np.eye(4)])).num_qubits
        3
    """

    def __init__(self, blocks: Numbers) -> None:
        self.blocks = read_only(blocks)
        super().__init__("block_unitary", (len(blocks) * len(blocks[0])).bit_length() - 1)

    @construction(Feature.MATRICES)
    def _as_matrices(self, model: CostModel, work: int) -> Iterator[Sketch]:
        native = AerMultiplexer(self.blocks)
        if self.data_qubits > _SMALL_QUBITS and model.accepts(native):
            yield Sketch.of(native)
        else:
            way_out = "simulate it as a statevector"
            within_limit(
                "qubits in a table's transform", self.data_qubits, MAX_DENSE_QUBITS, way_out
            )
            yield Sketch.of(DenseGate(scipy.linalg.block_diag(*self.blocks)))

    @construction(Feature.GATES)
    def _by_halves(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """U₀ ⊕ U₁ = V·(D ⊕ D†)·W, where V·D²·V† = U₀·U₁† (Shende, Bullock and Markov)."""
        check_entries(self.blocks.size)
        if len(self.blocks) == 1:
            yield Sketch.of(DenseGate(self.blocks[0], generic=True))
            return
        if len(self.blocks) == 2 and self.data_qubits == _SMALL_QUBITS + 1:
            # A definition keeps a large matrix whole, and Qiskit finds its two blocks again.
            whole = UnitaryGate(scipy.linalg.block_diag(*self.blocks), check_input=False)
            if model.accepts(whole):
                yield Sketch.of(whole)
                return
        first, second = np.split(self.blocks, 2)
        products = first @ second.conj().transpose(0, 2, 1)
        forms = [scipy.linalg.schur(product, output="complex") for product in products]
        angles = np.array([np.angle(triangle.diagonal()) / 2 for triangle, _ in forms])
        after = np.array([vectors for _, vectors in forms])
        before = np.exp(1j * angles)[:, :, None] * (after.conj().transpose(0, 2, 1) @ second)
        sketch = Sketch(self.data_qubits).extend(Sketch.of(MultiplexerGate(before)))
        yield sketch.extend(z_rotations(angles.ravel())).extend(Sketch.of(MultiplexerGate(after)))


def check_entries(entries: int) -> None:
    """Refuse to turn a transform with too many matrix entries into gates."""
    within_limit(
        "matrix entries in a transform to turn into gates",
        entries,
        MAX_SYNTHESIS_ENTRIES,
        "run it on Aer, or use fewer concepts or points",
    )


def z_rotations(angles: Reals) -> Sketch:
    """exp(i·angles[j]·Z) on the top qubit, where the others are in |j⟩."""
    return Sketch.of(TablePhaseGate(len(angles).bit_length(), np.concatenate([angles, -angles])))


def y_rotations(angles: Reals) -> Sketch:
    """|0⟩ → cos·|0⟩ + sin·|1⟩ on the top qubit, by ``angles[j]`` where the others are in |j⟩."""
    top = len(angles).bit_length() - 1
    return Sketch(top + 1).p(np.pi / 2, top).h(top).around(z_rotations(angles))
