"""A bare ``Target``: enough to compile and to predict."""

from typing import Any, Self

from qiskit import QuantumCircuit
from qiskit.transpiler import Target
from qiskit.transpiler.preset_passmanagers.common import is_clifford_t_basis

from ...compiling.calibration import Calibration
from ...compiling.devices import fit
from ...compiling.fault_tolerant import fit_clifford_t
from ...compiling.options import CompileOptions
from ...prediction.prediction import Device
from ..ibm.options import IbmOptions
from .base import Runner, Sampler


class TargetRunner(Runner):
    """Also the base of every runner whose backend is described by a target."""

    def __init__(self, name: str, target: Target) -> None:
        self.name, self.target = name, target

    @classmethod
    def claim(cls, backend: Any, ibm: IbmOptions) -> Self | None:
        return cls("the device", backend) if isinstance(backend, Target) else None

    def compile(self, circuit: QuantumCircuit, options: CompileOptions) -> QuantumCircuit:
        if is_clifford_t_basis(set(self.target.operation_names) - {"break_loop", "continue_loop"}):
            return fit_clifford_t(circuit, self.target, options)
        return fit(circuit, self.target, options)

    def device(self, qubits: int) -> Device:
        return Device(self.name, self.target)

    def sampler(self, circuit: QuantumCircuit, options: CompileOptions) -> Sampler:
        raise TypeError("a Target runs nothing; backend must be None, a BackendV2 or a V2 sampler")

    def errors(self, compiled: QuantumCircuit) -> float:
        """The errors that the calibration predicts for one run of a compiled circuit."""
        return Calibration(self.target).budget(compiled).errors
