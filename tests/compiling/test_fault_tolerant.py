"""Clifford+T circuits: right within the tolerance, and counted before they are built."""

import math

import numpy as np
import pytest
from dense import assert_implements, evolve, outcomes
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator
from qiskit.transpiler import CouplingMap, Target

import qlearn_circuits as ql
from qlearn_circuits import gates
from qlearn_circuits.synthesis.gradient import GradientGate, gradient_state
from qlearn_circuits.synthesis.rotations import approximated, folded, named, t_count

BASIS = ["cx", "h", "s", "sdg", "t", "tdg", "x", "z", "measure"]
CONNECTED = Target.from_configuration(BASIS)


def line(qubits, basis=BASIS):
    return Target.from_configuration(basis, coupling_map=CouplingMap.from_line(qubits, False))


def t_gates(circuit):
    return sum(circuit.count_ops().get(name, 0) for name in ("t", "tdg"))


@given(st.integers(0, 999))
def test_folding_keeps_the_unitary(seed):
    circuit = random_circuit(3, 4, max_operands=3, seed=seed)
    sketch = gates.Sketch.from_circuit(circuit)
    for rewritten in (folded(sketch), named(sketch)):
        assert_implements(rewritten.to_circuit(), Operator(circuit).data)


def test_phases_on_one_parity_are_merged():
    sketch = gates.Sketch(2).cx(0, 1).p(0.3, 1).cx(0, 1).cx(1, 0).x(0).p(0.3 - math.pi / 4, 0)
    assert t_count(folded(sketch)) == (1, {}, 0)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_gradient_is_an_addition_that_leaves_the_register_alone(sign):
    gate = GradientGate(3, sign)
    prepare = gates.Sketch(3).extend(gradient_state(3), range(3, 7))
    circuit = prepare.around(gate.as_addition()).to_circuit()
    angles = (np.arange(8)[:, None] >> np.arange(3) & 1) @ (sign * np.pi / np.array([8, 16, 32]))
    assert_implements(circuit, np.diag(np.exp(1j * angles)))


@pytest.mark.parametrize("error", [1e-2, 1e-6, 1e-11])
@pytest.mark.parametrize("angle", [0.3, -2.0, 5.5, 1e-3, math.pi / 4 + 1e-7])
def test_a_rotation_is_within_its_error(angle, error):
    matrix = evolve(approximated(angle, error).to_circuit(), np.eye(2))
    assert np.linalg.norm(matrix - np.diag([1, np.exp(1j * angle)]), 2) <= error


@pytest.mark.parametrize(
    ("concepts", "method", "target", "cap", "tolerance"),
    [
        (ql.Battleship(32, 3), "amplified", CONNECTED, None, 1e-3),
        (ql.Battleship(32, 6), "exact", line(11), None, 1e-6),
        (ql.Battleship(32, 11), "impatient", CONNECTED, 6, 1e-6),
        (ql.Battleship(16, 3), "patient", line(5, ["cz", "h", "s", "t", "measure"]), None, 1e-2),
        (ql.Battleship(13, 3), "impatient", CONNECTED, 4, 1e-3),
        (ql.Majority(6), "amplified", line(12), None, 0),
    ],
    ids=lambda value: "" if isinstance(value, Target) else str(value),
)
def test_outcomes_are_within_the_tolerance(concepts, method, target, cap, tolerance):
    plan = ql.plan(concepts, method)
    circuit = plan.circuit(concepts.teacher(9))
    compiled = ql.compile_for(circuit, target, max_work_qubits=cap, tolerance=tolerance)
    for item in compiled.data:
        qubits = tuple(compiled.find_bit(qubit).index for qubit in item.qubits)
        assert target.instruction_supported(item.name, qubits)
    assert compiled.num_qubits <= (target.num_qubits or concepts.qubits + (cap or 99))
    moved = outcomes(compiled)[: concepts.size] - plan.distribution(9)[: concepts.size]
    assert np.abs(moved).sum() / 2 <= tolerance + 1e-11


@pytest.mark.parametrize(
    ("concepts", "most"),
    [(ql.Battleship(256, 3), 5500), (ql.Battleship(100, 3), 50_000), (ql.Majority(12), 450)],
    ids=repr,
)
def test_cost_counts_every_t_gate(concepts, most):
    plan, teacher = ql.plan(concepts), concepts.teacher(57)
    counted = ql.cost(plan, teacher).summary()["total_t_gates"]
    assert counted <= most
    for target in (CONNECTED, line(40)):
        built = t_gates(ql.compile_for(plan.circuit(teacher), target))
        assert built == pytest.approx(counted, rel=0.02)


@pytest.mark.parametrize("bits", [2, 3, 4, 5, 6, 7, 8, 11, 16, 33])
def test_majority_needs_no_rotation(bits):
    assert ql.cost(ql.plan(ql.Majority(bits)), tolerance=0).total_t_gates is not None


def test_rotations_cannot_be_exact():
    concepts = ql.Battleship(64, 3)
    plan = ql.plan(concepts)
    assert ql.cost(plan, tolerance=0).total_t_gates is None
    with pytest.raises(ql.LimitError, match="use a larger tolerance"):
        ql.compile_for(plan.circuit(concepts.teacher(1)), CONNECTED, tolerance=0)


def test_a_users_own_rotations_share_the_tolerance():
    circuit = QuantumCircuit(2)
    for step in range(5):
        circuit.ry(0.4 + step, 0)
        circuit.crz(0.1, 0, 1)
    built = Operator(ql.compile_for(circuit, CONNECTED, tolerance=1e-4)).data
    assert np.linalg.norm(built - Operator(circuit).data, 2) <= 1e-4


def test_three_eighths_of_a_turn_is_a_t_gate_and_no_rotation():
    oracle = QuantumCircuit(2)
    oracle.p(3 * math.pi / 4, 0)
    oracle.rz(-3 * math.pi / 4, 0)
    cost = ql.cost(ql.plan(ql.BernsteinVazirani(2)), ql.Teacher(membership=oracle))
    assert (cost.t_gates, cost.rotations) == (2, 0)


def test_toffolis_are_counted():
    """A sign on one state of n qubits takes n − 3 Toffolis each way, around a CCZ in 7 T gates."""
    part = ql.cost(ql.plan(ql.Grover(2**10), "impatient")).parts["membership"]
    assert (part.toffolis, part.t_gates) == (14, 4 * 14 + 7)
