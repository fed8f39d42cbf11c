"""Any other ``BackendV2``, which runs the circuit in its own way."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

from qiskit import QuantumCircuit
from qiskit.providers import BackendV2
from qiskit.transpiler import Target
from qiskit_aer import AerSimulator

from ...compiling.devices import fit
from ...compiling.options import CompileOptions
from ...synthesis.lowering import TooFewWorkQubits
from ...synthesis.standard import STANDARD
from ..aer.memory import check_fits
from ..counts import checked, counts_of
from ..ibm.options import IbmOptions
from ..mitigation import readout_errors
from .base import Sampler
from .target import TargetRunner

_SIMULATED_WORK_QUBITS = 2
"""What a simulator without a device is offered, unless the circuit brings more of its own."""


class BackendRunner(TargetRunner):
    """Such as Aer with the user's own noise, or another provider's device."""

    def __init__(self, backend: BackendV2) -> None:
        super().__init__(backend.name, backend.target)
        self.backend = backend
        self._aer = backend if isinstance(backend, AerSimulator) else None
        self.simulated = hasattr(backend.options, "seed_simulator")
        if self._aer is not None:
            noise = backend.options.noise_model
            self.noisy = bool(noise) and not noise.is_ideal()

    @classmethod
    def claim(cls, backend: Any, ibm: IbmOptions) -> Self | None:
        return cls(backend) if isinstance(backend, BackendV2) else None

    def compile(self, circuit: QuantumCircuit, options: CompileOptions) -> QuantumCircuit:
        if self._aer is None or self._aer.coupling_map is not None:
            return super().compile(circuit, options)
        # Noise is attached to gates by name, so only the model's own gates may appear.
        noise = self._aer.options.noise_model
        return for_simulator(
            circuit, noise.basis_gates if noise else self._aer.operation_names, options
        )

    def sampler(self, circuit: QuantumCircuit, options: CompileOptions) -> Sampler:
        compiled = self.compile(circuit, replace(options, measure_work=self.noisy))
        if self.simulated:
            check_fits(compiled, self._aer)

        def sample(shots: int, seed: int) -> Counter[int]:
            seeded = {"seed_simulator": seed} if self.simulated else {}
            return counts_of(checked(self.backend.run(compiled, shots=shots, **seeded)))

        if not self.noisy:
            return Sampler(self.name, sample)
        checks_work = compiled.num_clbits > circuit.num_clbits
        misread = readout_errors(compiled, self.target)
        return Sampler(self.name, sample, self.errors(compiled), checks_work, misread)


def for_simulator(
    circuit: QuantumCircuit, names: Iterable[str], options: CompileOptions
) -> QuantumCircuit:
    """The circuit in these standard gates, with few work qubits: each one doubles the memory."""
    basis = {name for name in names if name in STANDARD and STANDARD[name].num_qubits in (1, 2)}
    target = Target.from_configuration(sorted(basis | {"measure"}))
    if options.max_work_qubits is not None:
        return fit(circuit, target, options)
    few = max(circuit.num_ancillas, _SIMULATED_WORK_QUBITS)
    try:
        return fit(circuit, target, replace(options, max_work_qubits=few))
    except TooFewWorkQubits:
        return fit(circuit, target, options)
