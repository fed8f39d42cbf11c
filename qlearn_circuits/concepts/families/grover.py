"""Grover's problem (§2), which is BATTLESHIP with a ship of one cell."""

from ..base import Examples
from .battleship import Battleship


class Grover(Battleship):
    """Concept a accepts a alone. No size needs a Fourier transform."""

    examples: Examples = ((2,), (3,), (4,), (5,), (12,), (16,))

    def __init__(self, size: int) -> None:
        super().__init__(size, 1)

    def __repr__(self) -> str:
        return f"Grover({self.size})"
