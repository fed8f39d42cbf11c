"""One way to draw shots, whatever runs the circuit."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from qiskit import QuantumCircuit
from qiskit.primitives import BaseSamplerV2
from qiskit.providers import BackendV2
from qiskit_aer import AerSimulator

from .aer.noiseless import (
    Simulation,
    available_memory,
    check_memory,
    checked,
    counts_of,
    dense_bytes,
)
from .aer.noisy import Rehearsal, is_device_model
from .compiling import compile_for, fit_simulator, is_ideal

Backend: TypeAlias = BackendV2 | BaseSamplerV2 | None


class Sampler(NamedTuple):
    """A compiled circuit on its backend."""

    name: str
    sample: Callable[[int, int], Counter[int]]
    """From a number of shots and a seed to counts."""


def sampler_for(
    circuit: QuantumCircuit, backend: Backend, seed: int, max_work_qubits: int | None = None
) -> Sampler:
    """Compile ``circuit`` for ``backend``, once for any number of runs."""
    if backend is None or is_ideal(backend):
        simulation = Simulation(circuit, backend, max_work_qubits)
        return Sampler(f"aer ({simulation.method})", simulation.sample)
    if isinstance(backend, BaseSamplerV2):
        return _primitive(circuit, backend, seed, max_work_qubits)
    if not isinstance(backend, BackendV2):
        raise TypeError(f"backend must be None, a BackendV2 or a V2 sampler, not {backend!r:.60}")
    compiled = compile_for(circuit, backend, seed, max_work_qubits=max_work_qubits)
    if is_device_model(backend):
        rehearsal = Rehearsal(compiled, backend.target)
        return Sampler(f"{backend.name} (noisy simulation)", rehearsal.sample)
    simulated = hasattr(backend.options, "seed_simulator")
    if simulated:
        _check_fits(compiled, backend)

    def sample(shots: int, seed: int) -> Counter[int]:
        seeded = {"seed_simulator": seed} if simulated else {}
        return counts_of(checked(backend.run(compiled, shots=shots, **seeded)))

    return Sampler(backend.name, sample)


def _primitive(
    circuit: QuantumCircuit, sampler: Any, seed: int, max_work_qubits: int | None
) -> Sampler:
    """A V2 sampler keeps its own seed. Only its backend says which gates it takes."""
    backend = _backend_of(sampler)
    if backend is None:
        compiled = fit_simulator(circuit, ["cx", "u"], seed, max_work_qubits)
    else:
        compiled = compile_for(circuit, backend, seed, max_work_qubits=max_work_qubits)
    if backend is None or hasattr(backend.options, "seed_simulator"):
        _check_fits(compiled, backend)
    seeded, drawn = isinstance(getattr(sampler, "seed", None), int), 0

    def sample(shots: int, seed: int) -> Counter[int]:
        # A seeded sampler starts over on every call, so the shots already used are passed over.
        nonlocal drawn
        bits = sampler.run([compiled], shots=drawn + shots).result()[0].join_data()
        fresh = bits.slice_shots(range(drawn, bits.num_shots)) if drawn else bits
        drawn += shots * seeded
        return Counter(fresh.get_int_counts())

    name = type(sampler).__name__
    if backend is not None and is_device_model(backend):
        name += f" on {backend.name} (noisy simulation)"
    return Sampler(name, sample)


def _backend_of(sampler: Any) -> BackendV2 | None:
    """What a sampler runs on, with any noise or method that it adds to each run on Aer."""
    backend = getattr(sampler, "backend", None) or getattr(sampler, "_backend", None)
    backend = backend() if callable(backend) else backend
    if isinstance(backend, AerSimulator) and backend.coupling_map is None:
        added = getattr(getattr(sampler, "options", None), "run_options", None) or {}
        names = ("noise_model", "method")
        if any(name in added for name in names):
            return AerSimulator(**{name: added.get(name, backend.options[name]) for name in names})
    return backend if isinstance(backend, BackendV2) else None


def _check_fits(compiled: QuantumCircuit, backend: BackendV2 | None) -> None:
    """Refuse a dense simulation that would not fit in memory."""
    simulator = backend if isinstance(backend, AerSimulator) else None
    method = simulator.options.method if simulator else "automatic"
    clifford = {"measure", "barrier", "h", "x", "z", "sx", "s", "sdg", "cx", "cz", "ecr"}
    if method == "automatic" and all(
        item.name in clifford
        or (item.name == "rz" and abs(math.remainder(item.params[0], math.pi / 2)) < 1e-9)
        for item in compiled.data
    ):
        return
    if method in ("automatic", "statevector", "density_matrix"):
        active = len({q for item in compiled.data if item.name != "barrier" for q in item.qubits})
        needed = dense_bytes(active * (2 if method == "density_matrix" else 1))
        check_memory(needed, available_memory(simulator), f"{active} qubits")
