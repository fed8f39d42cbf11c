"""A phase on one basis state: reflections, and the equivalence oracle."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from qiskit.circuit.library import MCPhaseGate, PauliGate
from qiskit.synthesis import synth_mcp_noaux_default

from ..support.checks import integer
from ..synthesis.conjunction import conjunction
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.count import threshold_count
from ..synthesis.diagonal import diagonal
from ..synthesis.line_counter import MAX_LINE_COUNTER_BITS, line_counter
from ..synthesis.sketch import Sketch, set_bits
from .base import DiagonalRule

_TABLE_QUBITS = 7
"""Without work qubits, a table and Qiskit's multi-controlled phase break even at this width."""


class PointPhaseGate(DiagonalRule):
    """|point⟩ → exp(i·angle)|point⟩. One work qubit brings it to 6n − 12 CX.

    Args:
        bits: The number of qubits.
        point: The basis state that takes the phase.
        angle: The phase. By default it is a sign.
        label: What a drawing calls it.

    Example:
        >>> PointPhaseGate(2, 1, 0.7).inverse().angle_at(1)
        -0.7
    """

    def __init__(
        self, bits: int, point: int, angle: float = math.pi, label: str | None = None
    ) -> None:
        bits = integer("bits", bits, 0)
        self.point, self.angle = integer("point", point, 0, 2**bits - 1), angle
        self.bond = bits // 2 + 2
        self.self_inverse = angle == math.pi
        super().__init__("point_phase", bits, label=label)

    def angle_at(self, point: int) -> float:
        return self.angle if point == self.point else 0.0

    def controlled(self) -> "PointPhaseGate":
        return PointPhaseGate(self.data_qubits + 1, self.point + 2**self.data_qubits, self.angle)

    def _inverse(self) -> "PointPhaseGate":
        return PointPhaseGate(self.data_qubits, self.point, -self.angle)

    @construction(Feature.MULTI_CONTROL, decisive=True)
    def _in_one_step(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if (bits := self.data_qubits) > 2:
            flips = Sketch(bits)
            if zeros := list(set_bits(self._zeros)):  # one pass over the state for all X gates
                flips.add(PauliGate("X" * len(zeros)), *zeros)
            yield flips.around(Sketch.of(MCPhaseGate(self.angle, bits - 1)))

    @construction(Feature.MATRICES | Feature.LINE, decisive=True)
    def _by_counting(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """A ladder of Toffolis has fewer gates, but entangles far more while it stands."""
        if 3 < (bits := self.data_qubits) <= 2 ** min(work, MAX_LINE_COUNTER_BITS):
            count = threshold_count(bits, bits, 0, self.angle)
            yield self._flips().around(line_counter(bits, count, None))

    @construction()
    def _as_table(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self.data_qubits <= _TABLE_QUBITS:
            yield self._flips().around(self._on_ones(range(self.data_qubits), model))

    @construction()
    def _by_ladder(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self.data_qubits > 3 and work:
            ladder = self._flips()
            yield ladder.around(self._on_ones(conjunction(ladder, range(self.data_qubits), keep=3)))

    @construction(Feature.T_GATES)
    def _by_one_rotation(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if not self.self_inverse:
            ladder = self._flips()
            yield ladder.around(self._on_ones(conjunction(ladder, range(self.data_qubits))))

    @construction()
    def _without_work(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self.data_qubits >= _TABLE_QUBITS and not work:
            circuit = synth_mcp_noaux_default(self.data_qubits - 1, self.angle)
            yield self._flips().around(Sketch.from_circuit(circuit))

    @property
    def _zeros(self) -> int:
        return 2**self.data_qubits - 1 - self.point

    def _flips(self) -> Sketch:
        """Turns the point into all ones."""
        return Sketch(self.data_qubits).flip(self._zeros)

    def _on_ones(self, wires: Sequence[int], model: CostModel | None = None) -> Sketch:
        angles = np.zeros(2 ** len(wires))
        angles[-1] = self.angle
        if model is not None and model.offers(Feature.GATES | Feature.LINE):
            return Sketch(0).extend(diagonal(angles, model), wires)
        return Sketch(0).extend(diagonal(angles), wires)
