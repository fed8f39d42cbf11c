"""Adding a constant, and comparing with constants, on a ring of 2ⁿ values."""

import bisect
import math
from collections.abc import Sequence

from qiskit.circuit.library import XGate

from .cost_models import CostModel
from .fourier import shift
from .sketch import Sketch, turn

Blocks = list[tuple[int, int]]
"""Aligned blocks, each as its first point and the number of its free low bits."""


def shift_by_carries(bits: int, amount: int) -> Sketch:
    """|x⟩ → |x + amount⟩ at 7 CX a bit. Each carry is erased once it has been added."""
    lowest = (amount & -amount).bit_length() - 1
    up, down, carry = Sketch(bits), Sketch(bits), lowest
    for bit in range(lowest + 1, bits):
        step = Sketch(up.width)
        if bit > lowest + 1:
            below, carry = (bit - 1, carry), up.work()
            if amount >> bit - 1 & 1:  # an OR, where the amount has a 1
                step.x(*below).toffoli(*below, carry).x(*below, carry)
            else:
                step.toffoli(*below, carry)
        up.extend(step)
        down = Sketch(bits).cx(carry, bit).extend(step.inverse()).extend(down)
    return up.extend(down).flip(amount)


def controlled_shift_by_carries(bits: int, amount: int) -> Sketch:
    """The same where one more qubit is 1, at 2 more CX for each change of digit in the amount.

    Along a run of ones the wire holds the carry's negation, so every step is an AND.
    """
    lowest = (amount & -amount).bit_length() - 1
    up, down, carry = Sketch(bits + 1), Sketch(bits + 1).cx(bits, lowest), bits
    # At the lowest 1 the carry is 0, and its negation is the control.
    for bit in range(lowest + 1, bits):
        below, carry = (bit - 1, carry), up.work()
        step = Sketch(up.width).flip(amount & 1 << bit - 1).around(Sketch(0).toffoli(*below, carry))
        if (amount >> bit ^ amount >> bit - 1) & 1:
            step.cx(bits, carry)
        up.extend(step.framed())
        down = Sketch(bits).cx(carry, bit).extend(step.framed().inverse()).extend(down)
    return up.extend(down)


def shift_by_counting(bits: int, amount: int, control: bool = False) -> Sketch:
    """|x⟩ → |x + amount⟩ as few steps of ±2^k, each a cascade of flips with many controls."""
    sketch = Sketch(bits + 1 if control else bits)
    for low in range(bits):
        if amount >> low & 1:
            step = Sketch(sketch.width)
            for top in reversed(range(low, bits)):
                controls = [*range(low, top), *range(bits, sketch.width)]
                step.add(XGate().control(len(controls), annotated=False), *controls, top)
            down = amount >> low & 3 == 3  # a run of ones is cheaper as one step down and one up
            sketch.extend(step.inverse() if down else step)
            amount += 2**low if down else -(2**low)
    return sketch


def signs_by_subtraction(bits: int, edges: Sequence[int], model: CostModel) -> Sketch:
    """A sign for each edge e ≤ x, without work qubits.

    (x − e mod N) − (x − e) is N where x < e, and 0 elsewhere.
    """
    sketch, moved = Sketch(bits), 0
    for bit in range(bits):
        sketch.p(turn(-len(edges) << bit, bits + 1), bit)
    for edge in edges:
        sketch.extend(shift(bits, model, moved - edge))
        for bit in range(bits):
            sketch.p(turn(1 << bit, bits + 1), bit)
        sketch.phase += math.pi + turn(edge, bits + 1)
        moved = edge
    return sketch.extend(shift(bits, model, moved))


def fewest_blocks(edges: Sequence[int], start: int, free: int) -> tuple[Blocks, Blocks]:
    """Blocks whose signs multiply to the edges' pattern on one block, and to its negative."""
    passed = bisect.bisect(edges, start)
    whole = [(start, free)]
    if passed == bisect.bisect(edges, start + 2**free - 1):
        return (whole, []) if passed % 2 else ([], whole)
    low = fewest_blocks(edges, start, free - 1)
    high = fewest_blocks(edges, start + 2 ** (free - 1), free - 1)
    plain, negated = low[0] + high[0], low[1] + high[1]
    return min(whole + negated, plain, key=len), min(whole + plain, negated, key=len)
