"""Grover's problem (§2), which is BATTLESHIP with a ship of one cell."""

from ..base import Examples
from .battleship import Battleship


class Grover(Battleship):
    """Concept a accepts a alone. No size needs a Fourier transform.

    Args:
        size: The number of items, from 2 up.

    Example:
        >>> ql.plan(ql.Grover(4)).success_probability
        1.0
    """

    examples: Examples = ((2,), (3,), (4,), (5,), (12,), (16,))

    def __init__(self, size: int) -> None:
        super().__init__(size, 1)

    def __repr__(self) -> str:
        return f"Grover({self.size})"
