"""Permutations of basis states, in full or on a few states alone."""

from collections.abc import Iterator

import numpy as np
from qiskit.circuit.library import RC3XGate, RCCXGate
from qiskit.quantum_info import Operator
from qiskit.synthesis import synth_cnot_count_full_pmh

from ..support.arrays import Ints, Reals
from ..synthesis.sketch import Sketch, set_bits
from .isometry import fewest_gates
from .multiplexer import z_rotations
from .point import PointPhaseGate
from .table import TablePhaseGate

_RELATIVE_FLIPS = {2: RCCXGate(), 3: RC3XGate()}
"""By their controls: flips that also turn some phases, at half the gates of exact ones."""
_SWEEP_ENTRIES_PER_FLIP = 16
"""A flip costs about 6n CX and all the sweeps n·2ⁿ, so flips win by a margin below this share."""
_FLIPS_TRIED = (128, 1024)
"""The first many take no time to try, and past the second the search takes seconds."""
_PRICED_BITS = 8
"""Past this, building a sweep only to price it takes seconds."""


def gathering(bits: int, sources: Ints, angles: Reals | None = None) -> Sketch:
    """Send |sources[a]⟩ to exp(i·angles[a])|a⟩, for each a. Other states go anywhere."""
    wanted = np.zeros(len(sources)) if angles is None else angles
    width = max((len(sources) - 1).bit_length(), 1)

    def corrected(sketch: Sketch, turned: Reals) -> Sketch:
        if np.allclose(np.exp(1j * wanted), np.exp(1j * turned)):
            return sketch
        return sketch.add(TablePhaseGate(width, wanted - turned), *range(width))

    ways = (corrected(*way) for way in _gatherings(bits, sources))
    return fewest_gates(ways) if bits <= _PRICED_BITS else next(ways)


def packing(bits: int, sources: Ints) -> tuple[Sketch, Ints]:
    """Move a few basis states onto as few low qubits as hold them. Return where each ends up.

    A state's top bit steers its other bits to a free place, which disturbs none that is home.
    Then one flip with many controls clears that bit (Malvetti, Iten and Colbeck).
    """
    sketch, states = Sketch(bits), np.array(sources)
    room = 1 << (len(states) - 1).bit_length()
    while (away := states >= room).any():
        home, state = states[~away], int(states[away][0])
        free = np.setdiff1d(np.arange(room), home)
        place, top = int(free[np.bitwise_count(free ^ state).argmin()]), state.bit_length() - 1
        changes = state ^ place ^ 1 << top
        for target in set_bits(changes):
            sketch.cx(top, target)
        states[states >> top & 1 == 1] ^= changes
        mask = _telling_bits(bits, place, top, home)
        flip = _controlled_flip(bits, list(set_bits(mask)), top)
        sketch.extend(Sketch(bits).flip(mask & ~place).around(flip))
        states[(states ^ place) & mask == 0] ^= 1 << top
    return sketch, states


def _gatherings(bits: int, sources: Ints) -> Iterator[tuple[Sketch, Reals]]:
    """Ways to gather the states, the likely best first, each with the phases that it leaves."""
    if (affine := _affine(bits, sources)) is not None:
        yield affine.inverse(), np.zeros(len(sources))
        return
    for relative in (True, False):
        if (flips := _by_flips(bits, sources, relative)) is not None:
            yield flips
    rest = np.setdiff1d(np.arange(2**bits), sources)
    sketch, turned = _by_sweeps(bits, np.argsort(np.concatenate([sources, rest])))
    yield sketch, turned[: len(sources)]


def _affine(bits: int, images: Ints) -> Sketch | None:
    """CX and X gates, if |x⟩ → |images[x]⟩ is an affine map of all the bit strings."""
    if np.array_equal(images, np.arange(len(images))):
        return Sketch(bits)
    if len(images) != 2**bits:
        return None
    steps = images[1 << np.arange(bits)] ^ images[0]
    spanned = images[:1]
    for step in steps:
        spanned = np.concatenate([spanned, spanned ^ step])
    if not np.array_equal(spanned, images):
        return None
    matrix = (steps >> np.arange(bits)[:, None] & 1).astype(bool)
    return Sketch.from_circuit(synth_cnot_count_full_pmh(matrix)).flip(int(images[0]))


def _by_flips(bits: int, sources: Ints, relative: bool) -> tuple[Sketch, Reals] | None:
    """Bring the states home in order, by flips that leave the earlier ones alone.

    Setting bits before clearing any keeps a state above its label, and so clear of the earlier
    ones (Miller, Maslov and Dueck). It gives up where a sweep is sure to be shorter.
    """
    sketch, states, turned = Sketch(bits), np.array(sources), np.zeros(len(sources))
    flips_left = int(np.clip(2**bits // _SWEEP_ENTRIES_PER_FLIP, *_FLIPS_TRIED))
    for label in range(len(states)):
        start = int(states[label])
        for target in [*set_bits(label & ~start), *set_bits(start & ~label)]:
            if (flips_left := flips_left - 1) < 0:
                return None
            state = int(states[label])
            mask = _telling_bits(bits, state, target, states[:label])
            controls, zeros = list(set_bits(mask)), mask & ~state
            if relative and (gate := _RELATIVE_FLIPS.get(len(controls))):
                wires = [*controls, target]
                local = ((states ^ zeros)[:, None] >> wires & 1) @ (1 << np.arange(len(wires)))
                turned += np.angle(Operator(gate).data.sum(axis=0))[local]
                flip = Sketch(bits).add(gate, *wires)
            else:
                flip = _controlled_flip(bits, controls, target)
            states[(states ^ state) & mask == 0] ^= 1 << target
            sketch.extend(Sketch(bits).flip(zeros).around(flip))
    return sketch, turned


def _telling_bits(bits: int, state: int, target: int, others: Ints) -> int:
    """A mask of few bits, not ``target``, on which ``state`` differs from all the ``others``."""
    differences, mask = (others ^ state) & ~(1 << target), 0
    while len(differences):
        bit = int((differences[:, None] >> np.arange(bits) & 1).sum(axis=0).argmax())
        differences, mask = differences[differences >> bit & 1 == 0], mask | 1 << bit
    return mask


def _controlled_flip(bits: int, controls: list[int], target: int) -> Sketch:
    sketch, count = Sketch(bits), len(controls)
    if count <= 1:
        return sketch.cx(controls[0], target) if controls else sketch.x(target)
    point = PointPhaseGate(count + 1, 2 ** (count + 1) - 1)
    return sketch.h(target).add(point, *controls, target).h(target)


def _by_sweeps(bits: int, images: Ints) -> tuple[Sketch, Reals]:
    """2n − 1 flips of one bit, each by a table of the others (De Vos and Van Rentergem)."""
    states = np.arange(2**bits)
    before: list[tuple[int, Ints]] = []
    after: list[tuple[int, Ints]] = []
    for bit in range(bits):
        # Choose flips before and after, so that what is left between them keeps this bit.
        step, side = 1 << bit, _two_colouring(images, 1 << bit)
        first = side ^ (states >> bit & 1)
        last = np.zeros_like(states)
        last[images] = side ^ (images >> bit & 1)
        images = (images ^ last[images] * step)[states ^ first * step]
        before.append((bit, first))
        after.insert(0, (bit, last))
    before[-1] = (bits - 1, before[-1][1] ^ after.pop(0)[1])
    sketch, turned = Sketch(bits), np.zeros(2**bits)
    for bit, flipped in before + after:
        if flipped.any():
            others = [qubit for qubit in range(bits) if qubit != bit]
            # H·exp(iπZ/2)·H is i·X, at half the cost of an exact flip.
            rotations = z_rotations(np.pi / 2 * flipped.reshape(-1, 2, 1 << bit)[:, 0].ravel())
            sketch.h(bit).extend(rotations, [*others, bit]).h(bit)
            turned = (turned + np.pi / 2 * flipped)[np.arange(2**bits) ^ flipped << bit]
    return sketch, turned


def _two_colouring(images: Ints, step: int) -> Ints:
    """Sides 0 and 1, which differ for any two states that are ``step`` apart or end up so."""
    forward, back = images.tolist(), np.argsort(images).tolist()
    side = [-1] * len(forward)
    for start in range(len(forward)):
        state = start
        while side[state] < 0:
            side[state], side[state ^ step] = 0, 1
            state = back[forward[state ^ step] ^ step]
    return np.array(side)
