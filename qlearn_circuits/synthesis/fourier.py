"""The Fourier transform of Z_2ⁿ, in the forms that are cheapest around a diagonal.

Between F and F† neither the order of the frequencies nor a phase on them matters. On a
device that freedom nearly halves the cost, to n(n + 1)/2 − 1 CX.
"""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from qiskit.circuit.library import UnitaryGate

from ..support.arrays import Ints
from ..theory.windows import Error
from .cost_models import CostModel, Feature
from .diagonal import UncheckedDiagonal
from .gradient import by_gradient
from .sketch import TOLERANCE, Sketch, turn, wrapped

_BLOCK = 3
"""Qubits per dense block on Aer: larger blocks cost more than the passes that they save."""


def fourier_sandwich(
    bits: int,
    model: CostModel,
    twists: Sequence[float] = (),
    multiplier: int = 1,
    inner: Sketch | None = None,
    *,
    exact: bool = True,
) -> Sketch:
    """F†·D·F, where D acts on k = multiplier·j mod 2ⁿ for the frequency j.

    D is a phase ``twists[b]`` on bit b of k, times the diagonal ``inner``, which is given k
    as :func:`frequency_code` writes it. The multiplier must be odd. Unless ``exact``, the
    smallest rotations are dropped, as far as the model's tolerance allows.
    """
    twists = [*twists, *[0.0] * (bits - len(twists))]
    needed = [bit for bit, angle in enumerate(twists) if abs(wrapped(angle)) > TOLERANCE]
    depth = bits if inner else max(needed, default=-1) + 1
    if depth < bits:  # the low bits of a frequency are those of the top qubits' own transform
        if depth == 0:
            return Sketch(bits)
        top = fourier_sandwich(depth, model, twists[:depth], multiplier, exact=exact)
        return Sketch(bits).extend(top, range(bits - depth, bits))
    kernel = -pow(multiplier, -1, 2**bits)
    if model.offers(Feature.GRADIENT) and kernel == -1:
        wires = list(range(bits))[::-1]
        middle = by_gradient(wires, twists)
        if inner:
            places = [*wires, *range(bits, inner.width)]
            middle.extend(to_gray(wires).around(Sketch(0).extend(inner, places)))
        return _by_additions(bits).around(middle)

    reach, error = (bits, Error()) if exact or kernel != -1 else _shortest_reach(bits, model)
    sketch, wires = _forward(bits, model, kernel, twists, inner is not None, reach)
    plain, _ = _forward(bits, model, kernel, [0.0] * bits, inner is not None, reach)
    sketch.error = error
    if not any(twists):
        sketch, plain = sketch.framed(), plain.framed()
    if inner:
        sketch.extend(inner, [*wires, *range(bits, inner.width)])
    return sketch.extend(plain.inverse())


def fourier_basis(bits: int, model: CostModel) -> tuple[Sketch, list[int]]:
    """F up to a phase on each frequency, and the qubits that then hold its code's bits."""
    if model.offers(Feature.GRADIENT):
        wires = list(range(bits))[::-1]
        return _by_additions(bits).extend(to_gray(wires)), wires
    return _forward(bits, model, -1, [0.0] * bits, True, bits)


def _forward(
    bits: int, model: CostModel, kernel: int, twists: Sequence[float], readable: bool, reach: int
) -> tuple[Sketch, list[int]]:
    """The transform exp(2πi·kernel·k·x/N), twisted."""
    if model.offers(Feature.GATES):
        return _by_differences(bits, kernel, twists, readable, model.offers(Feature.LINE), reach)
    return _by_blocks(bits, kernel, twists), list(range(bits)[::-1])


def _shortest_reach(bits: int, model: CostModel) -> tuple[int, Error]:
    """How far apart the qubits of a rotation that is kept may be, and the error of the others."""
    reach, error = bits, Error()
    if model.offers(Feature.GATES) and not model.offers(Feature.LINE):
        for gap in range(bits - 1, 1, -1):
            # The transform and its inverse each have bits − gap rotations by π/2^gap.
            more = Error(0.0, error.drift + 2 * (bits - gap) * math.pi / 2**gap, 1)
            if not model.allows(more):
                break
            reach, error = gap - 1, more
    return reach, error


def to_gray(wires: Sequence[int]) -> Sketch:
    """From a number, lowest bit first, to its Gray code."""
    sketch = Sketch(max(wires) + 1)
    for low, high in itertools.pairwise(wires):
        sketch.cx(high, low)
    return sketch


def from_code(wires: Sequence[int], model: CostModel) -> Sketch:
    """From a frequency as this machine's transform writes it to the plain number."""
    return to_gray(wires).inverse() if writes_gray_code(model) else Sketch(max(wires) + 1)


def writes_gray_code(model: CostModel) -> bool:
    """Whether this machine's transform leaves the frequency in Gray code."""
    return model.offers(Feature.GATES)


def frequency_code(frequencies: Ints, model: CostModel) -> Ints:
    """How the transform of this machine writes a frequency."""
    return frequencies ^ frequencies >> 1 if writes_gray_code(model) else frequencies


def shift(bits: int, model: CostModel, amount: int) -> Sketch:
    """|x⟩ → |x + amount mod 2ⁿ⟩, without work qubits."""
    if amount % 2**bits == 0:
        return Sketch(bits)
    idle = (amount & -amount).bit_length() - 1
    twists = [turn(-amount << bit, bits) for bit in range(bits - idle)]
    return Sketch(bits).extend(fourier_sandwich(bits - idle, model, twists), range(idle, bits))


def _by_differences(
    bits: int, kernel: int, twists: Sequence[float], readable: bool, line: bool, reach: int
) -> tuple[Sketch, list[int]]:
    """One CX for each controlled phase, where the textbook circuit has two.

    A phase on y·x is one on y ⊕ x, up to one-qubit phases. So every input wire x still to be
    transformed carries x ⊕ y for the latest output y, and one CX from y ⊕ y′ moves it on to the
    next output. Those differences y ⊕ y′ are what remains: the frequency in Gray code.

    On a ``line`` the difference swaps its way past the inputs, which takes one more CX each.
    Rotations between qubits more than ``reach`` apart are left out.
    """
    sketch, place = Sketch(bits), list(range(bits))

    def add(control: int, target: int, swap: bool) -> None:
        if swap:
            sketch.cx(place[target], place[control])
        sketch.cx(place[control], place[target])
        if swap:
            place[control], place[target] = place[target], place[control]

    targets = range(bits - 1, bits - 1 - len(twists), -1)
    half = [wrapped(turn(kernel, gap + 1)) / 2 for gap in range(bits)]
    half[reach + 1 :] = [0.0] * (bits - reach - 1)
    for qubit in range(bits):
        sketch.p(sum(half[target - qubit] for target in targets[:-1] if target > qubit), qubit)
    for target, twist in zip(targets, twists, strict=True):
        last, source = target == targets[-1], min(target + 1, bits - 1)
        inputs = range(max(target - reach, 0), target)[::-1]
        sketch.h(place[target]).twist(twist, place[target])
        if source != target and (readable or not last):
            # Taking y off the target before H, and y′ onto y after it, is one controlled Y.
            sketch.p(-math.pi / 2, place[source])
            add(target, source, swap=line and not last)
        # The first output must stay where it is, so it reaches the inputs through their chain.
        chained = line and source == target
        for qubit in inputs[:0:-1] if chained else ():
            add(qubit + 1, qubit, swap=False)
        for qubit in inputs:
            joining = target - qubit == reach  # it carries no earlier output yet
            control = qubit + 1 if chained else target if joining else source
            add(control, qubit, swap=line and not chained)
            sketch.p(-half[target - qubit], place[qubit])
    return sketch.twist(0.0, 0), place[::-1]


def _by_additions(bits: int) -> Sketch:
    """For a gradient register: each output y adds the inputs x below it, or subtracts them.

    That is the phase of y·x without a Toffoli for the control, as 2·y·x = x − (−1)^y·x.
    """
    inputs = range(bits)
    sketch = by_gradient(inputs, [math.pi / 2 ** (bits - i) - math.pi / 2 for i in inputs])
    for target in reversed(inputs):
        below, negate = range(target), Sketch(bits)
        for qubit in below:
            negate.cx(target, qubit)
        phases = by_gradient(below, [math.pi / 2 ** (target + 1 - i) for i in below])
        sketch.h(target).extend(negate.around(phases))
    return sketch


def _by_blocks(bits: int, kernel: int, twists: Sequence[float]) -> Sketch:
    """Cooley–Tukey on blocks of qubits: few instructions, each of which Aer applies in one pass."""
    sketch = Sketch(bits)
    blocks = [range(max(top - _BLOCK, 0), top) for top in range(bits, 0, -_BLOCK)]
    for index, block in enumerate(blocks):
        size, first_bit = len(block), bits - block.stop
        values = np.arange(2**size)
        frequency_bits = values[:, None] >> np.arange(size)[::-1] & 1
        frequencies = frequency_bits @ 2 ** np.arange(size)
        angles = np.outer(frequencies, values) * turn(kernel, size)
        angles += (frequency_bits @ twists[first_bit : first_bit + size])[:, None]
        sketch.add(UnitaryGate(np.exp(1j * angles) / 2 ** (size / 2), check_input=False), *block)
        for lower in blocks[index + 1 :]:
            unit = turn(kernel, block.stop - lower.start)
            twiddles = np.outer(frequencies, np.arange(2 ** len(lower))) * unit
            sketch.extend(
                Sketch.of(UncheckedDiagonal(np.exp(1j * twiddles.ravel()))), [*lower, *block]
            )
    return sketch
