"""Classes in which c(x) depends only on x − c in an abelian group (the paper's §5).

Everything that commutes with the group's shifts is settled by what it does for target 0.
That takes one coordinate per *orbit*: a group element, or a whole Hamming weight.
"""

import itertools
import math
from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import scipy

from ..support.arrays import Bools, Ints, Numbers, Reals
from ..support.checks import within_limit

MAX_WEIGHT_MATRIX_BITS = 4096
"""The Fourier transform on weights is a dense matrix, which then takes 130 MB."""
MAX_EIGENVALUE_BITS = 2000
"""An eigenvalue can be √2^bits, and floats end at 2^1024."""

_ZERO_EIGENVALUE = 1e-13
"""What a fast Fourier transform's rounding leaves of an eigenvalue that is zero."""
_BITS_AT_ONCE = 5
"""An FFT of length 2 is nearly all overhead, so this many such axes share one small matrix."""


class Symmetry(ABC):
    """Target 0's oracle and the Fourier transform, on normalised orbit states.

    Orbit 0 is the group's identity, among positions and among frequencies.
    """

    shape: tuple[int, ...]
    """The orders of the group's cyclic factors."""
    signs: Reals
    """(−1)^c(x) on each orbit, for target 0."""

    @property
    @abstractmethod
    def uniform(self) -> Reals:
        """The equal superposition. The same numbers are |0⟩ in the Fourier basis."""

    @abstractmethod
    def forward(self, state: Numbers) -> Numbers:
        """Apply the Fourier transform F to a vector."""

    @abstractmethod
    def backward(self, state: Numbers) -> Numbers:
        """Apply F†."""

    @property
    @abstractmethod
    def shares(self) -> Numbers:
        """Each frequency orbit's eigenvalue λ times its share of the group: s = Σ |shares|."""

    @property
    @abstractmethod
    def complement(self) -> int | None:
        """The label of the concept that negates concept 0, if the class has one."""

    @abstractmethod
    def orbits(self, target: int) -> Ints:
        """The orbit of x − target, for every label x."""

    @abstractmethod
    def mass_on_bit(self, bit: int) -> float:
        """The part of s that comes from frequencies with this bit set."""

    @property
    def amplitude(self) -> float:
        """s, the constant diagonal of √G."""
        return min(1.0, float(np.abs(self.shares).sum()))

    @property
    def eigenvalues(self) -> Numbers:
        """The query matrix's eigenvalue λ on each frequency orbit."""
        return self.shares * self.signs.size

    @property
    def impatient_angles(self) -> Reals:
        """The impatient transform's phase on each frequency orbit; 0 where it is free."""
        return np.where(self.shares == 0, 0.0, -np.angle(self.shares))

    def learning_column(self, target: int) -> Numbers:
        """Column ``target`` of √G: the state that impatient learning measures."""
        return self.spread(self.backward(np.abs(self.forward(self.signs * self.uniform))), target)

    def spread(self, state: Numbers, target: int) -> Numbers:
        """Turn target 0's orbit state into ``target``'s amplitudes on every label."""
        orbits = self.orbits(target)
        return (state / np.sqrt(np.bincount(orbits)))[orbits]


class GroupSymmetry(Symmetry):
    """Concept a accepts x when ``values[x − a]``; the array's shape is the group.

    Orbits are flat C-order indices, and F has the kernel exp(−2πi jx/N)/√N on each axis.
    """

    def __init__(self, values: Bools) -> None:
        self.shape = values.shape
        self.signs = np.where(values.ravel(), -1.0, 1.0)

    @cached_property
    def uniform(self) -> Reals:
        return np.full(self.signs.size, self.signs.size**-0.5)

    def forward(self, state: Numbers) -> Numbers:
        return group_fourier(state, self.shape)

    def backward(self, state: Numbers) -> Numbers:
        return group_fourier(state, self.shape, inverse=True)

    @cached_property
    def shares(self) -> Numbers:
        eigenvalues = self.forward(self.signs)
        eigenvalues[np.abs(eigenvalues) < _ZERO_EIGENVALUE] = 0
        eigenvalues /= self.signs.size
        return eigenvalues

    @cached_property
    def _overlaps(self) -> Reals:
        """Column 0 of the Gram matrix, times N, or nothing where no entry but the first is ±N."""
        if 2 * np.count_nonzero(self.shares) > self.signs.size:
            return np.zeros(0)
        return np.rint(self.backward(np.abs(self.shares) ** 2).real * self.signs.size**2.5)

    @property
    def twin(self) -> int | None:
        """The label of another concept equal to concept 0, if there is one."""
        equal = np.flatnonzero(self._overlaps == self.signs.size)
        return int(equal[1]) if len(equal) > 1 else None

    @cached_property
    def complement(self) -> int | None:
        opposite = np.flatnonzero(self._overlaps == -self.signs.size)
        return int(opposite[0]) if len(opposite) else None

    def orbits(self, target: int) -> Ints:
        return group_differences(self.shape, target)

    def mass_on_bit(self, bit: int) -> float:
        return float(np.abs(self.shares) @ (np.arange(self.signs.size) >> bit & 1))


class WeightSymmetry(Symmetry):
    """Concept a accepts x when ``values[distance(x, a)]``. Orbits are Hamming weights."""

    def __init__(self, values: Bools) -> None:
        self.bits = len(values) - 1
        self.shape = (2,) * self.bits
        self.signs = np.where(values, -1.0, 1.0)

    @cached_property
    def binomials(self) -> list[int]:
        row = [1]
        for k in range(self.bits):
            row.append(row[-1] * (self.bits - k) // (k + 1))
        return row

    @cached_property
    def uniform(self) -> Reals:
        return np.array(
            [_over_root_two(math.isqrt(b << 128), self.bits + 128) for b in self.binomials]
        )

    @cached_property
    def _fourier(self) -> Reals:
        # H on every qubit is the change to the eigenbasis of ΣX, which is tridiagonal here.
        within_limit("bits", self.bits, MAX_WEIGHT_MATRIX_BITS, "use the method 'amplified'")
        weights = np.arange(self.bits)
        hops = np.sqrt((weights + 1.0) * (self.bits - weights))
        vectors = scipy.linalg.eigh_tridiagonal(np.zeros(self.bits + 1), hops)[1][:, ::-1]
        return np.ascontiguousarray(vectors * np.copysign(1.0, vectors[0]))

    def forward(self, state: Numbers) -> Numbers:
        return _real_times(self._fourier.T, state)

    def backward(self, state: Numbers) -> Numbers:
        return _real_times(self._fourier, state)

    @cached_property
    def character_sums(self) -> list[int]:
        """√N·λ for each frequency weight, exactly."""
        # Over a ball of radius r, the character of weight k > 0 sums to K_r(k − 1; n − 1).
        n = self.bits
        sums = [sum(int(s) * b for s, b in zip(self.signs, self.binomials, strict=True))] + [0] * n
        for radius in np.flatnonzero(np.diff(self.signs)).tolist():
            step = 2 * int(self.signs[radius])
            for k, value in enumerate(_krawtchouk(radius, n - 1), start=1):
                sums[k] += step * value
        return sums

    @cached_property
    def shares(self) -> Numbers:
        pairs = zip(self.binomials, self.character_sums, strict=True)
        return np.array([_over_root_two(count * total, 3 * self.bits) for count, total in pairs])

    @property
    def eigenvalues(self) -> Numbers:
        why = "their eigenvalues are too large for floats"
        within_limit("bits", self.bits, MAX_EIGENVALUE_BITS, why)
        return np.array([_over_root_two(total, self.bits) for total in self.character_sums])

    @property
    def impatient_angles(self) -> Reals:
        signs = np.array([(total > 0) - (total < 0) for total in self.character_sums])
        # Where λ = 0 the sign is free. A pattern of period 4 is a Clifford circuit: prefer one.
        for first, second, step in itertools.product((1, -1), repeat=3):
            pattern = np.resize([first, second, step * first, step * second], len(signs))
            if np.all(pattern * signs >= 0):
                return np.pi * (pattern < 0)
        return np.pi * (signs < 0)

    @property
    def complement(self) -> int | None:
        return 2**self.bits - 1 if np.array_equal(self.signs, -self.signs[::-1]) else None

    def orbits(self, target: int) -> Ints:
        return np.bitwise_count(np.arange(2**self.bits) ^ target).astype(np.int64)

    def mass_on_bit(self, bit: int) -> float:
        return float(np.abs(self.shares) @ np.arange(self.bits + 1)) / self.bits


def find_symmetry(rows: Bools) -> Symmetry | None:
    """The Z₂ⁿ or cyclic symmetry of a table with one row per concept (Proposition 5.3), if any."""
    size, first = len(rows), rows[0]
    if len(first) != size:
        return None
    candidates: list[Symmetry] = [GroupSymmetry(first)]
    if size.bit_count() == 1:
        bits = size.bit_length() - 1
        by_weight = WeightSymmetry(first[2 ** np.arange(bits + 1) - 1])
        candidates = [by_weight, GroupSymmetry(first.reshape((2,) * bits)), *candidates]
    for symmetry in candidates:
        accepted = symmetry.signs < 0
        if all(np.array_equal(row, accepted[symmetry.orbits(a)]) for a, row in enumerate(rows)):
            return symmetry
    return None


def group_differences(shape: tuple[int, ...], element: int) -> Ints:
    """x − element for every x in a product of cyclic groups, as flat indices."""
    flat = np.zeros(1, dtype=np.int64)
    for order, shift in zip(shape, np.unravel_index(element, shape), strict=True):
        flat = np.add.outer(flat * order, (np.arange(order) - shift) % order).ravel()
    return flat


def group_fourier(state: Numbers, shape: tuple[int, ...], *, inverse: bool = False) -> Numbers:
    """Apply the unitary Fourier transform of a product of cyclic groups to a flat vector."""
    transform = np.fft.ifft if inverse else np.fft.fft
    done, axis = 1, 0
    while axis < len(shape):
        runs = range(_BITS_AT_ONCE, 0, -1)
        run = next((k for k in runs if shape[axis : axis + k] == (2,) * k), 0)
        order = 2**run if run else shape[axis]
        block = state.reshape(done, order, -1)
        if not run:
            state = transform(block, axis=1, norm="ortho")
        else:
            overlaps = np.bitwise_count(np.arange(order)[:, None] & np.arange(order))
            hadamard = (-1.0) ** overlaps / math.sqrt(order)
            state = hadamard @ block if block.shape[2] > 1 else block[:, :, 0] @ hadamard
        done, axis = done * order, axis + (run or 1)
    return state.ravel()


def _krawtchouk(degree: int, n: int) -> list[int]:
    """K_degree(x; n) for x = 0 … n."""
    values, before = [math.comb(n, degree)], 0
    for x in range(n):
        values.append(((n - 2 * degree) * values[x] - x * before) // (n - x))
        before = values[x]
    return values


def _over_root_two(numerator: int, power: int) -> float:
    """numerator / √2^power, for numbers far outside the range of a float."""
    return numerator / (1 << power // 2) / math.sqrt(2) ** (power % 2)


def _real_times(matrix: Reals, state: Numbers) -> Numbers:
    """matrix @ state, without NumPy's complex copy of the matrix."""
    pairs = np.ascontiguousarray(state, dtype=complex).view(float).reshape(-1, 2)
    return (matrix @ pairs).view(complex).ravel()
