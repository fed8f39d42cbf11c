"""Aer without noise, without a device and with all of its gates."""

from typing import Any, Self

from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

from ...compiling.options import CompileOptions
from ...prediction.prediction import Device
from ..aer.noiseless import METHODS, Simulation
from ..ibm.options import IbmOptions
from .base import Runner, Sampler


class NoiselessRunner(Runner):
    """None, or such a simulator of the user's own."""

    name = "aer"
    noisy = False

    def __init__(self, simulator: AerSimulator | None) -> None:
        self.simulator = simulator

    @classmethod
    def claim(cls, backend: Any, ibm: IbmOptions) -> Self | None:
        if backend is None:
            return cls(None)
        if not isinstance(backend, AerSimulator) or backend.coupling_map is not None:
            return None
        noise, method = backend.options.noise_model, backend.options.method
        if (noise and not noise.is_ideal()) or method not in ("automatic", *METHODS):
            return None
        # A simulator that was given basis gates lacks this one.
        telltale = "cy" if method == "stabilizer" else "diagonal"
        return cls(backend) if telltale in backend.operation_names else None

    def compile(self, circuit: QuantumCircuit, options: CompileOptions) -> QuantumCircuit:
        return Simulation(circuit, self.simulator, options, portable=True).circuit

    def sampler(self, circuit: QuantumCircuit, options: CompileOptions) -> Sampler:
        simulation = Simulation(circuit, self.simulator, options)
        return Sampler(f"aer ({simulation.method})", simulation.sample)

    def device(self, qubits: int) -> Device:
        if self.simulator is None:
            return super().device(qubits)
        return Device(self.simulator.name, self.simulator.target)
