"""The transforms of optimal learners that commute with shifts: a unitary for each frequency."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..support.arrays import Ints, read_only
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.fourier import fourier_basis, frequency_code
from ..synthesis.sketch import Sketch
from ..synthesis.weighing import (
    Weight,
    weigh_along_line,
    weigh_by_adders,
    weigh_by_phases,
    weigh_in_place,
)
from ..theory.optimal.turns import Layer
from ..theory.symmetry import group_fourier
from .base import StructuredGate
from .dense import DenseGate
from .table import TablePhaseGate

_PLAIN_BITS = 6
"""Up to this size a turn by weights is defined by plain tables, and has no work qubits."""


class TurnGate(StructuredGate):
    """F†·(layers)·F on a register and the workspace qubits that follow it."""

    def __init__(self, register: int, layers: Sequence[Layer], workspace: int, work: int) -> None:
        self.layers = tuple(Layer(read_only(angles), rotates) for angles, rotates in layers)
        self.workspace = range(register, register + workspace)
        super().__init__("workspace_turn", register + workspace, work)

    def _between(self, wires: Sequence[int], orbits: Ints, workspace: Sequence[int] = ()) -> Sketch:
        """The layers, where ``orbits`` gives the orbit that each value of ``wires`` stands for."""
        sketch = Sketch(self.data_qubits)
        for layer in self.layers:
            read = (workspace or self.workspace)[: layer.qubits]
            table = TablePhaseGate(len(wires) + len(read), layer.angles[orbits].T.ravel())
            basis = Sketch(0).h(read[-1]) if layer.rotates else Sketch(0)
            sketch.extend(basis.around(Sketch(0).extend(Sketch.of(table), [*wires, *read])))
        return sketch


class FrequencyTurnGate(TurnGate):
    """A unitary on the workspace for each frequency of a product of cyclic groups.

    Args:
        shape: The orders of the group's factors. Frequencies are flat C-order indices.
        layers: The unitaries, as tables of phases with a row for each frequency.
        workspace: The number of workspace qubits, which follow the register.

    Example:
        >>> FrequencyTurnGate((4,), [Layer(np.eye(4, 2), rotates=True)], 1).num_qubits
        3
    """

    def __init__(self, shape: tuple[int, ...], layers: Sequence[Layer], workspace: int) -> None:
        self.shape, self.size = shape, math.prod(shape)
        super().__init__((self.size - 1).bit_length(), layers, workspace, 0)

    @construction()
    def _in_fourier_basis(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self.size.bit_count() != 1:
            return
        forward, top = Sketch(self.data_qubits), self.workspace.start
        words = np.zeros(1, dtype=np.int64)
        wires: list[int] = []
        for order in (order for order in self.shape if order > 1):
            qubits = range(top - (order - 1).bit_length(), top)
            transform, places = fourier_basis(len(qubits), model)
            forward.extend(transform, qubits)
            words = np.add.outer(words * order, frequency_code(np.arange(order), model)).ravel()
            wires, top = [*(qubits[place] for place in places), *wires], qubits.start
        yield forward.around(self._between(wires, np.argsort(words)))

    @construction()
    def _by_dense_transform(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self.size.bit_count() != 1:
            fourier = group_fourier(np.eye(self.size), self.shape).reshape(self.size, -1)
            wires = range(self.workspace.start)
            orbits = np.arange(2 ** len(wires)) % self.size
            yield Sketch.of(DenseGate(fourier)).around(self._between(wires, orbits))


class WeightTurnGate(TurnGate):
    """A unitary on the workspace for each list of the parts' weights, in the Hadamard basis.

    Args:
        parts: The lengths of the register's parts, from the most significant bits down.
        layers: The unitaries, as tables of phases with a row for each list of weights, in C order.
        workspace: The number of workspace qubits, which follow the register.

    Example:
        >>> WeightTurnGate((2, 1), [Layer(np.arange(6.0).reshape(6, 1))], 0).num_qubits
        3
    """

    def __init__(self, parts: tuple[int, ...], layers: Sequence[Layer], workspace: int) -> None:
        self.parts, self.inputs = parts, sum(parts)
        ends = list(itertools.accumulate(parts[::-1], initial=0))
        self._qubits = [range(*pair) for pair in itertools.pairwise(ends)]
        """Each part's, from the least significant up."""
        self._counter_bits = sum(length.bit_length() for length in parts)
        self.bond = 2**workspace * (self.inputs // 2 + 2) * math.prod(parts[1:]) ** 0.5
        work = self._counter_bits if self.inputs > _PLAIN_BITS else 0
        super().__init__(self.inputs, layers, workspace, work)

    @construction(Feature.MATRICES | Feature.LINE, decisive=True)
    def _by_line_counters(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self.inputs > _PLAIN_BITS and work >= self._counter_bits:
            sketch = self._hadamards()
            yield self._weighed(sketch, *weigh_along_line(sketch, self._qubits, model))

    @construction()
    def _as_tables(self, model: CostModel, work: int) -> Iterator[Sketch]:
        needed = model.offers(Feature.MATRICES) or work < self._counter_bits
        widest = model.table_qubits if needed else model.small_table_qubits + len(self.workspace)
        if self.data_qubits <= widest:
            yield self._weighed(self._hadamards(), list(map(weigh_in_place, self._qubits)))

    @construction()
    def _by_fourier_counters(self, model: CostModel, work: int) -> Iterator[Sketch]:
        # Adders take fewer gates, and wide tables are slow to price.
        if work >= self._counter_bits and not (model.offers(Feature.GATES) and work >= self.inputs):
            sketch = self._hadamards()
            weights = [weigh_by_phases(sketch, part, model) for part in self._qubits]
            yield self._weighed(sketch, weights)

    @construction(Feature.GATES)
    def _by_adders(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if work >= self.inputs:
            sketch = self._hadamards()
            yield self._weighed(sketch, [weigh_by_adders(sketch, part) for part in self._qubits])

    def _hadamards(self) -> Sketch:
        return Sketch(self.data_qubits).h(*range(self.inputs))

    def _weighed(
        self, counting: Sketch, weights: Sequence[Weight], workspace: Sequence[int] = ()
    ) -> Sketch:
        """The layers between ``counting`` and its inverse."""
        orbits = np.zeros(1, dtype=np.int64)
        for length, weight in zip(self.parts, reversed(weights), strict=True):
            orbits = np.add.outer(orbits * (length + 1), weight.by_word.clip(0, length)).ravel()
        wires = [wire for weight in weights for wire in weight.wires]
        return counting.around(self._between(wires, orbits, workspace))
