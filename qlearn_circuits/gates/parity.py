"""The sign of a parity: Bernstein and Vazirani's oracle."""

import math
from collections.abc import Iterator

from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel
from ..synthesis.sketch import Sketch, set_bits
from .base import BoxGate, DiagonalRule


class ParityPhaseGate(DiagonalRule):
    """|x⟩ → (−1)^(mask·x)|x⟩.

    Args:
        bits: The number of qubits.
        mask: The qubits whose parity counts.

    Example:
        >>> dict(ParityPhaseGate(3, 0b101).definition.count_ops())
        {'z': 2}
    """

    self_inverse = True
    bond = 1

    def __init__(self, bits: int, mask: int) -> None:
        self.mask = mask
        super().__init__("parity_phase", bits)

    def angle_at(self, point: int) -> float:
        return math.pi * ((self.mask & point).bit_count() % 2)

    def controlled(self) -> BoxGate:
        body = Sketch(self.data_qubits + 1)
        for qubit in set_bits(self.mask):
            body.cz(qubit, self.data_qubits)
        return BoxGate("controlled_parity_phase", body)

    @construction()
    def _by_signs(self, model: CostModel, work: int) -> Iterator[Sketch]:
        yield Sketch(self.data_qubits).p(math.pi, *set_bits(self.mask))
