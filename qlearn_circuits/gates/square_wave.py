"""A ship's impatient transform, on a ring whose size is a power of two."""

import functools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from qiskit.circuit import QuantumCircuit

from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.fourier import fourier_sandwich, from_code, writes_gray_code
from ..synthesis.sketch import Sketch, turn
from ..theory.ships import square_wave
from .base import StructuredGate
from .filters import group_filter
from .interval import IntervalPhaseGate
from .point import PointPhaseGate
from .shift import ShiftGate
from .ship import SignWaveGate, wave_outline
from .table import TablePhaseGate
from .uniform import uniform_phase

_FEW_EDGES = 16
"""With more sign changes than this, multiplying is cheaper than comparing at any size."""
_FEW_BITS = 9
"""A table on more end bits than this costs more than two further Fourier transforms."""
_TABLE_QUBITS = 7
"""A table on a wider register costs more than any of the arithmetic."""

_sandwich = functools.partial(fourier_sandwich, exact=False)


class SquareWaveGate(StructuredGate):
    """The sign (−1)^⌈j·length/N⌉ on frequency j of Z_N, N = 2ⁿ, and ``twists[b]`` on its bit b.

    Where j·length/N is whole and j > 0 the sign is left open: a ship has no weight there.
    """

    def __init__(self, bits: int, length: int, twists: Sequence[float]) -> None:
        self.length, self.twists = length, tuple(twists)
        super().__init__("square_wave", bits)

    def outline(self) -> QuantumCircuit:
        return wave_outline(SignWaveGate(2**self.data_qubits, self.length, self.twists))

    @construction()
    def _by_multiplying(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """Four transforms, whatever the length: the sign is read off k = −j·length mod N."""
        bits, length = self.data_qubits, self.length
        zeros = (length & -length).bit_length() - 1
        if zeros:  # the sign is one bit of −j·(odd part of the length)
            first, second = list(self.twists), [0.0] * (bits - zeros) + [math.pi]
        else:  # ⌈j·length/N⌉ = (j·length + k)/N
            first = [own + turn(length << bit, bits + 1) for bit, own in enumerate(self.twists)]
            second = [turn(1 << bit, bits + 1) for bit in range(bits)]
        sketch = _sandwich(bits, model, first)
        yield sketch.extend(_sandwich(bits, model, second, -length >> zeros))

    @construction(Feature.T_GATES)
    def _by_adders(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """The sign is one bit of −j·length, which is worked out in place, from the top down."""
        bits, zeros = self.data_qubits, (self.length & -self.length).bit_length() - 1
        top, product = bits - zeros, from_code(range(bits), model)
        wires = [*range(top), top if zeros else product.work()]
        for bit in reversed(range(top)):
            add = ShiftGate(top - bit, -self.length >> zeros + 1).controlled()
            product.add(add, *wires[bit + 1 :], bit)
        inner = product.around(Sketch(0).p(math.pi, wires[-1]))
        yield _sandwich(bits, model, self.twists, inner=inner)

    @construction()
    def _by_end_bits(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """For a length next to a multiple of N/2^k, only j's top k and low k + 1 bits matter."""
        bits = self.data_qubits
        excess = 1 if self.length % 4 == 1 else -1
        rest = self.length - excess
        k = bits + 1 - (rest & -rest).bit_length()
        if self.length % 2 == 0 or 2 * k + 1 > bits:
            return
        decode = from_code(range(bits), model)
        for signs in _end_signs(k, rest >> bits - k, excess, model):
            wires = [*range(k + 1), *range(bits - k, bits + 1)]
            inner = decode.around(Sketch(bits).extend(signs, wires))
            if excess == 1:
                inner.add(PointPhaseGate(bits, 0), *range(bits))
            yield _sandwich(bits, model, self.twists, inner=inner)

    @construction()
    def _by_one_bit(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """For a power of two the sign is one bit of j, except on the multiples of N/length."""
        if self.length.bit_count() > 1:
            return
        bits, zeros, twists = self.data_qubits, self.length.bit_length() - 1, list(self.twists)
        if zeros:
            twists[bits - zeros] += math.pi
        sketch = Sketch(bits, math.pi).extend(_sandwich(bits, model, twists))
        yield sketch.extend(uniform_phase(bits - zeros, 2 ** (bits - zeros)), range(zeros, bits))

    @construction()
    def _by_comparing(self, model: CostModel, work: int) -> Iterator[Sketch]:
        bits, length = self.data_qubits, self.length
        if length.bit_count() > 1 and length <= _FEW_EDGES:
            edges = [(k << bits) // length + 1 for k in range(length)]
            signs = IntervalPhaseGate(bits, edges, gray=writes_gray_code(model))
            yield _sandwich(bits, model, self.twists, inner=Sketch.of(signs))

    @construction()
    def _as_table(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if (bits := self.data_qubits) <= _TABLE_QUBITS:
            twisted = (np.arange(2**bits)[:, None] >> np.arange(bits) & 1) @ self.twists
            yield group_filter((2**bits,), square_wave(2**bits, self.length) + twisted)


def _end_signs(k: int, factor: int, excess: int, model: CostModel) -> Iterator[Sketch]:
    """(−1)^⌈(factor·low + excess·(top + ε))/2^k⌉, on k + 1 low bits and then k top bits.

    The bits between are the ε. It is below 1, and makes a difference only at j = 0.
    """
    if 2 * k + 1 <= _FEW_BITS:
        top, low = np.divmod(np.arange(2 ** (2 * k + 1)), 2 ** (k + 1))
        scaled = factor * low + excess * top
        ceilings = (scaled >> k) + 1 if excess == 1 else -(-scaled >> k)
        yield Sketch.of(TablePhaseGate(2 * k + 1, math.pi * (ceilings % 2)))
    if factor == 1 and k > 1 and model.offers(Feature.GATES):
        # The sign is the top low bit, and the carry of an adder.
        adder = Sketch(2 * k + 1)
        if excess < 0:
            adder.x(*range(k + 1, 2 * k + 1))
        adder.toffoli(0, k + 1, carry := adder.work())
        for bit in range(1, k - 1):
            adder.cx(bit, k + 1 + bit).cx(bit, carry).toffoli(k + 1 + bit, carry, bit)
            carry = bit
        signs = Sketch(0, math.pi if excess > 0 else 0.0).p(math.pi, k)
        yield adder.around(signs.cz(k - 1, 2 * k).cz(k - 1, carry).cz(2 * k, carry))
