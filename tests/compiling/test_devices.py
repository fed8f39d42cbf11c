import functools
import math
import sys

import numpy as np
import pytest
from dense import outcomes, two_qubit_gates
from qiskit import QuantumCircuit, transpile
from qiskit.circuit import Parameter
from qiskit.circuit.library import DiagonalGate, RXGate, RZZGate
from qiskit.providers.fake_provider import GenericBackendV2
from qiskit.quantum_info import Operator
from qiskit.transpiler import CouplingMap, InstructionProperties, QubitProperties, Target

import qlearn_circuits as ql
from qlearn_circuits.compiling.calibration import Calibration
from qlearn_circuits.compiling.costs import typical_target
from qlearn_circuits.compiling.devices import fit
from qlearn_circuits.compiling.options import CompileOptions
from qlearn_circuits.running.backends import backend_named
from qlearn_circuits.running.ibm.service import is_ibm_name

model = functools.cache(backend_named)


def impatient(concepts):
    return ql.plan(concepts, "impatient").circuit(concepts.teacher(typical_target(concepts)))


def places(circuit):
    return {
        (item.name, tuple(circuit.find_bit(qubit).index for qubit in item.qubits))
        for item in circuit.data
    }


@pytest.mark.parametrize(("bits", "most"), [(4, 23), (6, 60), (8, 135), (16, 340)])
def test_majority_stays_small_on_kingston(bits, most):
    target = model("fake_kingston").target
    compiled = ql.compile_for(impatient(ql.Majority(bits)), target, seed=1)
    assert two_qubit_gates(compiled) <= most
    assert all(target[name][on].error < 0.5 for name, on in places(compiled))


@pytest.mark.parametrize(
    ("device", "concepts", "method"),
    [
        ("fake_kingston", ql.Majority(6), "exact"),
        ("fake_boston", ql.Majority(6), "patient"),
        ("fake_berlin", ql.Battleship(16, 3), "amplified"),
        ("fake_sherbrooke", ql.HammingBall(5, 1), "impatient"),  # its couplers are directed
    ],
)
def test_a_fitted_circuit_is_native_and_gives_the_planned_outcomes(device, concepts, method):
    plan, target = ql.plan(concepts, method), model(device).target
    compiled = ql.compile_for(plan.circuit(concepts.teacher(11)), target)
    assert all(target.instruction_supported(name, on) for name, on in places(compiled))
    np.testing.assert_allclose(outcomes(compiled), plan.distribution(11), atol=1e-7)
    measured = {i.clbits[0]: i.qubits[0] for i in compiled.data if i.name == "measure"}
    wires = [compiled.find_bit(measured[bit]).index for bit in compiled.clbits]
    assert wires == compiled.layout.final_index_layout()[: concepts.qubits]


def test_fewer_gates_than_plain_diagonals():
    concepts, device = ql.Majority(4), model("fake_boston")
    plain = QuantumCircuit(4)
    signs = 1 - 2.0 * concepts.table()[typical_target(concepts)]
    for diagonal in (signs, [(-1) ** (x.bit_count() // 2) for x in range(16)]):
        plain.h(range(4))
        plain.append(DiagonalGate(diagonal), range(4))
    plain.h(range(4))
    plain.measure_all()
    stock = transpile(plain, device, optimization_level=3, seed_transpiler=1)
    assert two_qubit_gates(ql.compile_for(impatient(concepts), device)) < two_qubit_gates(stock)


@pytest.mark.parametrize("coupling", [CouplingMap.from_ring(9), None])
@pytest.mark.parametrize("concepts", [ql.Majority(4), ql.BernsteinVazirani(7)], ids=repr)
def test_dead_parts_are_never_used(coupling, concepts):
    target = GenericBackendV2(9, coupling_map=coupling, seed=1).target
    target.update_instruction_properties("measure", (0,), InstructionProperties(1e-6, 1.0))
    dead = {(1, 2), (2, 1)} if concepts.qubits == 4 else set()
    for pair in dead & target["cx"].keys():
        target.update_instruction_properties("cx", pair, InstructionProperties(1e-7, 1.0))
    used = {on for _, on in places(ql.compile_for(impatient(concepts), target))}
    assert not used & dead
    assert all(0 not in on for on in used)


def test_a_seed_settles_the_circuit():
    circuit, device = impatient(ql.Battleship(8, 3)), model("fake_berlin")
    assert ql.compile_for(circuit, device, seed=5) == ql.compile_for(circuit, device, seed=5)


def test_small_rotations_of_any_gate_survive():
    circuit = QuantumCircuit(3)
    circuit.cp(math.pi / 2**17, 0, 1)
    circuit.rzz(1e-5, 1, 2)
    line = Target.from_configuration(["cz", "sx", "rz"], coupling_map=CouplingMap.from_line(3))
    compiled = Operator.from_circuit(ql.compile_for(circuit, line))
    np.testing.assert_allclose(compiled.data, Operator(circuit).data, atol=1e-10)


def test_backends_by_name():
    assert backend_named("aer") is None
    assert backend_named("FakeManilaV2").name == backend_named("FAKE_MANILA").name == "fake_manila"
    assert [*map(is_ibm_name, ("IBM_fez", "least-busy", "fake_fez"))] == [True, True, False]
    with pytest.raises(ValueError, match="did you mean fake_kingston"):
        backend_named("fake_kingstn")


def test_a_device_model_needs_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "qiskit_ibm_runtime", None)
    with pytest.raises(ValueError, match="the extra 'ibm'"):
        backend_named("fake_kingston")


def rebuilt(target, change):
    """A copy of a target. ``change`` gives each place's figures, or ... to leave the place out."""
    copy = Target(num_qubits=target.num_qubits, qubit_properties=target.qubit_properties)
    for name in ("cz", "sx", "x", "rz", "measure"):
        figures = {on: change(name, on, known) for on, known in target[name].items()}
        kept = {on: known for on, known in figures.items() if known is not ...}
        copy.add_instruction(target.operation_from_name(name), kept)
    return copy


def ring(qubits):
    gates = ["cz", "sx", "x", "rz"]
    return GenericBackendV2(
        qubits, gates, coupling_map=CouplingMap.from_ring(qubits), seed=1
    ).target


@pytest.mark.parametrize("concepts", [ql.BernsteinVazirani(6), ql.Majority(3)], ids=repr)
@pytest.mark.parametrize("honest", [True, False])
def test_a_qubit_without_instructions_is_never_used(concepts, honest):
    target = rebuilt(ring(8), lambda name, on, known: ... if 0 in on else known)
    compiled = ql.compile_for(impatient(concepts), target, honest_queries=honest)
    assert all(target.instruction_supported(name, on) for name, on in places(compiled))


@pytest.mark.parametrize("blank", [None, InstructionProperties(), InstructionProperties(1e-7)])
def test_a_coupler_without_calibration_is_never_used(blank):
    target = rebuilt(ring(5), lambda name, on, known: blank if {*on} == {1, 2} else known)
    compiled = ql.compile_for(impatient(ql.Majority(4)), target)
    assert not {on for _, on in places(compiled)} & {(1, 2), (2, 1)}
    assert compiled.estimate_duration(target) > 0


def test_fractional_gates_save_errors_and_keep_to_their_bounds():
    whole = rebuilt(model("fake_kingston").target, lambda name, on, known: known)
    fractional = rebuilt(whole, lambda name, on, known: known)
    angle = Parameter("angle")
    fractional.add_instruction(RZZGate(angle), dict(whole["cz"]), angle_bounds=[(0, math.pi / 2)])
    fractional.add_instruction(RXGate(angle), dict(whole["sx"]))
    plan = ql.plan(ql.Battleship(16, 3), "impatient")
    before, after = (ql.predict(plan, None, target) for target in (whole, fractional))
    assert after.two_qubit_gates < before.two_qubit_gates
    assert after.estimated_success > before.estimated_success
    angles = [item.params[0] for item in after.circuit.data if item.name == "rzz"]
    assert 0 <= min(angles) <= max(angles) <= math.pi / 2
    np.testing.assert_allclose(outcomes(after.circuit), plan.distribution(9), atol=1e-7)


def test_a_circuit_that_waits_goes_to_qubits_that_last():
    """Those have slightly worse gates, so a search that weighed gates alone would avoid them."""
    lasting = {5, 6, 7}
    names, coupling = ["cz", "sx", "x", "rz", "measure"], CouplingMap.from_line(12)
    line = Target.from_configuration(names, 12, coupling)
    line.qubit_properties = [
        QubitProperties(*[1e-3 if q in lasting else 2e-5] * 2) for q in range(12)
    ]
    target = rebuilt(
        line, lambda name, on, _: InstructionProperties(1e-7, 1.1e-4 if lasting & {*on} else 1e-4)
    )
    compiled = ql.compile_for(impatient(ql.Majority(3)), target)
    assert {*compiled.layout.final_index_layout()} == lasting


def test_parities_need_no_routing():
    concepts = ql.BernsteinVazirani(26)
    compiled = ql.compile_for(impatient(concepts), model("fake_kingston"))
    assert two_qubit_gates(compiled) < 2 * typical_target(concepts).bit_count()


def test_measuring_the_work_qubits_changes_nothing_else():
    circuit, target = impatient(ql.Majority(6)), model("fake_kingston").target
    plain, checked = (
        fit(circuit, target, CompileOptions(1, measure_work=m)) for m in (False, True)
    )
    assert checked.num_clbits > plain.num_clbits
    assert list(checked.data)[: len(plain)] == list(plain.data)
    assert Calibration(target).budget(checked) == Calibration(target).budget(plain)
    np.testing.assert_allclose(outcomes(checked)[:64], outcomes(plain), atol=1e-9)
