"""Writing the entry of a classical table into a register."""

from collections.abc import Iterator

import numpy as np

from ..support.arrays import Ints, read_only
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel
from ..synthesis.sketch import Sketch
from .base import StructuredGate
from .table import TablePhaseGate


class LookupGate(StructuredGate):
    """|y⟩|i⟩ → |y ⊕ entries[i]⟩|i⟩, with the phase (−i)^(ones in entries[i]).

    The phase halves the gates, and is undone when the entry is taken out again.

    Args:
        bits: The width of y, which is on the first qubits.
        entries: A word for each value of the index i, or for its first few.

    Example:
        >>> LookupGate(3, [5, 0, 6, 1]).num_qubits
        5
    """

    def __init__(self, bits: int, entries: Ints) -> None:
        index_bits = (len(entries) - 1).bit_length()
        self.bits = bits
        self.entries = read_only(np.pad(entries, (0, 2**index_bits - len(entries))))
        super().__init__("table_lookup", bits + index_bits)

    @construction()
    def _by_rotations(self, model: CostModel, work: int) -> Iterator[Sketch]:
        sketch, index = Sketch(self.data_qubits), range(self.bits, self.data_qubits)
        for bit in range(self.bits):
            if (angles := np.pi / 2 * (self.entries >> bit & 1)).any():
                rotations = TablePhaseGate(len(index) + 1, np.append(-angles, angles))
                sketch.h(bit).add(rotations, *index, bit).h(bit)
        yield sketch
