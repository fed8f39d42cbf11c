import numpy as np
import pytest
from dense import table
from oracles import oracle
from qiskit import QuantumCircuit, transpile
from qiskit.circuit.library import QFTGate

import qlearn_circuits as ql

SHIPS = ql.Battleship(16, 3)


def spoiled(change, **form):
    circuit = oracle(table(SHIPS)[2], 4, **form)
    changed = change(circuit)
    return changed if isinstance(changed, QuantumCircuit) else circuit


def moved(circuit, places):
    return QuantumCircuit(circuit.num_qubits).compose(circuit, places)


def phased(phase):
    return spoiled(lambda circuit: setattr(circuit, "global_phase", phase))


@pytest.mark.parametrize(
    ("oracles", "cause"),
    [
        ({"membership": spoiled(lambda c: c.reverse_bits())}, "bit order"),
        ({"membership": phased(np.pi), "exact_phase": True}, "negated"),
        ({"membership": phased(1), "exact_phase": True}, "global phase of 1"),
        ({"membership_bit": spoiled(lambda c: c.x(4), bit=True)}, "negated"),
        ({"membership": spoiled(lambda c: c.cx(0, 4), work=True)}, "dirty"),
        ({"membership_bit": spoiled(lambda c: c.cx(0, 5), bit=True, work=True)}, "dirty"),
        ({"membership": spoiled(lambda c: None, bit=True)}, "pass it as membership_bit"),
        ({"membership_bit": spoiled(lambda c: None)}, "pass it as membership$"),
        ({"membership": spoiled(lambda c: c.x(1))}, "changes the query register"),
        ({"membership": spoiled(lambda c: c.h(range(4)))}, "whole program"),
        ({"membership": spoiled(lambda c: c.t(1))}, "phases other than"),
        ({"membership": spoiled(lambda c: c.rx(0.01, 1))}, "superposition"),
        ({"membership": oracle(np.arange(16) < 4, 4)}, "differs at 1 of 16"),
        ({"membership_bit": spoiled(lambda c: c.z(4), bit=True)}, "no phase"),
        ({"membership_bit": spoiled(lambda c: moved(c, [1, 2, 3, 4, 0]), bit=True)}, "response=0"),
        ({"equivalence": oracle(np.arange(16) < 2, 4)}, "marks 0, 1"),
        ({"equivalence": QuantumCircuit(4)}, "marks none"),
        ({"equivalence_bit": oracle(np.arange(16) != 2, 4, bit=True)}, "negated"),
        (
            {"membership": spoiled(lambda c: None), "equivalence": oracle(np.arange(16) == 4, 4)},
            "disagree.*reversed",
        ),
    ],
)
def test_the_check_names_the_likely_cause_before_any_run(oracles, cause):
    teacher, plan = ql.Teacher(**oracles), ql.plan(SHIPS, "impatient")
    for call in (
        lambda: ql.check_teacher(SHIPS, teacher),
        lambda: ql.learn(plan, teacher),
        lambda: ql.predict(plan, teacher, "fake_manila"),
        lambda: ql.submit(plan, teacher, "fake_manila"),
    ):
        with pytest.raises(ValueError, match=cause):
            call()


@pytest.mark.parametrize(
    ("places", "response"),
    [([1, 2, 3, 4, 0, 5], "first"), ([0, 1, 2, 3, 5, 4], "last"), ([0, 1, 3, 4, 2, 5], 2)],
)
def test_a_response_qubit_can_be_named(places, response):
    circuit = moved(oracle(table(SHIPS)[2], 4, bit=True, work=True), places)
    with pytest.raises(ValueError, match=f"response={places[4]}"):
        ql.check_teacher(SHIPS, ql.Teacher(membership_bit=circuit))
    teacher = ql.Teacher(membership_bit=circuit, response=response)
    assert ql.learn(ql.plan(SHIPS, "patient"), teacher, seed=1).guess == 2


@pytest.mark.parametrize("bit", [False, True])
def test_global_phases_and_rounded_angles_do_no_harm(bit):
    exact = transpile(oracle(table(SHIPS)[9], 4, bit=bit), basis_gates=["cz", "rz", "sx"])
    rounded = QuantumCircuit(exact.num_qubits, global_phase=0.7)
    for item in exact.data:
        op = item.operation
        rounded.append(op.base_class(*(round(angle, 5) for angle in op.params)), item.qubits)
    teacher = ql.Teacher(membership_bit=rounded) if bit else ql.Teacher(rounded)
    assert ql.check_teacher(SHIPS, teacher) == 9
    assert ql.learn(ql.plan(SHIPS, "classical" if bit else "patient"), teacher, seed=1).guess == 9


def test_complements_differ_only_by_the_phase():
    concepts, circuit = ql.Majority(3), oracle(table(ql.Majority(3))[2], 3)
    with pytest.raises(ValueError, match="0b010, 0b101, which only a global phase"):
        ql.check_teacher(concepts, ql.Teacher(circuit))
    assert ql.check_teacher(concepts, ql.Teacher(circuit, exact_phase=True)) == 2
    assert ql.check_teacher(concepts, ql.Teacher(circuit, oracle(np.arange(8) == 2, 3))) == 2


def opened(gate):
    circuit = QuantumCircuit(gate.num_qubits)
    circuit.append(gate, circuit.qubits)
    return ql.expand(circuit)


@pytest.mark.parametrize(
    "concepts",
    [
        ql.Majority(30),
        ql.BernsteinVazirani(300),
        ql.Battleship(2**40, 2**35 + 1),
        ql.HiddenShift(np.random.default_rng(1).random((20, 15)) < 0.5),
        ql.BitStrings(40),
    ],
    ids=repr,
)
def test_the_concept_is_found_at_any_width(concepts):
    target = concepts.size * 618 // 1000
    gate = concepts.teacher(target).membership_bit
    circuit = opened(gate)
    assert ql.check_teacher(concepts, ql.Teacher(membership_bit=circuit)) == target
    circuit.ccx(0, 1, concepts.qubits)
    if not isinstance(concepts, ql.BitStrings):  # which has a concept for every function
        with pytest.raises(ValueError, match="not one of"):
            ql.check_teacher(concepts, ql.Teacher(membership_bit=circuit))


def test_a_wide_equivalence_oracle_that_lost_a_control():
    concepts, marks = ql.Majority(40), QuantumCircuit(41)
    marks.mcx(list(range(39)), 40, ctrl_state=5)
    teacher = ql.Teacher(concepts.teacher(5).membership, equivalence_bit=marks)
    with pytest.raises(ValueError, match="exactly one label"):
        ql.check_teacher(concepts, teacher)


def test_a_wide_whole_program():
    program = QuantumCircuit(41)
    program.x(40)
    program.h(range(41))
    program.cx(range(0, 40, 2), 40)
    program.h(range(40))
    with pytest.raises(ValueError, match="whole program"):
        ql.learn(ql.plan(ql.BernsteinVazirani(40)), ql.Teacher(membership_bit=program))


@pytest.mark.parametrize("stray", [False, True])
def test_an_oracle_that_works_in_the_fourier_basis(stray):
    bits, add = 13, QuantumCircuit(14)
    add.append(QFTGate(bits), range(bits))
    for qubit in range(bits):
        add.p(-2 * np.pi * 1000 * 2**qubit / 2**bits, qubit)
    add.append(QFTGate(bits).inverse(), range(bits))
    circuit = add.copy()
    circuit.mcx(list(range(2, bits)), bits, ctrl_state=0)
    circuit.compose(add.inverse(), inplace=True)
    concepts = ql.Battleship(2**bits, 4)
    if not stray:
        assert ql.check_teacher(concepts, ql.Teacher(membership_bit=circuit)) == 1001
        return
    circuit.mcx(list(range(1, bits)), 0, ctrl_state=1234)  # wrong at two points of 8,192
    with pytest.raises(ValueError, match="changes the query register"):
        ql.check_teacher(concepts, ql.Teacher(membership_bit=circuit))


def test_a_built_in_teacher_of_another_class():
    with pytest.raises(ValueError, match="not one of Battleship"):
        ql.learn(ql.plan(SHIPS), ql.Majority(4).teacher(3))


def test_an_equivalence_oracle_must_not_mark_a_spare_state_that_a_transform_uses():
    concepts = ql.TruthTable([[0, 0, 1], [0, 1, 1], [1, 1, 1]])
    with pytest.raises(ValueError, match="marks 1, 3"):
        ql.check_teacher(concepts, ql.Teacher(equivalence="x0"))
    assert ql.check_teacher(concepts, ql.Teacher(equivalence=[False, True, False].__getitem__)) == 1
    assert ql.check_teacher(ql.Grover(5), ql.Teacher(equivalence="x2")) == 4


@pytest.mark.parametrize("block", [0, 5, 7])
@pytest.mark.parametrize("error", [-1, 1])
def test_a_wide_ship_whose_length_is_off_by_one(block, error):
    circuit = QuantumCircuit(41)
    circuit.mcx([37, 38, 39], 40, ctrl_state=block)
    teacher = ql.Teacher(membership_bit=circuit)
    assert ql.check_teacher(ql.Battleship(2**40, 2**37), teacher) >> 37 == block
    with pytest.raises(ValueError, match="is not one of"):
        ql.check_teacher(ql.Battleship(2**40, 2**37 + error), teacher)
