"""The usual query model: a hidden string, of which a query reads one bit."""

from __future__ import annotations

from functools import cached_property

from ... import gates
from ...support.checks import integer
from ..base import Ask, ConceptClass
from ..rule import MAX_BITS, BitStringLabels


class BitStrings(BitStringLabels, ConceptClass):
    """Concept a accepts the index i when bit i of a is set.

    With a :class:`Task` it states the query complexity of any Boolean function.

    Args:
        bits: The length of the hidden string.

    Example:
        >>> ql.BitStrings(3).row(0b110).tolist()
        [False, True, True]
    """

    examples = ((1,), (3,))

    def __init__(self, bits: int) -> None:
        self.bits = self.points = integer("bits", bits, 1, MAX_BITS)
        self.size = 2**self.bits

    def __repr__(self) -> str:
        return f"BitStrings({self.bits})"

    def _accepts(self, concept: int, point: int) -> bool:
        return concept >> point & 1 == 1

    def _rule(self, target: int) -> gates.DiagonalRule:
        changes = target ^ target << 1
        edges = [index for index in range(self.bits + 1) if changes >> index & 1]
        return gates.IntervalPhaseGate(self.qubits, edges)

    def learn_classically(self, ask: Ask) -> int:
        return sum(1 << index for index in range(self.bits) if ask(index))

    @cached_property
    def classical_queries(self) -> int:
        return self.bits
