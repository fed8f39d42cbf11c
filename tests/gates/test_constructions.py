"""Every construction of every gate, under every cost model, against the same dense reference."""

import math
import random

import numpy as np
import pytest
from dense import assert_implements, assert_phase, evolve
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import unitary_group

from qlearn_circuits import gates
from qlearn_circuits.gates.adoption import lowering_for
from qlearn_circuits.gates.filters import TableFilterGate
from qlearn_circuits.gates.shift import ShiftGate
from qlearn_circuits.synthesis import cost_models
from qlearn_circuits.synthesis.adders import adder_tree
from qlearn_circuits.synthesis.diagonal import diagonal
from qlearn_circuits.synthesis.lowering import TooFewWorkQubits
from qlearn_circuits.synthesis.standard import two_qubit_gates

GATES = cost_models.FewestGates()
MODELS = [
    GATES,
    cost_models.NeighbourGates(),
    cost_models.Statevector(),
    cost_models.MatrixProductState(),
    cost_models.FewestTGates(gradient=True),
]


def constructions(gate, models=MODELS, works=(0, 1, 200)):
    """Each distinct construction, lowered. The gate's own definition comes first."""
    yield gate.definition
    seen = set()
    for model in models:
        for work in works:
            for index, sketch in enumerate(gate.constructions(model, work)):
                sketch.width = max(sketch.width, gate.data_qubits)
                try:
                    flat = lowering_for(model).flatten(sketch, min(work, 4))
                except TooFewWorkQubits:
                    continue
                key = (model, index, flat.width, len(flat.ops))
                too_wide = flat.width > 9 and model.offers(cost_models.Feature.T_GATES)
                if key not in seen and not too_wide:
                    seen.add(key)
                    yield flat.to_circuit()


def check(gate, matrix):
    for circuit in constructions(gate):
        assert_implements(circuit, matrix)
    assert_implements(gate.inverse(), matrix.conj().T)


def check_rule(gate, angles):
    phases = np.exp(1j * np.asarray(angles))
    check(gate, np.diag(phases))
    check(gate.controlled(), np.diag([*np.ones(len(phases)), *phases]))
    inverse = gate.inverse()
    assert_implements(inverse.controlled(), np.diag([*np.ones(len(phases)), *phases.conj()]))
    for stating, expected in (
        (gate, phases),
        (inverse, phases.conj()),
        (inverse.inverse(), phases),
    ):
        stated = [stating.angle_at(x) for x in range(len(phases))]
        np.testing.assert_allclose(np.exp(1j * np.array(stated)), expected, atol=1e-12)


def distances(bits, centre):
    return np.array([bin(x ^ centre).count("1") for x in range(2**bits)])


def fourier_filter(shape, angles):
    fourier = np.ones((1, 1))
    for order in shape:
        kernel = np.exp(-2j * np.pi * np.outer(range(order), range(order)) / order)
        fourier = np.kron(fourier, kernel / np.sqrt(order))
    return fourier.conj().T @ np.diag(np.exp(1j * angles)) @ fourier


@pytest.mark.parametrize("bits", range(1, 9))
@pytest.mark.parametrize("angle", [math.pi, 0.7])
def test_point(bits, angle):
    point = 0b10110101 % 2**bits
    check_rule(gates.PointPhaseGate(bits, point, angle), angle * (np.arange(2**bits) == point))


def test_parity():
    check_rule(gates.ParityPhaseGate(4, 0b1011), np.pi * distances(4, 0)[np.arange(16) & 0b1011])


@given(st.integers(1, 6), st.data())
def test_interval(bits, data):
    edges = data.draw(st.lists(st.integers(0, 2**bits), max_size=6))
    passed = np.array([sum(edge <= x for edge in edges) for x in range(2**bits)])
    check_rule(gates.IntervalPhaseGate(bits, edges), np.pi * passed)
    coded = np.empty(2**bits)
    coded[np.arange(2**bits) ^ np.arange(2**bits) >> 1] = (-1.0) ** passed
    check(gates.IntervalPhaseGate(bits, edges, gray=True), np.diag(coded))


@pytest.mark.parametrize("bits", range(1, 8))
def test_every_threshold(bits):
    centre = 0b1011001 % 2**bits
    for radius in range(bits):
        angles = np.pi * (np.arange(bits + 1) <= radius)
        check_rule(gates.WeightPhaseGate(angles, centre), angles[distances(bits, centre)])


@pytest.mark.parametrize("bits", range(1, 8))
def test_any_phase_by_weight(bits):
    rng, weights = np.random.default_rng(bits), np.arange(bits + 1)
    for angles in (
        rng.uniform(-3, 3, bits + 1),
        np.pi * rng.integers(2, size=bits + 1),
        np.pi * (weights // 2 % 2),
        0.3 * weights + 1,
        0.2 * weights + rng.uniform(size=4)[weights % 4],
    ):
        check_rule(gates.WeightPhaseGate(angles, 1), angles[distances(bits, 1)])


@pytest.mark.parametrize("bits", range(2, 7))
def test_adders_on_every_input(bits):
    angles = np.random.default_rng(0).uniform(size=bits + 1)
    sketch = adder_tree(
        bits,
        bits,
        lambda w: angles[np.minimum(w, bits)],
        lambda wires, table: gates.Sketch(0).extend(diagonal(table), wires),
    )
    circuit = lowering_for(GATES).flatten(sketch, 0).to_circuit()
    assert_implements(circuit, np.diag(np.exp(1j * angles[distances(bits, 0)])))


@given(st.integers(1, 5), st.booleans(), st.integers(0, 99))
def test_table(bits, signs, seed):
    rng = np.random.default_rng(seed)
    angles = np.pi * (rng.random(2**bits) < 0.2) if signs else rng.uniform(-4, 4, 2**bits)
    check_rule(gates.TablePhaseGate(bits, angles), angles)


@pytest.mark.parametrize(
    "shape", [(2,), (4,), (32,), (128,), (2, 2, 2), (4, 8), (2, 1, 4)], ids=str
)
def test_table_filter(shape):
    angles = np.random.default_rng(1).uniform(-3, 3, math.prod(shape))
    check(TableFilterGate(shape, angles), fourier_filter(shape, angles))


@given(st.integers(1, 7), st.integers(0, 127))
def test_shift(bits, amount):
    check(ShiftGate(bits, amount), np.roll(np.eye(2**bits), amount, axis=0))


@pytest.mark.parametrize(
    ("bits", "length"),
    [
        (2, 2),
        (3, 3),
        (4, 2),
        (4, 3),
        (4, 6),
        (4, 8),
        (5, 5),
        (5, 7),
        (5, 12),
        (6, 19),
        (7, 3),
        (5, 9),
        (6, 31),
        (7, 33),
        (7, 47),
        (7, 15),
        (7, 17),
        (9, 31),
        (7, 49),
    ],
)
def test_square_wave(bits, length):
    size, twists = 2**bits, np.random.default_rng(length).uniform(size=bits)
    j = np.arange(size)
    angles = np.pi * np.ceil(j * length / size) + (j[:, None] >> np.arange(bits) & 1) @ twists
    # Only the frequencies that a ship populates are specified.
    waves = np.exp(2j * np.pi * np.outer(j, j) / size) / np.sqrt(size)
    kept = (j == 0) | (j * length % size > 0)
    mixtures = kept[:, None] * np.random.default_rng(0).normal(size=(size, 3))
    for circuit in constructions(gates.SquareWaveGate(bits, length, twists)):
        final = evolve(circuit, waves @ mixtures)
        np.testing.assert_allclose(final[:size], waves * np.exp(1j * angles) @ mixtures, atol=1e-8)


@pytest.mark.parametrize("size", [2, 3, 5, 8, 11])
def test_dense_and_uniform(size):
    bits = (size - 1).bit_length()
    padded = np.eye(2**bits, dtype=complex)
    padded[:size, :size] = unitary_group.rvs(size, random_state=size)
    check(gates.DenseGate(padded[:size, :size]), padded)
    for circuit in constructions(gates.UniformGate(bits, size)):
        assert_implements(circuit, np.full((size, 1), size**-0.5))


@pytest.mark.parametrize("bits", [9, 10, 13, 16, 23, 32, 47, 64])
def test_wide_counting_on_random_basis_states(bits):
    rng = random.Random(bits)
    centre = rng.getrandbits(bits)
    radii = (bits // 2, rng.randrange(1, bits - 1))
    for angles in (
        *(np.pi * (np.arange(bits + 1) <= r) for r in radii),
        np.arange(bits + 1) ** 0.5,
    ):
        gate = gates.WeightPhaseGate(angles, centre)
        edge = int(np.argmax(np.diff(angles) != 0))
        for tested, control in ((gate, 0), (gate.controlled(), 1 << bits)):
            for circuit in constructions(tested, [GATES], [200]):
                for distance in (edge, edge + 1, rng.choice([0, bits, rng.randrange(bits)])):
                    word = centre ^ sum(1 << bit for bit in rng.sample(range(bits), distance))
                    assert_phase(circuit, word | control, angles[distance])


@pytest.mark.parametrize("bits", [12, 20, 33])
def test_wide_comparisons_on_random_basis_states(bits):
    rng = random.Random(bits)
    for length in (3, rng.randrange(2 ** (bits - 1))):
        start = rng.randrange(2**bits - length)
        gate = gates.IntervalPhaseGate(bits, (start, start + length))
        points = [start - 1, start, start + length - 1, start + length]
        points += [start ^ 1 << rng.randrange(bits) for _ in range(4)]
        sketches = list(gate.constructions(GATES, 200))
        for sketch in sketches:
            circuit = lowering_for(GATES).flatten(sketch, 2).to_circuit()
            for x in points:
                assert_phase(circuit, x, np.pi * (start <= x < start + length))


@pytest.mark.parametrize("bits", [4, 5, 9, 30])
def test_a_reflection_takes_6n_minus_12_with_one_work_qubit(bits):
    sketch = lowering_for(GATES).lower(gates.PointPhaseGate(bits, 0), 1)
    assert two_qubit_gates(sketch) == 6 * bits - 12
    for word in (0, 1, 2 ** (bits - 1), 2**bits - 1, 6):
        assert_phase(sketch.to_circuit(), word, np.pi * (word == 0))


def test_a_gate_cannot_be_changed():
    angles, body = np.array([0.0, 1.0]), gates.Sketch(1).h(0)
    table, box = gates.TablePhaseGate(1, angles), gates.BoxGate("box", body)
    angles[1] = 2.0
    body.x(0)
    box.body.x(0)
    for gate, name in ((table, "angles"), (table, "self_inverse"), (box, "definition")):
        with pytest.raises(AttributeError, match="cannot be changed"):
            setattr(gate, name, None)
    with pytest.raises(ValueError, match="read-only"):
        table.angles[0] = 1
    assert_implements(table, np.diag([1, np.exp(1j)]))
    assert_implements(box, np.array([[1, 1], [1, -1]]) / np.sqrt(2))


@pytest.mark.parametrize(
    ("kind", "arguments", "named"),
    [
        (gates.PointPhaseGate, (2, 4), "point"),
        (gates.IntervalPhaseGate, (3, [-1, 2]), "edge"),
        (gates.UniformGate, (2, 5), "size"),
        (gates.TablePhaseGate, (1, [0.1, 0.2, 0.3]), "number of angles"),
        (gates.RingFourierGate, (1,), "size"),
    ],
)
def test_bad_arguments_are_named(kind, arguments, named):
    with pytest.raises(ValueError, match=f"{named} must be"):
        kind(*arguments)
