"""Phases by Hamming weight for a matrix product state, which wants gates between neighbours."""

import numpy as np
from qiskit.circuit.library import UnitaryGate

from .count import Count
from .sketch import Sketch, turn

MAX_LINE_COUNTER_BITS = 9
"""The counter is read by a dense matrix, and no wider register could be simulated anyway."""
STEP = "counter_step"
"""The label of a controlled phase and a swap, fused so that they cost one decomposition."""


def line_counter(inputs: int, count: Count, control: int | None) -> Sketch:
    """A Fourier counter that swaps its way along the register: neighbours only."""
    there, back = (_pass_along(inputs, count, control, sign) for sign in (1, -1))
    back.ops.reverse()
    size = len(count.table)
    matrix = np.eye(size * (1 if control is None else 2), dtype=complex)
    fourier = np.fft.ifft(np.eye(size), norm="ortho")
    matrix[-size:, -size:] = fourier * np.exp(1j * count.table) @ fourier.conj().T
    wires = [*range(inputs), *range(there.width - count.bits, there.width)][: count.bits]
    wires += [] if control is None else [control]
    middle = Sketch(0).add(UnitaryGate(matrix, check_input=False), *wires)
    return Sketch(inputs).p(count.slope, *range(inputs)).extend(there).extend(middle).extend(back)


def _pass_along(inputs: int, count: Count, control: int | None, sign: int) -> Sketch:
    """Bring the counter from behind the register to its front, adding each qubit that it passes."""
    sketch = Sketch(inputs if control is None else inputs + 1)
    line = [*range(inputs), *(sketch.work() for _ in range(count.bits))]
    for bit, qubit in enumerate(line[inputs:]):
        sketch.h(qubit).p(turn(sign * count.offset << bit, count.bits), qubit)
    steps = [_step(turn(sign << bit, count.bits)) for bit in range(count.bits)]
    for place in range(inputs)[::-1]:
        for bit, step in enumerate(steps):
            sketch.add(step, line[place + bit], line[place + bit + 1])
    return sketch


def _step(angle: float) -> UnitaryGate:
    matrix = np.diag([1, 1, 1, np.exp(1j * angle)])[[0, 2, 1, 3]]
    return UnitaryGate(matrix, label=STEP, check_input=False)
