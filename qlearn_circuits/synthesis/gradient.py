"""Phases that halve from qubit to qubit, as one addition into a phase-gradient register.

The register's state takes a phase from any number added to it, and does not change. So it is
prepared once for a whole circuit, and a rotation then costs the 8 T gates of one adder's bit.
"""

import math
from collections.abc import Sequence

from qiskit.circuit import Gate

from .sketch import TOLERANCE, Sketch, off_eighths


class GradientGate(Gate):
    """The phases π/8, π/16, … on its qubits in turn, or their opposites."""

    def __init__(self, bits: int, sign: int) -> None:
        super().__init__("phase_gradient", bits, [])
        self.sign = sign

    def inverse(self, annotated: bool = False) -> "GradientGate":
        return GradientGate(self.num_qubits, -self.sign)

    def _define(self) -> None:
        sketch = Sketch(self.num_qubits)
        for qubit in range(self.num_qubits):
            sketch.p(self.sign * _angle(qubit), qubit)
        self.definition = sketch.to_circuit()

    def as_addition(self) -> Sketch:
        """On its own qubits, one for a carry, and as many of the register's as it has itself.

        The adder is that of Cuccaro and others. Its overflow is worth one T gate.
        """
        bits = self.num_qubits
        up, down, carry = Sketch(2 * bits + 1), Sketch(0), bits
        for own in reversed(range(bits)):
            total = bits + 1 + own
            up.cx(own, total).cx(own, carry).toffoli(carry, total, own)
            down = Sketch(0).toffoli(carry, total, own).cx(own, carry).cx(carry, total).extend(down)
            carry = own
        added = up.p(math.pi / 4, carry).extend(down)
        if self.sign > 0:
            return added
        added.phase -= sum(map(_angle, range(bits)))
        return Sketch(0).x(*range(bits)).around(added)


def gradient_state(bits: int) -> Sketch:
    """Prepare the register, on the qubits after the carry's."""
    sketch = Sketch(bits + 1 if bits else 0)
    for qubit in range(bits):
        sketch.h(qubit + 1).p(-_angle(qubit), qubit + 1)
    return sketch


def by_gradient(wires: Sequence[int], angles: Sequence[float]) -> Sketch:
    """A phase on each wire. The longest run of them that halve from π/8 down is one gate."""
    sign, run = max(((sign, _run(angles, sign)) for sign in (1, -1)), key=lambda got: len(got[1]))
    sketch, rest = Sketch(max(wires, default=-1) + 1), list(angles)
    for step, index in enumerate(run):
        rest[index] -= sign * _angle(step)
    if run:
        sketch.add(GradientGate(len(run), sign), *(wires[index] for index in run))
    for wire, angle in zip(wires, rest, strict=True):
        sketch.p(angle, wire)
    return sketch


def _run(angles: Sequence[float], sign: int) -> list[int]:
    run: list[int] = []
    while (wanted := _angle(len(run))) > 2 * TOLERANCE:
        fits = (i for i, a in enumerate(angles) if off_eighths(a - sign * wanted) < TOLERANCE)
        if (index := next(fits, None)) is None:
            break
        run.append(index)
    return run


def _angle(step: int) -> float:
    return math.pi / 8 / 2**step
