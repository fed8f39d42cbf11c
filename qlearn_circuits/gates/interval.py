"""A sign on intervals: BATTLESHIP's oracle, and the heart of a short ship's transform."""

import bisect
import math
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from ..support.checks import integer
from ..synthesis.arithmetic import fewest_blocks, signs_by_subtraction
from ..synthesis.comparator import comparators
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.diagonal import diagonal
from ..synthesis.sketch import Sketch
from .base import DiagonalRule
from .point import PointPhaseGate

_FOLDED_EDGES = 4
"""Each further edge on one path doubles the tables that tap it."""
_BLOCK_QUBITS = 12
"""From this width on, comparators that have their work qubits beat aligned blocks."""


class IntervalPhaseGate(DiagonalRule):
    """|x⟩ → −|x⟩ where an odd number of ``edges`` are at most x.

    Args:
        bits: The number of qubits.
        edges: Where the sign changes. The interval [a, b) has the edges a and b.
        gray: Whether the register holds x in Gray code.

    Example:
        >>> gate = IntervalPhaseGate(3, [2, 5])
        >>> [x for x in range(8) if gate.angle_at(x)]
        [2, 3, 4]
    """

    self_inverse = True

    def __init__(self, bits: int, edges: Iterable[int], *, gray: bool = False) -> None:
        bits, counts = integer("bits", bits, 1), Counter(integer("edge", e, 0) for e in edges)
        self.edges = tuple(sorted(e for e in counts if counts[e] % 2 and e < 2**bits))
        self.gray = gray
        super().__init__("interval_phase", bits)

    def angle_at(self, point: int) -> float:
        return math.pi if self._negative(point) else 0.0

    def controlled(self) -> "IntervalPhaseGate":
        size = 2**self.data_qubits
        if self.gray:  # under a leading 1, a Gray code runs backwards
            edges = [size] * (len(self.edges) % 2) + [2 * size - edge for edge in self.edges]
        else:
            edges = [size + edge for edge in self.edges]
        return IntervalPhaseGate(self.data_qubits + 1, edges, gray=self.gray)

    @construction()
    def _as_table(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if (bits := self.data_qubits) <= model.small_table_qubits:
            yield diagonal(np.array([self.angle_at(word) for word in range(2**bits)]), model)

    @construction(Feature.GATES)
    def _by_comparators(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if 0 < len(edges := self._inner_edges()) <= _FOLDED_EDGES:
            yield from comparators(self.data_qubits, edges, self._code, self._negative, model)

    @construction(Feature.GATES)
    def _with_top_bit_apart(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """An edge half way is a Z gate. A controlled interval that wraps around has one."""
        bits = self.data_qubits
        if (half := 2 ** (bits - 1)) in self.edges and len(self.edges) > 1:
            rest = IntervalPhaseGate(bits, [*self.edges, half], gray=self.gray)
            yield Sketch.of(rest).p(math.pi, bits - 1)

    @construction(Feature.GATES)
    def _in_groups(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """Outermost edges first: mirror images share their whole path in Gray code."""
        bits, edges = self.data_qubits, self._inner_edges()
        if len(edges) > 2:
            sketch = Sketch(bits, math.pi if 0 in self.edges else 0.0)
            while edges:
                count = 2 if len(edges) % 2 and len(edges) > 3 else 1
                group, edges = {*edges[:count], edges[-1]}, edges[count:-1]
                sketch.add(IntervalPhaseGate(bits, group, gray=self.gray), *range(bits))
            yield sketch

    @construction()
    def _by_blocks(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """One multi-controlled Z for each aligned block."""
        bits = self.data_qubits
        if model.offers(Feature.GATES) and work >= bits >= _BLOCK_QUBITS:
            return
        sketch, flipped = Sketch(bits), 0
        for start, free in fewest_blocks(self.edges, 0, bits)[0]:
            if free == bits:
                sketch.phase += math.pi
                continue
            change = (flipped ^ ~self._code(start)) & (2**bits - 2**free)
            sketch.flip(change)
            sketch.add(PointPhaseGate(bits - free, 2 ** (bits - free) - 1), *range(free, bits))
            flipped ^= change
        yield sketch.flip(flipped)

    @construction(Feature.GATES)
    def _by_subtraction(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if work < self.data_qubits and not self.gray:
            yield signs_by_subtraction(self.data_qubits, self.edges, model)

    def _inner_edges(self) -> list[int]:
        """An edge at 0 is only a global sign."""
        return [edge for edge in self.edges if edge]

    def _code(self, x: int) -> int:
        return x ^ x >> 1 if self.gray else x

    def _negative(self, word: int) -> bool:
        span = 1
        while self.gray and span < self.data_qubits:
            word, span = word ^ word >> span, 2 * span
        return bisect.bisect(self.edges, word) % 2 == 1
