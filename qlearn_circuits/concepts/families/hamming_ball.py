"""Hamming balls, of which MAJORITY is the one that fills half the cube."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

import numpy as np

from ...support.checks import integer
from ...theory.gamma import MAX_EXACT_CONCEPTS
from ..base import Ask, Examples
from ..rule import MAX_BITS
from .distance import DistanceRule


class HammingBall(DistanceRule):
    """Concept a accepts x when they differ in at most ``radius`` places.

    Args:
        bits: The length of a and of x.
        radius: From 0 to bits − 1.

    Example:
        >>> [x for x in range(8) if ql.HammingBall(3, 1).accepts(0, x)]
        [0, 1, 2, 4]
    """

    examples: Examples = ((3, 0), (4, 1), (4, 3), (5, 1))

    def __init__(self, bits: int, radius: int) -> None:
        bits = integer("bits", bits, 1, MAX_BITS)
        self.radius = integer("radius (below bits, or all balls are alike)", radius, 0, bits - 1)
        super().__init__(np.arange(bits + 1) <= self.radius)

    def __repr__(self) -> str:
        return f"HammingBall({self.bits}, {self.radius})"

    def learn_classically(self, ask: Ask) -> int:
        """Find a point inside and one outside, walk to the surface, and try each bit there."""
        # The points outside the ball are a ball too, around the opposite centre.
        small = self._reach == self.radius
        ones = self.size - 1

        def inside(point: int) -> bool:
            return ask(point) == small

        centres = self._covering()
        start = next(centres)
        for following in centres:
            if inside(start):
                break
            start = following
        # The opposite of a point inside is outside, so the way there crosses the surface.
        low, high = 0, self.bits
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if inside(start ^ 2**middle - 1) else (low, middle)
        surface = start ^ 2**low - 1
        wrong = sum(inside(surface ^ 1 << bit) << bit for bit in range(self.bits) if bit != low)
        return surface ^ wrong ^ (0 if small else ones)

    @cached_property
    def classical_queries(self) -> int:
        return 2 ** (self.bits - 2 * self._reach) - 1 + (self.bits - 1).bit_length() + self.bits - 1

    def gamma(self) -> tuple[Fraction, Fraction]:
        if self.size <= MAX_EXACT_CONCEPTS:
            return super().gamma()
        # Any two balls differ on at least 2·C(n − 1, r) points, so some point splits that share of
        # any set's pairs. And no point splits the four corners of a square better than 1 to 3.
        least = Fraction(math.comb(self.bits - 1, self.radius), self.size)
        return least, min(Fraction(1, 4), Fraction(self.geometry.largest_split, self.size))

    @property
    def _reach(self) -> int:
        return min(self.radius, self.bits - 1 - self.radius)

    def _covering(self) -> Iterator[int]:
        """Points whose balls cover the cube: all zeros or all ones on 2·reach + 1 of the bits."""
        block = 2 * self._reach + 1
        for rest in range(2 ** (self.bits - block)):
            yield rest << block
            yield (rest + 1 << block) - 1
