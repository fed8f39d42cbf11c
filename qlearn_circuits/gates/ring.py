"""Gates on rings of any size: what they share, and the Fourier transform of Z_N."""

import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from qiskit.circuit import QuantumCircuit
from qiskit.circuit.library import SwapGate

from ..support.arrays import Numbers
from ..support.checks import LimitError, brief, integer
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.dense import MAX_SYNTHESIS_QUBITS
from ..synthesis.lowering import TooFewWorkQubits
from ..synthesis.sketch import Sketch
from ..synthesis.sums import exact_fourier, products
from .base import StructuredGate, with_control
from .dense import MAX_DENSE_QUBITS, DenseGate
from .shift import SMALL_QUBITS, at_least
from .uniform import UniformGate
from .window import DEFINED, Window

MAX_RING_SIZE = 2**256
_DENSE_FOURIER_QUBITS = 7
"""Up to here the transform's definition is a matrix, which spares a simulator 25 work qubits."""


class RingGate(StructuredGate):
    """A unitary on the first ``size`` states, built as a matrix only where that is small.

    The other states are padding, and must not occur. :class:`PaddedGate` lifts that rule.
    """

    def __init__(self, name: str, size: int, work_qubits: int) -> None:
        self.size = size
        super().__init__(name, (size - 1).bit_length(), work_qubits)

    def matrix(self) -> Numbers:
        """The unitary, on ``size`` states."""
        raise NotImplementedError

    def by_transforms(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """The constructions that need no matrix of the whole."""
        raise NotImplementedError

    @construction()
    def _either_way(self, model: CostModel, work: int) -> Iterator[Sketch]:
        ways = self.by_transforms(model, work)
        yield from or_dense(self, self.size, ways, self.dense, model, work)

    def dense(self) -> Sketch:
        return Sketch.of(DenseGate(self.matrix()))


class PaddedGate(StructuredGate):
    """A ring gate that leaves the padding states alone, for one comparison and one work qubit."""

    def __init__(self, gate: RingGate, name: str | None = None, label: str | None = None) -> None:
        self.gate = gate
        work = gate.num_qubits - gate.data_qubits
        work += 1 if work else 0
        super().__init__(name or f"padded_{gate.name}", gate.data_qubits, work, label)

    def outline(self) -> QuantumCircuit | None:
        return self.gate.outline()

    @construction()
    def _either_way(self, model: CostModel, work: int) -> Iterator[Sketch]:
        gate, bits = self.gate, self.data_qubits
        if gate.size == 2**bits:
            yield Sketch.of(gate)
            return
        inside = at_least(bits, gate.size).x(bits)
        ways = (
            inside.around(with_control(way, bits)) for way in gate.by_transforms(model, work - 1)
        )
        yield from or_dense(self, gate.size, ways, gate.dense, model, work)


class _Fourier(RingGate):
    def __init__(self, size: int) -> None:
        bits = (size - 1).bit_length()
        windowed = size != 2**bits and bits > _DENSE_FOURIER_QUBITS
        work = Window(size, DEFINED).measuring_qubits + bits if windowed else 0
        super().__init__("ring_fourier", size, work)

    def matrix(self) -> Numbers:
        return np.fft.ifft(np.eye(self.size), norm="ortho")

    def by_transforms(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """The inverse is Kitaev's: note down each wave's frequency, and then erase the wave."""
        size, bits = self.size, self.data_qubits
        if size == 2**bits:
            sketch = exact_fourier(range(bits))
            for low in range(bits // 2):
                sketch.add(SwapGate(), low, bits - 1 - low)
            yield sketch.inverse()
        elif window := Window.shortest(size, model):
            measure, wires = window.measurement(model)
            noted = range(measure.width, measure.width + bits)
            copy = Sketch(noted.stop)
            for wire, note in zip(wires, noted, strict=True):
                copy.cx(wire, note)
            sketch = measure.around(copy)
            sketch.error = measure.error
            powers = [[pow(2, i + o, size) / size for o in range(bits)] for i in range(bits)]
            # While nothing is noted down, these phases are all 0.
            flatten = products(noted, range(bits), -math.tau * np.array(powers), model, exact=True)
            sketch.extend(flatten.framed()).add(UniformGate(bits, size).inverse(), *range(bits))
            for wire, note in enumerate(noted):
                sketch.extend(Sketch(0).cx(note, wire).framed()).cx(wire, note)
            yield sketch.inverse()


class RingFourierGate(PaddedGate):
    """The Fourier transform of Z_N: |x⟩ → Σ_j exp(2πi·j·x/N)|j⟩/√N, for x and j below N.

    For N = 2ⁿ it is Qiskit's ``QFTGate``. Any other N takes O(n²) gates too, within the tolerance
    given to ``compile_for``. States from N up are left alone. Work qubits follow the n data
    qubits: give the gate ``num_qubits`` qubits, with the further ones in |0⟩.

    Args:
        size: N, from 2 up.

    Example:
        >>> from qiskit.quantum_info import Statevector
        >>> Statevector(RingFourierGate(3).definition).probabilities().round(2).tolist()
        [0.33, 0.33, 0.33, 0.0]
    """

    def __init__(self, size: int) -> None:
        super().__init__(_Fourier(integer("size", size, 2, MAX_RING_SIZE)), "ring_fourier", "F")


def or_dense(
    gate: StructuredGate,
    size: int,
    sketches: Iterable[Sketch],
    dense: Callable[[], Sketch],
    model: CostModel,
    work: int,
) -> list[Sketch]:
    """The sketches that fit in ``work``, and one with dense matrices if that might be better."""
    bits, sketches = (size - 1).bit_length(), list(sketches)
    fitting = [sketch for sketch in sketches if sketch.width <= gate.data_qubits + work]
    if fitting:
        return [*fitting, dense()] if bits <= SMALL_QUBITS and size != 2**bits else fitting
    if bits <= widest_matrix(model):
        return [dense()]
    if sketches:
        needed = min(sketch.width for sketch in sketches) - gate.data_qubits
        raise TooFewWorkQubits(
            f"the gate '{gate.name}' on {brief(size)} states needs {needed} work qubits and has "
            f"{work}; allow more work qubits, or use a larger device"
        )
    raise LimitError(
        f"at this tolerance the gate '{gate.name}' is a dense matrix, and {brief(size)} states are "
        f"over the limit of {2 ** widest_matrix(model):,} for one; use a larger tolerance, or a "
        "size that is a power of two"
    )


def widest_matrix(model: CostModel) -> int:
    """The most qubits on which this machine can be given a dense matrix."""
    return MAX_DENSE_QUBITS if model.offers(Feature.MATRICES) else MAX_SYNTHESIS_QUBITS


def keeping_padding(sketch: Sketch) -> Sketch:
    """The same on the ring, with every ring gate made to leave the padding states alone."""
    kept = sketch.copy()
    kept.ops = [(PaddedGate(op) if isinstance(op, RingGate) else op, on) for op, on in kept.ops]
    return kept
