"""A phase by Hamming distance: MAJORITY's oracle and its transform."""

from collections.abc import Iterator

import numpy as np

from ..support.arrays import Ints, Reals, read_only
from ..synthesis.adders import adder_tree
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.count import Count, shortest_count, threshold_count, whole_count
from ..synthesis.counters import chained_counter, parity_phase
from ..synthesis.diagonal import diagonal
from ..synthesis.line_counter import MAX_LINE_COUNTER_BITS, line_counter
from ..synthesis.moving_counter import moving_counter
from ..synthesis.sketch import TOLERANCE, Sketch, wrapped
from ..synthesis.weighing import LineInParts
from .base import DiagonalRule, StructuredGate
from .point import PointPhaseGate
from .table import TablePhaseGate, are_signs

_TINY_QUBITS = 4
"""Up to this width a table can beat even a parity or a reflection."""
_PLAIN_BITS = 6
"""Up to this size the gate is defined by a plain diagonal, and has no work qubits."""
_ADDER_BITS = 9
"""Below this size the chained counter always takes fewer gates than adders."""


class WeightPhaseGate(DiagonalRule):
    """|x⟩ → exp(i·angles[distance(x, centre)])|x⟩, on len(angles) − 1 qubits.

    Args:
        angles: A phase for each Hamming distance from 0 up.
        centre: The bit string from which distances are taken.
        control: Whether one more qubit follows those, and must be 1 for the phase to apply.

    Example:
        >>> WeightPhaseGate([0.0, 0.1, 0.2, 0.3], centre=0b100).angle_at(0b111)
        0.2
    """

    def __init__(self, angles: Reals, centre: int = 0, *, control: bool = False) -> None:
        self.angles = read_only(np.asarray(angles, dtype=float))
        self.centre = centre
        self.inputs = len(angles) - 1
        self.control_qubit = self.inputs if control else None
        self.self_inverse = are_signs(self.angles)
        edges = np.flatnonzero(np.abs(wrapped(np.diff(self.angles))) > TOLERANCE) + 1
        self.threshold = int(edges[0]) if self.self_inverse and len(edges) == 1 else None
        self.count = self._count()
        self.bond = self.inputs // 2 + 2
        work = self.count.bits if self._needs_counter and self.inputs > _PLAIN_BITS else 0
        super().__init__("weight_phase", self.inputs + 1 if control else self.inputs, work)

    def angle_at(self, point: int) -> float:
        if self.control_qubit is not None and not point >> self.inputs:
            return 0.0
        return float(self.angles[(point % 2**self.inputs ^ self.centre).bit_count()])

    def controlled(self) -> StructuredGate:
        if self.control_qubit is not None:
            return super().controlled()
        return WeightPhaseGate(self.angles, self.centre, control=True)

    def _inverse(self) -> "WeightPhaseGate":
        return WeightPhaseGate(-self.angles, self.centre, control=self.control_qubit is not None)

    @construction()
    def _without_counter(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """A threshold at either end singles out one point, and a count of one bit is a parity."""
        inputs, control = self.inputs, self.control_qubit
        if self.threshold in (1, inputs):
            point = PointPhaseGate(inputs, 0 if self.threshold == 1 else 2**inputs - 1)
            rest = self.angles[-1 if self.threshold == 1 else 0]
            if control is None:
                yield self._centred(Sketch(inputs, rest).extend(Sketch.of(point)))
            else:
                yield self._centred(Sketch.of(point.controlled()).p(rest, control))
        elif not self._needs_counter:
            yield self._centred(parity_phase(inputs, self.count, self._phases_on))

    @construction(Feature.MATRICES | Feature.LINE, decisive=True)
    def _by_parts(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self._needs_counter and isinstance(model, LineInParts) and model.fits(self.inputs, work):
            control = self.control_qubit is not None
            yield self._centred(model.phase_by_weight(self.angles, control=control))

    @construction(Feature.MATRICES | Feature.LINE, decisive=True)
    def _by_simulated_line_counter(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """Other counters entangle distant qubits, and a table entangles them all."""
        fits = self.count.bits <= min(work, MAX_LINE_COUNTER_BITS)
        if self._needs_counter and fits and self.data_qubits > _TINY_QUBITS:
            yield self._centred(line_counter(self.inputs, self.count, self.control_qubit))

    @construction()
    def _by_chained_counter(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self._needs_counter and self.inputs > 1:
            counter = chained_counter(self.inputs, self.data_qubits, self.count, self._phases_on)
            yield self._centred(counter)

    @construction(Feature.GATES | Feature.LINE)
    def _by_moving_counter(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self._needs_counter and self.inputs > 1 and self.count.bits > 1:
            counter = moving_counter(self.inputs, self.data_qubits, self.count, self._phases_on)
            yield self._centred(counter)

    @construction(Feature.GATES)
    def _by_adders(self, model: CostModel, work: int) -> Iterator[Sketch]:
        large = self.inputs >= _ADDER_BITS and work > self.inputs // 2
        # Adders alone need no rotation, so where those are dear they pay at any size.
        if self._needs_counter and (large or (model.offers(Feature.T_GATES) and self.inputs > 2)):
            offset = None if self.threshold is None else self.count.offset
            tree = (self.inputs, self.data_qubits, self._angles_at, self._phases_on)
            for leave in (1,) if offset is None else (2, 4):
                yield self._centred(adder_tree(*tree, offset=offset, leave=leave))

    @construction()
    def _as_table(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if not self._needs_counter:
            widest = _TINY_QUBITS
        elif model.offers(Feature.MATRICES) or work < self.count.bits:
            widest = model.table_qubits
        else:
            widest = model.small_table_qubits
        if self.data_qubits <= widest:
            # In gates the centre stays outside the table, so that all centres have one shape.
            inside = self.centre if model.offers(Feature.MATRICES) else 0
            table = self.angles[np.bitwise_count(np.arange(2**self.inputs) ^ inside)]
            sketch = diagonal(np.pad(table, (2**self.data_qubits - len(table), 0)), model)
            yield Sketch(0).flip(self.centre ^ inside).around(sketch)

    @property
    def _needs_counter(self) -> bool:
        parity = self.count.bits <= 1 and self.control_qubit is None
        return not parity and self.threshold not in (1, self.inputs)

    def _centred(self, by_weight: Sketch) -> Sketch:
        """From a phase by Hamming weight to the same by distance from the centre."""
        return Sketch(self.data_qubits).flip(self.centre).around(by_weight)

    def _phases_on(self, wires: list[int], table: Reals) -> Sketch:
        gate = TablePhaseGate(len(wires), table)
        if self.control_qubit is None:
            return Sketch(0).extend(Sketch.of(gate), wires)
        return Sketch(0).extend(Sketch.of(gate.controlled()), [*wires, self.control_qubit])

    def _angles_at(self, weights: Ints) -> Reals:
        return self.angles[np.clip(weights, 0, self.inputs)]

    def _count(self) -> Count:
        """The shortest count that settles the phase."""
        if self.threshold is None:
            plain = self.control_qubit is None
            return shortest_count(self.angles) if plain else whole_count(self.angles)
        count = threshold_count(self.inputs, self.threshold, self.angles[0])
        return count if self.control_qubit is None else whole_count(self.angles, count.offset)
