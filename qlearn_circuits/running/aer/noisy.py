"""Noisy runs on a device model, with gate, idle and readout errors on the used qubits alone."""

import functools
from collections import Counter

from qiskit import QuantumCircuit
from qiskit.circuit import Instruction
from qiskit.transpiler import QubitProperties, Target
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel, thermal_relaxation_error
from qiskit_aer.noise.device import basic_device_gate_errors, basic_device_readout_errors

from ...compiling.calibration import Calibration
from ...support.checks import LimitError
from ...support.progress import report
from ...synthesis.cost_models import amplitudes
from ..counts import checked, counts_of
from .memory import available_memory, check_memory

MAX_MINUTES = 30


class NoisySimulation:
    """A compiled circuit under its device's noise, ready to be sampled."""

    def __init__(self, compiled: QuantumCircuit, target: Target) -> None:
        self._compiled, self._calibration = compiled, Calibration(target)
        self._events, _ = self._calibration.timeline(compiled)
        used = sorted({qubit for event in self._events for qubit in event.qubits})
        self._wires = {qubit: wire for wire, qubit in enumerate(used)}

    def sample(self, shots: int, seed: int) -> Counter[int]:
        method, seconds = self._method(shots)
        wait = f", about {seconds:,.0f} s" if seconds > 5 else ""
        report(f"simulating {len(self._wires)} noisy qubits as a {method}{wait}")
        circuit, noise = self._noisy
        simulator = AerSimulator(method=method, noise_model=noise)
        return counts_of(checked(simulator.run(circuit, shots=shots, seed_simulator=seed)))

    def _method(self, shots: int) -> tuple[str, float]:
        """The method that should finish first, and its seconds. The same on every machine."""
        width, events = len(self._wires), self._events
        steps = sum(event.item.name != "rz" for event in events)
        states = amplitudes(width)
        times = {"statevector": shots * steps * (5e-6 + 8e-9 * states)}
        if width <= 13:
            times["density_matrix"] = steps * 4e-9 * states**2
        if all(len(event.qubits) == 1 for event in events):
            times["matrix_product_state"] = shots * (steps * 1e-5 + width**2 * 1e-6)
        method = min(times, key=times.__getitem__)
        if times[method] > 60 * MAX_MINUTES:
            fewer = int(shots * 60 * MAX_MINUTES / times["statevector"])
            raise LimitError(
                f"a noisy simulation of {width} qubits and {len(events):,} gates with {shots:,} "
                f"shots would take over {MAX_MINUTES} minutes; use a smaller plan"
                f"{f' or at most {fewer:,} shots' if fewer else ''}, or estimate it with predict"
            )
        entries = {"statevector": states, "density_matrix": states**2}.get(method, width)
        check_memory(16 * entries, available_memory(), f"{width} noisy qubits")
        return method, times[method]

    @functools.cached_property
    def _noisy(self) -> tuple[QuantumCircuit, NoiseModel]:
        """The circuit on its used qubits with their waits as errors, and the other errors."""

        @functools.cache
        def relaxation(qubit: int, picoseconds: int) -> Instruction:
            t1, t2 = self._calibration.lifetimes(qubit)
            return thermal_relaxation_error(t1, t2, picoseconds * 1e-12).to_instruction()

        circuit = QuantumCircuit(len(self._wires))
        circuit.add_bits(self._compiled.clbits)
        for item, qubits, waits in self._events:
            circuit.append(item.operation, [self._wires[qubit] for qubit in qubits], item.clbits)
            for qubit, wait in zip(qubits, waits, strict=True):
                if wait > 1e-12 and self._calibration.decay(qubit):
                    circuit.append(relaxation(qubit, round(wait * 1e12)), [self._wires[qubit]])

        noise, target = NoiseModel(), self._used_part()
        for name, wires, error in basic_device_gate_errors(target=target):
            noise.add_quantum_error(error, name, wires)
        for wires, error in basic_device_readout_errors(target=target):
            noise.add_readout_error(error, wires)
        return circuit, noise

    def _used_part(self) -> Target:
        """A target of just the instructions that occur: Aer models all that it is given."""
        device = self._calibration.target
        lifetimes = [QubitProperties(*self._calibration.lifetimes(q)) for q in self._wires]
        part = Target(num_qubits=len(self._wires), qubit_properties=lifetimes)
        places = {(event.item.name, event.qubits) for event in self._events}
        known = sorted(places & self._calibration.errors.keys())
        for name in sorted({name for name, _ in known}):
            properties = {
                tuple(self._wires[qubit] for qubit in on): device[name][on]
                for other, on in known
                if other == name
            }
            part.add_instruction(device.operation_from_name(name), properties)
        return part
