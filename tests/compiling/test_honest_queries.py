"""Nothing outside an oracle call may depend on the secret: compile for several, and compare."""

import functools

import numpy as np
import pytest
from dense import outcomes, two_qubit_gates
from qiskit import QuantumCircuit
from qiskit.circuit import IfElseOp
from qiskit.quantum_info import Operator
from qiskit.transpiler import CouplingMap, Target

import qlearn_circuits as ql
from qlearn_circuits.compiling import devices

model = functools.cache(ql.backend_named)
CONNECTED = Target.from_configuration(["cx", "u", "measure"])


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr(devices, "_EFFORT", 1200)


def line(qubits):
    names = ["cz", "sx", "x", "rz", "measure"]
    return Target.from_configuration(names, coupling_map=CouplingMap.from_line(qubits))


def afresh(circuit, device, **options):
    devices._remembered_search.cache_clear()
    return ql.compile_for(circuit, device, **options)


def stretches(circuit):
    """The gates between the user's barriers, by qubit. Every second stretch is an oracle call."""
    found = [{}]
    for item in circuit.data:
        on = [circuit.find_bit(qubit).index for qubit in item.qubits]
        if item.name == "barrier":
            found.append({})
            continue
        for qubit in on:
            found[-1].setdefault(qubit, []).append((item.name, on, item.params))
    return found


def own_teacher(secret):
    """A user's circuit with the secret in the middle of its gates, and not at their edges."""
    oracle = QuantumCircuit(3)
    for qubit in range(3):
        oracle.cx(qubit, (qubit + 1) % 3)
        oracle.p(np.pi * (secret >> qubit & 1), (qubit + 1) % 3)
        oracle.cx(qubit, (qubit + 1) % 3)
        oracle.cz(qubit, (qubit + 1) % 3)
    return ql.Teacher(oracle)


@pytest.mark.parametrize(
    ("concepts", "method", "teachers"),
    [
        (ql.Majority(4), "exact", [ql.Majority(4).teacher(a) for a in (0, 9)]),
        (ql.Majority(6), "impatient", [ql.Majority(6).teacher(a) for a in (63, 22)]),
        (ql.Grover(8), "fixed-point", [ql.Grover(8).teacher(a) for a in (7, 2)]),
    ],
)
def test_only_the_calls_differ_between_secrets(concepts, method, teachers):
    plan, device = ql.plan(concepts, method), model("fake_kingston")
    first, second = (afresh(plan.circuit(each, barriers=True), device) for each in teachers)
    assert first.layout == second.layout
    assert len(stretches(first)) == 2 * plan.queries + 1
    assert stretches(first)[::2] == stretches(second)[::2]
    assert stretches(first)[1] != stretches(second)[1]


def test_a_users_oracles_of_one_shape_share_a_layout():
    plan, device = ql.plan(ql.BernsteinVazirani(3)), model("fake_kingston")
    circuits = [plan.circuit(own_teacher(secret)) for secret in (1, 6)]
    first, second = (afresh(circuit, device) for circuit in circuits)
    assert first.layout == second.layout
    for compiled, circuit in zip((first, second), circuits, strict=True):
        np.testing.assert_allclose(outcomes(compiled), outcomes(circuit), atol=1e-9)


@pytest.mark.parametrize("device", [CONNECTED, line(4)], ids=["connected", "line"])
def test_without_barriers_the_secret_still_stays_in_the_call(device):
    """Merged with the oracle's X gates, the first gate on a qubit would spell the secret."""
    concepts = ql.Majority(4)
    plan = ql.plan(concepts, "impatient")
    layers = []
    for secret in (0, 15):
        wires = stretches(ql.compile_for(plan.circuit(concepts.teacher(secret)), device))[0]
        size = 1 if device is CONNECTED else 3  # gates in a Hadamard gate
        layers.append({qubit: gates[:size] for qubit, gates in wires.items()})
    assert layers[0] == layers[1]


def test_a_further_secret_is_bound_without_a_search(monkeypatch):
    concepts, device = ql.Majority(6), model("fake_kingston")
    plan = ql.plan(concepts, "impatient")
    alone = afresh(plan.circuit(concepts.teacher(5)), device)
    afresh(plan.circuit(concepts.teacher(40)), device)
    monkeypatch.setattr(devices, "Try", None)
    bound = ql.compile_for(plan.circuit(concepts.teacher(5)), device)
    assert bound == alone
    np.testing.assert_allclose(outcomes(bound), plan.distribution(5), atol=1e-9)


@pytest.mark.parametrize("secret", [0, 6, 13])
def test_a_bound_circuit_keeps_its_global_phase(secret):
    oracle = ql.Majority(4).teacher(secret).membership
    circuit = QuantumCircuit(4, global_phase=0.3)
    circuit.h(0)
    circuit.append(oracle, range(4))
    circuit.t(2)
    compiled = Operator.from_circuit(ql.compile_for(circuit, line(4)))
    np.testing.assert_allclose(compiled.data, Operator(circuit).data, atol=1e-9)


@pytest.mark.parametrize("device", [CONNECTED, line(7)], ids=["connected", "line"])
@pytest.mark.parametrize("own", [False, True])
def test_an_oracle_without_entangling_gates_is_queried_in_bit_form(device, own):
    concepts, secret = ql.BernsteinVazirani(6), 0b101101
    oracle = QuantumCircuit(6)
    oracle.rz(np.pi, [0, 2, 3, 5])
    oracle.cx([0, 0], [1, 1])
    circuit = ql.plan(concepts).circuit(ql.Teacher(oracle) if own else concepts.teacher(secret))
    compiled = ql.compile_for(circuit, device)
    assert two_qubit_gates(compiled) >= secret.bit_count()
    assert outcomes(compiled)[secret] == pytest.approx(1)
    assert two_qubit_gates(ql.compile_for(circuit, device, honest_queries=False)) == 0


@pytest.mark.parametrize(("qubits", "work"), [(5, None), (6, 0)])
def test_no_room_for_the_response_qubit_is_refused(qubits, work):
    concepts = ql.BernsteinVazirani(5)
    with pytest.raises(ql.LimitError, match="honest_queries=False"):
        ql.compile_for(
            ql.plan(concepts).circuit(concepts.teacher(9)), line(qubits), max_work_qubits=work
        )


@pytest.mark.parametrize("honest", [True, False])
@pytest.mark.parametrize("device", [CONNECTED, line(5)], ids=["connected", "line"])
def test_two_calls_do_not_merge(device, honest):
    membership = ql.Battleship(16, 3).teacher(5).membership
    circuit = QuantumCircuit(membership.num_qubits)
    for _ in range(2):
        circuit.append(membership, circuit.qubits)
    compiled = ql.compile_for(circuit, device, honest_queries=honest)
    assert two_qubit_gates(compiled) >= two_qubit_gates(ql.expand(circuit))
    assert "barrier" not in compiled.count_ops()


def test_two_calls_in_a_branch_do_not_merge():
    membership = ql.Battleship(16, 3).teacher(5).membership
    circuit = QuantumCircuit(4, 1)
    circuit.measure(0, 0)
    with circuit.if_test((0, 0)):
        for _ in range(2):
            circuit.append(membership, circuit.qubits)
    device = line(5)
    device.add_instruction(IfElseOp, name="if_else")
    (branch,) = (item for item in ql.compile_for(circuit, device).data if item.is_control_flow())
    assert two_qubit_gates(branch.operation.blocks[0]) >= 20
