"""A circuit apart from its secret, so that a device can be chosen for it without that secret."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from qiskit import QuantumCircuit
from qiskit.circuit import AncillaQubit, Barrier, CircuitInstruction, Qubit
from qiskit.circuit.library import UGate

from .queries import CLOSE, OPEN, OPEN_PLAIN

_SLOT = "slot "
"""The label of a one-qubit barrier that stands for one-qubit gates, before its number."""
_GENERIC = [UGate(1.1, 0.4, 2.3), UGate(1.9, 2.6, 0.7), UGate(0.8, 1.3, 2.0)]
"""Gates that commute with nothing in particular, so that an optimiser can make nothing of them."""

Run = Sequence[CircuitInstruction]
"""One-qubit gates that follow each other on a qubit."""


class Shape:
    """A fenced circuit with slots for all that may spell the secret. Equal shapes compare equal.

    A slot stands for the one-qubit gates between two entangling gates of an oracle call. A
    call that keeps its secret at its edges has slots only there.

    Attributes:
        circuit: The circuit with slots, and without its global phase.
        runs: The gates that each slot stands for.
        source: The circuit as it was given.
    """

    def __init__(self, source: QuantumCircuit) -> None:
        self.source = source
        self.runs: list[Run] = []
        self.circuit = source.copy_empty_like()
        self.circuit.global_phase = 0
        items = iter(source.data)
        for item in items:
            self.circuit._append(item)
            if item.name == "barrier" and item.label in (OPEN, OPEN_PLAIN):
                self._add_call(items, edges_only=item.label == OPEN_PLAIN)
        registers = (*source.qubits, *source.clbits, *source.qregs, *source.cregs)
        self._key = registers, tuple(map(_identity, self.circuit.data))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Shape) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def _add_call(self, items: Iterable[CircuitInstruction], edges_only: bool) -> None:
        """Take the items up to the closing fence."""
        waiting: defaultdict[Qubit, list[CircuitInstruction]] = defaultdict(list)
        entangled: set[Qubit] = set()
        for item in items:
            if item.name == "barrier" and item.label == CLOSE:
                break
            if len(item.qubits) == 1:
                waiting[item.qubits[0]].append(item)
                continue
            for qubit in item.qubits:
                run = waiting.pop(qubit, [])
                if edges_only and qubit in entangled:
                    for gate in run:
                        self.circuit._append(gate)
                else:
                    self._add_slot(qubit, run)
            entangled.update(item.qubits)
            self.circuit._append(item)
        for qubit in self.circuit.qubits:
            if qubit in entangled or qubit in waiting or not isinstance(qubit, AncillaQubit):
                self._add_slot(qubit, waiting[qubit])
        self.circuit._append(item)

    def _add_slot(self, qubit: Qubit, run: Run) -> None:
        slot = Barrier(1, label=f"{_SLOT}{len(self.runs)}")
        self.circuit._append(CircuitInstruction(slot, (qubit,)))
        self.runs.append(run)


def fill(
    circuit: QuantumCircuit, items: Iterable[CircuitInstruction], runs: Sequence[Run] | None
) -> QuantumCircuit:
    """Append ``items`` with ``runs`` in their slots. Without those, each gets a generic gate."""
    for item in items:
        if item.name != "barrier" or not (item.label or "").startswith(_SLOT):
            circuit._append(item)
            continue
        slot = int(item.label.removeprefix(_SLOT))
        if runs is None:
            circuit._append(CircuitInstruction(_GENERIC[slot % len(_GENERIC)], item.qubits))
        else:
            for gate in runs[slot]:
                circuit._append(gate.replace(qubits=item.qubits))
    return circuit


def _identity(item: CircuitInstruction) -> Hashable:
    """Equal for equal instructions. One that its name does not settle equals nothing."""
    if item.is_standard_gate() or item.name in ("barrier", "measure", "reset"):
        return item.name, item.label, item.qubits, item.clbits, *item.params
    return object()
