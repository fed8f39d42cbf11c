"""The sizes of learner to try for a class with a shift symmetry, and their order."""

from collections.abc import Iterator

import numpy as np

from ..symmetry import Symmetry, WeightSymmetry
from .orbits import Frequencies, Orbits, PartWeights, PointedWeights
from .search import NEARLY, reaches, while_gaining
from .shifts import MAX_WORK, ShiftTrial, Size

MAX_FULL_BITS = 8
"""Up to here, a class by Hamming distance may give each of its frequencies a turn of its own."""
MAX_WORKSPACE = 32
"""An optimum needs at most √N workspace states on N frequencies."""

_RESTARTS, _RESTART_WORK = 2, 2**13
"""A near miss may be a local optimum. It gets fresh starts where they take under a second."""
_DEAR_WORK = 2**14
"""Past these frequencies × queries, even the smallest trial takes seconds."""
_QUICK_BITS = 64
"""Up to here, all ways to cut the register are tried within seconds."""
_BESIDE_POINTER = MAX_WORK // 16
"""Past that, and where a pointer will do, parts are tried only up to this work: seconds."""
_PAST_POINTER = 4
"""Parts with this many times a pointer's gates do no better than it, and are not tried."""


def shift_ladder(
    symmetry: Symmetry, queries: int, goal: float, *, idles: bool, pointer: bool, seed: int
) -> Iterator[ShiftTrial]:
    """Trials of the sizes within the limit, the smallest circuit first.

    Args:
        symmetry: The class.
        queries: The number of queries.
        goal: The success that is sought.
        idles: Whether part of the state may sit out a query.
        pointer: Whether a class by Hamming distance may have a pointer.
        seed: For the starting points.
    """
    random = np.random.default_rng(seed)

    def trials(sizes: list[Size]) -> Iterator[ShiftTrial]:
        fitting = (size for size in sizes if size.work(queries) <= MAX_WORK)
        fresh = (ShiftTrial(size, queries, random) for size in fitting)
        for trial in while_gaining(fresh, goal, hasty=symmetry.signs.size * queries > _DEAR_WORK):
            yield trial
            if goal - NEARLY < trial.success and trial.size.work(queries) <= _RESTART_WORK:
                yield from (ShiftTrial(trial.size, queries, random) for _ in range(_RESTARTS))

    sizes = sorted(_sizes(symmetry, queries, idles), key=lambda size: size.gates)
    if not (pointer and isinstance(symmetry, WeightSymmetry) and queries > 1 and symmetry.bits > 1):
        yield from trials(sizes)
        return
    pointed = _pointed(symmetry, idles)
    if symmetry.bits > _QUICK_BITS:
        sizes = [size for size in sizes if size.work(queries) <= _BESIDE_POINTER]
        # A pointer is far quicker to optimise than parts, which do not succeed where it fails.
        for trial in trials([pointed]):
            if not reaches(trial, goal):
                yield trial
                return
    yield from trials([size for size in sizes if size.gates <= pointed.gates])
    yield from trials([pointed])
    yield from trials([size for size in sizes if size.gates > pointed.gates])


def _pointed(symmetry: WeightSymmetry, idles: bool) -> Size:
    return Size(PointedWeights(symmetry.bits, symmetry.signs), 2, idles)


def _sizes(symmetry: Symmetry, queries: int, idles: bool) -> Iterator[Size]:
    # Nothing is known before the first query, so a single one gains from idling alone.
    most = MAX_WORKSPACE if queries > 1 else 1
    if not isinstance(symmetry, WeightSymmetry):
        yield from _with_workspaces(Frequencies(symmetry.shape, symmetry.signs), most, idles)
        return
    bits = symmetry.bits
    yield Size(PartWeights((bits,), symmetry.signs), 1, idles)
    if queries <= 1 or bits == 1:
        return
    most_gates = _PAST_POINTER * _pointed(symmetry, idles).gates
    for parts in _splits(bits):
        # A workspace gains little until the parts are as even as they can be.
        workspace = 2 if 4 * parts[-1] + 4 > bits else 1
        sizes = _with_workspaces(PartWeights(parts, symmetry.signs), workspace, idles)
        yield from (size for size in sizes if size.gates <= most_gates)
    if bits <= MAX_FULL_BITS:
        signs = symmetry.signs[symmetry.orbits(0)]
        yield from _with_workspaces(Frequencies(symmetry.shape, signs), most, idles)


def _with_workspaces(orbits: Orbits, most: int, idles: bool) -> Iterator[Size]:
    for qubits in range(most.bit_length()):
        if 4**qubits < 4 * orbits.size:
            yield Size(orbits, 2**qubits, idles)


def _splits(bits: int) -> Iterator[tuple[int, int]]:
    """Ways to cut the register in two. The second part has 2^b − 1 bits, to fill its counter."""
    lengths = [2**width - 1 for width in range(2, bits.bit_length())]
    return ((bits - length, length) for length in lengths if 2 * length <= bits)
