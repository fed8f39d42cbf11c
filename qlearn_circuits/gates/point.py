"""A phase on one basis state: reflections, and the equivalence oracle."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from qiskit.circuit.library import MCPhaseGate, PauliGate
from qiskit.synthesis import synth_mcp_noaux_default

from ..synthesis.count import threshold_count
from ..synthesis.diagonal import diagonal
from ..synthesis.line_counter import MAX_WALKING_BITS, walking_counter
from ..synthesis.sketch import Sketch, set_bits
from .base import DiagonalRule, Style


class PointPhaseGate(DiagonalRule):
    """|point⟩ → exp(i·angle)|point⟩. One work qubit brings it to 6n − 12 CX."""

    def __init__(
        self, bits: int, point: int, angle: float = math.pi, label: str | None = None
    ) -> None:
        super().__init__("point_phase", bits, label=label)
        self.point, self.angle = point, angle
        self.bond = bits // 2 + 2
        self.self_inverse = angle == math.pi

    def angle_at(self, point: int) -> float:
        return self.angle * (point == self.point)

    def controlled(self) -> "PointPhaseGate":
        return PointPhaseGate(self.data_qubits + 1, self.point + 2**self.data_qubits, self.angle)

    def constructions(self, style: Style, work: int) -> Iterator[Sketch]:
        bits = self.data_qubits
        zeros = 2**bits - 1 - self.point
        flips = Sketch(bits).flip(zeros)
        if style is Style.STATEVECTOR and bits > 2:
            if zeros:  # one pass over the state for all of the X gates
                flips = Sketch(bits).add(PauliGate("X" * zeros.bit_count()), *set_bits(zeros))
            yield flips.around(Sketch.of(MCPhaseGate(self.angle, bits - 1)))
            return
        if style is Style.LINE and 3 < bits <= 2 ** min(work, MAX_WALKING_BITS):
            # A ladder of Toffolis has fewer gates, but entangles far more while it stands.
            yield flips.around(
                walking_counter(bits, threshold_count(bits, bits, 0, self.angle), None)
            )
            return
        if bits <= 7:
            yield flips.around(self._on_ones(range(bits)))
        if bits > 3 and work:
            ladder = Sketch(bits).extend(flips)
            yield ladder.around(self._on_ones(conjunction(ladder, range(bits), keep=3)))
        elif bits > 6:
            yield flips.around(Sketch.from_circuit(synth_mcp_noaux_default(bits - 1, self.angle)))

    def _on_ones(self, wires: Sequence[int]) -> Sketch:
        angles = np.zeros(2 ** len(wires))
        angles[-1] = self.angle
        return Sketch(0).extend(diagonal(angles), wires)


def conjunction(sketch: Sketch, wires: Sequence[int], keep: int = 1) -> list[int]:
    """Add Toffolis until ``keep`` wires are all 1 exactly when all of ``wires`` were.

    Each Toffoli removes one wire, and two work qubits are enough: where a pair is 1 1, its
    qubits serve as work space for what follows, and elsewhere the answer is 0 anyway (Khattar
    and Gidney's conditionally clean ancillas). The last wire keeps its value.
    """
    if len(wires) <= keep:
        return list(wires)
    parts, used = [sketch.work()], 2
    sketch.toffoli(wires[0], wires[1], parts[0])
    while used + 1 < len(wires) and len(parts) + len(wires) - used > keep:
        parts.append(wires[used - 1])
        sketch.x(parts[-1]).toffoli(wires[used], wires[used + 1], parts[-1])
        used += 2
    parts += wires[used:]
    while len(parts) > keep:
        if len(parts) == 2:
            target = sketch.work()
        else:
            target = wires[2 * len(parts) - 6]
            sketch.x(target)
        sketch.toffoli(parts.pop(), parts.pop(), target)
        parts.append(target)
    return parts
