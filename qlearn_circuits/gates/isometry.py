"""Gates for a transform that matters only on the span of some states."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..support.arrays import Numbers
from ..synthesis.constructions import construction
from ..synthesis.cost_models import CostModel, Feature, FewestGates
from ..synthesis.lowering import Lowering
from ..synthesis.sketch import Sketch
from ..theory.isometry import Split, split_isometry
from ..theory.measurement import completed
from .base import StructuredGate
from .dense import MAX_DENSE_QUBITS, DenseGate
from .multiplexer import MAX_SYNTHESIS_ENTRIES, MultiplexerGate, check_entries, y_rotations

_IRREGULAR_BITS = 5
"""Up to here, a matrix with some structure can take far fewer gates than the formula says."""


def isometry_sketch(basis: Numbers, images: Numbers) -> Sketch:
    """Send each of the orthonormal columns of ``basis`` to that column of ``images``.

    Where the span is small, it is gathered onto the low qubits, turned there and spread out
    again. That takes gates in proportion to the entries given, and a dense unitary takes 4ⁿ.
    """
    bits, core = _bits(max(len(basis), len(images))), _cheapest_core(basis, images)
    if core < bits and 2 ** (bits + core) > MAX_SYNTHESIS_ENTRIES:
        return Sketch.of(_SimulatedIsometry(basis, images, core))
    if bits > _IRREGULAR_BITS:
        return _through(basis, images, core)
    order = max(len(basis), len(images))
    ways = [_through(basis, images, width) for width in sorted({core, bits})]
    if basis.shape[1] < order:
        # A real matrix is cheaper with determinant 1, and a state outside the span may change sign.
        full_basis, full_images = completed(basis, order), completed(images, order)
        full_images[:, -1] *= -1
        ways.append(_dense(full_basis, full_images, order))
    return fewest_gates(ways) if len(ways) > 1 else ways[0]


class _SimulatedIsometry(StructuredGate):
    """An isometry too large to turn into gates. It is factored only when a simulator asks."""

    def __init__(self, basis: Numbers, images: Numbers, core: int) -> None:
        self._basis, self._images, self._core = basis, images, core
        super().__init__("wide_isometry", _bits(max(len(basis), len(images))))

    @construction()
    def _factored(self, model: CostModel, work: int) -> Iterator[Sketch]:
        if not model.offers(Feature.MATRICES):
            check_entries(2 ** (self.data_qubits + self._core))
        if "factors" not in self._found:
            self._found["factors"] = _through(self._basis, self._images, self._core)
        yield self._found["factors"].copy()


def fewest_gates(sketches: Iterable[Sketch]) -> Sketch:
    """Of sketches that differ only on states that never occur, the cheapest on a device."""
    lowering = Lowering(model := FewestGates())
    return min(sketches, key=lambda sketch: model.price(lowering.flatten(sketch, sketch.width)))


def _through(basis: Numbers, images: Numbers, core: int) -> Sketch:
    """The isometry, by way of a dense unitary on ``core`` qubits."""
    order = max(len(basis), len(images))
    if core == _bits(order):
        return _dense(basis, images, order)
    (gather, start), (spread, end) = (split_isometry(side, 2**core) for side in (basis, images))
    sketch = Sketch(_bits(order)).extend(_spreading(gather, core).inverse())
    return sketch.extend(_dense(start, end, 2**core)).extend(_spreading(spread, core))


def _cheapest_core(basis: Numbers, images: Numbers) -> int:
    widest = min(_bits(max(len(basis), len(images))), MAX_DENSE_QUBITS)
    narrowest = _bits(basis.shape[1])
    cores = range(narrowest, max(widest, narrowest) + 1)
    return min(cores, key=lambda core: _cx(basis, images, core))


def _cx(basis: Numbers, images: Numbers, core: int) -> int:
    # Qiskit's Shannon decomposition takes 22/48·4ⁿ − 3/2·2ⁿ + 5/3.
    dense = (22 * 4**core - 72 * 2**core + 80) // 48 if core > 1 else 0
    controls = [c for side in (basis, images) for c in range(1, _bits(len(side)) - core + 1)]
    return dense + sum(2**c * dense + (c + 1) * 2 ** (core + c - 1) for c in controls)


def _bits(states: int) -> int:
    return max((states - 1).bit_length(), 1)


def _dense(basis: Numbers, images: Numbers, order: int) -> Sketch:
    return Sketch.of(DenseGate(completed(images, order) @ completed(basis, order).conj().T))


def _spreading(splits: list[Split], core: int) -> Sketch:
    """The splits, which bring in the qubits above the core from the top down."""
    width = core + len(splits)
    sketch, low = Sketch(width), range(core)
    for new, split in zip(range(width - 1, core - 1, -1), splits, strict=True):
        high = range(new + 1, width)
        sketch.extend(y_rotations(np.ravel(split.angles)), [*low, *high, new])
        sketch.add(MultiplexerGate(split.blocks), *low, new, *high)
    return sketch
