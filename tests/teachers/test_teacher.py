import numpy as np
import pytest
from dense import assert_implements, calls, outcomes, table
from qiskit import QuantumCircuit, qasm2, qasm3, qpy, transpile
from qiskit.circuit import Gate, Parameter
from qiskit.circuit.library import DiagonalGate

import qlearn_circuits as ql
from qlearn_circuits.files.oracle_file import read_oracle
from qlearn_circuits.learners.base import NotApplicable
from qlearn_circuits.learners.registry import METHODS


def oracle(answers, bits, *, bit=False, work=False):
    """A user's oracle, written the plain way: one multi-controlled X for each accepted point."""
    circuit = QuantumCircuit(bits + bit + work)
    if not (bit or work):
        signs = np.where(np.pad(answers, (0, 2**bits - len(answers))), -1.0, 1.0)
        circuit.append(DiagonalGate(signs.tolist()), range(bits))
        return circuit
    for point in np.flatnonzero(answers):
        circuit.mcx(list(range(bits)), circuit.num_qubits - 1, ctrl_state=int(point))
    if work:
        write = circuit.copy()
        circuit.cx(bits + 1, bits) if bit else circuit.z(bits)
        circuit.compose(write, inplace=True)
    return circuit


def black_box(concepts, target, *, bit=False, work=False, equivalence=True):
    answers = {"membership": table(concepts)[target]}
    if equivalence:
        answers["equivalence"] = np.arange(concepts.size) == target
    return ql.Teacher(
        **{
            kind + "_bit" * bit: oracle(row, concepts.qubits, bit=bit, work=work)
            for kind, row in answers.items()
        }
    )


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
    for method in METHODS:
        try:
            plan = ql.plan(concepts, method)
        except NotApplicable:
            continue
        result = ql.learn(plan, teacher, shots=300, seed=1)
        assert (result.guess, result.confirmed) == (target, True), method
        assert abs(result.success_rate - plan.success_probability) < 0.1, method


def test_each_form_is_derived_from_the_other():
    answers = np.array([0, 1, 1, 1, 0, 0, 1, 0], dtype=bool)
    phase = ql.Teacher(membership_bit=oracle(answers, 3, bit=True)).membership
    assert_implements(phase, np.diag(1.0 - 2 * answers))
    flips = np.eye(16)[np.arange(16) ^ np.tile(answers, 2) * 8]
    assert_implements(ql.Teacher(membership=oracle(answers, 3)).membership_bit, flips)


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
        teacher = ql.Teacher(membership=oracle(answers, 5), equivalence=QuantumCircuit(5))
        result = ql.learn(ql.plan(concepts, method), teacher, shots=50, seed=1)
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


def spoiled(change, **form):
    circuit = oracle(table(ql.Battleship(16, 3))[2], 4, **form)
    return change(circuit) or circuit


@pytest.mark.parametrize(
    ("oracles", "cause"),
    [
        ({"membership": spoiled(lambda c: c.reverse_bits())}, "bit order"),
        ({"membership": spoiled(lambda c: setattr(c, "global_phase", np.pi))}, "negated"),
        ({"membership": spoiled(lambda c: setattr(c, "global_phase", 1))}, "global phase of 1"),
        ({"membership": spoiled(lambda c: c.cx(0, 4) and None, work=True)}, "dirty"),
        ({"membership": spoiled(lambda c: None, bit=True)}, "pass it as membership_bit"),
        ({"membership": spoiled(lambda c: c.x(1) and None)}, "changes the query register"),
        ({"membership": spoiled(lambda c: c.t(1) and None)}, "phases other than"),
        ({"membership": oracle(np.arange(16) < 4, 4)}, "differs at 1 of 16"),
        ({"membership_bit": spoiled(lambda c: c.z(4) and None, bit=True)}, "no phase"),
        (
            {"membership": spoiled(lambda c: None), "equivalence": oracle(np.arange(16) == 4, 4)},
            "disagree.*reversed",
        ),
    ],
)
def test_the_check_names_the_likely_cause(oracles, cause):
    with pytest.raises(ValueError, match=cause):
        ql.check_teacher(ql.Battleship(16, 3), ql.Teacher(**oracles))


def test_oracles_that_cannot_be_used():
    measured, open_angle = QuantumCircuit(2), QuantumCircuit(2)
    measured.measure_all()
    open_angle.rz(Parameter("a"), 0)
    for given, cause in ((measured, "remove its 'measure'"), (open_angle, "unbound")):
        with pytest.raises(ValueError, match=cause):
            ql.Teacher(membership=given)
    with pytest.raises(TypeError, match="QuantumCircuit or a Gate"):
        ql.Teacher(membership=lambda x: x)
    with pytest.raises(ValueError, match="needs an oracle"):
        ql.Teacher()
    plan = ql.plan(ql.Majority(4))
    for teacher in (ql.Majority(6).teacher(1), ql.Teacher(membership=QuantumCircuit(3))):
        with pytest.raises(ValueError, match="this class needs 4"):
            plan.circuit(teacher)


def test_oracle_files(tmp_path):
    answers = np.arange(8) % 3 == 0
    circuit, path = oracle(answers, 3, work=True), tmp_path / "oracle"
    for text in (qasm2.dumps(circuit), qasm3.dumps(circuit)):
        path.write_text(text.replace("\n", "\r\n"), encoding="utf-8-sig", newline="")
        assert [ql.Teacher(read_oracle(path)).for_register(3).ask(x) for x in range(8)] == list(
            answers
        )
    with path.open("wb") as file:
        qpy.dump(circuit, file)
    assert read_oracle(path) == circuit
    for content, cause in (
        (b"", "is empty"),
        (b"a,b\n1,0", "cannot read"),
        (b"\xff", "cannot read"),
    ):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=cause):
            read_oracle(path)
