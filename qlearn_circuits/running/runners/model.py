"""Device models, which are simulated under the noise that their target describes."""

import sys
from dataclasses import replace
from typing import Any, Self

from qiskit import QuantumCircuit
from qiskit.providers.fake_provider import GenericBackendV2

from ...compiling.options import CompileOptions
from ..aer.noisy import NoisySimulation
from ..ibm.options import IbmOptions
from ..mitigation import readout_errors
from .base import Sampler
from .target import TargetRunner


class ModelRunner(TargetRunner):
    """One of IBM's fake backends, or Qiskit's ``GenericBackendV2``."""

    @classmethod
    def claim(cls, backend: Any, ibm: IbmOptions) -> Self | None:
        kinds = [GenericBackendV2]
        # If IBM's models are not loaded, the backend cannot be one of them.
        if fakes := sys.modules.get("qiskit_ibm_runtime.fake_provider.fake_backend"):
            kinds.append(fakes.FakeBackendV2)
        # A model with a run method or a noise model of the user's own must run as it is.
        stock = getattr(type(backend), "run", None) in [kind.run for kind in kinds]
        if stock and not getattr(backend.options, "noise_model", None):
            return cls(backend.name, backend.target)
        return None

    def sampler(self, circuit: QuantumCircuit, options: CompileOptions) -> Sampler:
        compiled = self.compile(circuit, replace(options, measure_work=True))
        simulation = NoisySimulation(compiled, self.target)
        return Sampler(
            f"{self.name} (noisy simulation)",
            simulation.sample,
            simulation.budget.errors,
            checks_work=compiled.num_clbits > circuit.num_clbits,
            readout_errors=readout_errors(compiled, self.target),
        )
