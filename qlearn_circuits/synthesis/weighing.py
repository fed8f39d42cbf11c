"""The Hamming weights of several parts of a register, each written into a counter of its own."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from qiskit.circuit.library import CPhaseGate, SwapGate, UnitaryGate

from ..support.arrays import Ints, Reals
from .adders import adder_tree
from .cost_models import CostModel
from .fourier import fourier_basis, frequency_code
from .line_counter import STEP
from .sketch import Sketch, turn


class Weight(NamedTuple):
    """Where a part's weight can be read. Phases on the way are undone with the counting."""

    wires: list[int]
    by_word: Ints
    """The weight that each value of those wires stands for."""


def weigh_in_place(part: range) -> Weight:
    """No counter: the part's own qubits."""
    return Weight(list(part), np.bitwise_count(np.arange(2 ** len(part))).astype(np.int64))


def weigh_by_phases(sketch: Sketch, part: range, model: CostModel) -> Weight:
    """Add a Fourier counter to ``sketch``: two CX for each input and each of its few qubits."""
    counter = [sketch.work() for _ in range(len(part).bit_length())]
    sketch.h(*counter)
    for bit, wire in enumerate(counter):
        step = CPhaseGate(turn(1 << bit, len(counter)))
        for qubit in part:
            sketch.add(step, qubit, wire)
    return _read(sketch, counter, model)


def weigh_by_adders(sketch: Sketch, part: range) -> Weight:
    """Add a tree of adders to ``sketch``. It overwrites the part, and takes as many work qubits."""
    found: list[Weight] = []

    def note(wires: list[int], weights: Reals) -> Sketch:
        found.append(Weight(wires, weights.astype(np.int64)))
        return Sketch(0)

    tree = adder_tree(len(part), len(part), lambda weights: weights.astype(float), note)
    del tree.ops[len(tree.ops) // 2 :]  # the second half undoes the first
    qubits = [*part, *(sketch.work() for _ in range(len(part), tree.width))]
    sketch.extend(tree, qubits)
    return Weight([qubits[wire] for wire in found[0].wires], found[0].by_word)


def weigh_along_line(
    sketch: Sketch, parts: Sequence[range], model: CostModel
) -> tuple[list[Weight], list[int]]:
    """Bring all counters to the front of the last part, by gates between neighbours.

    ``parts`` run from the front of the line to the back. The last part is counted from behind and
    the others from the front. With two parts, no counter then carries one part's weight through
    the other, which would multiply their bond dimensions. It returns the weights, and the wires
    that hold the qubits that followed the register.
    """
    followers = range(parts[-1].stop, sketch.width)
    counters = [[sketch.work() for _ in range(len(part).bit_length())] for part in parts]
    line = list(range(sketch.width))

    def move(qubits: Sequence[int], passed: Sequence[int], counted: Sequence[int] = ()) -> None:
        """Swap neighbouring ``qubits`` past each of ``passed``, the nearest first."""
        steps = [_counting_swap(turn(1 << bit, len(qubits))) for bit in range(len(qubits))]
        for other in passed:
            forward = line.index(other) < line.index(qubits[0])
            for bit in range(len(qubits))[:: 1 if forward else -1]:
                here, there = line.index(qubits[bit]), line.index(other)
                sketch.add(steps[bit] if other in counted else SwapGate(), here, there)
                line[here], line[there] = line[there], line[here]

    def ahead(qubits: Sequence[int], first: int) -> list[int]:
        return line[line.index(first) : line.index(qubits[0])][::-1]

    sketch.h(*(qubit for counter in counters for qubit in counter))
    for part, counter in zip(parts[:-1], counters, strict=False):
        move(counter, ahead(counter, part.start))
        move(counter, part, counted=part)
    move(counters[-1], ahead(counters[-1], parts[-1].start), counted=parts[-1])
    for counter in counters[:-2][::-1]:
        move(counter, line[line.index(counter[-1]) + 1 : line.index(parts[-2].stop - 1) + 1])
    if followers:
        move(followers, ahead(followers, parts[-1].start))
    weights = [_read(sketch, [line.index(qubit) for qubit in each], model) for each in counters]
    return weights, [line.index(qubit) for qubit in followers]


def _read(sketch: Sketch, counter: list[int], model: CostModel) -> Weight:
    """Turn a counter whose state k has the phase exp(2πi·k·weight/size) into the weight."""
    transform, places = fourier_basis(len(counter), model)
    sketch.extend(transform, counter)
    words = frequency_code(np.arange(2 ** len(counter)), model)
    return Weight([counter[place] for place in places], np.argsort(words))


def _counting_swap(angle: float) -> UnitaryGate:
    matrix = np.diag([1, 1, 1, np.exp(1j * angle)])[[0, 2, 1, 3]]
    return UnitaryGate(matrix, label=STEP, check_input=False)
