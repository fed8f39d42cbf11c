"""Noisy runs on a device model, with gate, idle and readout errors on the used qubits alone."""

import functools
import math
from collections import Counter

import numpy as np
import scipy
from qiskit import QuantumCircuit
from qiskit.circuit import Instruction
from qiskit.quantum_info import Kraus, SuperOp
from qiskit.transpiler import Target
from qiskit_aer import AerSimulator
from qiskit_aer.library import SaveProbabilities

from ...compiling.calibration import Calibration
from ...support.checks import LimitError
from ...support.progress import report
from ...synthesis.cost_models import amplitudes
from ..counts import checked, counts_of
from .channels import Channel, channels
from .memory import available_memory, check_memory
from .trajectories import Trajectories

MAX_MINUTES = 30

_SHALLOW = 5
"""With at most this many two-qubit gates a qubit, as in Bernstein–Vazirani, bonds stay small."""
_DENSITY_QUBITS = 13
"""The density matrix then takes a gigabyte."""
_HELD_STATES = 12
"""Trajectories hold about three states for each level of branches, in single precision."""


class NoisySimulation:
    """A compiled circuit under its device's noise, ready to be sampled.

    Its measurements come last, one for each classical bit.
    """

    def __init__(self, compiled: QuantumCircuit, target: Target) -> None:
        self._calibration = Calibration(target)
        self.budget = self._calibration.budget(compiled)
        events, _ = self._calibration.timeline(compiled)
        self._gates = [event for event in events if event.item.name != "measure"]
        read = {e.item.clbits[0]: e.qubits[0] for e in events if e.item.name == "measure"}
        self._measured = tuple(read[bit] for bit in compiled.clbits)
        self._used = sorted({qubit for event in events for qubit in event.qubits})

    def sample(self, shots: int, seed: int) -> Counter[int]:
        """Counts by word, whose bit i is the circuit's classical bit i."""
        method, seconds = self._method(shots)
        doing = f"simulating {len(self._used)} noisy qubits"
        report(doing + (f", about {seconds:,.0f} s" if seconds > 5 else ""))
        rng = np.random.default_rng(seed)
        if method == "trajectories":
            counts = self._trajectories.sample(
                self._measured,
                shots,
                rng,
                lambda done: report(f"{doing}: {done:,} of {shots:,} shots"),
            )
        elif method == "density_matrix":
            counts = self._by_density_matrix(shots, rng)
        else:
            counts = self._by_matrix_product_state(shots, seed)
        return self._misread(counts, rng)

    def _method(self, shots: int) -> tuple[str, float]:
        """The method that should finish first, and its seconds. The same on every machine."""
        width, errors = len(self._used), self.budget.gates + self.budget.idling
        states, steps = amplitudes(width), self.budget.two_qubit_gates / 2 + width
        # Fitted to timings on one core. Only a shot with an error needs a run of its own.
        passes = (steps / 8 + 10 * errors) * shots * -math.expm1(-errors) + steps
        times = {"trajectories": passes * (2.5e-5 + 4e-9 * states) + 1e-3 * steps}
        if width <= _DENSITY_QUBITS:
            times["density_matrix"] = steps * 2e-8 * states**2 + 0.01
        if self.budget.two_qubit_gates <= _SHALLOW * width:
            times["matrix_product_state"] = shots * steps * 1.5e-4
        method = min(times, key=times.__getitem__)
        if times[method] > 60 * MAX_MINUTES:
            fewer = int(shots * 60 * MAX_MINUTES / times["trajectories"]) if width < 30 else 0
            raise LimitError(
                f"a noisy simulation of {width} qubits and {len(self._gates):,} gates with "
                f"{shots:,} shots would take over {MAX_MINUTES} minutes; use a smaller plan"
                f"{f' or at most {fewer:,} shots' if fewer else ''}, or estimate it with predict"
            )
        sizes = {"trajectories": 8 * _HELD_STATES * states, "density_matrix": 16 * states**2}
        check_memory(sizes.get(method, width), available_memory(), f"{width} noisy qubits")
        return method, times[method]

    @functools.cached_property
    def _channels(self) -> list[Channel]:
        return list(channels(self._gates, self._calibration))

    @functools.cached_property
    def _trajectories(self) -> Trajectories:
        return Trajectories(self._channels)

    def _by_density_matrix(self, shots: int, rng: np.random.Generator) -> Counter[int]:
        """Aer would keep every shot in memory, so the shots are drawn from its final state here."""
        wires = {qubit: wire for wire, qubit in enumerate(self._used)}
        circuit = QuantumCircuit(len(wires))
        for matrix, qubits in self._channels:
            step = Instruction("superop", len(qubits), 0, [matrix])
            circuit.append(step, [wires[qubit] for qubit in qubits])
        circuit.append(SaveProbabilities(len(self._measured)), [wires[q] for q in self._measured])
        result = checked(AerSimulator(method="density_matrix").run(circuit, shots=1))
        chances = np.maximum(result.data(0)["probabilities"], 0)
        return Counter(dict(enumerate(rng.multinomial(shots, chances / chances.sum()).tolist())))

    def _by_matrix_product_state(self, shots: int, seed: int) -> Counter[int]:
        """With the qubits numbered so that coupled ones are close together."""
        coupled = np.zeros((len(self._used),) * 2)
        for _, qubits in self._channels:
            coupled[self._used.index(qubits[0]), self._used.index(qubits[-1])] = 1
        order = scipy.sparse.csgraph.reverse_cuthill_mckee(scipy.sparse.csr_array(coupled))
        wires = {self._used[place]: wire for wire, place in enumerate(order)}
        circuit = QuantumCircuit(len(wires), len(self._measured))
        for matrix, qubits in self._channels:
            circuit.append(
                Kraus(SuperOp(matrix)).to_instruction(), [wires[qubit] for qubit in qubits]
            )
        circuit.measure([wires[qubit] for qubit in self._measured], circuit.clbits)
        simulator = AerSimulator(method="matrix_product_state")
        return counts_of(checked(simulator.run(circuit, shots=shots, seed_simulator=seed)))

    def _misread(self, counts: Counter[int], rng: np.random.Generator) -> Counter[int]:
        """Flip each bit of each shot with its qubit's readout error."""
        for bit, qubit in enumerate(self._measured):
            words = sorted(counts)
            error = self._calibration.errors.get(("measure", (qubit,)), 0.0)
            flips = rng.binomial([counts[word] for word in words], error)
            for at in np.flatnonzero(flips):
                counts[words[at]] -= int(flips[at])
                counts[words[at] ^ 1 << bit] += int(flips[at])
        return +counts
