"""Sketches as Clifford gates, T gates and Z rotations, and those rotations as T gates."""

import functools
import math
import random
from collections import Counter
from typing import NamedTuple

from qiskit.circuit import Operation
from qiskit.synthesis import OneQubitEulerDecomposer, gridsynth_rz

from .gradient import GradientGate
from .sketch import TOLERANCE, Sketch, off_eighths, wrapped
from .standard import elementary, is_clifford

FINEST_ROTATION = 1e-14
"""Angles are floats, so a closer approximation would be one of their rounding errors."""
PHASES = {"t": 1, "s": 2, "z": 4, "sdg": -2, "tdg": -1}
"""The standard gates that are phases, in eighths of a turn."""

_EULER = OneQubitEulerDecomposer("ZXZ")


class TCount(NamedTuple):
    """What a sketch needs beyond Clifford gates."""

    t_gates: int
    """Those of its additions to the gradient register included."""
    rotations: Counter[float]
    """By angle, less the nearest multiple of π/2."""
    gradient: int
    """The qubits of the gradient register."""


def named(sketch: Sketch) -> Sketch:
    """In CX, CZ and one-qubit gates, of which only true rotations have parameters."""
    flat = elementary(sketch)
    ops, flat.ops = flat.ops, []
    for op, on in ops:
        if op.params and all(off_eighths(angle) < TOLERANCE for angle in op.params):
            flat.extend(_by_phases(op), on)
        else:
            flat.ops.append((op, on))
    return flat


def folded(sketch: Sketch) -> Sketch:
    """In Clifford gates, gradients and phases, with all phases on the same parity made one.

    Each wire holds a parity of earlier values, known by the XOR of their random names.
    """
    rng = random.Random(0)
    holds = [2 * rng.getrandbits(128) for _ in range(sketch.width)]  # the last bit is a constant
    steps: list[tuple[Operation | None, tuple[int, ...], int]] = []
    angles: dict[int, float] = {}
    result = Sketch(sketch.width)
    opened = _opened(sketch)
    result.phase = opened.phase
    for op, on in opened.ops:
        if op.name == "p" or op.name in PHASES:
            angle = op.params[0] if op.params else PHASES[op.name] * math.pi / 4
            parity, negated = divmod(holds[on[0]], 2)
            if parity not in angles:
                steps.append((None, on, holds[on[0]]))
            angles[parity] = angles.get(parity, 0.0) + (-angle if negated else angle)
            result.phase += angle if negated else 0.0
            continue
        steps.append((op, on, 0))
        if op.name == "cx":
            holds[on[1]] ^= holds[on[0]]
        elif op.name == "x":
            holds[on[0]] ^= 1
        elif len(on) == 1 and not isinstance(op, GradientGate):
            holds[on[0]] = 2 * rng.getrandbits(128)
    for step, on, held in steps:
        if step is not None:
            result.ops.append((step, on))
        elif held % 2:
            result.p(-angles[held // 2], *on).phase += angles[held // 2]
        else:
            result.p(angles[held // 2], *on)
    return result


def t_count(sketch: Sketch) -> TCount:
    """Of a sketch that is :func:`folded`."""
    names = Counter(op.name for op, _ in sketch.ops)
    gradients = [len(on) for op, on in sketch.ops if isinstance(op, GradientGate)]
    t_gates = names["t"] + names["tdg"] + 8 * sum(gradients) + len(gradients)
    rotations = Counter(_reduced(op.params[0]) for op, _ in sketch.ops if op.name == "p")
    return TCount(t_gates, rotations, max(gradients, default=0))


def approximated(angle: float, error: float) -> Sketch:
    """A phase on |1⟩ in Clifford and T gates, to within ``error`` as an operator norm."""
    small = _reduced(angle)
    quarters = round((angle - small) / (math.pi / 2))
    return Sketch(1).p(quarters * math.pi / 2, 0).extend(_synthesised(small, error))


def expected_t_gates(angle: float, error: float) -> float:
    """About what :func:`approximated` takes: Ross and Selinger's 3·log₂(1/ε).

    The constant, and the extra for an angle near an eighth turn, are fitted to Qiskit's results.
    """
    if (off := off_eighths(angle)) <= error:
        return round(angle / (math.pi / 4)) % 2
    return 3 * math.log2(1 / error) + 2 + 1.3 * max(math.log2(math.sqrt(error) / off), 0)


@functools.lru_cache(4096)
def _synthesised(angle: float, error: float) -> Sketch:
    if off_eighths(angle) <= error:  # the rotation is dropped, or is a T gate
        return Sketch(1).p(round(angle / (math.pi / 4)) * math.pi / 4, 0)
    sketch = Sketch.from_circuit(gridsynth_rz(angle, error))
    sketch.phase += angle / 2
    return sketch


def _reduced(angle: float) -> float:
    """Rounded, so that angles which differ by rounding error are synthesised once."""
    return round(math.remainder(angle, math.pi / 2), 15)


def _opened(sketch: Sketch) -> Sketch:
    """In gradients, Clifford gates on at most two qubits, and phases."""
    flat = Sketch(sketch.width, sketch.phase)
    parts: dict[int, Sketch] = {}
    for op, on in sketch.ops:
        clifford = len(on) == 1 and not op.params and is_clifford(op)
        if clifford or op.name in ("cx", "cz", "p", *PHASES) or isinstance(op, GradientGate):
            flat.ops.append((op, on))
            continue
        if id(op) not in parts:
            one = len(on) == 1
            parts[id(op)] = _by_phases(op) if one else _opened(Sketch.from_circuit(op.definition))
        flat.extend(parts[id(op)], on)
    return flat


def _by_phases(op: Operation) -> Sketch:
    """A one-qubit gate as up to three phases, with Hadamard gates between them."""
    if op.name == "p":
        return Sketch(1).p(op.params[0], 0)
    middle, last, first, phase = _EULER.angles_and_phase(op.to_matrix())
    sketch = Sketch(1, wrapped(phase - (first + middle + last) / 2))
    if abs(middle) < TOLERANCE:
        return sketch.p(first + last, 0)
    return sketch.p(first, 0).h(0).p(middle, 0).h(0).p(last, 0)
