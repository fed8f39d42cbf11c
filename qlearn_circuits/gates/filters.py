"""Unitaries that commute with a group's shifts: F†·D·F for a diagonal D."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from qiskit.circuit import QuantumCircuit

from ..support.arrays import Ints, Numbers, Reals, read_only
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Definitions, Feature
from ..synthesis.fourier import fourier_basis, frequency_code
from ..synthesis.sketch import Sketch
from ..theory.symmetry import group_differences, group_fourier
from .base import LabelledGate, StructuredGate
from .dense import DenseGate
from .ring import RingFourierGate, RingGate, or_dense, widest_matrix
from .shift import SMALL_QUBITS, separated
from .table import TablePhaseGate
from .weight import WeightPhaseGate
from .window import Window, narrowest_ring

Middle = Callable[[Ints], Sketch]
"""From the frequency that each word on some wires stands for, to gates on those wires and more.

The group's order stands for no frequency: such a word does not occur.
"""

_SPARE_TABLE_QUBITS = 11
"""A table on more qubits than this costs more than working out the frequency first."""


class _Reading(NamedTuple):
    """Gates that bring out the frequency, the wires that then show it, and what each word means."""

    sketch: Sketch
    wires: list[int]
    frequencies: Callable[[], Ints]


def distance_filter(angles: Reals) -> Sketch:
    """A phase by Hamming weight in the Hadamard basis."""
    bits = len(angles) - 1
    return Sketch(bits).h(*range(bits)).around(Sketch.of(WeightPhaseGate(angles)))


def group_filter(shape: tuple[int, ...], angles: Reals) -> Sketch:
    """A phase on each frequency of a product of cyclic groups, in flat C order."""
    return Sketch.of(TableFilterGate(shape, angles))


class FilterGate(StructuredGate):
    """F†·middle·F on a group's register and ``extra`` further qubits. Padding must not occur."""

    def __init__(self, shape: tuple[int, ...], middle: Middle, extra: int = 0) -> None:
        self.shape, self.middle, self.extra = shape, middle, extra
        bits = (math.prod(shape) - 1).bit_length()
        super().__init__("group_filter", bits + extra, _own_work(shape, extra))

    @construction()
    def _in_fourier_basis(self, model: CostModel, work: int) -> Iterator[Sketch]:
        ways = _filters(self.shape, self.middle, self.extra, model, work)
        yield from or_dense(self, math.prod(self.shape), ways, self._dense, model, work)

    def _dense(self) -> Sketch:
        size = math.prod(self.shape)
        words = np.arange(2 ** (self.data_qubits - self.extra))
        return _dense_fourier(self.shape).around(self.middle(np.minimum(words, size)))


class TableFilterGate(RingGate):
    """The phase ``angles[j]`` on frequency j of a product of cyclic groups, in O(N) gates."""

    def __init__(self, shape: tuple[int, ...], angles: Reals) -> None:
        self.shape, self.angles = shape, read_only(angles)
        super().__init__("table_filter", len(angles), _own_work(shape, 0))

    def matrix(self) -> Numbers:
        return filter_matrix(self.shape, self.angles)

    def outline(self) -> QuantumCircuit:
        return filter_outline(self.shape, TablePhaseGate(self.data_qubits, self.angles))

    def by_transforms(self, model: CostModel, work: int) -> Iterator[Sketch]:
        return _filters(self.shape, self._phases, 0, model, work)

    def _phases(self, frequencies: Ints) -> Sketch:
        bits = len(frequencies).bit_length() - 1
        return Sketch.of(TablePhaseGate(bits, np.append(self.angles, 0.0)[frequencies]))


def filter_matrix(shape: tuple[int, ...], angles: Reals) -> Numbers:
    """F†·diag(exp(i·angles))·F."""
    size = len(angles)
    column = group_fourier(np.exp(1j * angles), shape, inverse=True) / math.sqrt(size)
    return column[[group_differences(shape, a) for a in range(size)]].T


def filter_outline(shape: tuple[int, ...], phases: StructuredGate) -> QuantumCircuit:
    """Three boxes: to the frequencies, a phase on each, and back."""
    if math.prod(shape) == max(shape):
        fourier: StructuredGate = RingFourierGate(max(shape)).inverse()
    else:
        fourier = _GroupFourier(shape)
    middle = LabelledGate("Signs" if phases.self_inverse else "Phases", phases)
    return Sketch.of(LabelledGate("F", fourier)).around(Sketch.of(middle)).to_circuit()


class _GroupFourier(StructuredGate):
    """The transform of a product, from flat index to flat index, as an outline shows it."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = shape
        super().__init__("group_fourier", (math.prod(shape) - 1).bit_length())

    @construction()
    def _factor_by_factor(self, model: CostModel, work: int) -> Iterator[Sketch]:
        size = math.prod(self.shape)
        apart, axes = separated(self.shape)
        if size.bit_count() > 1 and self.data_qubits <= widest_matrix(model):
            yield _dense_fourier(self.shape)
            return
        middle = Sketch(apart.width)
        for order, wires in zip(self.shape, axes, strict=True):
            if order > 1:
                middle.add(RingFourierGate(order).inverse(), *wires)
        yield apart.around(middle)


def _dense_fourier(shape: tuple[int, ...]) -> Sketch:
    size = math.prod(shape)
    return Sketch.of(DenseGate(group_fourier(np.eye(size), shape).reshape(size, size)))


def _filters(
    shape: tuple[int, ...], middle: Middle, extra: int, model: CostModel, work: int
) -> Iterator[Sketch]:
    """The filter, factor by factor."""
    bits = (math.prod(shape) - 1).bit_length()
    for reading in _readings(shape, extra, model, work):
        place = [*range(bits), *range(bits + extra, reading.sketch.width + extra)]
        forward = Sketch(bits + extra).extend(reading.sketch, place)
        inner = middle(reading.frequencies())
        wires = [*(place[wire] for wire in reading.wires), *range(bits, bits + extra)]
        wires += range(forward.width, forward.width + inner.width - len(wires))
        sketch = forward.around(Sketch(0).extend(inner, wires))
        sketch.error = forward.error + inner.error  # a window's error covers there and back
        yield sketch


def _readings(shape: tuple[int, ...], extra: int, model: CostModel, work: int) -> list[_Reading]:
    """For a table on each window's points, and for one on the frequencies worked out of them."""
    wide = [order for order in shape if _is_wide(order, model)]
    if not (wide and Window.shortest(wide[0], model, len(wide))):
        alone = max(shape) == math.prod(shape) and max(shape).bit_count() > 1
        too_wide = max(wide, default=0) > 2 ** widest_matrix(model)
        return [] if alone or too_wide else [_reading(shape, model, _on_points)]
    on_points, measured = (_reading(shape, model, read) for read in (_on_points, _measured))
    bits, table = (math.prod(shape) - 1).bit_length(), len(on_points.wires) + extra
    if table > model.table_qubits:
        return [measured]
    if model.offers(Feature.MATRICES) or measured.sketch.width > bits + work:
        return [on_points]
    return [measured] if table > _SPARE_TABLE_QUBITS else [measured, on_points]


def _is_wide(order: int, model: CostModel) -> bool:
    """Whether a ring is worth a window with a table, which costs more than a ship's signs."""
    return order.bit_count() > 1 and order > 2 * narrowest_ring(model)


def _reading(
    shape: tuple[int, ...], model: CostModel, windowed: Callable[[Window, CostModel], _Reading]
) -> _Reading:
    """Every factor's own reading, side by side."""
    sketch, axes = separated(shape)
    wide = sum(_is_wide(order, model) for order in shape)
    wires: list[int] = []
    parts = []
    for order, qubits in zip(shape, axes, strict=True):
        if order == 1:
            continue
        window = Window.shortest(order, model, wide)
        if order.bit_count() == 1:
            numbers = functools.partial(_decoded, order, order, model)
            own = _Reading(*fourier_basis(len(qubits), model), numbers)
        elif _is_wide(order, model) and window:
            own = windowed(window, model)
        else:
            dense = _dense_fourier((order,))
            words = np.minimum(np.arange(2**dense.width), order)
            own = _Reading(dense, list(range(dense.width)), words.copy)
        place = [*qubits, *(sketch.work() for _ in range(own.sketch.width - len(qubits)))]
        sketch.extend(own.sketch, place)
        wires = [*(place[wire] for wire in own.wires), *wires]
        parts.append((order, own.frequencies))

    def frequencies() -> Ints:
        size, flat = math.prod(shape), np.zeros(1, dtype=np.int64)
        for order, digits in parts:
            known = digits()
            flat = np.add.outer(flat * order, np.where(known < order, known, size)).ravel()
        return np.minimum(flat, size)

    return _Reading(sketch, wires, frequencies)


def _on_points(window: Window, model: CostModel) -> _Reading:
    points = 2**window.width
    return _Reading(
        *window.transform(model), lambda: window.frequencies()[_decoded(points, points, model)]
    )


def _measured(window: Window, model: CostModel) -> _Reading:
    return _Reading(
        *window.measurement(model), lambda: _decoded(2**window.bits, window.size, model)
    )


def _decoded(words: int, size: int, model: CostModel) -> Ints:
    """The number that each word of the machine's code stands for, or ``size`` if it is no less."""
    return np.minimum(np.argsort(frequency_code(np.arange(words), model)), size)


def _own_work(shape: tuple[int, ...], extra: int) -> int:
    """The work qubits of a filter's definition: the fewest with which it takes O(N) gates."""
    bits = (math.prod(shape) - 1).bit_length()
    if bits <= SMALL_QUBITS or math.prod(shape).bit_count() == 1:
        return 0
    return _readings(shape, extra, Definitions(), 0)[0].sketch.width - bits
