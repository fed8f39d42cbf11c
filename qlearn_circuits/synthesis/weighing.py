"""The Hamming weights of several parts of a register, each written into a counter of its own."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy
from qiskit.circuit.library import CPhaseGate, SwapGate, UnitaryGate

from ..support.arrays import Ints, Reals
from .adders import added
from .cost_models import CostModel, MatrixProductState
from .diagonal import diagonal
from .fourier import fourier_basis, frequency_code
from .line_counter import STEP
from .sketch import Sketch, set_bits, turn

_LINE = MatrixProductState()
_KEPT_WIRES = 4
"""Measured on Majority(64): fewer take more gates, and each one more quadruples a table's time."""


class Weight(NamedTuple):
    """Where a part's weight can be read. Phases on the way are undone with the counting."""

    wires: list[int]
    by_word: Ints
    """The weight that each value of those wires stands for."""


class LineInParts(MatrixProductState):
    """For a learner whose state depends on the weights of two parts of the register.

    One counter for the whole register would multiply the parts' bond dimensions as it passes.
    """

    def __init__(self, parts: Sequence[range]) -> None:
        self.parts = parts

    def fits(self, inputs: int, work: int) -> bool:
        """Whether a gate is on the whole register, and has room for both counters."""
        needed = sum(len(part).bit_length() for part in self.parts)
        return inputs == self.parts[-1].stop and needed <= work

    def phase_by_weight(self, angles: Reals, *, control: bool) -> Sketch:
        """The phase ``angles[weight]``. With ``control``, only where one more qubit is 1."""
        inputs = len(angles) - 1
        counting = Sketch(inputs + 1 if control else inputs)
        (low, high), controls = weigh_along_line(counting, self.parts)
        table = angles[np.add.outer(high.by_word, low.by_word).clip(0, inputs).ravel()]
        table = np.pad(table, (len(table), 0)) if control else table
        return counting.around(narrow_tables([*low.wires, *high.wires, *controls], table))


def narrow_tables(wires: Sequence[int], angles: Reals) -> Sketch:
    """A table of phases as many small ones, for Aer's matrix product state.

    Aer's time for one table grows with the square of its entries. So each of these reads just the
    first few wires along the line, and one parity of the others.
    """
    order = np.argsort(wires)
    line, kept = sorted(wires), min(len(wires), _KEPT_WIRES)
    table = angles.reshape((2,) * len(wires), order="F").transpose(order).ravel(order="F")
    rows = len(table) >> kept
    by_parity = scipy.linalg.hadamard(rows) @ table.reshape(rows, -1) / rows
    sketch = Sketch(line[-1] + 1).extend(diagonal(by_parity[0], _LINE), line[:kept])
    rest = line[kept:]
    for place in range(len(rest)):
        # Aer would not put back the qubits that it moves for a gate between distant ones.
        gathering, others, here = _fetched(rest[: place + 1]), len(rest) - place - 1, 0
        tables = Sketch(0)
        for step in range(2**others + 1):
            mask = step ^ step >> 1 if step < 2**others else 0  # one CX leads to the next parity
            for bit in set_bits(here ^ mask):
                fetch = _fetched(rest[1 : place + bit + 2])
                tables.extend(fetch.around(Sketch(0).cx(rest[1], rest[0])))
            phases, here = by_parity[2 * mask + 1 << place], mask
            if step < 2**others:
                tables.extend(diagonal(np.append(phases, -phases), _LINE), line[: kept + 1])
        sketch.extend(gathering.around(tables))
    return sketch


def _fetched(wires: Sequence[int]) -> Sketch:
    """Swaps between neighbours that bring the last of these wires to the first."""
    sketch = Sketch(0)
    for pair in itertools.pairwise(wires[::-1]):
        sketch.add(SwapGate(), *pair)
    return sketch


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
    transform, places = fourier_basis(len(counter), model)
    sketch.extend(transform, counter)
    words = frequency_code(np.arange(2 ** len(counter)), model)
    return Weight([counter[place] for place in places], np.argsort(words))


def weigh_by_adders(sketch: Sketch, part: range) -> Weight:
    """Add a tree of adders to ``sketch``. It overwrites the part, and takes as many work qubits."""
    adders, wires, by_word = added(len(part), len(part))
    qubits = [*part, *(sketch.work() for _ in range(len(part), adders.width))]
    sketch.extend(adders, qubits)
    return Weight([qubits[wire] for wire in wires], by_word)


def weigh_along_line(sketch: Sketch, parts: Sequence[range]) -> tuple[list[Weight], list[int]]:
    """Bring all counters to the front of the last part, by gates between neighbours.

    The one or two ``parts`` run from the front of the line to the back. The last is counted from
    behind and the other from the front. No counter then carries one part's weight through the
    other, which would multiply their bond dimensions. It returns the weights, and the wires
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
    if followers:
        move(followers, ahead(followers, parts[-1].start))
    weights = [_read_in_line(sketch, [line.index(qubit) for qubit in each]) for each in counters]
    return weights, [line.index(qubit) for qubit in followers]


def _read_in_line(sketch: Sketch, counter: list[int]) -> Weight:
    """Turn a counter whose state k has the phase exp(2πi·k·weight/size) into the weight."""
    for bit in range(len(counter)):
        sketch.h(counter[-1])
        for place in reversed(range(bit, len(counter) - 1)):
            sketch.add(_counting_swap(turn(-1 << place, len(counter))), *counter[place : place + 2])
    return Weight(counter, np.arange(2 ** len(counter)))


def _counting_swap(angle: float) -> UnitaryGate:
    matrix = np.diag([1, 1, 1, np.exp(1j * angle)])[[0, 2, 1, 3]]
    return UnitaryGate(matrix, label=STEP, check_input=False)
