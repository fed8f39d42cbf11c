"""The transforms of optimal learners that commute with shifts: a unitary for each frequency."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from qiskit.circuit import Operation

from ..support.arrays import Ints, Reals
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature, MatrixProductState
from ..synthesis.counters import PhasesOn
from ..synthesis.sketch import Sketch
from ..synthesis.weighing import (
    LineInParts,
    Weight,
    narrow_tables,
    weigh_along_line,
    weigh_by_adders,
    weigh_by_phases,
    weigh_in_place,
)
from ..theory.optimal.turns import Layer
from .base import BoxGate, StructuredGate
from .filters import FilterGate
from .table import TablePhaseGate

_PLAIN_BITS = 6
"""Up to this size a turn by weights is defined by plain tables, and has no work qubits."""


def _table(wires: list[int], angles: Reals) -> Sketch:
    return Sketch(0).add(TablePhaseGate(len(wires), angles), *wires)


def layers_sketch(
    layers: Sequence[Layer],
    orbits: Ints,
    wires: Sequence[int],
    workspace: Sequence[int],
    phases_on: PhasesOn = _table,
) -> Sketch:
    """The layers, where ``orbits`` gives the orbit that each value of ``wires`` stands for."""
    sketch = Sketch(max([*wires, *workspace]) + 1)
    for layer in layers:
        read = workspace[: layer.qubits]
        basis = Sketch(0).h(read[-1]) if layer.rotates else Sketch(0)
        sketch.extend(basis.around(phases_on([*wires, *read], layer.angles[orbits].T.ravel())))
    return sketch


def frequency_turn(shape: tuple[int, ...], layers: Sequence[Layer], workspace: int) -> FilterGate:
    """A unitary on the workspace for each frequency of a product of cyclic groups.

    Args:
        shape: The orders of the group's factors. Frequencies are flat C-order indices.
        layers: The unitaries, as tables of phases with a row for each frequency.
        workspace: The number of workspace qubits, which follow the register.
    """
    return FilterGate(
        shape, partial(_on_frequencies, math.prod(shape), layers, workspace), workspace
    )


def _on_frequencies(size: int, layers: Sequence[Layer], workspace: int, words: Ints) -> Sketch:
    bits = len(words).bit_length() - 1
    return layers_sketch(layers, words % size, range(bits), range(bits, bits + workspace))


class WeightTurnGate(StructuredGate):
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
        self.part_qubits = [range(*pair) for pair in itertools.pairwise(ends)]
        """Each part's, from the least significant up."""
        self._counter_bits = sum(length.bit_length() for length in parts)
        self.layers, self.workspace = tuple(layers), range(self.inputs, self.inputs + workspace)
        self.bond = 2 ** (workspace / 2) * (max(parts) * 2 // 3 + 2)
        work = self._counter_bits if self.inputs > _PLAIN_BITS else 0
        super().__init__("workspace_turn", self.workspace.stop, work)

    @construction(Feature.MATRICES | Feature.LINE, decisive=True)
    def _by_line_counters(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if self.inputs > _PLAIN_BITS and work >= self._counter_bits:
            sketch = self._hadamards()
            weights, workspace = weigh_along_line(sketch, self.part_qubits)
            yield self._weighed(sketch, weights, workspace, narrow_tables)

    @construction()
    def _as_tables(self, model: CostModel, work: int) -> Iterator[Sketch]:
        needed = model.offers(Feature.MATRICES) or work < self._counter_bits
        widest = model.table_qubits if needed else model.small_table_qubits + len(self.workspace)
        if self.data_qubits <= widest:
            yield self._weighed(self._hadamards(), list(map(weigh_in_place, self.part_qubits)))

    @construction()
    def _by_fourier_counters(self, model: CostModel, work: int) -> Iterator[Sketch]:
        # Adders take fewer gates, and wide tables are slow to price.
        if work >= self._counter_bits and not (model.offers(Feature.GATES) and work >= self.inputs):
            sketch = self._hadamards()
            weights = [weigh_by_phases(sketch, part, model) for part in self.part_qubits]
            yield self._weighed(sketch, weights)

    @construction(Feature.GATES)
    def _by_adders(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if work >= self.inputs:
            sketch = self._hadamards()
            yield self._weighed(
                sketch, [weigh_by_adders(sketch, part) for part in self.part_qubits]
            )

    def _hadamards(self) -> Sketch:
        return Sketch(self.data_qubits).h(*range(self.inputs))

    def _weighed(
        self,
        counting: Sketch,
        weights: Sequence[Weight],
        workspace: Sequence[int] = (),
        phases_on: PhasesOn = _table,
    ) -> Sketch:
        """The layers between ``counting`` and its inverse."""
        orbits = np.zeros(1, dtype=np.int64)
        for length, weight in zip(self.parts, reversed(weights), strict=True):
            orbits = np.add.outer(orbits * (length + 1), weight.by_word.clip(0, length)).ravel()
        wires = [wire for weight in weights for wire in weight.wires]
        workspace = workspace or self.workspace
        return counting.around(layers_sketch(self.layers, orbits, wires, workspace, phases_on))


def line_model(ops: Iterable[Operation]) -> MatrixProductState:
    """The cost model under which a circuit of these gates is least entangled along a line."""
    inside = (op for box in ops if isinstance(box, BoxGate) for op, _ in box.body.ops)
    turns = (op for op in inside if isinstance(op, WeightTurnGate) and len(op.parts) > 1)
    first = next(turns, None)
    return MatrixProductState() if first is None else LineInParts(first.part_qubits)
