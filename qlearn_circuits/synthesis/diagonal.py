"""Any diagonal unitary: as CX and phases, or as Aer's native instruction."""

import math

import numpy as np
from qiskit.circuit import Gate
from qiskit.circuit.library import DiagonalGate

from ..support.arrays import Ints, Numbers, Reals
from ..support.checks import within_limit
from ..theory.symmetry import group_fourier
from .cost_models import CostModel, Feature, FewestGates
from .line_diagonal import LINE_QUBITS, line_diagonal
from .sketch import Sketch, set_bits, wrapped

_GATES = FewestGates()
_NEGLIGIBLE = 1e-12
"""A parity with a smaller angle is rounding error of the Walsh transform."""
_SEARCHED_QUBITS = 12
"""A second choice of representatives doubles the time, and seldom helps a wider table."""


class UncheckedDiagonal(DiagonalGate):
    """Qiskit's ``DiagonalGate`` without its entry-by-entry check, which takes seconds."""

    def __init__(self, entries: Numbers) -> None:
        Gate.__init__(self, "diagonal", len(entries).bit_length() - 1, [])
        self.params.extend(entries.tolist())

    def inverse(self, annotated: bool = False) -> "UncheckedDiagonal":
        return UncheckedDiagonal(np.conj(self.params))


UncheckedDiagonal.__name__ = "DiagonalGate"  # QPY stores this name, and loads Qiskit's class by it


def diagonal(angles: Reals, model: CostModel = _GATES) -> Sketch:
    """diag(exp(i·angles)) without work qubits, in at most 2ⁿ − 2 CX."""
    bits = len(angles).bit_length() - 1
    within_limit("qubits in a table of phases", bits, model.table_qubits, "use a structured class")
    if bits == 0:
        return Sketch(0, float(angles[0]))
    if model.offers(Feature.MATRICES):
        return Sketch.of(UncheckedDiagonal(np.exp(1j * angles)))
    # Angles count modulo 2π, and the choice of representatives decides which parities occur.
    choices = [angles, _lowest_degree(angles, bits)] if bits <= _SEARCHED_QUBITS else [angles]
    sketches = (_parity_network(choice, bits) for choice in choices)
    best = min(sketches, key=lambda sketch: sum(len(on) == 2 for _, on in sketch.ops))
    if model.offers(Feature.LINE) and bits in LINE_QUBITS:
        along_line = line_diagonal(_parity_weights(angles, bits), float(angles[0]))
        return min(best, along_line, key=model.price)
    return best


def _lowest_degree(angles: Reals, bits: int) -> Reals:
    """The representatives whose polynomial in the bits has its coefficients in (−π, π]."""
    values = np.array(angles, dtype=float)
    for bit in range(bits):
        halves = values.reshape(-1, 2, 2**bit)
        halves[:, 1] -= halves[:, 0]
    values = wrapped(values - 1e-9) + 1e-9  # so that rounding cannot turn π into −π
    for bit in range(bits):
        halves = values.reshape(-1, 2, 2**bit)
        halves[:, 1] += halves[:, 0]
    return values


def _parity_weights(angles: Reals, bits: int) -> Reals:
    """The phase that each set of bits adds where its parity is odd."""
    return wrapped(-2 * group_fourier(angles, (2,) * bits) / math.sqrt(len(angles)))


def _parity_network(angles: Reals, bits: int) -> Sketch:
    """Write the phase as a sum over parities, and visit each on its highest qubit."""
    weights = _parity_weights(angles, bits)
    sketch = Sketch(bits, float(angles[0]))
    for target in range(bits):
        own = weights[2**target : 2 ** (target + 1)]
        steps = np.arange(2**target)
        route = steps ^ steps >> 1
        route = route[np.abs(own[route]) > _NEGLIGIBLE]

        signs = np.abs(np.abs(own[route]) - math.pi) < _NEGLIGIBLE
        for mask in route[signs].tolist():
            sketch.p(math.pi, target, *set_bits(mask))
        route = route[~signs]

        quarter = np.abs(np.abs(own[route]) - math.pi / 2) < _NEGLIGIBLE
        as_cz = quarter & (np.bitwise_count(route) == 1)
        if _length(route[~as_cz]) + as_cz.sum() < _length(route):
            for mask in route[as_cz].tolist():
                other = mask.bit_length() - 1
                sketch.cz(other, target).p(own[mask], other, target)
            route = route[~as_cz]

        here = 0
        for mask, angle in [*zip(route.tolist(), own[route].tolist(), strict=True), (0, 0.0)]:
            for control in set_bits(here ^ mask):
                sketch.cx(control, target)
            sketch.p(angle, target)
            here = mask
    return sketch


def _length(route: Ints) -> int:
    """The CX gates on a round trip through these parities."""
    stops = np.concatenate([[0], route, [0]])
    return int(np.bitwise_count(stops[1:] ^ stops[:-1]).sum())
