"""A phase by Hamming distance: MAJORITY's oracle and its transform."""

from collections.abc import Iterator

import numpy as np

from ..support.arrays import Ints, Reals
from ..synthesis.adders import adder_tree
from ..synthesis.count import Count, shortest_count, threshold_count, whole_count
from ..synthesis.counters import chained_counter, parity_phase
from ..synthesis.diagonal import MAX_TABLE_QUBITS, diagonal
from ..synthesis.line_counter import MAX_WALKING_BITS, walking_counter
from ..synthesis.sketch import TOLERANCE, Sketch, wrapped
from .base import DiagonalRule, Style
from .point import PointPhaseGate
from .table import are_signs

_ROUTED_WALKING_BITS = 4
"""On a device, the dense matrix that reads a wider walking counter costs more than routing."""
_PLAIN_BITS = 6
"""Up to this size the gate is defined by a plain diagonal, and has no work qubits."""


class WeightPhaseGate(DiagonalRule):
    """|x⟩ → exp(i·angles[distance(x, centre)])|x⟩, on len(angles) − 1 qubits.

    With ``control=True`` one more qubit follows those, and the phase applies where it is 1.
    """

    def __init__(self, angles: Reals, centre: int = 0, *, control: bool = False) -> None:
        self.angles = np.asarray(angles, dtype=float)
        self.centre = centre
        self.inputs = len(angles) - 1
        self.control_qubit = self.inputs if control else None
        self.self_inverse = are_signs(self.angles)
        edges = np.flatnonzero(np.abs(wrapped(np.diff(self.angles))) > TOLERANCE) + 1
        self.threshold = int(edges[0]) if self.self_inverse and len(edges) == 1 else None
        self.count = self._count()
        self.bond = self.inputs // 2 + 2
        plain = self.inputs <= _PLAIN_BITS or self._is_parity or self._is_point
        super().__init__("weight_phase", self.inputs + control, 0 if plain else self.count.bits)

    def angle_at(self, point: int) -> float:
        if self.control_qubit is not None and not point >> self.inputs:
            return 0.0
        angle = self.angles[(point % 2**self.inputs ^ self.centre).bit_count()]
        return float(-angle if self.inverted else angle)

    def controlled(self) -> "WeightPhaseGate":
        angles = -self.angles if self.inverted else self.angles
        return WeightPhaseGate(angles, self.centre, control=True)

    def constructions(self, style: Style, work: int) -> Iterator[Sketch]:
        flips = Sketch(self.data_qubits).flip(self.centre)
        for sketch in self._centred(style, work):
            yield flips.around(sketch)
        small = {Style.STATEVECTOR: MAX_TABLE_QUBITS[style], Style.LINE: 1}.get(style, 7)
        needed = work < self.count.bits and self.data_qubits <= MAX_TABLE_QUBITS[style]
        cheap = self._is_parity or self._is_point
        if self.data_qubits <= 4 or (not cheap and (self.data_qubits <= small or needed)):
            table = self.angles[np.bitwise_count(np.arange(2**self.inputs) ^ self.centre)]
            yield diagonal(np.pad(table, (2**self.data_qubits - len(table), 0)), style)

    @property
    def _is_parity(self) -> bool:
        return self.count.bits <= 1 and self.control_qubit is None

    @property
    def _is_point(self) -> bool:
        return self.threshold in (1, self.inputs)

    def _centred(self, style: Style, work: int) -> Iterator[Sketch]:
        inputs, control = self.inputs, self.control_qubit
        if self._is_point:
            point = PointPhaseGate(inputs, 0 if self.threshold == 1 else 2**inputs - 1)
            rest = self.angles[-1 if self.threshold == 1 else 0]
            if control is None:
                yield Sketch(inputs, rest).extend(Sketch.of(point))
            else:
                yield Sketch.of(point.controlled()).p(rest, control)
        elif self._is_parity:
            yield parity_phase(inputs, self.count)
        elif style is Style.LINE and self.count.bits <= MAX_WALKING_BITS:
            yield walking_counter(inputs, self.count, control)
        elif inputs > 1:
            yield chained_counter(inputs, self.count, control)
            if style is Style.ROUTED and self.count.bits <= _ROUTED_WALKING_BITS:
                yield walking_counter(inputs, self.count, control)
            if style.on_device and inputs > 8 and work > inputs // 2:
                offset = None if self.threshold is None else self.count.offset
                for leave in (1,) if offset is None else (2, 4):
                    yield adder_tree(inputs, self._angles_at, control, offset=offset, leave=leave)

    def _angles_at(self, weights: Ints) -> Reals:
        return self.angles[np.clip(weights, 0, self.inputs)]

    def _count(self) -> Count:
        """The shortest count that settles the phase."""
        if self.threshold is None:
            plain = self.control_qubit is None
            return shortest_count(self.angles) if plain else whole_count(self.angles)
        count = threshold_count(self.inputs, self.threshold, self.angles[0])
        return count if self.control_qubit is None else whole_count(self.angles, count.offset)
