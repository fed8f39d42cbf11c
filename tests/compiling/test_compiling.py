import numpy as np
import pytest
from dense import outcomes, two_qubit_gates
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import Parameter
from qiskit.circuit.library import QFTGate
from qiskit.transpiler import CouplingMap, Target
from qiskit_aer import AerSimulator

import qlearn_circuits as ql
from qlearn_circuits.compiling.costs import typical_target

BASIS = ["cx", "rz", "sx", "x", "measure"]
CONNECTED = Target.from_configuration(BASIS, num_qubits=160)


def typical(concepts, method="amplified"):
    return ql.plan(concepts, method).circuit(concepts.teacher(typical_target(concepts)))


@pytest.mark.parametrize(
    ("concepts", "most"),
    [
        *zip(
            map(ql.Majority, (4, 6, 8, 10, 12, 16, 32, 64)),
            (19, 41, 303, 381, 459, 735, 2845, 8525),
            strict=True,
        ),
        (ql.Grover(3), 4),
        (ql.Battleship(16, 3), 42),
        (ql.Battleship(64, 3), 345),
        (ql.Battleship(256, 3), 1308),
        (ql.Battleship(1024, 3), 3527),
        (ql.Battleship(4096, 3), 8965),
        (ql.Battleship(1024, 257), 1920),
        (ql.Battleship(4096, 1025), 4698),
        (ql.Battleship(2048, 613), 4104),
        (ql.Battleship(2048, 1023), 2751),
    ],
    ids=str,
)
def test_gate_counts_do_not_grow(concepts, most):
    compiled = ql.compile_for(typical(concepts), CONNECTED, seed=1)
    assert set(compiled.count_ops()) <= set(BASIS)
    assert compiled.count_ops()["cx"] <= most
    if compiled.num_qubits <= 13:
        success = outcomes(compiled)[typical_target(concepts)]
        assert success == pytest.approx(ql.plan(concepts).success_probability, abs=1e-8)


def test_tiny_rotations_survive():
    """Qiskit's default level drops the smallest phases of a wide Fourier transform."""
    concepts = ql.Battleship(2**17, 40001)
    plan = ql.plan(concepts, "impatient")
    compiled = ql.compile_for(typical(concepts, "impatient"), CONNECTED, max_work_qubits=0)
    compiled.remove_final_measurements()
    compiled.save_probabilities()
    chances = AerSimulator().run(compiled).result().data()["probabilities"]
    np.testing.assert_allclose(
        chances**0.5, plan.distribution(typical_target(concepts)) ** 0.5, atol=1e-9
    )


def test_neighbouring_oracle_calls_are_not_merged():
    concepts = ql.Majority(8)
    gate = concepts.teacher(77).membership
    circuit = QuantumCircuit(gate.num_qubits)
    circuit.append(gate, circuit.qubits)
    once = two_qubit_gates(ql.compile_for(circuit, CONNECTED))
    circuit.append(gate, circuit.qubits)
    assert two_qubit_gates(ql.compile_for(circuit, CONNECTED)) >= 2 * once - 2


@pytest.mark.parametrize("concepts", [ql.Majority(8), ql.Battleship(128, 37)], ids=repr)
def test_the_cap_on_work_qubits(concepts):
    counts = []
    for cap in (0, 1, 3):
        compiled = ql.compile_for(typical(concepts), CONNECTED, max_work_qubits=cap)
        assert compiled.num_qubits <= concepts.qubits + cap
        success = outcomes(compiled)[typical_target(concepts)]
        assert success == pytest.approx(ql.plan(concepts).success_probability)
        counts.append(two_qubit_gates(compiled))
    assert counts[0] > counts[1] >= counts[2]


def test_a_device_too_small():
    with pytest.raises(ValueError, match="needs at least 8 qubits and the device has 5"):
        ql.compile_for(typical(ql.Majority(8)), Target.from_configuration(BASIS, num_qubits=5))
    with pytest.raises(ValueError, match="work qubits"):
        ql.compile_for(typical(ql.Majority(32)), CONNECTED, max_work_qubits=2)


def test_our_gates_among_a_users_own():
    gate, angle = ql.Majority(7).teacher(9).membership_bit, Parameter("angle")
    circuit = QuantumCircuit(gate.num_qubits + 1, 4)
    circuit.ry(angle, range(3, 11))
    circuit.append(gate, [*range(3, 11), 0, 1, 2, 11][: gate.num_qubits])
    circuit.append(QFTGate(4), [10, 3, 4, 5])
    circuit.mcx([3, 4, 5, 6], 10, ctrl_state=5)
    circuit.measure([10, 3, 4, 5], range(4))
    expected = outcomes(circuit.assign_parameters([0.8]))
    for backend in (CONNECTED, AerSimulator()):
        compiled = ql.compile_for(circuit, backend).assign_parameters([0.8])
        np.testing.assert_allclose(outcomes(compiled), expected, atol=1e-8)


def test_plain_transpile_stays_polynomial():
    wide = transpile(typical(ql.Majority(64), "impatient"), basis_gates=BASIS)
    long = transpile(typical(ql.Battleship(2**16, 3), "impatient"), basis_gates=BASIS)
    assert two_qubit_gates(wide) < 1100
    assert two_qubit_gates(long) < 2000


def test_a_circuit_for_a_matrix_product_state_runs_as_it_is():
    simulator = AerSimulator(method="matrix_product_state")
    compiled = ql.compile_for(typical(ql.Majority(24)), simulator)
    counts = simulator.run(compiled, shots=20, seed_simulator=1).result().get_counts()
    assert int(counts.most_frequent(), 2) == typical_target(ql.Majority(24))


def assert_cost_is_the_circuits(plan, teacher, **cap):
    cost, built = ql.cost(plan, teacher, **cap), ql.expand(plan.circuit(teacher), **cap)
    names = built.count_ops()
    assert (cost.qubits, cost.depth) == (built.num_qubits, built.depth())
    assert cost.two_qubit_gates == two_qubit_gates(built) == built.num_nonlocal_gates()
    assert cost.t_gates == names.get("t", 0) + names.get("tdg", 0) >= 4 * cost.toffolis
    assert cost.rotations == sum(bool(item.params) for item in built.data)
    assert cost.two_qubit_gates == sum(part.two_qubit_gates for part in cost.parts.values())
    assert cost.parts["membership"].calls == plan.membership_queries


@pytest.mark.parametrize("method", ["impatient", "amplified", "exact", "fixed-point", "patient"])
@pytest.mark.parametrize(
    "concepts", [ql.Majority(13), ql.Battleship(256, 5), ql.Grover(11)], ids=repr
)
def test_costs_equal_the_built_circuits(concepts, method):
    assert_cost_is_the_circuits(ql.plan(concepts, method), concepts.teacher(9))


@given(st.integers(2, 9), st.integers(0, 12), st.sampled_from([None, 0, 2]), st.data())
def test_costs_of_any_ship(bits, iterations, cap, data):
    concepts = ql.Battleship(2**bits, data.draw(st.integers(1, 2**bits - 1)))
    teacher = concepts.teacher(data.draw(st.integers(0, 2**bits - 1)))
    assert_cost_is_the_circuits(
        ql.plan(concepts, iterations=iterations), teacher, max_work_qubits=cap
    )


def test_costs_of_what_cannot_be_built():
    plan = ql.plan(ql.Grover(2**60))
    assert ql.cost(plan).two_qubit_gates == (6 * plan.iterations + 2) * (6 * 60 - 12)


def test_the_majority_oracle_is_within_12n():
    for bits in range(1, 64):
        cost = ql.cost(ql.plan(ql.Majority(bits), "impatient"))
        assert cost.parts["membership"].two_qubit_gates <= 12 * bits


@settings(max_examples=8)
@given(st.integers(5, 9), st.booleans(), st.data())
def test_any_ship_is_learned_with_certainty_on_any_device(bits, sparse, data):
    size = 2**bits
    near_round = st.builds(lambda k, r: k * size // 16 + r, st.integers(1, 15), st.integers(-1, 1))
    concepts = ql.Battleship(size, data.draw(st.integers(2, size - 2) | near_round))
    target = data.draw(st.integers(0, size - 1))
    line = CouplingMap.from_line(bits + 4) if sparse else None
    device = Target.from_configuration(BASIS, num_qubits=bits + 4, coupling_map=line)
    circuit = ql.plan(concepts, "exact").circuit(concepts.teacher(target), barriers=bits % 2)
    counts = AerSimulator().run(ql.compile_for(circuit, device), shots=2000).result().get_counts()
    assert counts.int_outcomes() == {target: 2000}
