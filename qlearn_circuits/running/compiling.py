"""``compile_for``: the best circuit for a given device or simulator."""

from qiskit import QuantumCircuit
from qiskit.circuit.library import get_standard_gate_name_mapping
from qiskit.providers import BackendV2
from qiskit.transpiler import Target
from qiskit_aer import AerSimulator

from ..compiling.devices import fit
from ..support.seeds import derived, settled
from ..synthesis.lowering import TooFewWorkQubits
from .aer.noiseless import METHODS, Simulation

_SIMULATED_WORK_QUBITS = 2
"""What a simulator without a device is offered, unless the circuit brings more of its own."""


def compile_for(
    circuit: QuantumCircuit,
    backend: BackendV2 | Target | None,
    seed: int | None = None,
    *,
    max_work_qubits: int | None = None,
) -> QuantumCircuit:
    """Build each gate in the way that suits ``backend``, and return a circuit that it accepts.

    Args:
        circuit: Usually ``plan.circuit(teacher)``. Other gates may stand beside ours.
        backend: A device, a simulator, or a ``Target``. None is noiseless Aer.
        seed: For placement and routing. The default is a fixed one.
        max_work_qubits: The most work qubits to use, the teacher's included. By default, as
            many as help and the device has.
    """
    seed = derived(settled(0 if seed is None else seed), "compile")
    backend = AerSimulator() if backend is None else backend
    if isinstance(backend, Target):
        return fit(circuit, backend, seed, max_work_qubits)
    if not isinstance(backend, BackendV2):
        raise TypeError(f"backend must be a BackendV2 or a Target, not {type(backend).__name__}")
    if is_ideal(backend):
        return Simulation(circuit, backend, max_work_qubits, portable=True).circuit
    if not isinstance(backend, AerSimulator) or backend.coupling_map is not None:
        return fit(circuit, backend.target, seed, max_work_qubits)

    # Noise is attached to gates by name, so only the model's own gates may appear.
    noise = backend.options.noise_model
    names = noise.basis_gates if noise else backend.operation_names
    return fit_simulator(circuit, names, seed, max_work_qubits)


def fit_simulator(
    circuit: QuantumCircuit, names: list[str], seed: int, max_work_qubits: int | None = None
) -> QuantumCircuit:
    """The circuit in these standard gates, with few work qubits: each one doubles the memory."""
    standard = get_standard_gate_name_mapping()
    basis = {name for name in names if name in standard and standard[name].num_qubits in (1, 2)}
    target = Target.from_configuration(sorted(basis | {"measure"}))
    if max_work_qubits is not None:
        return fit(circuit, target, seed, max_work_qubits)
    try:
        return fit(circuit, target, seed, max(circuit.num_ancillas, _SIMULATED_WORK_QUBITS))
    except TooFewWorkQubits:
        return fit(circuit, target, seed, None)


def is_ideal(backend: object) -> bool:
    """Whether this is Aer with no noise, no device and no restricted gate set."""
    if not isinstance(backend, AerSimulator) or backend.coupling_map is not None:
        return False
    noise, method = backend.options.noise_model, backend.options.method
    if (noise and not noise.is_ideal()) or method not in ("automatic", *METHODS):
        return False
    return ("cy" if method == "stabilizer" else "diagonal") in backend.operation_names
