"""Honest queries: every oracle call stays a call, with nothing merged across its edges."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import AncillaRegister, CircuitInstruction, ControlFlowOp
from qiskit.circuit.library import CPhaseGate
from qiskit.quantum_info import Operator
from qiskit.transpiler.passes import InverseCancellation

from ..gates.adoption import lowering_for
from ..gates.base import StructuredGate
from ..gates.oracle import OracleGate
from ..gates.parity import ControlledParityGate
from ..gates.point import PointPhaseGate
from ..gates.weight import WeightPhaseGate
from ..support.checks import LimitError
from ..synthesis.cost_models import FewestGates
from ..synthesis.sketch import Sketch, wrapped
from ..synthesis.standard import elementary
from .options import PLENTY, CompileOptions

OPEN = "start of oracle call"
OPEN_PLAIN = "start of oracle call with a plain interior"
CLOSE = "end of oracle call"
BETWEEN = "between oracle calls"
FENCES = (OPEN, OPEN_PLAIN, CLOSE, BETWEEN)
"""The labels of barriers that stand while a circuit is compiled, and are then taken out."""

_ROUNDING = 1e-12


def is_fence(item: CircuitInstruction) -> bool:
    """Whether it is one of the barriers that :func:`fenced` adds."""
    return item.name == "barrier" and item.label in FENCES


def fenced(circuit: QuantumCircuit, options: CompileOptions, room: int | None) -> QuantumCircuit:
    """The circuit with a fence on each side of every oracle call, for ``room`` qubits.

    Without honest queries there is only a fence between two calls, which could else cancel.
    """
    if not isinstance(circuit, QuantumCircuit):
        return circuit  # Expansion refuses it
    items = list(circuit.data)
    calls = [at for at, item in enumerate(items) if isinstance(item.operation, OracleGate)]
    in_bit_form = _in_bit_form([items[at].operation for at in calls], options)
    result = circuit.copy_empty_like()
    if in_bit_form:
        _check_room(circuit, options, room)
        result.add_register(response := AncillaRegister(1, "kickback"))

    for at, item in enumerate(items):
        call = item.operation
        if isinstance(call, ControlFlowOp):
            result._append(_with_barriers(item))
        elif not isinstance(call, OracleGate):
            result._append(item)
        elif options.honest_queries:
            if call.token in in_bit_form:
                call, qubits = in_bit_form[call.token], [*item.qubits[: call.register], *response]
                item = CircuitInstruction(call, qubits)
            result.barrier(label=OPEN_PLAIN if _has_plain_interior(call) else OPEN)
            result._append(item)
            result.barrier(label=CLOSE)
        else:
            if at != calls[0]:
                result.barrier(label=BETWEEN)
            result._append(item)
    return result


def _with_barriers(item: CircuitInstruction) -> CircuitInstruction:
    """A branch or a loop, with barriers for good on each side of the oracle calls in it."""
    blocks = []
    for block in item.operation.blocks:
        blocks.append(built := block.copy_empty_like())
        for inner in block.data:
            if isinstance(inner.operation, OracleGate):
                built.barrier()
                built._append(inner)
                built.barrier()
            else:
                built._append(_with_barriers(inner) if inner.is_control_flow() else inner)
    return item.replace(operation=item.operation.replace_blocks(blocks))


def _has_plain_interior(call: OracleGate) -> bool:
    """Whether the call's two-qubit gates settle all the rest, but for X gates at its edges."""
    rules = [op for op, on in call.body.ops if isinstance(op, StructuredGate) or len(on) > 1]
    return len(rules) == 1 and isinstance(
        rules[0], PointPhaseGate | WeightPhaseGate | ControlledParityGate
    )


def _in_bit_form(calls: list[Any], options: CompileOptions) -> dict[Hashable, OracleGate]:
    """By token, the replacement of each call that would entangle nothing."""
    distinct = {call.token: call for call in calls if options.honest_queries and not call.bit}
    kicked = {token: _kicked_back(call) for token, call in distinct.items()}
    return {token: call for token, call in kicked.items() if call is not None}


def _kicked_back(call: OracleGate) -> OracleGate | None:
    """The call in bit form on a response qubit in |−⟩, if it is a product of one-qubit phases.

    The Hadamard gates that make |−⟩ cancel those that make each CX from a CZ, which leaves a
    response qubit in |1⟩. The oracle's own global phase therefore stays global.
    """
    if isinstance(call.rule, PointPhaseGate) and call.register > 1:
        return None
    lowered = elementary(lowering_for(FewestGates()).lower(call, PLENTY))
    plain = Sketch.from_circuit(InverseCancellation()(lowered.to_circuit()))
    if any(len(on) > 1 for _, on in plain.ops):
        return None
    matrices = [np.eye(2) for _ in range(plain.width)]
    for op, (qubit,) in plain.ops:
        matrices[qubit] = Operator(op).data @ matrices[qubit]
    if any(abs(matrix[0, 1]) > _ROUNDING for matrix in matrices):
        return None

    response = call.register
    kicks = Sketch(response + 1, plain.phase + sum(np.angle(m[0, 0]) for m in matrices))
    signs = 0
    for qubit, matrix in enumerate(matrices[:response]):
        angle = float(np.angle(matrix[1, 1] / matrix[0, 0]))
        if abs(wrapped(angle - np.pi)) < _ROUNDING:
            signs |= 1 << qubit
        elif abs(angle) > _ROUNDING:
            kicks.add(CPhaseGate(angle), qubit, response)
    if signs:
        kicks.extend(Sketch.of(ControlledParityGate(response, signs)))
    if not kicks.ops:  # a constant function, whose bit form entangles nothing either
        return None
    return OracleGate(call.kind, response, Sketch(0).x(response).around(kicks))


def _check_room(circuit: QuantumCircuit, options: CompileOptions, room: int | None) -> None:
    needed = circuit.num_qubits - circuit.num_ancillas + 1
    if options.work_cap == 0:
        lack, way_out = "max_work_qubits is 0", "allow one"
    elif room is not None and needed == room + 1:
        lack, way_out = f"the device has no more than {room} to use", "use a larger device"
    else:
        return
    raise LimitError(
        "the oracle has no entangling gate, so an honest query takes one work qubit for its "
        f"response, and {lack}; {way_out}, or pass honest_queries=False (--no-honest-queries), "
        "which tests little more than the readout"
    )
