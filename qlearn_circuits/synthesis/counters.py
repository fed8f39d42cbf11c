"""Phases by Hamming weight through a counter of about log n work qubits."""

import math
from collections.abc import Callable

import numpy as np

from ..support.arrays import Reals
from .count import Count
from .sketch import Sketch

PhasesOn = Callable[[list[int], Reals], Sketch]
"""Puts a table of phases on these wires. The caller knows the gate for it, and any control."""


def parity_phase(inputs: int, count: Count, phases_on: PhasesOn) -> Sketch:
    """A count of at most one bit needs no work qubit: 2n − 2 CX, or 2n − 3 for a quarter turn.

    The parity is gathered from both ends, so that every gate is between neighbours.
    """
    sketch = Sketch(inputs, count.table[count.offset]).p(count.slope, *range(inputs))
    if count.bits == 0:
        return sketch
    tree, middle = Sketch(inputs), (inputs - 1) // 2
    for qubit in range(middle):
        tree.cx(qubit, qubit + 1)
    for qubit in range(inputs - 1, middle + 1, -1):
        tree.cx(qubit, qubit - 1)
    wires = [middle, middle + 1] if inputs > 1 else [middle]
    odd = count.table[1 - count.offset] - count.table[count.offset]
    table = odd * (np.bitwise_count(np.arange(2 ** len(wires))) % 2)
    return sketch.extend(tree.around(phases_on(wires, table)))


def chained_counter(inputs: int, width: int, count: Count, phases_on: PhasesOn) -> Sketch:
    """Count bit by bit, at one CX for each input and bit: (2·bits + 1)·n CX in all.

    Bit j is a qubit turned by π·(w + offset − lower bits)/2^j. Inputs and lower bits are kept
    as a chain of differences, so that the qubit steps from one's parity to the next in one CX.
    The counter's qubits follow the first ``width``.
    """

    def counted(slope: float) -> tuple[Sketch, list[int]]:
        sketch = Sketch(width)
        for qubit in range(inputs - 1, 0, -1):
            sketch.cx(qubit - 1, qubit)
        spare = sketch.work()
        for qubit in range(1 + inputs % 2, inputs, 2):
            sketch.cx(qubit, spare)
        sketch.cx(spare, 0)
        chain = [*((0, spare) if inputs % 2 else (spare, 0)), *range(1, inputs)]
        # The chain starts with w's own parity: the count's lowest bit, or its negation.
        odd = count.offset % 2
        worth = [2 * odd - 1] + [1] * inputs
        sketch.twist(slope * (1 - 2 * odd), chain[0]).phase += slope * odd
        wires = [chain[0]]
        for bit in range(1, count.bits):
            unit, qubit = math.pi / 2**bit, sketch.work()
            sketch.h(qubit).p(unit * (count.offset - odd + sum(worth) / 2), qubit)
            for wire, value in zip(chain, worth, strict=True):
                sketch.cx(wire, qubit).p(-unit * value / 2, qubit)
            sketch.h(qubit).twist(slope * 2**bit, qubit)
            if bit + 1 < count.bits:
                sketch.cx(qubit, chain[0])
            chain, worth, wires = [qubit, *chain], [-(2**bit), *worth], [*wires, qubit]
        return sketch.twist(0.0, 0), wires

    plain, wires = counted(0.0)
    sketch = Sketch(inputs).p(count.slope, *range(inputs))
    if count.linear:
        sketch.phase += count.table[0]
        return sketch.extend(counted(-count.slope)[0]).extend(plain.inverse())
    values = np.arange(len(count.table))
    table = np.empty(len(values))
    table[values ^ (values >> 1) % max(len(values) // 4, 1) ^ count.offset % 2] = count.table
    return sketch.extend(plain.around(phases_on(wires, table)))
