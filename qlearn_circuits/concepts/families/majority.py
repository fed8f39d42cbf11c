"""MAJORITY (§7)."""

from ...support.checks import integer
from ..base import Examples
from ..rule import MAX_BITS
from .hamming_ball import HammingBall


class Majority(HammingBall):
    """Concept a accepts x when they agree in at least half of their places.

    Args:
        bits: The length of a and of x, even or odd.

    Example:
        >>> ql.Majority(4).accepts(0b1111, 0b0011)
        True
    """

    examples: Examples = ((1,), (2,), (3,), (4,), (5,))

    def __init__(self, bits: int) -> None:
        bits = integer("bits", bits, 1, MAX_BITS)
        super().__init__(bits, bits // 2)

    def __repr__(self) -> str:
        return f"Majority({self.bits})"
