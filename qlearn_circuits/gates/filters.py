"""Unitaries that commute with a group's shifts: F†·D·F for a diagonal D."""

import math
from collections.abc import Iterator

import numpy as np

from ..support.arrays import Reals
from ..synthesis.fourier import fourier_basis, frequency_code, shift
from ..synthesis.sketch import Sketch, set_bits
from ..theory.symmetry import group_differences, group_fourier
from .base import StructuredGate, Style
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
    sketch = Sketch(bits + control)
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
        super().__init__("cyclic_shift", bits)
        self.amount = amount

    def constructions(self, style: Style, work: int) -> Iterator[Sketch]:
        yield shift(self.data_qubits, style, self.amount)
        if style.on_device and self.amount % 2**self.data_qubits:
            yield self._by_carries()

    def _by_carries(self) -> Sketch:
        """7 CX a bit: carries go up in work qubits, and each is erased once it has been added."""
        bits, amount = self.data_qubits, self.amount % 2**self.data_qubits
        lowest = (amount & -amount).bit_length() - 1
        up, down, carry = Sketch(bits), Sketch(bits), lowest
        for bit in range(lowest + 1, bits):
            step = Sketch(up.width)
            if bit > lowest + 1:  # an AND with the carry, or an OR where the amount has a 1
                negated = (bit - 1, carry) if amount >> bit - 1 & 1 else ()
                step.x(*negated).toffoli(bit - 1, carry, carry := up.work()).x(*negated)
                step.x(*[carry] * bool(negated))
            up.extend(step)
            down = Sketch(bits).cx(carry, bit).extend(step.inverse()).extend(down)
        return up.extend(down).flip(amount)


class TableFilterGate(StructuredGate):
    """The phase ``angles[j]`` on frequency j of a group whose factors are powers of two."""

    def __init__(self, shape: tuple[int, ...], angles: Reals) -> None:
        super().__init__("table_filter", len(angles).bit_length() - 1)
        self.shape, self.angles = shape, angles

    def constructions(self, style: Style, work: int) -> Iterator[Sketch]:
        forward = Sketch(self.data_qubits)
        words = np.zeros(1, dtype=np.int64)
        wires: list[int] = []
        for qubits in _axes(self.shape):
            size = 2 ** len(qubits)
            transform, places = fourier_basis(len(qubits), style)
            forward.extend(transform, qubits)
            words = np.add.outer(words * size, frequency_code(np.arange(size), style)).ravel()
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
