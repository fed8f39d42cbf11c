"""Classes whose rule depends on Hamming distance alone. Every cost is polynomial in the bits."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import numpy as np

from ... import gates
from ...support.arrays import Bools
from ...support.checks import truth_values, within_limit
from ...theory.symmetry import WeightSymmetry
from ..base import ConceptClass, Examples
from ..rule import MAX_BITS, BitStringLabels


class DistanceRule(BitStringLabels, ConceptClass):
    """Concept a accepts x when ``values[distance(a, x)]`` is 1, on len(values) − 1 bits.

    Args:
        values: A 0 or 1 for each Hamming distance from 0 up, as a list or a string.

    Example:
        >>> [x for x in range(8) if ql.DistanceRule("0100").accepts(0, x)]
        [1, 2, 4]
    """

    examples: Examples = (
        ([0, 1, 0, 0],),
        ([1, 0, 1, 1, 0],),
        ([1, 1, 0, 1, 0, 0],),
    )

    def __init__(self, values: Any) -> None:
        self.values = truth_values("values", values)
        if self.values.ndim != 1 or len(self.values) < 2:
            raise ValueError("values must be one list, with an entry for each distance 0 … bits")
        self.bits = len(self.values) - 1
        within_limit("bits", self.bits, MAX_BITS, "use fewer")
        self.size = self.points = 2**self.bits
        if np.array_equal(self.values, self.values[::-1]):
            twin = self.size - 1
        elif self.bits > 1 and np.array_equal(self.values[2:], self.values[:-2]):
            twin = 3
        else:
            return
        raise ValueError(
            f"with these values concepts {self.name(0)} and {self.name(twin)} accept the same "
            "points, so no learner can tell them apart; change a value"
        )

    def __repr__(self) -> str:
        digits = "".join(map(str, self.values.astype(int)))
        return f"DistanceRule({digits if len(digits) <= 40 else f'<{self.bits} bits>'!r})"

    def _accepts(self, concept: int, point: int) -> bool:
        return bool(self.values[(concept ^ point).bit_count()])

    def row(self, concept: int) -> Bools:
        return self.values[self.symmetry.orbits(concept)]

    def _rule(self, target: int) -> gates.DiagonalRule:
        return gates.WeightPhaseGate(math.pi * self.values, target)

    @cached_property
    def symmetry(self) -> WeightSymmetry:
        return WeightSymmetry(self.values)
