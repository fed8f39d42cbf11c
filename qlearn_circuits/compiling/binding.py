"""A shape that has its place on a device, and into which any secret can be put."""

from collections.abc import Callable, Iterable, Mapping

from qiskit import QuantumCircuit
from qiskit.circuit import CircuitInstruction, Qubit

from .queries import BETWEEN, CLOSE, OPEN, is_fence
from .shapes import Shape, fill


class Template:
    """All that lies outside the oracle calls is compiled here, once, with no secret at hand.

    Args:
        routed: The shape after routing, with its fences and slots.
        finish: Translates a routed circuit to the device's gates, and optimises it.
        moves: Where each qubit of ``routed`` goes in the end.
        empty: A circuit with the final layout, and no gates.
    """

    def __init__(
        self,
        routed: QuantumCircuit,
        finish: Callable[[QuantumCircuit], QuantumCircuit],
        moves: Mapping[Qubit, Qubit],
        empty: QuantumCircuit,
    ) -> None:
        self._finish, self._moves, self._empty = finish, moves, empty
        self._blank = routed.copy_empty_like()
        self._blank.global_phase = 0
        parts = _parts(routed.data)
        self._calls = parts[1::2]
        self._outside, phase = self._finished(parts[::2], None)
        self._phase = routed.global_phase + phase

    def bind(self, shape: Shape) -> QuantumCircuit:
        """The compiled circuit for a shape that equals the one that was routed."""
        calls, phase = self._finished(self._calls, shape)
        circuit = self._empty.copy_empty_like(name=shape.source.name)
        circuit.metadata = dict(shape.source.metadata)
        circuit.global_phase = self._phase + phase + shape.source.global_phase
        for outside, call in zip(self._outside, [*calls, []], strict=True):
            for item in (*outside, *call):
                circuit._append(item)
        return circuit

    def _finished(
        self, parts: list[list[CircuitInstruction]], shape: Shape | None
    ) -> tuple[list[list[CircuitInstruction]], float]:
        """Each part in the device's gates on its final qubits, and their global phase."""
        if not parts:
            return [], 0.0
        circuit = self._blank.copy_empty_like()
        for number, part in enumerate(parts):
            if number:
                circuit.barrier(label=CLOSE if shape else OPEN)
            fill(circuit, part, shape.runs if shape else None)
        finished = self._finish(circuit)
        moved = [
            [
                item.replace(qubits=[self._moves[qubit] for qubit in item.qubits])
                for item in part
                if not is_fence(item)
            ]
            for part in _parts(finished.data)
        ]
        return moved, finished.global_phase


def _parts(items: Iterable[CircuitInstruction]) -> list[list[CircuitInstruction]]:
    """Cut at the edges of the oracle calls, so that every second part is a call."""
    parts: list[list[CircuitInstruction]] = [[]]
    for item in items:
        if is_fence(item) and item.label != BETWEEN:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts
