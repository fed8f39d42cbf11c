"""A sign on intervals: BATTLESHIP's oracle, and the heart of a short ship's transform."""

import bisect
import math
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from ..synthesis.comparator import comparators
from ..synthesis.diagonal import diagonal
from ..synthesis.fourier import shift
from ..synthesis.sketch import Sketch, turn
from .base import DiagonalRule, Style
from .point import PointPhaseGate

_Blocks = list[tuple[int, int]]
"""Aligned blocks, each as its first point and the number of its free low bits."""


class IntervalPhaseGate(DiagonalRule):
    """|x⟩ → −|x⟩ where an odd number of ``edges`` are at most x: [a, b) has the edges a and b.

    With ``gray=True`` the register holds x in Gray code.
    """

    self_inverse = True

    def __init__(self, bits: int, edges: Iterable[int], *, gray: bool = False) -> None:
        super().__init__("interval_phase", bits)
        self.edges = sorted(e for e, count in Counter(edges).items() if count % 2 and e < 2**bits)
        self.gray = gray

    def angle_at(self, point: int) -> float:
        return math.pi * self._negative(point)

    def controlled(self) -> "IntervalPhaseGate":
        if self.gray:
            raise ValueError("a phase on a Gray-coded register has no controlled form of its own")
        size = 2**self.data_qubits
        return IntervalPhaseGate(self.data_qubits + 1, [size + edge for edge in self.edges])

    def constructions(self, style: Style, work: int) -> Iterator[Sketch]:
        bits = self.data_qubits
        edges = [edge for edge in self.edges if edge]
        if bits <= (7 if style.on_device else 11):
            yield diagonal(np.array([self.angle_at(word) for word in range(2**bits)]), style)
        if style.on_device and 0 < len(edges) <= 4:
            yield from comparators(bits, edges, self._code, self._negative)
        if style.on_device and len(edges) > 2:
            # Outermost edges first: mirror images share their whole path in Gray code.
            sketch = Sketch(bits, math.pi * (0 in self.edges))
            while edges:
                count = 2 if len(edges) % 2 and len(edges) > 3 else 1
                group, edges = {*edges[:count], edges[-1]}, edges[count:-1]
                sketch.add(IntervalPhaseGate(bits, group, gray=self.gray), *range(bits))
            yield sketch
        if not style.on_device or work < bits or bits < 12:
            yield self._by_blocks()
        if style.on_device and work < bits and not self.gray:
            yield self._by_subtraction(style)

    def _code(self, x: int) -> int:
        return x ^ x >> 1 if self.gray else x

    def _negative(self, word: int) -> bool:
        span = 1
        while self.gray and span < self.data_qubits:
            word, span = word ^ word >> span, 2 * span
        return bisect.bisect(self.edges, word) % 2 == 1

    def _by_blocks(self) -> Sketch:
        """One multi-controlled Z for each aligned block."""
        bits = self.data_qubits
        sketch, flipped = Sketch(bits), 0
        for start, free in self._fewest_blocks(0, bits)[0]:
            if free == bits:
                sketch.phase += math.pi
                continue
            change = (flipped ^ ~self._code(start)) & 2**bits - 2**free
            sketch.flip(change)
            sketch.add(PointPhaseGate(bits - free, 2 ** (bits - free) - 1), *range(free, bits))
            flipped ^= change
        return sketch.flip(flipped)

    def _fewest_blocks(self, start: int, free: int) -> tuple[_Blocks, _Blocks]:
        """Blocks whose signs multiply to this block's pattern, and to its negative."""
        passed = bisect.bisect(self.edges, start)
        whole = [(start, free)]
        if passed == bisect.bisect(self.edges, start + 2**free - 1):
            return (whole, []) if passed % 2 else ([], whole)
        low = self._fewest_blocks(start, free - 1)
        high = self._fewest_blocks(start + 2 ** (free - 1), free - 1)
        plain, negated = low[0] + high[0], low[1] + high[1]
        return min(whole + negated, plain, key=len), min(whole + plain, negated, key=len)

    def _by_subtraction(self, style: Style) -> Sketch:
        """Without work qubits: (x − e mod N) − (x − e) is N where x < e, and 0 elsewhere."""
        bits = self.data_qubits
        sketch, moved = Sketch(bits), 0
        for bit in range(bits):
            sketch.p(turn(-len(self.edges) << bit, bits + 1), bit)
        for edge in self.edges:
            sketch.extend(shift(bits, style, moved - edge))
            for bit in range(bits):
                sketch.p(turn(1 << bit, bits + 1), bit)
            sketch.phase += math.pi + turn(edge, bits + 1)
            moved = edge
        return sketch.extend(shift(bits, style, moved))
