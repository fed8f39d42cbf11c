"""Bernstein and Vazirani's problem (§2): a Hadamard class, learned in one query."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property

import numpy as np

from ... import gates
from ...support.arrays import Bools
from ...support.checks import integer
from ..base import Ask, ConceptClass
from ..geometry.hadamard import Parities
from ..rule import MAX_BITS, BitStringLabels


class BernsteinVazirani(BitStringLabels, ConceptClass):
    """Concept a accepts x when a·x is odd.

    Args:
        bits: The length of a and of x.

    Example:
        >>> ql.BernsteinVazirani(3).accepts(0b011, 0b110)
        True
    """

    examples = ((1,), (2,), (4,))

    def __init__(self, bits: int) -> None:
        self.bits = integer("bits", bits, 1, MAX_BITS)
        self.size = self.points = 2**self.bits

    def __repr__(self) -> str:
        return f"BernsteinVazirani({self.bits})"

    def _accepts(self, concept: int, point: int) -> bool:
        return (concept & point).bit_count() % 2 == 1

    def row(self, concept: int) -> Bools:
        return np.bitwise_count(np.arange(self.points) & concept) % 2 == 1

    def _rule(self, target: int) -> gates.DiagonalRule:
        return gates.ParityPhaseGate(self.bits, target)

    @cached_property
    def geometry(self) -> Parities:
        return Parities(self)

    def learn_classically(self, ask: Ask) -> int:
        return sum(ask(1 << bit) << bit for bit in range(self.bits))

    @cached_property
    def classical_queries(self) -> int:
        return self.bits

    def gamma(self) -> tuple[Fraction, Fraction]:
        # Any k concepts differ pairwise on half the points, so at some point at least half of
        # their pairs differ. That takes a minority of a third of them, and three concepts show it.
        return (Fraction(1, 3 if self.bits > 1 else 2),) * 2
