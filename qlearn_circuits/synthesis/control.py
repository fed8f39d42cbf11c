"""Controlling a sketch: its frame stays as it is, and only the gates in between take a control."""

import cmath
import math
from collections.abc import Callable

import numpy as np
from qiskit.circuit import ControlledGate, Operation
from qiskit.circuit import library as lib
from scipy.linalg import block_diag

from .constructions import Buildable
from .diagonal import UncheckedDiagonal
from .rotations import PHASES
from .sketch import Sketch
from .standard import is_standard


def controlled_sketch(
    sketch: Sketch, data_qubits: int, ours: Callable[[Operation], Operation]
) -> Sketch:
    """The sketch where one more qubit, between its data and its work qubits, is 1.

    ``ours`` gives the same for one of the package's own gates.
    """
    control = data_qubits
    place = [*range(data_qubits), *range(data_qubits + 1, sketch.width + 1)]
    result = Sketch(len(place) + 1).p(sketch.phase, control)
    result.error = sketch.error
    framed = set().union(*sketch.frame)
    built: dict[int, Sketch] = {}
    for index, (op, on) in enumerate(sketch.ops):
        wires = [place[qubit] for qubit in on]
        if index in framed:
            result.extend(Sketch(0).add(op, *wires).framed())
            continue
        if id(op) not in built:
            ours_own = isinstance(op, Buildable)
            built[id(op)] = Sketch.of(ours(op)) if ours_own else _controlled(op, ours)
        result.extend(built[id(op)], [*wires[: built[id(op)].width - 1], control])
    return result


def _controlled(op: Operation, ours: Callable[[Operation], Operation]) -> Sketch:
    """A gate from outside the package, with the control after its qubits."""
    width = op.num_qubits
    if isinstance(op, lib.DiagonalGate):
        return Sketch.of(UncheckedDiagonal(np.concatenate([np.ones(2**width), op.params])))
    if isinstance(op, lib.UnitaryGate):
        matrix = block_diag(np.eye(2**width), op.to_matrix())
        return Sketch.of(lib.UnitaryGate(matrix, check_input=False))
    if is_standard(op) or isinstance(op, lib.MCPhaseGate | lib.MCXGate):
        closed = isinstance(op, ControlledGate) and op.ctrl_state == 2**op.num_ctrl_qubits - 1
        base = op.base_gate if closed else op
        if base.name == "x":
            flip = lib.XGate().control(width, annotated=False)
            return Sketch(width + 1).add(flip, width, *range(width))
        if base.name == "p":
            return _on_all_ones(width + 1, float(base.params[0]))
        if base.name in PHASES:
            return _on_all_ones(width + 1, PHASES[base.name] * math.pi / 4)
        if op.name == "rz":
            return _on_all_ones(2, float(op.params[0])).p(-float(op.params[0]) / 2, 1)
    elif getattr(op, "definition", None) is not None:
        return controlled_sketch(Sketch.from_circuit(op.definition), width, ours)
    return Sketch(width + 1).add(op.control(1, annotated=False), width, *range(width))


def _on_all_ones(width: int, angle: float) -> Sketch:
    if width <= 3 and cmath.isclose(cmath.exp(1j * angle), -1, abs_tol=1e-13):
        return Sketch.of(lib.CZGate() if width == 2 else lib.CCZGate())
    return Sketch.of(lib.CPhaseGate(angle) if width == 2 else lib.MCPhaseGate(angle, width - 1))
