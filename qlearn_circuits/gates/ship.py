"""A ship's impatient transform, on a ring whose size is no power of two."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from qiskit.circuit import QuantumCircuit

from ..support.arrays import Numbers, Reals
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.fourier import fourier_sandwich, from_code, writes_gray_code
from ..synthesis.sketch import Sketch
from ..synthesis.sums import fixed_point, weighted_sum
from ..theory.ships import ship_angles
from ..theory.windows import MAX_MEASURED_SIZE, WINDOW_ERRORS, Error, measured_error
from .base import BoxGate, DiagonalRule
from .filters import TableFilterGate, filter_matrix, filter_outline
from .interval import IntervalPhaseGate
from .point import PointPhaseGate
from .ring import RingGate
from .shift import SMALL_QUBITS, ring_shift
from .table import TablePhaseGate
from .uniform import uniform_phase
from .window import DEFINED, Window

_FEW_EDGES = 40
"""With more sign changes than this, multiplying is cheaper than comparing at any size."""
_FEWEST_EDGES = 8
"""With no more than this, comparing is the cheaper on any wide ring."""
_TABLE_QUBITS = 9
"""A table on a wider frequency costs more than multiplying."""
_DEFINED_BY_TABLE_QUBITS = 11
"""Up to here a long ship is defined by a table, which spares a simulator 30 work qubits."""


class SignWaveGate(DiagonalRule):
    """|j⟩ → (−1)^⌈j·length/size⌉|j⟩ for j < size, and ``twists[b]`` on bit b of j."""

    def __init__(self, size: int, length: int, twists: Sequence[float]) -> None:
        self.size, self.length, self.twists = size, length, tuple(twists)
        self.self_inverse = not any(math.remainder(twist, math.pi) for twist in twists)
        bits = (size - 1).bit_length()
        super().__init__(
            "sign_wave", bits, self._scaling(bits)[2] + 1 if bits > _TABLE_QUBITS else 0
        )

    def angle_at(self, point: int) -> float:
        twist = sum(angle for bit, angle in enumerate(self.twists) if point >> bit & 1)
        return math.pi * (-(-point * self.length // self.size) % 2) + twist

    def _inverse(self) -> "SignWaveGate":
        return SignWaveGate(self.size, self.length, [-twist for twist in self.twists])

    @construction()
    def _by_multiplying(self, model: CostModel, work: int) -> Iterator[Sketch]:
        bits = self.data_qubits
        weights, start, point = self._scaling(bits)
        sketch = from_code(range(bits), model).inverse()
        top = weighted_sum(sketch, range(bits), weights, start, point + 1, model)[-1]
        yield self._twisted(sketch.around(Sketch(0).p(math.pi, top)))

    @construction()
    def _as_table(self, model: CostModel, work: int) -> Iterator[Sketch]:
        bits = self.data_qubits
        if bits <= (model.table_qubits if work < self.num_qubits - bits else _TABLE_QUBITS):
            signs = math.pi * (-(-np.arange(2**bits) * self.length // self.size) % 2)
            yield self._twisted(Sketch.of(TablePhaseGate(bits, signs)))

    @construction()
    def _by_comparing(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self.length <= _FEW_EDGES:
            edges = [k * self.size // self.length + 1 for k in range(self.length)]
            yield self._twisted(Sketch.of(IntervalPhaseGate(self.data_qubits, edges)))

    def _scaling(self, bits: int) -> tuple[list[int], int, int]:
        """⌈j·d/N⌉ is ⌊(j·d + N − 1/2)/N⌋, and that quotient is never within 1/2N of a whole."""
        return fixed_point(bits, 2 * self.length, 2 * self.size - 1, 2 * self.size, 2 * self.size)

    def _twisted(self, sketch: Sketch) -> Sketch:
        for bit, angle in enumerate(self.twists):
            sketch.p(angle, bit)
        return sketch


class ShipFilterGate(RingGate):
    """The impatient transform of ships of ``length`` cells on Z_N.

    ``zero`` is a further phase on frequency 0, and ``twists[b]`` one on each frequency's bit b.
    """

    def __init__(self, size: int, length: int, zero: float, twists: Sequence[float]) -> None:
        self.length, self.zero, self.twists = length, zero, tuple(twists)
        self.size, self.shorter = size, min(length, size - length)
        bits, window = (size - 1).bit_length(), Window(size, DEFINED)
        self._wave = SignWaveGate(size, length, np.add(twists, _half_cell(size, length)).tolist())
        if bits <= SMALL_QUBITS:
            work = 0
        elif self._has_few_edges:
            work = DEFINED + 1
        elif bits <= _DEFINED_BY_TABLE_QUBITS:
            work = DEFINED
        else:
            work = window.measuring_qubits + self._wave.num_qubits - bits
        super().__init__("ship_filter", size, work)

    def matrix(self) -> Numbers:
        return filter_matrix((self.size,), self._angles())

    def outline(self) -> QuantumCircuit:
        return wave_outline(self._wave, self._at_zero)

    def by_transforms(self, model: CostModel, work: int) -> Iterator[Sketch]:
        bits = self.data_qubits
        if not (window := Window.shortest(self.size, model)):
            return
        compared = self._by_comparing(window, model) if self._has_few_edges else None
        if compared:
            yield compared
            if self.shorter <= _FEWEST_EDGES and bits > _TABLE_QUBITS:
                return
        measure, wires = window.measurement(model)
        signs = Sketch(0).add(self._wave, *wires)
        multiplied = measure.around(from_code(wires, model).around(signs))
        multiplied.error = measure.error
        yield multiplied.extend(self._on_uniform(self._at_zero))
        cramped = multiplied.width > bits + work or model.offers(Feature.MATRICES)
        if window.width <= (model.table_qubits if cramped and not compared else _TABLE_QUBITS + 1):
            yield from TableFilterGate((self.size,), self._angles()).by_transforms(model, 0)

    def _by_comparing(self, window: Window, model: CostModel) -> Sketch:
        """A short ship's signs change at few frequencies, so the bins need not be numbered."""
        size, shorter = self.size, self.shorter
        sketch, shift = Sketch(self.data_qubits), 0.0 if shorter % 2 else 0.5
        if shorter == self.length:
            edges = [0, *(k * size // shorter + 1 for k in range(1, shorter))]
        else:  # it is the negative of a short ship across the ring
            edges = [-(-k * size // shorter) for k in range(1, shorter)]
            sketch = ring_shift(size, size - (size + 1 - self.length % 2) // 2)

        error = WINDOW_ERRORS[window.extra]
        if size <= MAX_MEASURED_SIZE and window.extra - 1 in WINDOW_ERRORS:
            smaller = Window(size, window.extra - 1)
            if model.allows(own := _error(smaller, edges, shift)):
                window, error = smaller, own
        points = [window.first_point(edge) if edge else 0 for edge in edges]
        signs = IntervalPhaseGate(window.width, points, gray=writes_gray_code(model))
        slope = math.tau * shift / 2**window.width
        twists = [slope * 2**bit for bit in range(window.width)]
        middle = fourier_sandwich(window.width, model, twists, inner=Sketch.of(signs))
        middle.phase += slope / 2
        filtered = window.around(middle, model, shift)
        filtered.error = error
        # The edges give frequency 0 the sign of its neighbours, which is not its own.
        return sketch.extend(filtered).extend(self._on_uniform(self.zero + math.pi))

    @property
    def _has_few_edges(self) -> bool:
        return self.shorter <= _FEW_EDGES and not any(self.twists)

    @property
    def _at_zero(self) -> float:
        return self.zero + (math.pi if 2 * self.length > self.size else 0.0)

    def _on_uniform(self, angle: float) -> Sketch:
        if math.remainder(angle, math.tau) == 0:
            return Sketch(0)
        return uniform_phase(self.data_qubits, self.size, angle)

    def _angles(self) -> Reals:
        bits = np.arange(self.size)[:, None] >> np.arange(self.data_qubits) & 1
        angles = ship_angles(self.size, self.length) + bits @ self.twists
        angles[0] += self.zero
        return angles


def wave_outline(wave: SignWaveGate, at_zero: float = 0.0) -> QuantumCircuit:
    """The paper's three boxes for a ship, with one more phase on frequency 0."""
    bits, signs = wave.data_qubits, Sketch.of(wave)
    if at_zero:
        signs.add(PointPhaseGate(bits, 0, at_zero), *range(bits))
    plain = wave.self_inverse and math.remainder(at_zero, math.pi) == 0
    return filter_outline((wave.size,), BoxGate("ship_signs", signs, self_inverse=plain))


def _half_cell(size: int, length: int) -> list[float]:
    """A ship of even length is centred half a cell past its label."""
    bits = (size - 1).bit_length()
    return [0.0 if length % 2 else math.pi * (2**bit / size) for bit in range(bits)]


def _error(window: Window, edges: Sequence[int], shift: float) -> Error:
    """That of signs which change at these frequencies, and of a shift back by part of a cell."""
    size, points = window.size, 2**window.width
    signs = (-1.0) ** np.searchsorted(edges, np.arange(size + 1), side="right")
    phases = signs[:size] * np.exp(1j * math.tau * shift * np.arange(size) / size)
    slope = np.exp(1j * math.tau * shift * (np.arange(points) + 0.5) / points)
    return measured_error(window.extra, phases, signs[window.bins()] * slope, shift)
