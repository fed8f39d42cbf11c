"""Phases that are products of two bits, and the weighted sums of bits that they make."""

import math
from collections.abc import Sequence

import numpy as np
from qiskit.circuit.library import CPhaseGate

from ..support.arrays import Reals
from .arithmetic import controlled_shift_by_carries
from .cost_models import CostModel, Feature
from .fourier import fourier_basis, from_code, to_gray
from .sketch import TOLERANCE, Sketch, turn, wrapped


def products(
    coded: Sequence[int], others: Sequence[int], angles: Reals, model: CostModel, *, exact: bool
) -> Sketch:
    """The phase ``angles[i, o]`` where bit i of a coded number and qubit ``others[o]`` are 1.

    The number ends up decoded. Unless ``exact``, a phase on the number itself is left out.

    A Gray code holds the differences of neighbouring bits. So another qubit steps from its parity
    with one bit to that with the next in one CX, where a controlled phase takes two.
    """
    sketch, angles = Sketch(max(*coded, *others) + 1), wrapped(angles)
    needed = np.abs(angles) > TOLERANCE
    if not model.offers(Feature.GATES):
        for i, o in np.argwhere(needed):
            sketch.add(CPhaseGate(angles[i, o]), coded[i], others[o])
        return sketch
    tops = [int(np.flatnonzero(column).max(initial=-1)) for column in needed.T]
    for top in reversed(range(len(coded))):
        if top + 1 < len(coded):
            sketch.cx(coded[top + 1], coded[top])
        for o in (o for o, own in enumerate(tops) if own == top):
            sketch.p(angles[:, o].sum() / 2, others[o])
            for i in range(top, -1, -1):
                sketch.cx(coded[i], others[o]).p(-angles[i, o] / 2, others[o])
    for other, top in zip(others, tops, strict=True):
        if top >= 0:
            sketch.cx(coded[0], other)
    for wire, row in zip(coded, angles, strict=True) if exact else ():
        sketch.p(row.sum() / 2, wire)
    return sketch


def weighted_sum(
    sketch: Sketch,
    coded: Sequence[int],
    weights: Sequence[int],
    start: int,
    bits: int,
    model: CostModel,
) -> list[int]:
    """Add start + Σ weights[i]·(bit i) mod 2^bits on new work qubits, and return those.

    Both numbers are in the machine's code for frequencies, but the first ends up decoded.
    Phases are left behind, so the sum must be undone.
    """
    total = [sketch.work() for _ in range(bits)]
    if model.offers(Feature.T_GATES):  # an adder's bit takes a tenth of a rotation's T gates
        carries = [sketch.work() for _ in range(bits - 1)]
        sketch.extend(from_code(coded, model)).extend(Sketch(bits).flip(start % 2**bits), total)
        for wire, weight in zip(coded, weights, strict=True):
            if weight % 2**bits:
                adder = controlled_shift_by_carries(bits, weight % 2**bits)
                sketch.extend(adder, [*total, wire, *carries])
        sketch.extend(to_gray(total))
        return total
    for bit, wire in enumerate(total):
        sketch.h(wire).p(turn(start << bit, bits), wire)
    angles = np.array([[turn(weight << bit, bits) for bit in range(bits)] for weight in weights])
    sketch.extend(products(coded, total, angles, model, exact=False))
    transform, places = fourier_basis(bits, model)
    sketch.extend(transform, total)
    return [total[place] for place in places]


def fixed_point(
    inputs: int, numerator: int, start: int, denominator: int, slack: int
) -> tuple[list[int], int, int]:
    """(x·numerator + start)/denominator as a weighted sum of x's bits, to within 1/slack.

    Returns the weights, the start, and how many bits they have after the point.
    """
    for point in range(1, slack.bit_length() + inputs + 2):
        exact = [numerator << bit + point for bit in range(inputs)]
        weights = [(2 * value + denominator) // (2 * denominator) for value in exact]
        errors = [w * denominator - value for w, value in zip(weights, exact, strict=True)]
        # The sum is cut off at the point, so it stands for the middle of its last place.
        first = (2 * (start << point) - sum(errors)) // (2 * denominator)
        centre = (2 * first + 1) * denominator - 2 * (start << point) + sum(errors)
        if (abs(centre) + sum(map(abs, errors))) * slack <= denominator << point + 1:
            break
    return weights, first, point


def exact_fourier(wires: Sequence[int]) -> Sketch:
    """The textbook transform exp(−2πi·f·q/Q), phases included. It reverses the bits' order."""
    sketch = Sketch(max(wires) + 1)
    for top in reversed(range(len(wires))):
        sketch.h(wires[top])
        for low in reversed(range(top)):
            sketch.add(CPhaseGate(-math.pi / 2 ** (top - low)), wires[low], wires[top])
    return sketch
