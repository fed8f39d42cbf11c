"""Whether a simulation fits in memory."""

import psutil
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

from ...support.checks import LimitError
from ...synthesis.cost_models import amplitudes
from ...synthesis.standard import keeps_stabilizers


def dense_bytes(qubits: int) -> float:
    """The size of a statevector."""
    return 16 * amplitudes(qubits)


def available_memory(simulator: AerSimulator | None = None) -> float:
    """The bytes that a simulation may take."""
    allowed = simulator is not None and simulator.options.max_memory_mb
    return float(allowed * 2**20 if allowed else psutil.virtual_memory().available)


def check_fits(compiled: QuantumCircuit, simulator: AerSimulator | None) -> None:
    """Refuse a dense simulation that somebody else would start and that would not fit."""
    method = simulator.options.method if simulator else "automatic"
    if method == "automatic" and all(keeps_stabilizers(item.operation) for item in compiled.data):
        return
    if method in ("automatic", "statevector", "density_matrix"):
        active = len({q for item in compiled.data if item.name != "barrier" for q in item.qubits})
        needed = dense_bytes(2 * active if method == "density_matrix" else active)
        check_memory(needed, available_memory(simulator), f"{active} qubits")


def check_memory(needed: float, room: float, what: str) -> None:
    """Refuse a simulation that would not fit."""
    if needed > room:
        raise LimitError(
            f"simulating {what} takes about {needed / 2**30:.3g} GiB of memory, and "
            f"{room / 2**30:.3g} GiB is free; it can be planned and costed, but only a smaller "
            "class can be run here"
        )
