"""Amplified Impatient Learning from stock Qiskit parts: the baseline of every comparison.

It takes each class's answers from its definition, and the spectrum from NumPy.
"""

from collections.abc import Iterator

import numpy as np
from qiskit import QuantumCircuit, transpile
from qiskit.circuit.library import DiagonalGate, QFTGate, ZGate, grover_operator
from qiskit.synthesis import synth_mcx_1_clean_kg24
from qiskit.transpiler import generate_preset_clifford_t_pass_manager
from qiskit_aer import AerSimulator

import qlearn_circuits as ql

BASIS = ["cx", "rz", "sx", "x"]


def answers(concepts: ql.ConceptClass, target: int) -> np.ndarray:
    x = np.arange(concepts.size)
    if isinstance(concepts, ql.Battleship):
        return (x - target + (concepts.length - 1) // 2) % concepts.size < concepts.length
    return 2 * np.bitwise_count(x ^ target) <= concepts.qubits


def transform(concepts: ql.ConceptClass) -> QuantumCircuit:
    """H or ``QFTGate`` around a ``DiagonalGate``."""
    n, signs = concepts.qubits, 1.0 - 2 * answers(concepts, 0)
    fourier = QuantumCircuit(n)
    if isinstance(concepts, ql.Battleship):
        fourier.append(QFTGate(n), range(n))
        spectrum = np.fft.ifft(signs, norm="ortho")
    else:
        fourier.h(range(n))
        spectrum = np.fft.fftn(signs.reshape((2,) * n), norm="ortho").ravel()
    phases = np.exp(-1j * np.angle(np.where(np.abs(spectrum) < 1e-9, 1, spectrum.round(12))))
    if np.allclose(phases.imag, 0):  # exact signs give a sparser diagonal
        phases = np.sign(phases.real)
    circuit = fourier.copy()
    circuit.append(DiagonalGate(phases.tolist()), range(n))
    return circuit.compose(fourier.inverse())


def block_sign(start: int, free: int, n: int, work: bool) -> QuantumCircuit:
    """A sign on the aligned block of 2^free points from ``start``, with one work qubit or none."""
    circuit, controls = QuantumCircuit(n + work), list(range(free, n - 1))
    for bit in range(free, n):
        if not start >> bit & 1:
            circuit.x(bit)
    flips = circuit.copy()
    if len(controls) < 3:
        circuit.append(ZGate().control(len(controls), annotated=False), range(free, n))
        return circuit.compose(flips)
    circuit.h(n - 1)
    if work:
        circuit.compose(synth_mcx_1_clean_kg24(len(controls)), range(free, n + 1), inplace=True)
    else:
        circuit.mcx(controls, n - 1)
    circuit.h(n - 1)
    return circuit.compose(flips)


def diagonal_oracle(concepts: ql.ConceptClass, target: int) -> QuantumCircuit:
    circuit = QuantumCircuit(concepts.qubits)
    circuit.append(DiagonalGate((1.0 - 2 * answers(concepts, target)).tolist()), circuit.qubits)
    return circuit


def oracles(concepts: ql.ConceptClass, target: int, work: bool) -> Iterator[QuantumCircuit]:
    """A ``DiagonalGate``, and for a ship also one multi-controlled Z for each aligned block."""
    n, accepted = concepts.qubits, answers(concepts, target)
    if work or not isinstance(concepts, ql.Battleship):
        yield QuantumCircuit(n + work).compose(diagonal_oracle(concepts, target))
    if isinstance(concepts, ql.Battleship):
        circuit, start = QuantumCircuit(n + work), 0
        while accepted[start:].any():
            start += int(accepted[start:].argmax())
            free = 0
            while start % 2 ** (free + 1) == 0 and accepted[start : start + 2 ** (free + 1)].all():
                free += 1
            circuit.compose(block_sign(start, free, n, work), inplace=True)
            start += 2**free
        yield circuit
    elif work and n > 6:
        # Qiskit has no cheap oracle for MAJORITY. To be generous, it may borrow ours.
        gate = concepts.teacher(target).membership
        yield QuantumCircuit(gate.num_qubits).compose(gate.definition)


def amplified(
    concepts: ql.ConceptClass, target: int, oracle: QuantumCircuit, iterations: int
) -> QuantumCircuit:
    """The measured circuit. It has a work qubit if the oracle has."""
    n, width = concepts.qubits, oracle.num_qubits
    start = QuantumCircuit(width)
    start.h(range(n))
    start = start.compose(oracle).compose(transform(concepts))
    circuit = QuantumCircuit(width, n).compose(start)
    if iterations:
        equivalence, reflection = (
            QuantumCircuit(width).compose(block_sign(point, 0, n, width > n))
            for point in (target, 0)
        )
        iteration = grover_operator(equivalence, start, reflection)
        for _ in range(iterations):
            circuit.compose(iteration, inplace=True)
    circuit.measure(range(n), range(n))
    return circuit


def cx_count(concepts: ql.ConceptClass, target: int, iterations: int) -> int:
    """At optimisation level 3, with the cheapest oracle, and work qubits for free."""
    counts = []
    for oracle in oracles(concepts, target, work=True):
        circuit = amplified(concepts, target, oracle, iterations)
        compiled = transpile(circuit, basis_gates=BASIS, optimization_level=3, seed_transpiler=1)
        counts.append(compiled.count_ops().get("cx", 0))
    return min(counts)


def t_count(concepts: ql.ConceptClass, target: int, iterations: int, tolerance: float) -> int:
    """By Qiskit's Clifford+T pass manager, whose rotations share the tolerance equally."""
    counts = []
    for oracle in oracles(concepts, target, work=True):
        circuit = amplified(concepts, target, oracle, iterations)
        plain = transpile(circuit, basis_gates=BASIS, optimization_level=1, seed_transpiler=1)
        angles = np.array([item.params[0] for item in plain.data if item.name == "rz"])
        rotations = max(np.count_nonzero(np.abs(np.sin(4 * angles)) > 1e-9), 1)
        errors = {"rz_synthesis_error": tolerance / rotations, "rz_cache_error": 1e-14}
        manager = generate_preset_clifford_t_pass_manager(rz_synthesis_config=errors)
        counts.append(t_gates(manager.run(circuit)))
    return min(counts)


def t_gates(circuit: QuantumCircuit) -> int:
    names = circuit.count_ops()
    return int(names.get("t", 0) + names.get("tdg", 0))


def dense_cx(qubits: int) -> int:
    """What Qiskit's Shannon decomposition takes for a matrix without structure."""
    return (22 * 4**qubits - 72 * 2**qubits + 80) // 48


def run(concepts: ql.ConceptClass, target: int, iterations: int, shots: int, level: int) -> int:
    """Build, transpile and run on Aer's statevector. Return the shots that found the target."""
    simulator = AerSimulator(method="statevector")
    (oracle,) = oracles(concepts, target, work=False)
    circuit = amplified(concepts, target, oracle, iterations)
    compiled = transpile(circuit, simulator, optimization_level=level)
    counts = simulator.run(compiled, shots=shots, seed_simulator=1).result().get_counts()
    return int(counts.int_outcomes().get(target, 0))
