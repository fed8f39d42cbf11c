"""A compiled circuit and its device's noise as few channels, on one or two qubits each."""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from qiskit.circuit import CircuitInstruction, Gate
from qiskit.quantum_info import SuperOp
from qiskit.transpiler import InstructionProperties, QubitProperties, Target
from qiskit_aer.noise.device import basic_device_gate_errors

from ...compiling.calibration import Calibration, Event
from ...support.arrays import Numbers

Qubits = tuple[int, ...]
_NOTHING = np.eye(4, dtype=complex)


class Channel(NamedTuple):
    """A superoperator in Qiskit's convention, and its physical qubits."""

    matrix: Numbers
    qubits: Qubits


def channels(events: Sequence[Event], calibration: Calibration) -> Iterator[Channel]:
    """The noisy form of gates on one and two qubits.

    Each gate is followed by its error and by the decay of its qubits while they wait. All
    that happens on a qubit, or on a pair, before it meets another is multiplied together.
    """
    single: dict[int, Numbers] = {}
    pairs: dict[Qubits, Numbers] = {}
    pair_of: dict[int, Qubits] = {}

    def ended(qubits: Qubits) -> Iterator[Channel]:
        """Close the pairs of these qubits."""
        for qubit in qubits:
            if pair := pair_of.get(qubit):
                del pair_of[pair[0]], pair_of[pair[1]]
                yield Channel(_side_by_side(single, pair) @ pairs.pop(pair), pair)

    for item, qubits, waits in events:
        if len(qubits) == 1:
            noisy = _noisy_gate(item, qubits, calibration)
            single[qubits[0]] = noisy @ single.get(qubits[0], _NOTHING)
        else:
            noisy, pair = _noisy_gate(item, qubits, calibration), (min(qubits), max(qubits))
            if pair != qubits:
                noisy = noisy.reshape((2,) * 8).transpose(1, 0, 3, 2, 5, 4, 7, 6).reshape(16, 16)
            if pair not in pairs:
                yield from ended(pair)
                pair_of.update(dict.fromkeys(pair, pair))
            pairs[pair] = noisy @ _side_by_side(single, pair) @ pairs.get(pair, np.eye(16))
        for qubit, wait in zip(qubits, waits, strict=True):
            if wait > 0 and calibration.decay(qubit):
                decay = _relaxation(*calibration.lifetimes(qubit), wait)
                single[qubit] = decay @ single.get(qubit, _NOTHING)
    yield from ended(tuple(pair_of))
    yield from (Channel(matrix, (qubit,)) for qubit, matrix in single.items())


def _side_by_side(single: dict[int, Numbers], pair: Qubits) -> Numbers:
    """Take out what has gathered on each of two qubits, as one channel on both."""
    low, high = (single.pop(qubit, _NOTHING).reshape(2, 2, 2, 2) for qubit in pair)
    return np.einsum("aceg,bdfh->abcdefgh", high, low).reshape(16, 16)


def _relaxation(t1: float, t2: float, seconds: float) -> Numbers:
    excited, coherent = math.exp(-seconds / t1), math.exp(-seconds / t2)
    channel = np.diag([1, coherent, coherent, excited]).astype(complex)
    channel[0, 3] = 1 - excited
    return channel


def _noisy_gate(item: CircuitInstruction, qubits: Qubits, calibration: Calibration) -> Numbers:
    matrix = item.operation.to_matrix()
    ideal = np.einsum("ac,bd->abcd", matrix.conj(), matrix).reshape(matrix.size, matrix.size)
    place = item.name, qubits
    if not calibration.errors.get(place) and not calibration.durations.get(place):
        return ideal
    lifetimes = tuple(map(calibration.lifetimes, qubits))
    return _gate_error(calibration.errors[place], calibration.durations[place], lifetimes) @ ideal


@functools.lru_cache(4096)
def _gate_error(
    error: float, duration: float, lifetimes: tuple[tuple[float, float], ...]
) -> Numbers:
    """Aer's model: thermal relaxation, and as much depolarising as the reported error leaves."""
    width = len(lifetimes)
    part = Target(num_qubits=width, qubit_properties=[QubitProperties(*t) for t in lifetimes])
    figures = InstructionProperties(duration, error)
    part.add_instruction(Gate("gate", width, []), {tuple(range(width)): figures})
    found = [SuperOp(noise).data for *_, noise in basic_device_gate_errors(target=part) if noise]
    return found[0] if found else np.eye(4**width, dtype=complex)
