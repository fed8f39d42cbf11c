"""Phases by Hamming weight for a device, with every gate between neighbours on a line.

Bit j of the count is a work qubit that is turned by π/2^j for each input that is 1. These
qubits travel along the register one behind the other, so the depth hardly grows with their
number. Bit 0 is the parity, which is gathered in the register itself. A count of k bits takes
about (4k + 1)·n CX, or 8n for two bits.
"""

import math
from itertools import pairwise

from .count import Count
from .counters import PhasesOn
from .sketch import Sketch

_PARITY_OF_THREE = ((1, 2), (1, 0), (0, 1), (1, 2), (2, 1))
"""CX gates from (t, y, z) to (t ⊕ y, y ⊕ z, t ⊕ y ⊕ z). A search finds none shorter on a line."""


def moving_counter(inputs: int, width: int, count: Count, phases_on: PhasesOn) -> Sketch:
    """Count, read the count at the front of the line, apply the phase, and go back.

    The counter's qubits follow the first ``width``.
    """
    counters = count.bits - 1
    there = Sketch(inputs + counters).h(*range(inputs, inputs + counters))
    if counters == 1:
        _count_two_bits(there, inputs)
    else:
        _count_more_bits(there, inputs, counters)
    if count.offset % 2:
        there.x(counters)
    line = [*range(inputs), *range(width, width + counters)]
    wires = [line[place] for place in _read(there, counters, count.offset + inputs / 2)]
    there = Sketch(0).extend(there, line)

    if count.linear:
        middle = Sketch(0, count.table[0])
        for bit, wire in enumerate(wires):
            middle.p(-count.slope * 2**bit, wire)
    else:
        middle = phases_on(wires, count.table)
    return Sketch(inputs).p(count.slope, *range(inputs)).extend(there.around(middle))


def _count_two_bits(sketch: Sketch, inputs: int) -> None:
    """One counter qubit swaps its way to the front, and the parity follows it."""
    for place in range(inputs)[::-1]:
        _step(sketch, place, math.pi / 2).cx(place, place + 1)
    for place in range(inputs, 1, -1):
        sketch.cx(place, place - 1)


def _count_more_bits(sketch: Sketch, inputs: int, counters: int) -> None:
    """The counter qubits go to the front, the highest first, and then the parity.

    Each swap lacks its third CX, so a counter qubit c leaves every input x as x ⊕ c. The next
    one, d, travels as c ⊕ d, and leaves x ⊕ d. (|+⟩|+⟩ is the same state in both bases.)
    Gathering the parity pairs the inputs up, which takes the last counter out of them.
    """
    for front in range(counters):
        for place in range(front, front + inputs)[::-1]:
            _step(sketch, place, math.pi / 2 ** (counters - front))
    for place in range(counters - 1):
        sketch.cx(place, place + 1)
    for start in range(counters + inputs - 1, counters + 1, -2):
        for control, target in _PARITY_OF_THREE:
            sketch.cx(start - control, start - target)
    last, first, second = counters - 1, counters, counters + 1
    if inputs % 2:
        sketch.cx(last, first)
    else:
        sketch.cx(first, second).cx(last, first).cx(first, second).cx(second, first)


def _step(sketch: Sketch, place: int, angle: float) -> Sketch:
    """From (x, c) at ``place`` to (c, x ⊕ c), with a phase ``angle`` where both are 1.

    It lacks a phase of angle/2 on each alone. The way back has no need of the one on x, and
    :func:`_read` supplies the one on c.
    """
    return sketch.cx(place, place + 1).cx(place + 1, place).p(-angle / 2, place + 1)


def _read(sketch: Sketch, counters: int, constant: float) -> list[int]:
    """Add ``constant``, and undo the Fourier transform. Returns the count's wires, lowest first.

    The parity stands at ``counters``, with bit 1 before it, then bit 2, and so on. Each bit
    passes those that are already read, and is turned back by each of them and by the parity.
    """
    for bit in range(1, counters + 1):
        path = range(counters - bit, counters + 1)
        sketch.p(constant * math.pi / 2**bit, path[0])
        for lower, (here, ahead) in enumerate(pairwise(path), start=1):
            passing = lower < bit
            angle = -math.pi / 2 ** (bit - lower if passing else bit)
            sketch.p(angle / 2, here, ahead).cx(here, ahead)
            if passing:
                sketch.cx(ahead, here).p(-angle / 2, ahead).cx(here, ahead)
            else:
                sketch.p(-angle / 2, ahead).cx(here, ahead)
        sketch.h(counters - 1)
    return [counters, *range(counters)]
