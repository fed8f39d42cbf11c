"""Our gates inside a user's branches and loops."""

import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import BreakLoopOp, ForLoopOp, IfElseOp
from qiskit.transpiler import Target
from qiskit_aer import AerSimulator

import qlearn_circuits as ql
from qlearn_circuits.compiling.control_flow import leaves
from qlearn_circuits.compiling.expansion import Expansion
from qlearn_circuits.compiling.options import CompileOptions
from qlearn_circuits.gates import StructuredGate
from qlearn_circuits.synthesis.cost_models import FewestGates


def dynamic(*basis):
    target = Target.from_configuration([*basis, "measure"], num_qubits=14)
    for name, op in (("if_else", IfElseOp), ("for_loop", ForLoopOp), ("break_loop", BreakLoopOp)):
        target.add_instruction(op, name=name)
    return target


@pytest.mark.parametrize(
    "backend",
    [None, dynamic("cx", "u"), dynamic("cx", "h", "s", "sdg", "t", "tdg", "x", "z")],
    ids=["aer", "cx", "clifford+t"],
)
def test_gates_are_lowered_inside_control_flow(backend):
    concepts = ql.Battleship(32, 3)
    gates = ql.plan(concepts, "exact").circuit(concepts.teacher(21)).data
    circuit = QuantumCircuit(6, 6)
    circuit.x(5)
    circuit.measure(5, 5)
    with circuit.if_test((5, 1)) as otherwise, circuit.for_loop(range(3)):
        for item in gates[:-5]:
            circuit.append(item.operation, range(5))
        circuit.break_loop()
    with otherwise:
        circuit.append(concepts.transform_gate(), range(5))
    circuit.measure(range(5), range(5))

    compiled = ql.compile_for(circuit, backend)
    inside = [item.operation for item, _, _ in leaves(compiled, range(compiled.num_qubits))]
    assert not any(isinstance(op, StructuredGate) for op in inside)
    counts = AerSimulator().run(compiled, shots=4, seed_simulator=1).result().get_counts()
    assert counts == {f"{32 + 21:b}": 4}


def test_a_loops_rounds_share_the_tolerance():
    gate = ql.Battleship(100, 3).transform_gate()
    circuit = QuantumCircuit(gate.num_qubits)
    with circuit.for_loop(range(500)):
        circuit.append(gate, circuit.qubits)
    error = Expansion(circuit, FewestGates(), CompileOptions()).error
    assert error.gates == 500
    assert error.bound <= 1e-6
