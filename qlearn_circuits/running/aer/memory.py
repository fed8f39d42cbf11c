"""Whether a simulation fits in memory."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import psutil
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

from ...support.checks import LimitError
from ...synthesis.cost_models import amplitudes
from ...synthesis.standard import keeps_stabilizers

_CGROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}
"""In versions 2 and 1: the limit, the usage, and the cache in it that can be given back."""


def dense_bytes(qubits: int) -> float:
    """The size of a statevector."""
    return 16 * amplitudes(qubits)


def available_memory(simulator: AerSimulator | None = None) -> float:
    """The bytes that a simulation may take."""
    allowed = simulator.options.max_memory_mb if simulator is not None else None
    if allowed is not None and allowed > 0:  # to Aer, 0 is the machine's memory and −1 no limit
        return float(allowed * 2**20)
    return float(min([psutil.virtual_memory().available, *container_room()]))


def container_room(root: Path = Path("/")) -> Iterator[int]:
    """The bytes left in each Linux control group that holds this process and has a limit."""
    if not (listing := root / "proc/self/cgroup").exists():
        return
    for line in listing.read_text().splitlines():
        _, controller, group = line.split(":", 2)
        if controller not in _CGROUP_FILES:
            continue
        limit_file, usage_file, cache_key = _CGROUP_FILES[controller]
        for level in (Path(group), *Path(group).parents):
            folder = root / "sys/fs/cgroup" / controller / level.relative_to("/")
            with contextlib.suppress(OSError, ValueError):  # not mounted, or its limit is "max"
                limit, used = (
                    int((folder / name).read_text()) for name in (limit_file, usage_file)
                )
                figures = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield limit - used + int(figures.get(cache_key, 0))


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
