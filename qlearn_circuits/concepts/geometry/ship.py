"""An interval on a ring (§6), whose spectrum and transform have closed forms at any size."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from ... import gates
from ...support.arrays import Reals
from ...support.checks import within_limit
from ...theory.ships import ship_mass
from ...theory.symmetry import GroupSymmetry
from ..rule import MAX_DISTRIBUTION_SIZE, Rule
from .base import Twist
from .shifted import Shifted


class Ship(Shifted):
    """``length`` cells, of which (length − 1) // 2 come before the label."""

    spectrum_axis = "frequency"

    def __init__(self, rule: Rule, length: int) -> None:
        super().__init__(rule)
        self.size, self.length = rule.size, length

    @cached_property
    def symmetry(self) -> GroupSymmetry:
        within_limit("cells to tabulate", self.size, MAX_DISTRIBUTION_SIZE, "use a smaller ring")
        return GroupSymmetry(self.rule.row(0))

    @property
    def group(self) -> tuple[int, ...]:
        return (self.size,)

    @property
    def complement(self) -> int | None:
        return self.length if 2 * self.length == self.size else None

    @property
    def witness(self) -> Sequence[tuple[int, bool]]:
        last = self.length // 2
        if self.length == 1:
            return ((0, True),)
        if self.length == self.size - 1:
            return ((last + 1, False),)
        return (last, True), (last + 1, False)

    @cached_property
    def largest_split(self) -> int:
        return min(self.length, self.size - self.length)

    @cached_property
    def amplitudes(self) -> Reals:
        if self.length == 1:
            return np.array([(3 - 4 / self.size) / math.sqrt(self.size)])
        return np.array([min(ship_mass(self.size, self.length), 1.0)])

    def spectrum_parts(self) -> Iterator[float]:
        """By bit of the frequency. Where a bit is dear to read, frequency 0 comes before them."""
        if self.length == 1:  # the zero frequency, which the transform singles out anyway
            return iter([(1 - 2 / self.size) / math.sqrt(self.size)])
        bits = (ship_mass(self.size, self.length, bit) for bit in range(self.rule.qubits))
        if self.size.bit_count() == 1:
            return bits
        return itertools.chain([abs(self.size - 2 * self.length) / self.size**1.5], bits)

    def filter_sketch(self, angles: Reals) -> gates.Sketch:
        return gates.group_filter(self.group, angles)

    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        bits, size = self.rule.qubits, self.size
        part, angle = twist or (0, 0.0)
        # On two qubits a dense transform is at most 3 CX, which is what this takes for 3 cells.
        if self.length == 1 and (size == 2**bits or bits > 2 or twist):
            reflection = gates.uniform_phase(bits, size, math.pi + angle)
            return gates.Sketch(bits, math.pi).extend(reflection)
        if size != 2**bits:
            zero, *twists = [angle if own == part else 0.0 for own in range(bits + 1)]
            return gates.Sketch.of(gates.ShipFilterGate(size, self.length, zero, twists))
        sketch, twists = gates.Sketch(bits), [0.0] * bits
        if self.length % 2 == 0:  # it is centred half a cell past its label
            twists = [math.pi * 2**bit / size for bit in range(bits)]
        if 2 * self.length > size:  # it is the negative of a short ship across the ring
            sketch.phase = math.pi
            twists[0] += math.pi
        twists[part] += angle
        return sketch.add(gates.SquareWaveGate(bits, self.largest_split, twists), *range(bits))
