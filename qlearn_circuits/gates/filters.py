"""Unitaries that commute with a group's shifts: F†·D·F for a diagonal D."""

import math
from collections.abc import Iterator

import numpy as np

from ..support.arrays import Reals, read_only
from ..synthesis.arithmetic import shift_by_carries
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.fourier import fourier_basis, frequency_code, shift
from ..synthesis.sketch import Sketch, set_bits
from ..theory.symmetry import group_differences, group_fourier
from .base import StructuredGate
from .dense import DenseGate, dense_qubits
from .table import TablePhaseGate
from .weight import WeightPhaseGate


def distance_filter(angles: Reals) -> Sketch:
    """A phase by Hamming weight in the Hadamard basis."""
    bits = len(angles) - 1
    return Sketch(bits).h(*range(bits)).around(Sketch.of(WeightPhaseGate(angles)))


def group_filter(shape: tuple[int, ...], angles: Reals) -> Sketch:
    """A phase on each frequency of a product of cyclic groups, in flat C order."""
    size = len(angles)
    if size.bit_count() == 1:
        return Sketch.of(TableFilterGate(shape, angles))
    dense_qubits(size)
    column = group_fourier(np.exp(1j * angles), shape, inverse=True) / math.sqrt(size)
    return Sketch.of(DenseGate(column[[group_differences(shape, a) for a in range(size)]].T))


def group_shift(shape: tuple[int, ...], element: int, *, control: bool = False) -> Sketch:
    """|x⟩ → |x + element⟩. With ``control``, only where one more qubit is 1.

    A controlled shift must be its own inverse.
    """
    size = math.prod(shape)
    bits = (size - 1).bit_length()
    sketch = Sketch(bits + 1 if control else bits)
    if element == 0:
        return sketch
    if size.bit_count() == 1 and control:
        for qubit in set_bits(element):
            sketch.cx(bits, qubit)
    elif size.bit_count() == 1:
        for qubits in _axes(shape):
            amount = (element >> qubits.start) % 2 ** len(qubits)
            sketch.add(ShiftGate(len(qubits), amount), *qubits)
    else:
        dense_qubits(size)
        if control:  # the shift is a sign on the frequencies where its character is −1
            fourier = np.array([group_fourier(point, shape) for point in np.eye(size)])
            signs = TablePhaseGate(bits, math.pi * (fourier[element].real < 0)).controlled()
            return sketch.extend(Sketch.of(DenseGate(fourier)).around(Sketch.of(signs)))
        sketch.add(DenseGate(np.eye(size)[group_differences(shape, element)]), *range(bits))
    return sketch


class ShiftGate(StructuredGate):
    """|x⟩ → |x + amount mod 2ⁿ⟩."""

    def __init__(self, bits: int, amount: int) -> None:
        self.amount = amount % 2**bits
        super().__init__("cyclic_shift", bits)

    def _inverse(self) -> "ShiftGate":
        return ShiftGate(self.data_qubits, -self.amount)

    @construction()
    def _in_fourier_basis(self, model: CostModel, work: int) -> Iterator[Sketch]:
        yield shift(self.data_qubits, model, self.amount)

    @construction(Feature.GATES)
    def _by_carries(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self.amount:
            yield shift_by_carries(self.data_qubits, self.amount)


class TableFilterGate(StructuredGate):
    """The phase ``angles[j]`` on frequency j of a group whose factors are powers of two."""

    def __init__(self, shape: tuple[int, ...], angles: Reals) -> None:
        self.shape, self.angles = shape, read_only(angles)
        super().__init__("table_filter", len(angles).bit_length() - 1)

    def _inverse(self) -> "TableFilterGate":
        return TableFilterGate(self.shape, -self.angles)

    @construction()
    def _in_fourier_basis(self, model: CostModel, work: int) -> Iterator[Sketch]:
        forward = Sketch(self.data_qubits)
        words = np.zeros(1, dtype=np.int64)
        wires: list[int] = []
        for qubits in _axes(self.shape):
            size = 2 ** len(qubits)
            transform, places = fourier_basis(len(qubits), model)
            forward.extend(transform, qubits)
            words = np.add.outer(words * size, frequency_code(np.arange(size), model)).ravel()
            wires = [*(qubits[place] for place in places), *wires]
        table = np.empty(len(words))
        table[words] = self.angles
        yield forward.around(Sketch(0).add(TablePhaseGate(self.data_qubits, table), *wires))


def _axes(shape: tuple[int, ...]) -> Iterator[range]:
    """The qubits of each factor, when every factor is a power of two."""
    top = math.prod(shape).bit_length() - 1
    for order in shape:
        if bits := order.bit_length() - 1:
            yield range(top - bits, top)
        top -= bits
