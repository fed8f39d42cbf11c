"""Bernstein and Vazirani's problem (§2): a Hadamard class, learned in one query."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property

import numpy as np

from ... import gates
from ...support.arrays import Bools, Numbers, Reals
from ...support.checks import integer
from ..base import MAX_BITS, Ask, BitStringLabels, ConceptClass, Twist


class BernsteinVazirani(BitStringLabels, ConceptClass):
    """Concept a accepts x when a·x is odd."""

    examples = ((1,), (2,), (4,))

    def __init__(self, bits: int) -> None:
        self.bits = integer("bits", bits, 1, MAX_BITS)
        self.size = self.points = 2**self.bits

    def __repr__(self) -> str:
        return f"BernsteinVazirani({self.bits})"

    def _accepts(self, concept: int, point: int) -> bool:
        return (concept & point).bit_count() % 2 == 1

    def _row(self, concept: int) -> Bools:
        return np.bitwise_count(np.arange(self.points) & concept) % 2 == 1

    def _rule(self, target: int) -> gates.DiagonalRule:
        return gates.ParityPhaseGate(self.bits, target)

    @cached_property
    def amplitudes(self) -> Reals:
        return np.ones(1)

    def transform_matrix(self) -> Numbers:
        return self.query_matrix()

    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        return gates.Sketch(self.bits).h(*range(self.bits))

    def learn_classically(self, ask: Ask) -> int:
        return sum(ask(1 << bit) << bit for bit in range(self.bits))

    @cached_property
    def classical_queries(self) -> int:
        return self.bits

    @cached_property
    def largest_split(self) -> int:
        return self.size // 2

    def gamma(self) -> tuple[Fraction, Fraction]:
        # Any k concepts differ pairwise on half the points, so at some point at least half of
        # their pairs differ. That takes a minority of a third of them, and three concepts show it.
        return (Fraction(1, 3 if self.bits > 1 else 2),) * 2
