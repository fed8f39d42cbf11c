"""Oracles on Aer, for those that put too many qubits in superposition for ``basis_states``."""

from typing import Any

import numpy as np
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

from ..support.arrays import Bools, Numbers
from ..synthesis.sketch import Sketch
from .basis_states import Images


def run_on_state(call: Sketch, state: Numbers) -> Numbers:
    """The statevector that comes out. ``call`` holds gates of Aer's statevector method."""
    circuit = QuantumCircuit(call.width)
    circuit.set_statevector(state)
    circuit.compose(_without_phase(call).to_circuit(), inplace=True)
    circuit.save_statevector()
    return np.asarray(_run(circuit, "statevector")["statevector"]) * np.exp(1j * call.phase)


def run_on_basis_states(call: Sketch, inputs: Bools) -> Images:
    """Each input as a matrix product state. ``call`` holds gates of that method."""
    count = inputs.shape[1]
    images = Images(np.zeros((call.width, count), bool), np.zeros(count, complex))
    for number, bits in enumerate(inputs.T):
        circuit = Sketch(0).x(*np.flatnonzero(bits)).extend(_without_phase(call)).to_circuit()
        circuit.save_matrix_product_state()
        tensors, weights = _run(circuit, "matrix_product_state")["matrix_product_state"]
        row = np.ones(1)
        for qubit, (pair, weight) in enumerate(zip(tensors, [*weights, 1], strict=True)):
            zero, one = (row @ matrix * weight for matrix in pair)
            images.bits[qubit, number] = is_one = np.linalg.norm(one) > np.linalg.norm(zero)
            row = one if is_one else zero
        images.amplitudes[number] = row.item() * np.exp(1j * call.phase)
    return images


def _without_phase(call: Sketch) -> Sketch:
    """Aer applies a circuit's global phase first, so that setting the state would erase it."""
    return Sketch(call.width, -call.phase).extend(call)


def _run(circuit: QuantumCircuit, method: str) -> Any:
    # Aer's own estimate refuses wide matrix product states that stay small.
    simulator = AerSimulator(method=method, enable_truncation=False, max_memory_mb=-1)
    result = simulator.run(circuit, shots=1).result()
    if not result.success:
        raise ValueError(f"Aer could not run the teacher's oracle: {result.status}")
    return result.data()
