"""MAJORITY (§7)."""

from ...support.checks import integer
from ..base import MAX_BITS, Examples
from .hamming_ball import HammingBall


class Majority(HammingBall):
    """Concept a accepts x when they agree in at least half of their places."""

    examples: Examples = ((1,), (2,), (3,), (4,), (5,))

    def __init__(self, bits: int) -> None:
        bits = integer("bits", bits, 1, MAX_BITS)
        super().__init__(bits, bits // 2)

    def __repr__(self) -> str:
        return f"Majority({self.bits})"
