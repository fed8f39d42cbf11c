"""The constructions for a line of qubits: exact, and with no gate between distant qubits."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit.quantum_info import Statevector

from qlearn_circuits import gates
from qlearn_circuits.gates.adoption import lowering_for
from qlearn_circuits.synthesis.cost_models import NeighbourGates
from qlearn_circuits.synthesis.standard import elementary


def lowered(gate):
    return elementary(lowering_for(NeighbourGates()).lower(gate, 4))


def assert_phases(sketch, angles):
    """On a state with no two equal amplitudes, which no permutation of the basis leaves alone."""
    state = np.zeros(2**sketch.width, dtype=complex)
    state[: len(angles)] = np.linspace(1, 2, len(angles))
    found = Statevector(state).evolve(sketch.to_circuit()).data
    state[: len(angles)] *= np.exp(1j * angles)
    np.testing.assert_allclose(found, state, atol=1e-9)


@pytest.mark.parametrize(("bits", "radius"), [(7, 3), (8, 4), (9, 4), (10, 1), (11, 1)])
def test_a_threshold_is_counted_between_neighbours(bits, radius):
    sketch = lowered(gates.WeightPhaseGate(np.pi * (np.arange(bits + 1) <= radius), 77))
    assert all(abs(on[0] - on[-1]) <= 1 for _, on in sketch.ops)
    assert_phases(sketch, np.pi * (np.bitwise_count(np.arange(2**bits) ^ 77) <= radius))


@settings(max_examples=10)
@given(st.integers(3, 4), st.integers(0, 1000))
def test_a_small_table_is_applied_between_neighbours(bits, seed):
    angles = np.random.default_rng(seed).uniform(-4, 4, 2**bits)
    sketch = lowered(gates.TablePhaseGate(bits, angles))
    assert all(abs(on[0] - on[-1]) <= 1 for _, on in sketch.ops)
    assert_phases(sketch, angles)


def test_a_controlled_parity_is_gathered_in_two_chains():
    words = np.arange(256)
    sketch = lowered(gates.ParityPhaseGate(7, 0b1101101).controlled())
    assert sum(7 in on for _, on in sketch.ops) == 2
    assert_phases(sketch, np.pi * np.bitwise_count(words & 0b1101101) * (words >> 7))
