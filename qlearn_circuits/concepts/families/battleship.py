"""BATTLESHIP (§6): find an interval on a ring."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property

import numpy as np

from ... import gates
from ...support.arrays import Bools
from ...support.checks import fraction, integer
from ..base import Ask, ConceptClass, Examples
from ..geometry.ship import Ship

MAX_SIZE = 2**256


class Battleship(ConceptClass):
    """Concept a accepts the ``length`` cells around a, on a ring of ``size`` cells.

    Args:
        size: The cells of the ring, from 2 up.
        length: The cells of a ship: the paper's SMALLSHIP. One of even length has one more cell
            after a than before it.
        alpha: In place of ``length``, the fraction of the ring that a ship takes: BIGSHIP.

    Example:
        >>> [x for x in range(10) if ql.Battleship(10, 3).accepts(0, x)]
        [0, 1, 9]
    """

    examples: Examples = (
        *((2, 1), (4, 2), (4, 3), (6, 3), (7, 2), (8, 3), (8, 6), (9, 7), (12, 4)),
        *((16, 1), (16, 3), (16, 4), (16, 6), (16, 8), (16, 13)),
    )

    def __init__(self, size: int, length: int | None = None, *, alpha: float | None = None) -> None:
        self.size = self.points = integer("size", size, 2, MAX_SIZE)
        if (length is None) == (alpha is None):
            raise TypeError(
                "give the ship's length, or its fraction alpha of the ring: one of them"
            )
        if alpha is not None:
            # Through its decimal form, so that 0.29 of 100 is 29 and not 28.
            length = math.floor(Fraction(str(fraction("alpha", alpha))) * self.size)
            if length == 0:
                raise ValueError(
                    f"alpha = {alpha} of {size} cells is no cell; raise either of them"
                )
        self.length = integer("length", length, 1)
        if self.length >= self.size:
            raise ValueError(
                f"a ship of length {length} fills the ring of size {size}, so all ships are "
                "alike; make it shorter than the ring"
            )
        self.before = (self.length - 1) // 2
        """The cells of a ship that come before its label."""
        self.shorter = min(self.length, self.size - self.length)
        """The length of the ship, or of the open water if that is shorter."""

    def __repr__(self) -> str:
        return f"Battleship({self.size}, {self.length})"

    def _accepts(self, concept: int, point: int) -> bool:
        return (point - concept + self.before) % self.size < self.length

    def _rule(self, target: int) -> gates.DiagonalRule:
        start = (target - self.before) % self.size
        stop = start + self.length
        if self.length == 1:
            return gates.PointPhaseGate(self.qubits, target)
        edges = (start, stop) if stop <= self.size else (0, stop - self.size, start, self.size)
        return gates.IntervalPhaseGate(self.qubits, edges)

    def row(self, concept: int) -> Bools:
        return (np.arange(self.size) - concept + self.before) % self.size < self.length

    @cached_property
    def geometry(self) -> Ship:
        return Ship(self, self.length)

    def locate(self, inside: int, ask: Ask) -> int:
        """The label, by binary search from a cell inside the :attr:`shorter` stretch."""
        ship = self.shorter == self.length
        low, high = 0, self.shorter - 1  # bounds on the stretch's cells before ``inside``
        while low < high:
            middle = (low + high + 1) // 2
            if ask((inside - middle) % self.size) == ship:
                low = middle
            else:
                high = middle - 1
        return (inside - low + self.before - (0 if ship else self.length)) % self.size

    def learn_classically(self, ask: Ask) -> int:
        ship = self.shorter == self.length
        last = (self.size - 1) // self.shorter * self.shorter
        cells = range(0, last, self.shorter)
        return self.locate(next((x for x in cells if ask(x) == ship), last), ask)

    @cached_property
    def classical_queries(self) -> int:
        return (self.size - 1) // self.shorter + (self.shorter - 1).bit_length()

    def gamma(self) -> tuple[Fraction, Fraction]:
        cap = Fraction(1, 3 if self.size > 2 else 2)
        return (min(Fraction(self.shorter, self.size), cap),) * 2
