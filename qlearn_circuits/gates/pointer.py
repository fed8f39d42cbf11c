"""Gates for a workspace that points at one qubit of the register."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..support.arrays import Reals, read_only
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.sketch import Sketch
from ..synthesis.weighing import Weight, weigh_by_phases, weigh_in_place
from ..theory.optimal.steering import MARK
from ..theory.optimal.turns import Layer
from .base import StructuredGate
from .point import PointPhaseGate
from .table import TablePhaseGate
from .turns import layers_sketch
from .uniform import UniformGate

_BITS_PER_TABLE = 8
"""A simulator takes this many bits of the register in one pass, and the table stays small."""


class PointedPhaseGate(StructuredGate):
    """|y⟩|i⟩ → exp(i·angle·yᵢ)|y⟩|i⟩, for a position i among ``bits``. It takes 8 CX for each.

    A position past the last stands for the one without its highest set bit.
    """

    def __init__(self, bits: int, angle: float) -> None:
        self.bits, self.angle = bits, angle
        super().__init__("pointed_phase", bits + (bits - 1).bit_length())

    @construction(Feature.MATRICES, decisive=True)
    def _as_tables(self, model: CostModel, work: int) -> Iterator[Sketch]:
        sketch, pointer = Sketch(self.data_qubits), range(self.bits, self.data_qubits)
        if len(pointer) + _BITS_PER_TABLE > model.table_qubits:
            return
        positions = np.arange(2 ** len(pointer))
        positions[self.bits :] -= len(positions) // 2
        for first in range(0, self.bits, _BITS_PER_TABLE):
            part = range(first, min(first + _BITS_PER_TABLE, self.bits))
            masks = np.where(np.isin(positions, part), 1 << positions % _BITS_PER_TABLE, 0)
            marked = masks[:, np.newaxis] & np.arange(2 ** len(part)) > 0
            table = TablePhaseGate(len(part) + len(pointer), self.angle * marked.ravel())
            sketch.add(table, *part, *pointer)
        yield sketch

    @construction()
    def _by_halving(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """Each bit of the position, from the top, chooses the half that is copied to the front."""
        fetch, left = Sketch(self.data_qubits), self.bits
        for control in reversed(range(self.bits, self.data_qubits)):
            half = 2 ** (control - self.bits)
            for low in range(left - half):
                fetch.cx(low, low + half).toffoli(control, low + half, low)
            left = half
        yield fetch.around(Sketch(1).p(self.angle, 0))


class PointerTurnGate(StructuredGate):
    """Steers a pointer by the register's weight in the Hadamard basis, and then applies layers.

    The qubits are the register's, the pointer's, and the response qubit if the learner idles.

    Args:
        steering: Phases on the pointer's equal superposition, by round, weight and response.
        layers: Tables of phases on the response, with a row for each weight.
    """

    def __init__(self, steering: Reals, layers: Sequence[Layer]) -> None:
        self.steering, self.inputs = read_only(steering), steering.shape[1] - 1
        self.bond = self.inputs**2
        self.layers = tuple(layers)
        self.pointer = range(self.inputs, self.inputs + (self.inputs - 1).bit_length())
        self.response = range(self.pointer.stop, self.pointer.stop + steering.shape[2] - 1)
        super().__init__("pointer_turn", self.response.stop, self.inputs.bit_length() + 1)

    @construction()
    def _as_tables(self, model: CostModel, work: int) -> Iterator[Sketch]:
        needed = model.offers(Feature.MULTI_CONTROL) or work <= self.inputs.bit_length()
        widest = model.table_qubits if needed else model.small_table_qubits
        if self.inputs + len(self.response) < widest:
            yield self._weighed(self._hadamards(), weigh_in_place(range(self.inputs)))

    @construction()
    def _by_fourier_counter(self, model: CostModel, work: int) -> Iterator[Sketch]:
        """Adders would overwrite the bits that the pointer reads."""
        counting = self._hadamards()
        yield self._weighed(counting, weigh_by_phases(counting, range(self.inputs), model))

    def _hadamards(self) -> Sketch:
        return Sketch(self.data_qubits).h(*range(self.inputs))

    def _weighed(self, counting: Sketch, weight: Weight) -> Sketch:
        """The rounds and the layers, between ``counting`` and its inverse."""
        weights, pointer = weight.by_word.clip(0, self.inputs), self.pointer
        rounds = Sketch(counting.width)
        flag = rounds.work()
        flagging = Sketch(0).add(UniformGate(len(pointer), self.inputs).inverse(), *pointer)
        at_zero = PointPhaseGate(len(pointer) + 1, 2 ** len(pointer), math.pi)
        flagging.h(flag).add(at_zero, *pointer, flag).h(flag)
        mark, wires = PointedPhaseGate(self.inputs, MARK), [*weight.wires, *self.response, flag]
        for index, angles in enumerate(self.steering):
            if index:
                rounds.add(mark, *range(pointer.stop))
            table = TablePhaseGate(len(wires) - 1, angles[weights].T.ravel()).controlled()
            rounds.extend(flagging.around(Sketch(0).add(table, *wires)))
        rounds.extend(layers_sketch(self.layers, weights, weight.wires, self.response))
        return counting.around(rounds)
