"""The coordinates in which a learner that commutes with shifts is simulated for target 0.

A state has one row for each orbit of frequencies, and one column for each workspace state.
"""

import math
from abc import ABC, abstractmethod
from functools import cached_property, reduce

import numpy as np

from ...support.arrays import Ints, Numbers, Reals
from ..symmetry import WeightSymmetry, group_differences, group_fourier

_BITS_PER_PASS = 256
"""A dense transform on the weights of this many bits takes as long as the rest of a query."""


class Orbits(ABC):
    """Sets of frequencies that a learner treats alike. Orbit 0 is frequency 0."""

    shape: tuple[int, ...]
    """Orbits are flat C-order indices into this shape."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def work(self) -> int:
        """The time of one query, in passes over one orbit."""
        return self.size

    @property
    @abstractmethod
    def signs(self) -> Reals:
        """Target 0's oracle, on each orbit of points."""

    @property
    @abstractmethod
    def uniform(self) -> Reals:
        """The label 0, in the Fourier basis."""

    @abstractmethod
    def fourier(self, state: Numbers, *, inverse: bool = False) -> Numbers:
        """Apply F, or F†, to each column."""

    @abstractmethod
    def of_labels(self, target: int) -> Ints:
        """The orbit of x − target, for every label x."""

    def query(self, state: Numbers) -> Numbers:
        """Apply F·U_c·F†, which is its own adjoint, to each column."""
        return self.fourier(self.signs[:, np.newaxis] * self.fourier(state, inverse=True))


class Frequencies(Orbits):
    """Each frequency of a product of cyclic groups is an orbit of its own."""

    def __init__(self, shape: tuple[int, ...], signs: Reals) -> None:
        self.shape, self._signs = shape, signs

    @property
    def signs(self) -> Reals:
        return self._signs

    @cached_property
    def uniform(self) -> Reals:
        return np.full(self.size, self.size**-0.5)

    def fourier(self, state: Numbers, *, inverse: bool = False) -> Numbers:
        return group_fourier(state, self.shape, inverse=inverse).reshape(state.shape)

    def of_labels(self, target: int) -> Ints:
        return group_differences(self.shape, target)


class PartWeights(Orbits):
    """For a class by Hamming distance: an orbit is a weight for each part of the register.

    ``parts`` gives the parts' lengths, from the most significant bits down.
    """

    def __init__(self, parts: tuple[int, ...], signs_by_weight: Reals) -> None:
        self.parts, self._signs_by_weight = parts, signs_by_weight
        self.shape = tuple(bits + 1 for bits in parts)
        self._symmetries = [WeightSymmetry(np.zeros(order, dtype=bool)) for order in self.shape]

    @property
    def work(self) -> int:
        return self.size + self.size * sum(self.parts) // _BITS_PER_PASS

    @cached_property
    def signs(self) -> Reals:
        return self._signs_by_weight[reduce(np.add.outer, map(np.arange, self.shape)).ravel()]

    @cached_property
    def uniform(self) -> Reals:
        return reduce(np.kron, (part.uniform for part in self._symmetries))

    def fourier(self, state: Numbers, *, inverse: bool = False) -> Numbers:
        pairs, done = np.ascontiguousarray(state, dtype=complex).view(float), 1
        for part in self._symmetries:
            matrix = part._fourier if inverse else part._fourier.T
            pairs = matrix @ pairs.reshape(done, len(matrix), -1)
            done *= len(matrix)
        return pairs.reshape(len(state), -1).view(complex)

    def of_labels(self, target: int) -> Ints:
        differences = np.arange(2 ** sum(self.parts)) ^ target
        fields = np.unravel_index(differences, [2**bits for bits in self.parts])
        return np.asarray(np.ravel_multi_index(tuple(map(np.bitwise_count, fields)), self.shape))


class PointedWeights(PartWeights):
    """Whole weights, with a pointer to one bit. A state's two columns are that bit's values.

    The pointer is in superposition over all positions, so no bit is special. Unlike a register
    in parts, it lets a turn move amplitude between all frequencies of one weight.
    """

    def __init__(self, bits: int, signs_by_weight: Reals) -> None:
        super().__init__((bits,), signs_by_weight)
        self._apart = PartWeights((bits - 1, 1), signs_by_weight)

    def query(self, state: Numbers) -> Numbers:
        # The other bits have the whole weight where the bit is 0, and one less where it is 1.
        others = np.stack([state[:-1, 0], state[1:, 1]], axis=1)
        others = self._apart.query(others.reshape(-1, 1)).reshape(-1, 2)
        queried = np.zeros_like(state)
        queried[:-1, 0], queried[1:, 1] = others.T
        return queried
