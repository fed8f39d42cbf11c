"""Draw shots from the state that a circuit ends in, where Aer's own sampling is slow or large.

Aer keeps a record of every shot, and collapses a tableau or a matrix product state anew for each.
Here the shots are shared out among the outcomes, so only distinct outcomes cost anything.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from qiskit import QuantumCircuit
from qiskit.circuit import Barrier, Measure
from qiskit.quantum_info import Clifford

from ...support.arrays import Reals

_ENTRIES_AT_ONCE = 2**22
"""Keeps the distinct outcomes of a matrix product state within about 200 MB."""


class Unmeasured(NamedTuple):
    """A circuit without its final measurements."""

    gates: QuantumCircuit
    qubits: list[int]
    """The qubit that is measured into each classical bit."""


def unmeasured(circuit: QuantumCircuit) -> Unmeasured | None:
    """None unless each classical bit is written once, by a measurement that no gate follows."""
    gates, source = circuit.copy(), dict[Any, int]()
    while gates.data and isinstance((last := gates.data[-1]).operation, Measure | Barrier):
        gates.data.pop()
        if last.clbits:
            source.setdefault(last.clbits[0], circuit.find_bit(last.qubits[0]).index)
    collapses = any(item.clbits or item.name == "reset" for item in gates.data)
    if collapses or len(set(source.values())) != circuit.num_clbits:
        return None
    return Unmeasured(gates, [source[clbit] for clbit in circuit.clbits])


def from_probabilities(chances: Reals, shots: int, rng: np.random.Generator) -> Counter[int]:
    """Shots of a statevector, from the chance of each word."""
    counts = rng.multinomial(shots, chances / chances.sum())
    words = np.flatnonzero(counts)
    return Counter(dict(zip(words.tolist(), counts[words].tolist(), strict=True)))


def from_tableau(
    state: Clifford, qubits: Sequence[int], one_shot: int, shots: int, rng: np.random.Generator
) -> Counter[int]:
    """A stabilizer state's outcomes are equally likely, and differ by its stabilizers' X parts."""
    flips = state.stab_x[:, qubits]
    counts = Counter({one_shot: shots})
    for flip in _words(flips[flips.any(axis=1)]):
        split = Counter[int]()
        for outcome, runs in counts.items():
            flipped = int(rng.binomial(runs, 0.5))
            split.update({outcome: runs - flipped, outcome ^ flip: flipped})
        counts = +split
    return counts


def from_matrix_product(
    state: Any, qubits: Sequence[int], shots: int, rng: np.random.Generator
) -> Counter[int]:
    """Measure qubit after qubit. ``state`` is Aer's: two matrices a qubit, and Schmidt weights."""
    tensors, weights = state
    sites = [np.array(pair) * weight for pair, weight in zip(tensors, [*weights, 1], strict=True)]
    sites = sites[: max(qubits) + 1]
    at_once = _ENTRIES_AT_ONCE // max(len(sites), *(site.shape[2] for site in sites))
    counts = Counter[int]()
    for done in range(0, shots, at_once):
        rows, runs, choices = np.ones((1, 1)), np.array([min(at_once, shots - done)]), []
        for site in sites:
            both = rows @ site  # by the qubit's value, then the outcome so far
            chances = np.square(np.abs(both)).sum(axis=2)
            ones = rng.binomial(runs, chances[1] / chances.sum(axis=0))
            shared = np.stack([runs - ones, ones])
            choices.append(chosen := np.nonzero(shared))
            rows, runs = both[chosen] / np.sqrt(chances[chosen])[:, None], shared[chosen]
        bits, outcomes = np.zeros((len(runs), len(sites)), dtype=bool), np.arange(len(runs))
        for qubit, (values, parents) in reversed(list(enumerate(choices))):
            bits[:, qubit], outcomes = values[outcomes], parents[outcomes]
        for word, count in zip(_words(bits[:, qubits]), runs.tolist(), strict=True):
            counts[word] += count
    return counts


def _words(bits: Any) -> list[int]:
    packed = np.packbits(bits, axis=1, bitorder="little")
    return [int.from_bytes(row.tobytes(), "little") for row in packed]
