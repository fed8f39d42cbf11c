import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit.circuit.library import DiagonalGate
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Operator, random_unitary

from qlearn_circuits.gates.adoption import lowering_for
from qlearn_circuits.synthesis.cost_models import MatrixProductState
from qlearn_circuits.synthesis.sketch import Sketch
from qlearn_circuits.teachers.aer_runs import run_on_basis_states
from qlearn_circuits.teachers.basis_states import BasisSimulator

INPUTS = (np.arange(16) >> np.arange(4)[:, None] & 1).astype(bool)


def test_one_superposed_qubit_may_be_copied_any_number_of_times():
    spread = Sketch(60).h(0)
    for qubit in range(59):
        spread.cx(qubit, qubit + 1)
    simulator = BasisSimulator(spread.around(Sketch(60).cz(59, 1)))
    bits, amplitudes = simulator.run(np.zeros((60, 3), dtype=bool))
    assert (np.flatnonzero(bits[:, 2]).tolist(), amplitudes[2]) == ([0], pytest.approx(1))


def on_aer(sketch):
    return run_on_basis_states(lowering_for(MatrixProductState()).flatten(sketch, 0), INPUTS)


@pytest.mark.parametrize("run", [lambda sketch: BasisSimulator(sketch).run(INPUTS), on_aer])
@given(seed=st.integers(0, 10**6))
def test_amplitudes_are_entries_of_the_unitary(run, seed):
    rng = np.random.default_rng(seed)
    circuit = QuantumCircuit(4, global_phase=0.3)
    circuit.compose(random_circuit(4, 3, seed=seed), inplace=True)
    circuit.append(DiagonalGate(np.exp(1j * rng.random(4)).tolist()), [3, 1])
    circuit.mcx([0, 3, 2], 1, ctrl_state=seed % 8)
    if seed % 2:
        circuit.unitary(random_unitary(4, seed), [2, 0])
    bits, amplitudes = run(Sketch.from_circuit(circuit))
    matrix, words = Operator(circuit).data, 2 ** np.arange(4) @ bits
    assert amplitudes == pytest.approx(matrix[words, np.arange(16)], abs=1e-3)
    sure = np.abs(matrix).max(axis=0) > 0.9
    assert np.array_equal(words[sure], np.abs(matrix).argmax(axis=0)[sure])
