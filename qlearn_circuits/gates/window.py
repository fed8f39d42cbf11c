"""Reading the frequencies of a ring of any size with a transform whose size is a power of two.

The method and its error are described in ``theory.windows``.
"""

import math
from dataclasses import dataclass

import numpy as np
from qiskit.circuit.library import RYGate

from ..support.arrays import Ints
from ..synthesis.cost_models import CostModel, Feature
from ..synthesis.fourier import fourier_basis, to_gray, writes_gray_code
from ..synthesis.sketch import Sketch
from ..synthesis.sums import exact_fourier, fixed_point, products, weighted_sum
from ..theory.windows import LONGEST_FITTED, WINDOW_ERRORS, margin, window_terms
from .multiplexer import y_rotations
from .shift import joined

DEFINED = LONGEST_FITTED
"""The qubits of the window that definitions use, whose error is near that of rounding."""


@dataclass(frozen=True)
class Window:
    """A ring of ``size`` cells, repeated 2^extra times on ``extra`` work qubits after its own."""

    size: int
    extra: int

    @classmethod
    def shortest(cls, size: int, model: CostModel, axes: int = 1) -> "Window | None":
        """The shortest that serves any filter, or ``axes`` of them at once, if any is worth it."""
        enough = (extra for extra, error in WINDOW_ERRORS.items() if model.allows(error * axes))
        extra = next(enough, None)
        return cls(size, extra) if extra and size > narrowest_ring(model) else None

    @property
    def bits(self) -> int:
        return (self.size - 1).bit_length()

    @property
    def width(self) -> int:
        return self.bits + self.extra

    def around(self, middle: Sketch, model: CostModel, shift: float = 0.0) -> Sketch:
        """Repeat the ring, apply ``middle``, and undo the repeating.

        After a Fourier transform in the middle, frequency j is centred on y + 1/2 = j·M/N.
        If the middle moves the state back by ``shift`` cells, the window moves with it.
        """
        moved = self._moved(-shift / 2, model)
        inner = self._repeated(model, -1 / 2 ** (self.width + 1)).around(middle)
        return self._bell(model).around(moved.copy().extend(inner).extend(moved))

    def bins(self) -> Ints:
        """The frequency that :meth:`around` puts at each point y. The last few have N, for 0."""
        return ((2 * np.arange(2**self.width) + 1) * self.size >> self.width) + 1 >> 1

    def first_point(self, frequency: int) -> int:
        """Where that frequency's bin starts."""
        return -((self.size - (2 * frequency - 1 << self.width)) // (2 * self.size))

    def transform(self, model: CostModel) -> tuple[Sketch, list[int]]:
        """Repeat and transform, and give the qubits of the point y, in the machine's code.

        Here the bins start at 0, so frequency j is ⌊(y + 1/2)·N/M⌋.
        """
        drift = 1 / (2 * self.size) - 1 / 2 ** (self.width + 1)
        transform, wires = fourier_basis(self.width, model)
        sketch = self._bell(model).extend(self._repeated(model, drift)).extend(transform)
        sketch.error = WINDOW_ERRORS[self.extra]
        return sketch, wires

    def frequencies(self) -> Ints:
        """The frequency that :meth:`transform` puts at each point y."""
        return (2 * np.arange(2**self.width) + 1) * self.size >> self.width + 1

    def measurement(self, model: CostModel) -> tuple[Sketch, list[int]]:
        """Go on to work out the frequency, and give its qubits, in the machine's code."""
        sketch, wires = self.transform(model)
        weights, start, point = self._scaling()
        return sketch, weighted_sum(sketch, wires, weights, start, self.bits + point, model)[point:]

    @property
    def measuring_qubits(self) -> int:
        """The work qubits of :meth:`measurement`."""
        return self.width + self._scaling()[2]

    def _scaling(self) -> tuple[list[int], int, int]:
        slack = round(1 / margin(self.extra))
        return fixed_point(self.width, 2 * self.size, self.size, 2 ** (self.width + 1), slack)

    @property
    def _waves(self) -> range:
        """The qubits that number the window's waves, lowest bit first."""
        return range(self.width - 1, self.bits - 1, -1)

    def _bell(self, model: CostModel) -> Sketch:
        """The weights of the waves. In Gray code their symmetry is one Hadamard gate."""
        waves = self._waves
        numbers = np.arange(2 ** (self.extra - 1))
        chances = np.empty(len(numbers))
        chances[numbers ^ numbers >> 1] = window_terms(self.extra)[numbers] ** 2
        sketch = Sketch(self.width).h(waves[-1])
        for bit in reversed(range(self.extra - 1)):
            halves = np.sqrt(chances.reshape(-1, 2, 2**bit).sum(axis=2))
            angles = np.arctan2(halves[:, 1], halves[:, 0])
            if len(angles) == 1:
                sketch.add(RYGate(2 * angles[0]), waves[bit])
            else:
                sketch.extend(y_rotations(angles), [*waves[bit + 1 : -1], waves[bit]])
        return sketch if writes_gray_code(model) else sketch.extend(to_gray(waves).inverse())

    def _moved(self, cells: float, model: CostModel) -> Sketch:
        """Turn the waves, so that the window at x has the height that it had at x + cells."""
        if not cells:
            return Sketch(0)
        unit = math.tau * cells / (self.size << self.extra)
        phases = Sketch(self.width, -unit * (2**self.extra - 1) / 2)
        for bit, wire in enumerate(self._waves):
            phases.p(unit * 2**bit, wire)
        return to_gray(self._waves).inverse().around(phases) if writes_gray_code(model) else phases

    def _repeated(self, model: CostModel, drift: float) -> Sketch:
        """From the waves to Σ w(x)·exp(2πi·drift·x)|x⟩, over the Q numbers x that are r mod N."""
        size, repeats = self.size, 2**self.extra
        unit = math.tau / (size * repeats)
        cells, waves = 2.0 ** np.arange(self.bits), 2.0 ** np.arange(self.extra)
        sketch = products(
            self._waves, range(self.bits), unit * np.outer(waves, cells), model, exact=True
        )
        # The lowest wave's own turns, and the centring of x = r + N·(Q/2 − 1 − b) on −1/2.
        lowest = math.tau * drift - unit * (repeats - 1) / 2
        for wire, worth in enumerate(cells):
            sketch.p(lowest * worth, wire)
        for wire, worth in zip(self._waves, waves, strict=True):
            sketch.p(unit * worth * (0.5 + size * (repeats / 2 - 1)), wire)
        sketch.extend(exact_fourier(self._waves))
        for bit, worth in enumerate(waves):
            sketch.p(-lowest * size * worth, self.bits + bit)
        return sketch.extend(joined(size, self.extra))


def narrowest_ring(model: CostModel) -> int:
    """Up to this many cells a matrix is cheaper than a window. In T gates it is all rotations."""
    return 8 if model.offers(Feature.T_GATES) else 16
