"""Gates from outside the package, rewritten in ours where those have better constructions."""

import math

import numpy as np
from qiskit.circuit import (
    AnnotatedOperation,
    ControlledGate,
    ControlModifier,
    InverseModifier,
    Operation,
)
from qiskit.circuit import library as lib
from qiskit.quantum_info import Operator

from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.lowering import Lowering, opened_by_qiskit
from ..synthesis.sketch import Sketch
from .base import StructuredGate
from .dense import DenseGate
from .point import PointPhaseGate
from .table import TablePhaseGate


def lowering_for(model: CostModel) -> Lowering:
    """A lowering for circuits that may hold anybody's gates."""
    return Lowering(model, _adopted)


def _adopted(op: Operation, model: CostModel) -> Sketch:
    if isinstance(op, AnnotatedOperation) and isinstance(op.base_op, StructuredGate):
        gate = op.base_op
        for change in op.modifiers:
            if isinstance(change, ControlModifier):
                gate = gate.control(change.num_ctrl_qubits, ctrl_state=change.ctrl_state)
            elif isinstance(change, InverseModifier):
                gate = gate.inverse()
            else:
                return opened_by_qiskit(op, model)
        return Sketch(gate.num_qubits).add(gate, *range(gate.num_qubits))
    if isinstance(op, lib.DiagonalGate):
        return Sketch.of(TablePhaseGate(op.num_qubits, np.angle(op.params)))
    if isinstance(op, lib.UnitaryGate):
        return Sketch.of(DenseGate(op.to_matrix()))
    if isinstance(op, ControlledGate) and op.num_qubits == 2 and model.offers(Feature.MATRICES):
        return Sketch.of(lib.UnitaryGate(Operator(op), check_input=False))
    if isinstance(op, ControlledGate) and op.num_qubits == op.num_ctrl_qubits + 1 > 3:
        base, target = op.base_gate, op.num_ctrl_qubits
        if isinstance(base, lib.XGate | lib.ZGate | lib.PhaseGate):
            angle = float(base.params[0]) if base.params else math.pi
            point = Sketch.of(PointPhaseGate(op.num_qubits, op.ctrl_state + 2**target, angle))
            return Sketch(0).h(target).around(point) if isinstance(base, lib.XGate) else point
    return opened_by_qiskit(op, model)
