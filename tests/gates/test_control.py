"""Controlling any gate of ours is exact, and leaves what it computes and undoes uncontrolled."""

import inspect

import numpy as np
import pytest
from dense import as_circuit, assert_implements, evolve, two_qubit_gates
from scipy.linalg import block_diag
from scipy.stats import unitary_group

import qlearn_circuits as ql
from qlearn_circuits import gates
from qlearn_circuits.gates.adoption import lowering_for
from qlearn_circuits.gates.filters import TableFilterGate
from qlearn_circuits.gates.shift import GroupShiftGate, ShiftGate
from qlearn_circuits.gates.ship import SignWaveGate
from qlearn_circuits.synthesis.cost_models import FewestGates, FewestTGates, Statevector
from qlearn_circuits.theory.optimal.turns import Layer

ANGLES = np.random.default_rng(0).uniform(-3, 3, 8)
UNITARIES = unitary_group.rvs(2, size=2, random_state=0)
EXAMPLES = [
    gates.PointPhaseGate(2, 1, 0.7),
    gates.ParityPhaseGate(3, 5),
    gates.IntervalPhaseGate(3, [2, 5]),
    gates.IntervalPhaseGate(3, [0, 2, 7], gray=True),
    gates.TablePhaseGate(3, ANGLES),
    gates.WeightPhaseGate(ANGLES[:4], 2),
    gates.WeightPhaseGate(ANGLES[:3], 1, control=True),
    gates.UniformGate(3, 5),
    gates.DenseGate(unitary_group.rvs(3, random_state=1)),
    gates.MultiplexerGate(UNITARIES),
    gates.LookupGate(2, [1, 3]),
    gates.SquareWaveGate(3, 3, ANGLES[:3]),
    gates.ShipFilterGate(7, 3, 0.3, [0.0, 0.2, 0.0]),
    gates.ResidueFilterGate(3, ql.Paley(3).query_matrix()),
    gates.RingFourierGate(4),
    gates.RingFourierGate(3),
    gates.FilterGate((4,), lambda j: gates.Sketch.of(gates.TablePhaseGate(2, ANGLES[j]))),
    gates.frequency_turn((4,), [Layer(ANGLES.reshape(4, 2), rotates=True)], 1),
    gates.WeightTurnGate((2, 1), [Layer(ANGLES[:6].reshape(6, 1))], 0),
    gates.PointerTurnGate(ANGLES[:3].reshape(1, 3, 1), []),
    gates.BoxGate("box", gates.Sketch(3, 0.4).h(0).cx(0, 1).toffoli(0, 1, 2).p(0.3, 2)),
    ql.Majority(3).teacher(5).membership,
    TableFilterGate((2, 4), ANGLES),
    SignWaveGate(8, 3, ANGLES[:3]),
    ShiftGate(3, 3),
    GroupShiftGate((4, 2), (3, 1)),
]


def matrix_of(gate):
    size = 2**gate.data_qubits
    return evolve(gate.definition, np.eye(size))[:size]


def test_every_exported_gate_has_an_example():
    exported = (getattr(gates, name) for name in gates.__all__)
    kinds = [kind for kind in exported if inspect.isclass(kind) and kind is not gates.Sketch]
    assert [k for k in kinds if not any(isinstance(gate, k) for gate in EXAMPLES)] == []


@pytest.mark.parametrize("gate", EXAMPLES, ids=lambda gate: gate.name)
def test_inverse_and_control_in_either_order(gate):
    undone = matrix_of(gate).conj().T
    expected = block_diag(np.eye(len(undone)), undone)
    assert_implements(gate.controlled().inverse(), expected)
    assert_implements(gate.inverse().controlled(), expected)
    for model in (FewestGates(), Statevector(), FewestTGates(gradient=True)):
        sketch = lowering_for(model).lower(gate.inverse().controlled(), 3)
        assert_implements(sketch.to_circuit(), expected)


@pytest.mark.parametrize(("controls", "state"), [(1, None), (2, "01"), (3, 6)])
@pytest.mark.parametrize("annotated", [None, True])
@pytest.mark.parametrize("gate", [EXAMPLES[0], EXAMPLES[-6], EXAMPLES[-2]], ids=lambda g: g.name)
def test_control_as_in_qiskit(gate, controls, state, annotated):
    chosen = np.zeros(2**controls)
    chosen[{None: -1, "01": 1, 6: 6}[state]] = 1
    matrix = matrix_of(gate)
    expected = np.kron(matrix, np.diag(chosen)) + np.kron(np.eye(len(matrix)), np.diag(1 - chosen))
    controlled = gate.control(controls, ctrl_state=state, annotated=annotated)
    assert_implements(ql.expand(as_circuit(controlled)), expected)
    if not annotated:
        assert_implements(controlled, expected)


@pytest.mark.parametrize(
    "gate",
    [
        ql.Majority(16).teacher(77).membership,
        ql.Majority(16).teacher(77).equivalence,
        ql.Battleship(4096, 301).teacher(77).membership,
        ql.Battleship(1024, 3).transform_gate(),
        ql.Battleship(1024, 301).transform_gate(),
        ql.Battleship(1000, 3).transform_gate(),
        gates.RingFourierGate(1000),
    ],
    ids=lambda gate: gate.name,
)
def test_a_control_costs_little(gate):
    plain, controlled = (two_qubit_gates(ql.expand(as_circuit(g))) for g in (gate, gate.control()))
    assert plain < controlled < 1.5 * plain


@pytest.mark.parametrize("controls", [1, 2])
def test_a_control_needs_no_further_work_qubit(controls):
    """Plain ``transpile`` has only the gate's own, which are one too few for its best counter."""
    gate = ql.Majority(8).teacher(77).membership
    controlled = gate.control(controls)
    assert controlled.num_qubits == gate.num_qubits + controls
    signs = np.ones((256, 2**controls))
    signs[:, -1] = [-1 if (x ^ 77).bit_count() <= 4 else 1 for x in range(256)]
    assert_implements(controlled, np.diag(signs.ravel()))
    assert two_qubit_gates(controlled.definition) < 2 * controls * two_qubit_gates(gate.definition)
