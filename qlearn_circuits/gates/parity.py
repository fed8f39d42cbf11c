"""The sign of a parity: Bernstein and Vazirani's oracle."""

import math
from collections.abc import Iterator
from itertools import pairwise

from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.sketch import Sketch, set_bits
from .base import DiagonalRule, StructuredGate

_COUPLERS = 3
"""A qubit of IBM's devices has as many neighbours, so it reaches that many without routing."""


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

    def controlled(self) -> "ControlledParityGate":
        return ControlledParityGate(self.data_qubits, self.mask)

    @construction()
    def _by_signs(self, model: CostModel, work: int) -> Iterator[Sketch]:
        yield Sketch(self.data_qubits).p(math.pi, *set_bits(self.mask))


class ControlledParityGate(StructuredGate):
    """The sign (−1)^(mask·x) where one more qubit, after the ``bits`` of x, is 1."""

    self_inverse = True
    bond = 2

    def __init__(self, bits: int, mask: int) -> None:
        self.mask = mask
        super().__init__("controlled_parity_phase", bits + 1)

    @construction(Feature.GATES | Feature.LINE, decisive=True)
    def _by_two_chains(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """The control stands in the middle of a line, and each half brings it its parity."""
        ones = list(set_bits(self.mask))
        if len(ones) > _COUPLERS:
            chains, middle = Sketch(self.data_qubits), Sketch(self.data_qubits)
            for half in (ones[: len(ones) // 2], ones[len(ones) // 2 :]):
                for control, target in pairwise(half):
                    chains.cx(control, target)
                middle.cz(half[-1], self.data_qubits - 1)
            yield chains.around(middle)

    @construction()
    def _one_by_one(self, model: CostModel, work: int) -> Iterator[Sketch]:
        sketch = Sketch(self.data_qubits)
        for qubit in set_bits(self.mask):
            sketch.cz(qubit, self.data_qubits - 1)
        yield sketch
