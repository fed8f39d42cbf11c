import contextlib
import functools
import re

import numpy as np
import pytest
from dense import assert_implements, calls, outcomes, table
from hypothesis import given
from hypothesis import strategies as st
from oracles import black_box, oracle
from qiskit import QuantumCircuit, qasm2, qasm3, transpile
from qiskit.circuit import Gate, Parameter
from qiskit.circuit.library import BitFlipOracleGate, CCZGate, PhaseOracleGate
from qiskit.quantum_info import Clifford, Operator, Pauli
from qiskit.transpiler import CouplingMap

import qlearn_circuits as ql
from qlearn_circuits.learners.base import NotApplicable
from qlearn_circuits.learners.registry import METHODS


@pytest.mark.parametrize("work", [False, True])
@pytest.mark.parametrize("bit", [False, True])
@pytest.mark.parametrize(
    "concepts",
    [ql.Majority(5), ql.Battleship(16, 8), ql.Battleship(6, 2), ql.Grover(2)],
    ids=repr,
)
def test_every_method_works_with_every_form(concepts, bit, work):
    target = concepts.size * 5 // 8
    teacher = black_box(concepts, target, bit=bit, work=work)
    assert ql.check_teacher(concepts, teacher) == target
    for plan in plans(concepts):
        result = ql.learn(plan, teacher, shots=300, seed=1)
        assert (result.guess, result.confirmed) == (target, True), plan.method
        assert abs(result.success_rate - plan.success_probability) < 0.1, plan.method


def test_each_form_is_derived_from_the_other():
    answers = np.array([0, 1, 1, 1, 0, 0, 1, 0], dtype=bool)
    phase = ql.Teacher(membership_bit=oracle(answers, 3, bit=True)).membership
    assert_implements(phase, np.diag(1.0 - 2 * answers))
    flips = np.eye(16)[np.arange(16) ^ np.tile(answers, 2) * 8]
    assert_implements(ql.Teacher(oracle(answers, 3), exact_phase=True).membership_bit, flips)


def test_a_missing_oracle_is_named_with_a_method_that_needs_none():
    concepts = ql.Battleship(64, 3)
    teacher = black_box(concepts, 37, equivalence=False)
    with pytest.raises(ValueError, match=r"needs the equivalence oracle.*'membership-only'"):
        ql.learn(ql.plan(concepts), teacher)
    plan = ql.plan(concepts, "membership-only")
    assert calls(plan.circuit(teacher))["membership"] == plan.membership_queries == 6
    result = ql.learn(plan, teacher, seed=1)
    assert (result.guess, result.confirmed, result.confirmation_queries) == (37, None, 0)
    with pytest.raises(ValueError, match=r"needs the membership oracle.*'equivalence-only'"):
        ql.learn(plan, ql.Teacher(equivalence=concepts.teacher(1).equivalence))


@pytest.mark.parametrize("shots", [1, 3, 1000])
def test_a_tie_is_never_the_answer(shots):
    for concepts in (ql.Majority(3), ql.TruthTable([[0, 0, 1], [1, 1, 0]])):
        teacher = black_box(concepts, 1, equivalence=False)
        result = ql.learn(ql.plan(concepts, "impatient"), teacher, shots=shots, seed=2)
        assert (result.guess, result.confirmed) == (None, None)


@pytest.mark.parametrize("method", ["amplified", "exact", "patient", "bisect", "classical"])
def test_a_teacher_outside_the_class_is_never_confirmed(method):
    concepts = ql.Battleship(32, 5)
    for answers in (np.arange(32) % 3 == 0, np.zeros(32, dtype=bool)):
        teacher = ql.Teacher(
            membership=oracle(answers, 5), equivalence=QuantumCircuit(5), exact_phase=True
        )
        with pytest.raises(ValueError, match="not one of Battleship"):
            ql.learn(ql.plan(concepts, method), teacher)
        result = ql.learn(ql.plan(concepts, method), teacher, shots=50, seed=1, check=False)
        assert (result.guess, result.confirmed) == (None, False)


@pytest.mark.parametrize("phase", [np.pi, 0.9])
def test_confirmation_survives_a_lost_global_phase(phase):
    equivalence = oracle(np.arange(8) == 5, 3)
    equivalence.global_phase = phase
    teacher = ql.Teacher(equivalence=equivalence)
    assert [label for label in range(8) if teacher.ask_equivalence(label)] == [5]


def test_a_users_gate_may_share_a_name_with_qiskits():
    concepts = ql.Grover(4)
    gate = Gate("swap", 2, [])
    gate.definition = oracle(np.arange(4) == 1, 2)
    result = ql.learn(ql.plan(concepts), ql.Teacher(membership=gate), shots=20)
    assert result.counts == {1: 20}
    circuit = ql.plan(concepts).circuit(ql.Teacher(membership=gate))
    assert outcomes(transpile(circuit, basis_gates=["cx", "u", "swap"]))[1] == pytest.approx(1)


@pytest.mark.parametrize("bit", [False, True])
def test_a_users_own_gate_can_be_counted_in_the_circuit(bit):
    concepts = ql.Battleship(64, 3)
    mine = oracle(table(concepts)[37], 6, bit=bit).to_gate()
    mine.name = "mine"
    teacher = ql.Teacher(
        equivalence=concepts.teacher(37).equivalence, **{"membership" + "_bit" * bit: mine}
    )
    plan = ql.plan(concepts)
    circuit = plan.circuit(teacher)
    assert circuit.decompose().count_ops()["mine"] == plan.membership_queries
    exported = qasm3.loads(qasm3.dumps(circuit))
    assert outcomes(exported)[37] == pytest.approx(plan.success_probability)


def test_wide_black_boxes():
    parity = QuantumCircuit(201)
    parity.cx(range(0, 200, 3), 200)
    result = ql.learn(ql.plan(ql.BernsteinVazirani(200)), ql.Teacher(membership_bit=parity))
    assert result.guess == sum(1 << bit for bit in range(0, 200, 3))

    concepts = ql.Majority(24)
    wrapped = {}
    for kind in ("membership", "equivalence"):
        gate = getattr(concepts.teacher(0xABCDEF), kind)
        circuit = QuantumCircuit(gate.num_qubits)
        circuit.append(gate, circuit.qubits)
        wrapped[kind] = circuit.to_gate()
    result = ql.learn(ql.plan(concepts), ql.Teacher(**wrapped), seed=1)
    assert (result.guess, result.confirmed) == (0xABCDEF, True)


def test_oracles_that_cannot_be_used():
    measured, open_angle = QuantumCircuit(2), QuantumCircuit(2)
    measured.measure_all()
    open_angle.rz(Parameter("a"), 0)
    for circuit, cause in ((measured, "holds a 'measure'.*whole program"), (open_angle, "unbound")):
        with pytest.raises(ValueError, match=cause):
            ql.Teacher(membership=circuit)
    with pytest.raises(TypeError, match="QuantumCircuit or a Gate"):
        ql.Teacher(membership=5)
    with pytest.raises(ValueError, match="needs an oracle"):
        ql.Teacher()
    plan = ql.plan(ql.Majority(4))
    for teacher in (ql.Majority(6).teacher(1), ql.Teacher(membership=QuantumCircuit(3))):
        with pytest.raises(ValueError, match="this class needs 4"):
            plan.circuit(teacher)


@pytest.mark.parametrize("phase", [0, np.pi, 0.9])
@pytest.mark.parametrize("equivalence", [False, True])
@pytest.mark.parametrize(
    "concepts",
    [
        ql.Majority(3),
        ql.Battleship(8, 4),
        ql.Grover(2),
        ql.TruthTable([[0, 0, 0, 1], [0, 0, 1, 1]]),
    ],
    ids=repr,
)
def test_no_answer_depends_on_a_phase_that_nobody_vouched_for(concepts, equivalence, phase):
    for target in (0, 1):
        circuits = [oracle(table(concepts)[target], concepts.qubits)]
        if equivalence:
            circuits.append(oracle(np.arange(concepts.size) == target, concepts.qubits))
        for circuit in circuits:
            circuit.global_phase = phase
        for plan in plans(concepts):
            guess, refusal = None, "no refusal"
            try:
                guess = ql.learn(plan, ql.Teacher(*circuits), shots=100, seed=1).guess
            except ValueError as error:
                refusal = str(error)
            assert guess in (target, None), plan.method
            assert re.search("no refusal|needs the equiv|global phase.*_bit.*exact_phase", refusal)


@functools.cache
def plans(concepts):
    found = []
    for method in METHODS:
        with contextlib.suppress(NotApplicable):
            found.append(ql.plan(concepts, method))
    return found


def test_two_concepts_are_confirmed_by_the_labels_beyond_them():
    concepts = ql.TruthTable([[0, 0, 0, 1], [0, 0, 1, 1]])
    marks = qasm3.loads(qasm3.dumps(transpile(oracle([1, 0], 2), basis_gates=["cx", "u"])))
    teacher = ql.Teacher(concepts.teacher(0).membership, marks)
    result = ql.learn(ql.plan(concepts), teacher, seed=1)
    assert (result.guess, result.confirmed) == (0, True)


def test_a_gate_taken_from_a_teacher_is_no_more_exact_than_its_circuit():
    teacher = ql.Teacher(ql.Teacher(oracle([0, 1, 0, 0], 2)).membership)
    with pytest.raises(ValueError, match="global phase"):
        teacher.ask_membership(1)


NAMES = "barrier query meas work response measure reset gate if_else box delay q U pi x"


@pytest.mark.parametrize("name", [*NAMES.split(), "my gate; x", "membership", "unitary"])
def test_a_gate_may_have_any_name(name):
    gate = Gate(name, 3, [])
    gate.definition = oracle([0, 0, 1, 0], 2, bit=True)
    teacher, plan = ql.Teacher(membership_bit=gate), ql.plan(ql.Grover(4))
    assert ql.learn(plan, teacher, shots=5).counts == {2: 5}
    assert outcomes(qasm3.loads(qasm3.dumps(plan.circuit(teacher))))[2] == pytest.approx(1)


@given(st.lists(st.booleans(), min_size=2, max_size=16))
def test_predicates_and_expressions_give_exact_gates(accepted):
    bits = (len(accepted) - 1).bit_length()
    answers = np.pad(accepted, (0, 2**bits - len(accepted)))
    products = [
        " & ".join(f"x{i}" if point >> i & 1 else f"~x{i}" for i in reversed(range(bits)))
        for point in np.flatnonzero(answers)
    ]
    flips = np.eye(2 * len(answers))[np.arange(2 * len(answers)) ^ np.tile(answers, 2) * 2**bits]
    for source in (answers.__getitem__, " | ".join(products) or "x0 & ~x0"):
        teacher = ql.Teacher(source, qubits=bits)
        assert_implements(teacher.membership, np.diag(1.0 - 2 * answers))
        assert_implements(teacher.membership_bit, flips)


def test_functions_as_people_write_them():
    ships = ql.Battleship(10, 3)
    row = [0, 0, 0, 0, 0, 0, 1, 1, 1, 0]  # has no entry for the register's spare states
    teacher = ql.Teacher(row.__getitem__, lambda label: label == 7)
    assert ql.learn(ql.plan(ships, "classical"), teacher).guess == 7
    for source in ("a & ~b & c", "x2 and x0 AND NOT x1", PhaseOracleGate("p & ~q & r")):
        assert ql.check_teacher(ql.Grover(8), ql.Teacher(source)) == 5
    assert ql.check_teacher(ql.Grover(4), ql.Teacher(membership_bit=BitFlipOracleGate("~a&b"))) == 2
    parity = ql.Teacher(" ^ ".join(f"x{i}" for i in range(0, 30, 3)))
    assert ql.cost(ql.plan(ql.BernsteinVazirani(30)), parity).two_qubit_gates == 0
    for source, cause in (
        (lambda x: x % 3, "only 0 and 1"),
        (lambda x: None, "only 0 and 1"),
        (lambda x: [0, 1], r"gave \[0, 1\] at the point 0"),
        (lambda bits: bits[0], "called with the point 0, as one int"),
        (CCZGate, "give an instance"),
        ("not x0 & x1 & x2", "mixes words with symbols"),
        ("x0 + x1", "no Boolean expression"),
        ("x1 & x2 & x3", "x0 to x2"),
        ("b & a & c", "x0 to x2"),
    ):
        with pytest.raises((ValueError, TypeError), match=cause):
            ql.check_teacher(ql.Grover(8), ql.Teacher(source))


@pytest.mark.parametrize("seed", range(4))
def test_a_transpiled_circuit_keeps_its_meaning(seed):
    concepts = ql.Battleship(8, 3)
    device = {"coupling_map": CouplingMap.from_line(9), "basis_gates": ["cz", "rz", "sx", "x"]}
    placed = transpile(
        oracle(table(concepts)[3], 3, bit=True),
        **device,
        initial_layout=np.random.default_rng(seed).permutation(6)[:4].tolist(),
        seed_transpiler=seed,
    )
    placed.delay(10, 0)
    result = ql.learn(ql.plan(concepts, "patient"), ql.Teacher(membership_bit=placed), seed=1)
    assert result.guess == 3


def test_a_wide_diagonal_confirms_without_its_gates_being_built():
    concepts = ql.BernsteinVazirani(16)
    marks = oracle(np.arange(2**16) == 777, 16)
    result = ql.learn(ql.plan(concepts), ql.Teacher(concepts.teacher(777).membership, marks))
    assert (result.guess, result.confirmed, result.confirmation_queries) == (777, True, 2)


def test_operators_and_instructions_are_oracles():
    parities = ql.BernsteinVazirani(3)
    signs = Pauli("ZZI")
    for source in (signs, Operator(signs), Clifford(signs.to_instruction())):
        assert ql.check_teacher(parities, ql.Teacher(source)) == 0b110
    assert ql.check_teacher(parities, ql.Teacher(QuantumCircuit(3, 3).to_instruction())) == 0
    with_variable = QuantumCircuit(3)
    with_variable.add_var("flag", True)
    with pytest.raises(ValueError, match="classical variables"):
        ql.Teacher(with_variable)


def test_a_layout_that_openqasm_lost_is_named():
    circuit = oracle(np.arange(4) == 3, 2, bit=True)
    line = {"coupling_map": CouplingMap.from_line(3), "basis_gates": ["cx", "u"]}
    placed = transpile(circuit, **line, initial_layout=[2, 0, 1], seed_transpiler=0)
    teacher = ql.Teacher(membership_bit=qasm2.loads(qasm2.dumps(placed).replace("u(", "u3(")))
    with pytest.raises(ValueError, match="save it as QPY"):
        ql.check_teacher(ql.Grover(4), teacher)
