"""Rings of any size: each construction against the dense filter, and within its stated error."""

import math

import numpy as np
import pytest
from dense import (
    assert_implements,
    assert_phase,
    evolve,
    outcomes,
    query_matrix,
    root_gram,
    run_sparse,
    two_qubit_gates,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit import QuantumCircuit, transpile
from qiskit_aer import AerSimulator

import qlearn_circuits as ql
from qlearn_circuits import gates
from qlearn_circuits.compiling.expansion import Expansion
from qlearn_circuits.compiling.options import CompileOptions
from qlearn_circuits.gates.adoption import lowering_for
from qlearn_circuits.gates.filters import TableFilterGate
from qlearn_circuits.gates.shift import joined
from qlearn_circuits.gates.ship import SignWaveGate
from qlearn_circuits.gates.window import Window
from qlearn_circuits.synthesis.cost_models import (
    FewestGates,
    FewestTGates,
    NeighbourGates,
    Statevector,
)
from qlearn_circuits.synthesis.sums import fixed_point
from qlearn_circuits.theory.ships import ship_mass
from qlearn_circuits.theory.windows import WINDOW_ERRORS, cosine_error, margin, window_terms

GATES = FewestGates()


def fourier(shape):
    matrix = np.ones((1, 1))
    for order in shape:
        kernel = np.exp(2j * np.pi * (np.outer(range(order), range(order)) % order) / order)
        matrix = np.kron(matrix, kernel / np.sqrt(order))
    return matrix


def filtered(shape, angles):
    return fourier(shape) * np.exp(1j * angles) @ fourier(shape).conj().T


def lowered(gate, model=GATES, work=99, tolerance=1e-6):
    return lowering_for(model.within(tolerance)).lower(gate, work)


def assert_within_its_error(sketch, matrix, columns=2):
    states = np.linalg.qr(np.random.default_rng(0).normal(size=(len(matrix), columns)))[0]
    final = evolve(sketch.to_circuit(), states)
    assert np.linalg.norm(final[: len(matrix)] - matrix @ states, 2) <= sketch.error.drift + 1e-11
    assert np.linalg.norm(final[len(matrix) :], 2) <= sketch.error.leak + 1e-11


@pytest.mark.parametrize("extra", [2, 3, 4, 5])
@pytest.mark.parametrize("size", [9, 31, 48, 63])
def test_the_windows_errors_cover_the_two_norms(extra, size):
    repeats, points = 2**extra, 2 ** Window(size, extra).width
    cells = np.arange(-repeats * size // 2, repeats * size // 2)
    turns = (np.arange(repeats) - (repeats - 1) / 2) / len(cells)
    bell = np.cos(2 * np.pi * np.outer(cells + 0.5, turns)) @ window_terms(extra)
    line = np.zeros((points, size), dtype=complex)
    line[cells] = bell[:, None] * fourier([size])[cells % size] / math.sqrt(repeats)
    spread = np.fft.fft(line, axis=0, norm="ortho")
    away = (np.arange(points)[:, None] * size / points - np.arange(size) + size / 2) % size
    inside = spread * (np.abs(away - size / 2) <= 0.5 - margin(extra))
    outside = spread - inside
    lost = np.linalg.norm(outside.conj().T @ outside, 2)
    stated = WINDOW_ERRORS.get(extra) or cosine_error(extra)  # floats can check only a short cosine
    assert stated.leak / 100 < 2 * math.sqrt(lost) < stated.leak
    assert 2 * np.linalg.norm(inside.conj().T @ outside, 2) + 2 * lost < stated.drift


@pytest.mark.parametrize(("size", "length"), [(37, 3), (44, 4), (37, 34), (37, 33), (40, 37)])
@pytest.mark.parametrize("model", [GATES, NeighbourGates(), Statevector()], ids=type)
def test_a_ships_transform(size, length, model):
    concepts = ql.Battleship(size, length)
    gate = concepts.transform_sketch().ops[0][0]
    signs = np.where([concepts.accepts(0, x) for x in range(size)], -1.0, 1.0)
    eigenvalues = np.fft.fft(signs)
    zero = np.abs(eigenvalues) < 1e-9
    angles = np.where(zero, np.angle(np.fft.fft(gate.matrix()[:, 0])), -np.angle(eigenvalues))
    for sketch in gate.by_transforms(model.within(1e-6), 4):
        if sketch.width < 12:
            flat = lowering_for(model).flatten(sketch, 1)
            assert_within_its_error(flat, filtered([size], angles))


@pytest.mark.parametrize(("size", "length"), [(63, 3), (62, 4)])
def test_a_measured_error_is_the_operator_norm(size, length):
    gate = gates.ShipFilterGate(size, length, 0.0, [0.0] * 6)
    sketch = next(gate.by_transforms(Statevector().within(2e-7), 4))
    flat = lowering_for(Statevector()).flatten(sketch, 0)
    assert flat.width == 9
    wrong = evolve(flat.to_circuit(), np.eye(size))
    wrong[:size] -= gate.matrix()
    assert np.linalg.norm(wrong, 2) == pytest.approx(flat.error.leak, rel=0.01)
    assert np.linalg.norm(wrong[:size], 2) == pytest.approx(flat.error.drift, rel=0.01)


@pytest.mark.parametrize("shape", [(37,), (3, 5), (5, 6), (3, 2, 3), (2, 33), (34, 1, 3)], ids=str)
@pytest.mark.parametrize("model", [GATES, Statevector()], ids=type)
def test_any_phases_on_any_group(shape, model):
    angles = np.random.default_rng(1).uniform(-3, 3, math.prod(shape))
    gate = TableFilterGate(shape, angles)
    (sketch,) = gate.by_transforms(model.within(1e-6), 5)
    assert_within_its_error(lowering_for(model).flatten(sketch, 0), filtered(shape, angles))
    if shape == (37,):
        padded = np.eye(64, dtype=complex)
        padded[:37, :37] = filtered(shape, angles)
        kept = gates.keeping_padding(gates.Sketch.of(gate)).ops[0][0]
        assert_within_its_error(lowered(kept, model, 4), padded)


def test_a_filter_reads_further_qubits():
    angles = np.random.default_rng(2).uniform(-3, 3, (2, 36))

    def middle(frequencies):
        table = angles[:, frequencies].ravel()
        return gates.Sketch.of(gates.TablePhaseGate(len(table).bit_length() - 1, table))

    gate = gates.FilterGate((35,), middle, extra=1)
    states = np.zeros((128, 1))
    states[:35], states[64:99] = np.random.default_rng(3).normal(size=(2, 35, 1))
    for circuit in (gate.definition, lowered(gate, Statevector(), 0).to_circuit()):
        final = evolve(circuit, states)
        for own, rows in zip(angles, (slice(0, 35), slice(64, 99)), strict=True):
            expected = filtered([35], own[:35]) @ states[rows]
            np.testing.assert_allclose(final[rows], expected, atol=1e-7)


def on_aer(sketch, state):
    """For wide circuits. Returns the amplitudes with clean work qubits."""
    circuit = QuantumCircuit(sketch.width)
    circuit.prepare_state(state, range(len(state).bit_length() - 1))
    circuit.compose(sketch.to_circuit(), inplace=True)
    circuit = transpile(circuit, basis_gates=["u", "cx", "cp"], optimization_level=1)
    circuit.save_amplitudes(list(range(len(state))))
    return AerSimulator(method="statevector").run(circuit).result().data()["amplitudes"]


def test_working_out_the_frequency():
    """The shortest window keeps this narrow enough to simulate."""
    size, window = 20, Window(20, 2)
    sketch, wires = window.measurement(GATES)
    circuit = lowering_for(GATES).flatten(sketch, 0).to_circuit()
    frequencies = [0, 7, 19]
    final = np.abs(evolve(circuit, fourier([size])[:, frequencies])) ** 2
    words = (np.arange(len(final))[:, None] >> wires & 1) @ 2 ** np.arange(len(wires))
    for chances, j in zip(final.T, frequencies, strict=True):
        assert chances[words == j ^ j >> 1].sum() > 1 - sketch.error.leak**2 / 4


def test_a_long_ships_signs_from_the_frequency():
    gate = gates.ShipFilterGate(20, 7, 0.4, [0.0, 0.9, 0.0, 0.0, 0.0])
    sketch = next(gate.by_transforms(GATES.within(0.02), 99))
    assert sketch.width > 15
    assert_within_its_error(lowering_for(GATES).flatten(sketch, 0), gate.matrix(), columns=1)


@given(st.integers(1, 9), st.integers(1, 999), st.integers(0, 999), st.integers(1, 999))
def test_fixed_point_is_within_its_slack(inputs, numerator, start, denominator):
    weights, first, point = fixed_point(inputs, numerator, start, denominator, 100)
    x = np.arange(2**inputs)
    sums = (x[:, None] >> np.arange(inputs) & 1) @ weights + first + 0.5
    assert np.abs(sums / 2**point - (x * numerator + start) / denominator).max() <= 0.01 + 1e-9


@pytest.mark.parametrize(("size", "length"), [(11, 4), (13, 6), (16, 5)])
@pytest.mark.parametrize("model", [GATES, NeighbourGates(), Statevector()], ids=type)
def test_signs_by_frequency(size, length, model):
    j, twists = np.arange(size), [0.1, 0.2, 0.0, 0.5]
    angles = np.pi * np.ceil(j * length / size) + (j[:, None] >> np.arange(4) & 1) @ twists
    for sketch in SignWaveGate(size, length, twists).constructions(model, 99):
        circuit = lowering_for(model).flatten(sketch, 2).to_circuit()
        assert_implements(circuit, np.diag(np.exp(1j * angles)))


@settings(max_examples=15)
@given(st.integers(3, 2**40).filter(lambda n: n.bit_count() > 1), st.integers(1, 4), st.data())
def test_division_backwards(size, extra, data):
    r, b = data.draw(st.integers(0, size - 1)), data.draw(st.integers(0, 2**extra - 1))
    sketch, bits = joined(size, extra), (size - 1).bit_length()
    circuit = lowering_for(FewestGates()).flatten(sketch, 99).to_circuit()
    ((word, amplitude),) = run_sparse(circuit, r + (b << bits)).items()
    assert word == (r + size * (2 ** (extra - 1) - 1 - b)) % 2 ** (bits + extra)
    assert amplitude == pytest.approx(1)


@pytest.mark.parametrize("shape", [(6,), (37,), (3, 4), (7, 10), (4, 8), (6, 2, 6)], ids=str)
def test_shifts_in_any_group(shape):
    labels = np.arange(math.prod(shape)).reshape(shape)
    element = labels.size * 5 // 7
    sources = np.roll(labels, np.unravel_index(element, shape), range(len(shape))).ravel()
    shift, bits = np.eye(labels.size)[sources], (labels.size - 1).bit_length()
    box = gates.BoxGate("shift", gates.group_shift(shape, element))
    for circuit in (box.definition, lowered(box, work=6).to_circuit()):
        assert_implements(circuit, shift)
    controlled = lowered(gates.BoxGate("shift", gates.group_shift(shape, element, control=True)))
    for control, image in ((0, 1), (1, int(shift[:, 1].argmax()))):
        final = run_sparse(controlled.to_circuit(), 1 + (control << bits))
        assert final == {image + (control << bits): pytest.approx(1)}


@pytest.mark.parametrize("size", [2, 3, 8, 12, 37])
def test_the_fourier_gate(size):
    gate = gates.RingFourierGate(size)
    padded = np.eye(2**gate.data_qubits, dtype=complex)
    padded[:size, :size] = fourier([size])
    assert_implements(gate, padded)


def test_the_fourier_gate_through_a_window(monkeypatch):
    monkeypatch.setattr("qlearn_circuits.gates.window.margin", lambda extra: 1 / 4)  # 4 qubits less
    gate = gates.RingFourierGate(20)
    padded = np.eye(32, dtype=complex)
    padded[:20, :20] = fourier([20])
    sketch = next(iter(gate.constructions(GATES.within(0.02), 99)))
    assert sketch.width > 15
    state = np.random.default_rng(0).normal(size=32)
    state /= np.linalg.norm(state)
    final = on_aer(lowering_for(GATES).flatten(sketch, 0), state)
    assert np.linalg.norm(final - padded @ state) < 0.03


@pytest.mark.parametrize("tolerance", [0.1, 1e-3, 1e-6, 1e-9, 0])
@pytest.mark.parametrize(("method", "size"), [("amplified", 59), ("exact", 45)])
def test_outcomes_move_by_no_more_than_the_bound(tolerance, method, size):
    concepts = ql.Battleship(size, 3)
    plan = ql.plan(concepts, method)
    options = CompileOptions(max_work_qubits=5, tolerance=tolerance)
    expansion = Expansion(plan.circuit(concepts.teacher(size - 1)), GATES, options)
    moved = outcomes(expansion.circuit())
    moved[:size] -= plan.distribution(size - 1)[:size]
    assert np.abs(moved).sum() / 2 <= expansion.error.bound + 1e-11
    assert expansion.error.bound <= tolerance
    assert expansion.error.gates == (plan.membership_queries if tolerance else 0)


@pytest.mark.parametrize(
    ("size", "length", "method", "most"),
    [
        (100, 3, "amplified", 3000),
        (1000, 3, "amplified", 14_000),
        (1000, 4, "exact", 17_000),
        (1000, 301, "amplified", 20_000),
        (1_000_003, 333_334, "impatient", 8000),
    ],
)
def test_gate_counts(size, length, method, most):
    concepts = ql.Battleship(size, length)
    plan, teacher = ql.plan(concepts, method), concepts.teacher(0)
    counted = ql.cost(plan, teacher).two_qubit_gates
    assert counted == two_qubit_gates(ql.expand(plan.circuit(teacher))) <= most


def test_a_definition_is_polynomial():
    concepts = ql.Battleship(100_003, 33_333)
    circuit = ql.plan(concepts, "impatient").circuit(concepts.teacher(5))
    assert two_qubit_gates(transpile(circuit, basis_gates=["cx", "u"], optimization_level=0)) < 9000


def test_no_exact_circuit_for_a_large_ring():
    with pytest.raises(ql.LimitError, match="use a larger tolerance"):
        ql.cost(ql.plan(ql.Battleship(5000, 3)), tolerance=0)
    with pytest.raises(ql.LimitError, match="work qubits and has 1"):
        ql.cost(ql.plan(ql.Battleship(5000, 3)), max_work_qubits=1, tolerance=1e-9)


def test_a_ring_past_the_dense_limit_is_learned():
    concepts = ql.Battleship(2053, 801)
    plan = ql.plan(concepts, "exact")
    assert ql.learn(plan, concepts.teacher(2052), shots=200, seed=1).counts == {2052: 200}


def test_sums_by_adders():
    gate = SignWaveGate(1009, 301, [0.0] * 10)
    sketch = lowered(gate, FewestTGates())
    assert sketch.width > 30
    circuit = sketch.to_circuit()
    for j in (0, 1, 4, 57, 500, 1008):
        assert_phase(circuit, j, np.pi * math.ceil(j * 301 / 1009))


@pytest.mark.parametrize("prime", [17, 37, 43])
def test_paleys_transform_through_a_ring(prime):
    concepts = ql.Paley(prime)
    (sketch,) = concepts.transform_sketch().ops[0][0].by_transforms(GATES.within(1e-6), 4)
    flat = lowering_for(GATES.within(1e-6)).flatten(sketch, 0)
    assert_within_its_error(flat, query_matrix(concepts).T)


def test_large_tables_take_gates_in_proportion():
    values = np.random.default_rng(0).integers(2, size=1001)
    for concepts in (ql.Paley(1019), ql.HiddenShift(values), ql.HiddenShift(values.reshape(7, -1))):
        cost = ql.cost(ql.plan(concepts, "impatient"))
        assert cost.parts["transform"].two_qubit_gates < 5 * concepts.size


@pytest.mark.parametrize("tolerance", [0.9, 0.2])
def test_dropped_rotations_stay_within_their_bound(tolerance):
    gate = gates.SquareWaveGate(8, 3, [0.0] * 8)
    exact, rough = (lowered(gate, work=3, tolerance=own) for own in (0, tolerance))
    assert GATES.price(rough) < GATES.price(exact)
    states = np.linalg.qr(np.random.default_rng(0).normal(size=(256, 8)))[0]
    moved = evolve(rough.to_circuit(), states)[:256] - evolve(exact.to_circuit(), states)[:256]
    assert 0 < np.linalg.norm(moved, 2) <= rough.error.drift <= tolerance


@pytest.mark.parametrize(
    ("size", "length"), [(2**21, 3), (2_000_003, 618_034), (2_000_000, 500_002)]
)
def test_the_series_for_a_large_rings_amplitude(monkeypatch, size, length):
    summed = [ship_mass(size, length, bit) for bit in (None, 0)]
    monkeypatch.setattr("qlearn_circuits.theory.ships.MAX_SPECTRUM_SIZE", 0)
    assert [ship_mass(size, length, bit) for bit in (None, 0)] == pytest.approx(summed, rel=1e-6)


def test_any_size_is_costed():
    cost = ql.cost(ql.plan(ql.Battleship(10**20 + 39, 3)))
    assert 4000 < cost.parts["transform"].two_qubit_gates / cost.parts["transform"].calls < 15_000


@pytest.mark.parametrize(
    "concepts",
    [
        ql.Battleship(16, 3),
        ql.Battleship(12, 4),
        ql.Battleship(11, 8),
        ql.Majority(4),
        ql.Grover(5),
        ql.HiddenShift([[1, 1, 0], [0, 0, 1]]),
        ql.HiddenShift([[1, 1, 0, 0], [1, 0, 1, 1]]),
    ],
    ids=repr,
)
def test_a_transform_gate_and_its_outline(concepts):
    gate = concepts.transform_gate()
    for shown, columns, images in (
        (gate, query_matrix(concepts), root_gram(concepts)),
        (gate.inverse(), root_gram(concepts), query_matrix(concepts)),
    ):
        outline = shown.outline()
        assert 3 <= len(outline) <= 9
        for circuit in (shown.definition, outline):
            np.testing.assert_allclose(evolve(circuit, columns)[: len(images)], images, atol=1e-9)


def test_the_outline_of_a_wide_ring_is_the_papers():
    outline = ql.Battleship(10**9, 12_345).transform_gate().outline()
    assert [item.label for item in outline.data] == ["F", "Signs", "F†"]
