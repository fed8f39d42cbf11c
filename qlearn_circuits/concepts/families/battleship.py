"""BATTLESHIP (§6): find an interval on a ring."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from ... import gates
from ...support.arrays import Reals
from ...support.checks import fraction, integer, within_limit
from ...theory.ships import ship_angles, ship_mass
from ...theory.symmetry import GroupSymmetry
from ..base import MAX_DISTRIBUTION_SIZE, Ask, ConceptClass, Examples, Twist

MAX_SIZE = 2**256


class Battleship(ConceptClass):
    """Concept a accepts the ``length`` cells around a, on a ring of ``size`` cells.

    A fixed length is the paper's SMALLSHIP. ``alpha=`` gives BIGSHIP, of length ⌊alpha·size⌋.
    A ship of even length has one more cell after a than before it.
    """

    examples: Examples = (
        *((2, 1), (4, 2), (4, 3), (6, 3), (7, 2), (8, 3), (8, 6), (9, 7), (12, 4)),
        *((16, 1), (16, 3), (16, 4), (16, 6), (16, 8), (16, 13)),
    )
    symmetric = True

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
        last = self.length - 1 - self.before
        if self.shorter > 1:
            self.witness = ((last, True), (last + 1, False))
        else:
            self.witness = ((0, True),) if self.length == 1 else ((last + 1, False),)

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

    @cached_property
    def symmetry(self) -> GroupSymmetry:
        within_limit("cells to tabulate", self.size, MAX_DISTRIBUTION_SIZE, "use a smaller ring")
        return GroupSymmetry((np.arange(self.size) + self.before) % self.size < self.length)

    @property
    def group(self) -> tuple[int, ...]:
        return (self.size,)

    @property
    def complement(self) -> int | None:
        return self.length if 2 * self.length == self.size else None

    @cached_property
    def amplitudes(self) -> Reals:
        if self.length == 1:
            return np.array([(3 - 4 / self.size) / math.sqrt(self.size)])
        return np.array([min(ship_mass(self.size, self.length), 1.0)])

    def spectrum_parts(self) -> Iterator[float]:
        if self.length == 1:  # the zero frequency, which the transform singles out anyway
            return iter([(1 - 2 / self.size) / math.sqrt(self.size)])
        return (ship_mass(self.size, self.length, bit) for bit in range(self.qubits))

    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        bits, size = self.qubits, self.size
        part, angle = twist or (0, 0.0)
        # On two qubits a dense transform is at most 3 CX, which is what this takes for 3 cells.
        if self.length == 1 and (size == 2**bits or bits > 2 or twist):
            return gates.Sketch(bits, math.pi).extend(
                gates.uniform_phase(bits, size, math.pi + angle)
            )
        if size != 2**bits:
            gates.dense_qubits(size)
            twisted = angle * (np.arange(size) >> part & 1)
            return self.filter_sketch(ship_angles(size, self.length) + twisted)
        # A long ship is the negative of a short one across the ring.
        long = self.length > self.shorter
        twists = [(self.length % 2 == 0) * math.pi * 2**bit / size for bit in range(bits)]
        twists[0] += math.pi * long
        twists[part] += angle
        wave = gates.SquareWaveGate(bits, self.shorter, twists)
        return gates.Sketch(bits, math.pi * long).add(wave, *range(bits))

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
        probes = range(0, last, self.shorter)
        return self.locate(next((x for x in probes if ask(x) == ship), last), ask)

    @cached_property
    def classical_queries(self) -> int:
        return (self.size - 1) // self.shorter + (self.shorter - 1).bit_length()

    @cached_property
    def largest_split(self) -> int:
        return self.shorter

    def gamma(self) -> tuple[Fraction, Fraction]:
        cap = Fraction(1, 3 if self.size > 2 else 2)
        return (min(Fraction(self.shorter, self.size), cap),) * 2
