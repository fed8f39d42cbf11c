"""Unitaries on a small workspace, one for each frequency, written as tables of phases."""

from typing import NamedTuple

import numpy as np

from ...support.arrays import Numbers, Reals

_NO_PHASE = 1e-12
"""A layer whose angles are all below this is rounding, and is left out."""


class Layer(NamedTuple):
    """The phase ``angles[orbit, s]``, where s is the value of the first few workspace qubits.

    Where ``rotates`` is set, the last of those qubits is read in the Hadamard basis.
    """

    angles: Reals
    rotates: bool = False

    @property
    def qubits(self) -> int:
        """The workspace qubits that it reads."""
        return self.angles.shape[1].bit_length() - 1


def turn(start: Numbers, end: Numbers) -> list[Layer]:
    """Layers that turn each row of ``start`` into the direction of that row of ``end``.

    Phases are taken off, X rotations gather each row into its first entry and spread it out
    again, and the new phases are put on. On m qubits, the tables have about 4·2^m parities.
    """
    # X rotations from |0⟩ give state s the phase (−i)^(ones in s).
    natural = (-1j) ** np.bitwise_count(np.arange(start.shape[1]))
    before, after = np.angle(start / natural), np.angle(end / natural)
    # A phase that the whole workspace shares can be applied at any time, so it joins the first.
    shared = after[:, :1]
    gather, spread = _splits(np.abs(start)), _splits(np.abs(end))
    rotations = [-angles for angles in gather[:0:-1]]
    if spread:
        rotations += [spread[0] - gather[0], *spread[1:]]
    layers = [Layer(shared - before)]
    layers += [Layer(np.hstack([-angles, angles]), rotates=True) for angles in rotations]
    layers.append(Layer(np.where(end == 0, 0, np.angle(np.exp(1j * (after - shared))))))
    return [layer for layer in layers if np.abs(layer.angles).max() > _NO_PHASE]


def apply(layers: list[Layer], state: Numbers) -> Numbers:
    """Apply layers to a state that has one row for each orbit."""
    for angles, rotates in layers:
        blocks = state.reshape(len(state), -1, angles.shape[1])
        phases = np.exp(1j * angles)[:, np.newaxis]
        blocks = _hadamard(phases * _hadamard(blocks)) if rotates else phases * blocks
        state = blocks.reshape(state.shape)
    return state


def _splits(sizes: Reals) -> list[Reals]:
    """For each qubit, the angle between its 0 and its 1, by the values of the qubits below it."""
    angles: list[Reals] = []
    while sizes.shape[1] > 1:
        zero, one = np.split(sizes, 2, axis=1)
        angles.insert(0, np.arctan2(one, zero))
        sizes = np.hypot(zero, one)
    return angles


def _hadamard(blocks: Numbers) -> Numbers:
    zero, one = np.split(blocks, 2, axis=-1)
    return np.concatenate([zero + one, zero - one], axis=-1) / np.sqrt(2)
