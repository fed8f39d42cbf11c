"""Adding a constant around a ring or a product of rings, exactly, at any size."""

import math
from collections.abc import Iterator

import numpy as np

from ..synthesis.arithmetic import controlled_shift_by_carries, shift_by_carries, shift_by_counting
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.fourier import shift
from ..synthesis.sketch import Sketch, set_bits
from .base import MiddleControlledGate, StructuredGate, with_control
from .dense import MAX_DENSE_QUBITS, DenseGate
from .interval import IntervalPhaseGate

SMALL_QUBITS = 5
"""Up to this width a matrix, at 423 CX, can beat arithmetic, and needs no work qubits."""
_FOURIER_QUBITS = 16
"""On a wider register, adding by carries takes far fewer gates than a Fourier transform."""


class ShiftGate(StructuredGate):
    """|x⟩ → |x + amount mod 2ⁿ⟩."""

    def __init__(self, bits: int, amount: int) -> None:
        self.amount = amount % 2**bits
        super().__init__("cyclic_shift", bits)

    def controlled(self) -> StructuredGate:
        return _ControlledShiftGate(self)

    def _inverse(self) -> "ShiftGate":
        return ShiftGate(self.data_qubits, -self.amount)

    @construction()
    def _in_fourier_basis(self, model: CostModel, work: int) -> Iterator[Sketch]:
        carries_fit = model.offers(Feature.GATES) and work >= self.data_qubits and self.amount
        if self.data_qubits <= _FOURIER_QUBITS or not carries_fit:
            yield shift(self.data_qubits, model, self.amount)

    @construction(Feature.MULTI_CONTROL)
    def _by_counting(self, model: CostModel, work: int) -> Iterator[Sketch]:
        yield shift_by_counting(self.data_qubits, self.amount)

    @construction(Feature.GATES)
    def _by_carries(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self.amount:
            yield shift_by_carries(self.data_qubits, self.amount)


class _ControlledShiftGate(MiddleControlledGate):
    gate: ShiftGate

    @construction(Feature.MULTI_CONTROL)
    def _by_counting(self, model: CostModel, work: int) -> Iterator[Sketch]:
        yield shift_by_counting(self.gate.data_qubits, self.gate.amount, control=True)

    @construction(Feature.GATES)
    def _by_carries(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self.gate.amount:
            yield controlled_shift_by_carries(self.gate.data_qubits, self.gate.amount)


class GroupShiftGate(StructuredGate):
    """|x⟩ → |x + element⟩ in a product of cyclic groups. Padding states must not occur."""

    def __init__(self, shape: tuple[int, ...], element: tuple[int, ...]) -> None:
        self.shape, self.element = shape, element
        bits = (math.prod(shape) - 1).bit_length()
        work = separated(shape)[0].width - bits + 1 if bits > SMALL_QUBITS else 0
        super().__init__("group_shift", bits, work)

    @construction()
    def _by_arithmetic(self, model: CostModel, work: int) -> Iterator[Sketch]:
        apart, axes = separated(self.shape)
        middle = Sketch(apart.width)
        for order, amount, wires in zip(self.shape, self.element, axes, strict=True):
            if amount:
                middle.extend(ring_shift(order, amount), [*wires, apart.width])
        yield apart.around(middle)

    @construction()
    def _as_matrix(self, model: CostModel, work: int) -> Iterator[Sketch]:
        bits = self.data_qubits
        if bits <= SMALL_QUBITS or (work < self.num_qubits - bits and bits <= MAX_DENSE_QUBITS):
            labels = np.arange(math.prod(self.shape)).reshape(self.shape)
            sources = np.roll(labels, self.element, range(len(self.shape))).ravel()
            yield Sketch.of(DenseGate(np.eye(len(sources))[sources]))


def group_shift(shape: tuple[int, ...], element: int, *, control: bool = False) -> Sketch:
    """|x⟩ → |x + element⟩. With ``control``, only where one more qubit is 1."""
    size = math.prod(shape)
    bits = (size - 1).bit_length()
    sketch, amounts = Sketch(bits), []
    for order in reversed(shape):
        element, amount = divmod(element, order)
        amounts.append(amount)
    amounts.reverse()
    if size.bit_count() > 1 and any(amounts):
        sketch.add(GroupShiftGate(shape, tuple(amounts)), *range(bits))
    elif any(amounts):
        for order, amount, wires in zip(shape, amounts, separated(shape)[1], strict=True):
            if 2 * amount == order:
                sketch.x(wires[-1])
            elif amount:
                sketch.add(ShiftGate(len(wires), amount), *wires)
    return with_control(sketch, bits) if control else sketch


def ring_shift(size: int, amount: int) -> Sketch:
    """|x⟩ → |x + amount mod size⟩ for x < size. A work qubit notes whether the sum wraps."""
    bits = (size - 1).bit_length()
    if size == 2**bits:
        return Sketch.of(ShiftGate(bits, amount))
    wraps = at_least(bits, size - amount)
    sketch = wraps.add(ShiftGate(bits, amount), *range(bits))
    sketch.add(ShiftGate(bits, -size).controlled(), *range(bits + 1))
    return sketch.extend(at_least(bits, amount)).x(bits)


def at_least(bits: int, bound: int) -> Sketch:
    """Flip the qubit after the register where the register holds ``bound`` or more."""
    comparison = IntervalPhaseGate(bits, [bound]).controlled()
    return Sketch(bits + 1).h(bits).around(Sketch.of(comparison))


def joined(size: int, extra: int) -> Sketch:
    """|r⟩|b⟩ → |r + size·(Q/2 − 1 − b)⟩ in two's complement, for r < size and b < Q = 2^extra.

    This is a division run backwards, with one addition for each bit of b and no comparison.
    The first makes a signed number. Each later one moves that number wholly to one side of 0,
    so that the bit of b which chose the side is the new sign.
    """
    bits, even = (size - 1).bit_length(), next(iter(set_bits(size)))
    odd, span = size >> even, bits - even + 1
    sketch = Sketch(bits + extra).add(
        ShiftGate(span - 1, -odd).controlled(), *range(even, bits + 1)
    )
    add = ShiftGate(span, odd)
    for sign in range(bits + 1, bits + extra):
        wires = range(sign - span, sign)
        # To subtract is to add between two complements. Neighbouring complements are merged.
        if sign == bits + 1:
            for wire in wires:
                sketch.cx(sign, wire)
        else:
            sketch.cx(sign - 1, wires[0] - 1).cx(sign, sign - 1)
            for wire in wires[:-1]:
                sketch.cx(sign - 1, wire)
        sketch.add(add, *wires)
    for wire in range(sketch.width - 1 - span, sketch.width - 1) if extra > 1 else ():
        sketch.cx(sketch.width - 1, wire)
    return sketch


def separated(shape: tuple[int, ...]) -> tuple[Sketch, list[range]]:
    """From a flat index to its digits, on a few more qubits, and the qubits of each digit."""
    sketch = Sketch((math.prod(shape) - 1).bit_length())
    axes: list[range] = []
    start = 0
    for axis in reversed(range(len(shape))):
        order = shape[axis]
        bits, extra = (order - 1).bit_length(), (math.prod(shape[:axis]) - 1).bit_length()
        if extra and order != 2**bits:
            join = Sketch(bits + extra).x(*range(bits, bits + extra)).extend(joined(order, extra))
            join.add(ShiftGate(bits + 1, order), *range(extra - 1, bits + extra))
            sketch.extend(join.inverse(), range(start, start + join.width))
        axes.insert(0, range(start, start + bits))
        start += bits
    return sketch, axes
