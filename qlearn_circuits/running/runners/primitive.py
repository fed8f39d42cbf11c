"""V2 samplers. Each keeps its own seed, and only its backend says which gates it takes."""

from collections import Counter
from typing import Any, Self

from qiskit import QuantumCircuit
from qiskit.primitives import BaseSamplerV2, StatevectorSampler
from qiskit.providers import BackendV2
from qiskit_aer import AerSimulator

from ...compiling.options import CompileOptions
from ..aer.memory import check_fits
from ..ibm.options import IbmOptions
from ..ibm.service import is_ibm_backend
from .backend import BackendRunner, for_simulator
from .base import Runner, Sampler
from .model import ModelRunner
from .noiseless import NoiselessRunner


class PrimitiveRunner(Runner):
    """A sampler on a simulator, or on a device that is not IBM's."""

    def __init__(self, primitive: Any, backend: BackendV2 | None, ibm: IbmOptions) -> None:
        self.primitive, self.backend = primitive, backend
        self.name = type(primitive).__name__
        self._inner: Runner | None = None
        self.noisy = not isinstance(primitive, StatevectorSampler)
        if backend is not None:
            self._inner = NoiselessRunner.claim(backend, ibm) or BackendRunner(backend)
            self.noisy, self.simulated = self._inner.noisy, self._inner.simulated
            if ModelRunner.claim(backend, ibm):
                self.name += f" on {backend.name} (noisy simulation)"

    @classmethod
    def claim(cls, backend: Any, ibm: IbmOptions) -> Self | None:
        behind = _backend_of(backend)
        if is_ibm_backend(behind):
            raise TypeError(
                f"this {type(backend).__name__} would run on an IBM device with no checks and no "
                "job record; pass the backend itself, with twirling= or decoupling= if need be"
            )
        return cls(backend, behind, ibm) if isinstance(backend, BaseSamplerV2) else None

    def compile(self, circuit: QuantumCircuit, options: CompileOptions) -> QuantumCircuit:
        if self._inner is None:
            return for_simulator(circuit, ["cx", "u"], options)
        return self._inner.compile(circuit, options)

    def sampler(self, circuit: QuantumCircuit, options: CompileOptions) -> Sampler:
        compiled, backend = self.compile(circuit, options), self.backend
        if backend is None or hasattr(backend.options, "seed_simulator"):
            check_fits(compiled, backend if isinstance(backend, AerSimulator) else None)
        drawn = 0

        def sample(shots: int, seed: int) -> Counter[int]:
            # A seeded sampler starts over on every call, so the shots already used are passed over.
            nonlocal drawn
            bits = self.primitive.run([compiled], shots=drawn + shots).result()[0].join_data()
            fresh = bits.slice_shots(range(drawn, bits.num_shots)) if drawn else bits
            if isinstance(getattr(self.primitive, "seed", None), int):
                drawn += shots
            return Counter(fresh.get_int_counts())

        errors = self._inner.errors(compiled) if isinstance(self._inner, BackendRunner) else 0.0
        return Sampler(self.name, sample, errors if self.noisy else None)


def _backend_of(sampler: Any) -> BackendV2 | None:
    """What a sampler runs on, with any noise or method that it adds to each run on Aer."""
    # Aer's sampler and IBM's sessions have no public attribute for it.
    backend = getattr(sampler, "_backend", None) or getattr(sampler, "backend", None)
    if isinstance(backend, AerSimulator) and backend.coupling_map is None:
        added = getattr(getattr(sampler, "options", None), "run_options", None) or {}
        names = ("noise_model", "method")
        if any(name in added for name in names):
            return AerSimulator(**{name: added.get(name, backend.options[name]) for name in names})
    return backend if isinstance(backend, BackendV2) else None
