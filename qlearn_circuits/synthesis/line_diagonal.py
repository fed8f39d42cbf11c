"""Small diagonals with CX gates between neighbours alone, so that nothing needs routing."""

from ..support.arrays import Reals
from .sketch import Sketch

_ROUNDS = {3: "12 01 12 01 12 01 12 01", 4: "23 12 32 01 12 23 01 12 32 01 12 23 01 12 32 01 12 01"}
"""Controls and targets of CX gates that put every parity on some qubit, and then restore all.

They are the shortest that a beam search found. With all qubits connected it takes 6 and 14.
"""
LINE_QUBITS = tuple(_ROUNDS)


def line_diagonal(weights: Reals, phase: float) -> Sketch:
    """The global ``phase``, and ``weights[mask]`` more where the bits of mask have odd parity."""
    bits = len(weights).bit_length() - 1
    sketch, held = Sketch(bits, phase), [1 << qubit for qubit in range(bits)]
    for qubit, mask in enumerate(held):
        sketch.p(weights[mask], qubit)
    seen = set(held)
    for pair in _ROUNDS[bits].split():
        control, target = map(int, pair)
        sketch.cx(control, target)
        held[target] ^= held[control]
        if held[target] not in seen:
            seen.add(held[target])
            sketch.p(weights[held[target]], target)
    return sketch
