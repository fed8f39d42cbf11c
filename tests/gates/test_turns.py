"""The gates of optimal learners: each construction against a matrix made from the definition."""

import numpy as np
import pytest
import scipy
from dense import assert_implements
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

from qlearn_circuits import gates
from qlearn_circuits.gates.pointer import PointedPhaseGate
from qlearn_circuits.synthesis.cost_models import FewestGates, MatrixProductState, Statevector
from qlearn_circuits.synthesis.lowering import Lowering
from qlearn_circuits.synthesis.weighing import LineInParts, narrow_tables
from qlearn_circuits.theory.optimal.steering import even_pointer, steer, steering
from qlearn_circuits.theory.optimal.turns import Layer, apply, turn

MODELS = [FewestGates(), Statevector(), MatrixProductState()]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


def assert_constructions(gate, matrix, model, work):
    sketches = list(gate.constructions(model, work))
    assert sketches
    for sketch in sketches:
        assert_implements(Lowering(model).flatten(sketch, 0).to_circuit(), matrix)


def noise(rng, *shape):
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


@each_model
def test_a_turn_by_the_weights_of_two_parts(model):
    phases, rotations = np.random.default_rng(0).normal(size=(2, 20, 2))
    gate = gates.WeightTurnGate((4, 3), [Layer(phases), Layer(rotations, rotates=True)], 1)
    orbits = [4 * (y >> 3).bit_count() + (y & 7).bit_count() for y in range(128)]
    first, second = (np.diag(np.exp(1j * a[orbits].T.ravel())) for a in (phases, rotations))
    everywhere = scipy.linalg.hadamard(256) / 16
    on_register = np.kron(np.eye(2), scipy.linalg.hadamard(128) / 128**0.5)
    on_workspace = everywhere @ on_register
    assert_constructions(gate, everywhere @ second @ on_workspace @ first @ on_register, model, 7)


@pytest.mark.parametrize("control", [False, True])
def test_an_oracle_counted_in_two_parts(control):
    angles = np.random.default_rng(1).normal(size=8)
    phases = np.exp(1j * angles[np.bitwise_count(np.arange(128) ^ 37)])
    matrix = np.diag(np.append(np.ones(128), phases) if control else phases)
    gate = gates.WeightPhaseGate(angles, 37, control=control)
    assert_constructions(gate, matrix, LineInParts([range(3), range(3, 7)]), 5)


def test_narrow_tables_keep_to_neighbours():
    wires, angles = [3, 7, 0, 5, 1, 6, 2, 4], np.random.default_rng(2).normal(size=256)
    words = [sum((x >> wire & 1) << i for i, wire in enumerate(wires)) for x in range(256)]
    sketch = narrow_tables(wires, angles)
    assert_implements(sketch.to_circuit(), np.diag(np.exp(1j * angles[words])))
    assert all(max(on) - min(on) < len(on) <= 5 for _, on in sketch.ops)


@each_model
@pytest.mark.parametrize("bits", [2, 5])
def test_the_phase_on_the_bit_pointed_at(model, bits):
    marked = [y >> i & 1 for i in range(bits) for y in range(2**bits)]
    gate = PointedPhaseGate(bits, 0.7)
    matrix = np.eye(2**gate.num_qubits, len(marked)) * np.exp(0.7j * np.array(marked))
    assert_constructions(gate, matrix, model, 0)


@pytest.mark.parametrize("model", MODELS[:2], ids=["gates", "statevector"])
def test_a_turn_with_a_pointer(model):
    rng = np.random.default_rng(3)
    rounds, last = rng.normal(size=(2, 4, 1)), rng.normal(size=(4, 1))
    weights, even = np.bitwise_count(np.arange(8)), np.full((3, 3), 1 / 3)
    first, second = (
        np.eye(24) + np.kron(even, np.diag(np.exp(1j * angles[weights, 0]) - 1))
        for angles in rounds
    )
    mark = np.diag([np.exp(2j * np.pi / 3 * (y >> i & 1)) for i in range(3) for y in range(8)])
    phases = np.diag(np.tile(np.exp(1j * last[weights, 0]), 3))
    hadamards = np.kron(np.eye(3), scipy.linalg.hadamard(8) / 8**0.5)
    matrix = hadamards @ phases @ second @ mark @ first @ hadamards
    assert_constructions(gates.PointerTurnGate(rounds, [Layer(last)]), matrix, model, 3)


def test_a_wide_isometry_on_aer():
    """Aer takes a read-only matrix for its transpose, and a gate's blocks are read-only."""
    basis, images = np.linalg.qr(noise(np.random.default_rng(4), 2, 256, 40))[0]
    circuit = QuantumCircuit(8)
    circuit.set_statevector(basis[:, 0].copy())
    sketch = Lowering(Statevector()).flatten(gates.isometry_sketch(basis, images), 0)
    circuit.compose(sketch.to_circuit(), inplace=True)
    circuit.save_statevector()
    final = AerSimulator().run(circuit).result().get_statevector()
    np.testing.assert_allclose(final.data, images[:, 0], atol=1e-9)


def test_a_lookup():
    entries, matrix = [5, 0, 6], np.zeros((32, 32), dtype=complex)
    for index, entry in enumerate([*entries, 0]):
        for y in range(8):
            matrix[8 * index + (y ^ entry), 8 * index + y] = (-1j) ** entry.bit_count()
    assert_implements(gates.LookupGate(3, np.array(entries)), matrix)


@given(st.integers(0, 10**6), st.sampled_from([1, 2, 8]))
def test_layers_turn_any_vector_to_any_direction(seed, states):
    start, end = noise(np.random.default_rng(seed), 2, 5, states)
    start[0] = 0
    lengths = np.linalg.norm(start, axis=1) / np.linalg.norm(end, axis=1)
    np.testing.assert_allclose(apply(turn(start, end), start), end * lengths[:, None], atol=1e-10)


@given(st.integers(0, 10**6), st.integers(2, 200))
def test_steering_reaches_any_direction_in_about_root_n_rounds(seed, bits):
    rng, possible = np.random.default_rng(seed), even_pointer(bits) > 0
    start, end = noise(rng, bits + 1, 2, 2) * possible[:, None], noise(rng, bits + 1, 2) * possible
    end /= np.linalg.norm(end, axis=1, keepdims=True)
    rounds = steering(start, end)
    along = np.einsum("wrb,wb->wr", steer(rounds, start), end.conj())
    np.testing.assert_allclose(np.abs(along), np.linalg.norm(start, axis=2), atol=1e-10)
    assert len(rounds) <= bits**0.5 + 3
