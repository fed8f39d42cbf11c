"""The equal superposition of any number of states, and phases on it."""

import math
from collections.abc import Iterator

from qiskit.circuit.library import UniformSuperpositionGate

from ..support.checks import integer
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel
from ..synthesis.sketch import Sketch
from .base import StructuredGate
from .point import PointPhaseGate


class UniformGate(StructuredGate):
    """|0⟩ → the equal superposition of |0⟩ … |size − 1⟩.

    Args:
        bits: The number of qubits.
        size: The number of states, at most 2^bits.

    Example:
        >>> from qiskit.quantum_info import Statevector
        >>> Statevector(UniformGate(2, 3).definition).probabilities().round(2).tolist()
        [0.33, 0.33, 0.33, 0.0]
    """

    bond = 4

    def __init__(self, bits: int, size: int) -> None:
        self.size = size = integer("size", size, 1, 2 ** integer("bits", bits, 0))
        self.self_inverse = size.bit_count() == 1
        super().__init__("uniform", bits, label="H" if size == 2**bits else "Uniform")

    @construction()
    def _by_halving(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self.self_inverse:
            yield Sketch(self.data_qubits).h(*range(self.size.bit_length() - 1))
        else:
            gate = UniformSuperpositionGate(self.size, self.data_qubits)
            yield Sketch.from_circuit(gate.definition)


def uniform_phase(bits: int, size: int, angle: float = math.pi) -> Sketch:
    """A phase on the equal superposition of ``size`` states: by default, its reflection."""
    undo = Sketch.of(UniformGate(bits, size).inverse())
    return undo.around(Sketch.of(PointPhaseGate(bits, 0, angle)))
