"""What a device's calibration says about a circuit: when its qubits wait, and what goes wrong."""

import math
from collections import defaultdict
from typing import NamedTuple

from qiskit.circuit import CircuitInstruction, QuantumCircuit
from qiskit.transpiler import Target
from qiskit.utils import apply_prefix

from .work_check import split_work_check

DEAD = 0.5
"""From this error on, a gate or a measurement is no better than a coin."""
_CERTAIN = 1 - 1e-9


class Event(NamedTuple):
    """An instruction on physical qubits, and the seconds that each of them then waits."""

    item: CircuitInstruction
    qubits: tuple[int, ...]
    waits: list[float]


class Budget(NamedTuple):
    """A compiled circuit's size, and the errors to expect in one run, by their source."""

    qubits: int
    two_qubit_gates: int
    duration: float
    gates: float
    idling: float
    readout: float

    @property
    def errors(self) -> float:
        return self.gates + self.idling + self.readout


class Calibration:
    """A target's errors and times, as they are now. Equal ones compare equal.

    A figure that the target gives for most places but not for one marks that place as dead,
    with an error of 1. So does a qubit that cannot be measured. Whatever else the target
    leaves out counts as perfect and instant.
    """

    def __init__(self, target: Target) -> None:
        self.target = target
        self.errors: dict[tuple[str, tuple[int, ...]], float] = {}
        self.durations: dict[tuple[str, tuple[int, ...]], float] = {}
        for name, places in target.items():
            figures = {
                on: (known.error, known.duration) if known else (None, None)
                for on, known in places.items()
                if on is not None
            }
            usual = [
                kind
                for kind in range(2)
                if 2 * sum(pair[kind] is not None for pair in figures.values()) > len(figures)
            ]
            for on, pair in figures.items():
                missing = any(pair[kind] is None for kind in usual)
                self.errors[name, on] = 1.0 if missing else pair[0] or 0.0
                self.durations[name, on] = pair[1] or 0.0
        if any(name == "measure" for name, _ in self.errors):
            for qubit in range(target.num_qubits):
                self.errors.setdefault(("measure", (qubit,)), 1.0)
        self._lifetimes = {}
        for qubit, known in enumerate(target.qubit_properties or ()):
            t1, t2 = (getattr(known, name, None) or math.inf for name in ("t1", "t2"))
            self._lifetimes[qubit] = t1, min(t2, 2 * t1)
        self._key = (
            target.num_qubits,
            tuple(_definition(target, name) for name in target),
            tuple(self.errors.items()),
            tuple(self.durations.values()),
            tuple(self._lifetimes.values()),
            target.dt,
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Calibration) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def lifetimes(self, qubit: int) -> tuple[float, float]:
        """T1 and T2, of which the second cannot be above twice the first."""
        return self._lifetimes.get(qubit, (math.inf, math.inf))

    def decay(self, qubit: int) -> float:
        """The error that a waiting qubit gathers in a second."""
        t1, t2 = self.lifetimes(qubit)
        return harm(1) * (1 / t1 + 2 / t2) / 6

    def timeline(self, circuit: QuantumCircuit) -> tuple[list[Event], float]:
        """The circuit with each instruction as late as it can be, and its duration.

        A qubit rests in |0⟩ until its first gate, so only the waits after that one matter.
        """
        index = {qubit: i for i, qubit in enumerate(circuit.qubits)}
        free = [0.0] * circuit.num_qubits  # counted back from the end
        needed: dict[int, float] = {}
        events = []
        for item in reversed(circuit.data):
            qubits = tuple(index[qubit] for qubit in item.qubits)
            end = max((free[qubit] for qubit in qubits), default=0.0)
            start = end + self._duration(item, qubits)
            for qubit in qubits:
                free[qubit] = start
            if item.name not in ("barrier", "delay"):
                events.append(Event(item, qubits, [end - needed.get(q, end) for q in qubits]))
                needed.update(dict.fromkeys(qubits, start))
        return events[::-1], max(free, default=0.0)

    def _duration(self, item: CircuitInstruction, qubits: tuple[int, ...]) -> float:
        if item.name != "delay":
            return self.durations.get((item.name, qubits), 0.0)
        length, unit = item.params[0], item.operation.unit
        if not isinstance(length, int | float):
            return 0.0
        return length * (self.target.dt or 0.0) if unit == "dt" else apply_prefix(length, unit)

    def budget(self, circuit: QuantumCircuit) -> Budget:
        """Add up the errors of a circuit that is compiled for this target.

        Measuring the work qubits cannot change the answer, so it is left out.
        """
        events, duration = self.timeline(split_work_check(circuit)[0])
        waited: defaultdict[int, float] = defaultdict(float)
        gates = readout = 0.0
        for item, qubits, waits in events:
            error = self.errors.get((item.name, qubits), 0.0)
            if item.name == "measure":
                readout += expected_errors(error)
            else:
                gates += expected_errors(error * harm(len(qubits)))
            for qubit, wait in zip(qubits, waits, strict=True):
                waited[qubit] += wait
        idling = sum(self.decay(qubit) * wait for qubit, wait in waited.items())
        pairs = sum(len(event.qubits) == 2 for event in events)
        return Budget(len(waited), pairs, duration, gates, idling, readout)


def _definition(target: Target, name: str) -> tuple[str, str, bool]:
    """A name may stand for a gate with free angles, or with fixed or bounded ones."""
    angles = getattr(target.operation_from_name(name), "params", None)
    return name, str(angles), target.gate_has_angle_bounds(name)


def harm(qubits: int) -> float:
    """What a reported error costs a run, as a multiple of itself.

    Devices report the loss of an unentangled state. A fully entangled one loses 1 + 1/2ⁿ times
    as much. A learner's qubits pass from one to the other, so this is the middle.
    """
    return 1 + 0.5 ** (qubits + 1)


def expected_errors(chance: float) -> float:
    """−ln(1 − chance), which adds up over gates where their chances of working multiply."""
    return -math.log1p(-min(chance, _CERTAIN))
