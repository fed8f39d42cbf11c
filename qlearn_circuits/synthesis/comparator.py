"""Several comparisons with constants for about the price of one.

The sign of x is settled by the first bit, from the top, at which x leaves the constants.
CX gates from the few bits that tell the constants apart (the selectors) fold them all onto one
path. One chain of Toffolis follows that path, and each link is tapped for its share of the sign.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..support.arrays import Bools
from .conjunction import conjunction
from .cost_models import CostModel, Feature
from .diagonal import diagonal
from .signs import signs_by_products
from .sketch import Sketch, set_bits

Signs = Callable[[Bools], Sketch]

_PATHS_BUILT = 3
"""The rough cost can be a few gates off, so the runners-up are built and priced too."""


class _Path:
    """The constants folded onto one path, and the sign to take at each step along it."""

    def __init__(self, bits: int, constants: Sequence[int], sign: Callable[[int], bool]) -> None:
        basis: list[int] = []
        for constant in constants[1:]:
            if vector := _reduced(constant ^ constants[0], basis):
                basis = [*(_reduced(other, [vector]) for other in basis), vector]
        self.bits = bits
        self.base = _reduced(constants[0], basis)
        self.selectors = [vector.bit_length() - 1 for vector in basis]
        points = [self.base]
        for vector in basis:
            points += [point ^ vector for point in points]

        steps = [bit for bit in range(bits)[::-1] if bit not in self.selectors]
        leaving = [[sign(point ^ 1 << bit) for point in points] for bit in steps]
        signs = np.array([[False] * len(points), *leaving, [sign(point) for point in points]])
        # taps[k][selectors] flips the sign where the first k steps are on the path.
        taps = signs[1:] ^ signs[:-1]
        length = int(np.flatnonzero(taps.any(axis=1)).max(initial=0))
        self.steps, self.taps = steps[:length], taps[: length + 1]
        self.folds = [
            (vector.bit_length() - 1, bit)
            for vector in basis
            for bit in set_bits(vector)
            if bit in self.steps
        ]

    def rough_cost(self) -> int:
        selective = int((self.taps != self.taps[:, :1]).any(axis=1).sum())
        return 6 * len(self.steps) + 2 * len(self.folds) + selective * len(self.selectors) ** 2

    def sketch(self, tail: int, signs: Signs) -> Sketch:
        """Follow the path with Toffolis, but its last ``tail`` steps with a table of ``signs``."""
        compute, phases = Sketch(self.bits), Sketch(self.bits)
        for control, target in self.folds:
            compute.cx(control, target)
        compute.x(*(bit for bit in self.steps if not self.base >> bit & 1))

        end = max(len(self.steps) - tail, 0)
        link: list[int] = []
        done, tables = 0, []
        for k in range(end + 1):
            if k < end and not self.taps[k].any():
                continue
            link, done = conjunction(compute, [*self.steps[done:k], *link]), k
            further = self.steps[end:] if k == end else []
            wires = [*self.selectors, *further, *link]
            table = np.zeros((2 ** len(link), 2 ** len(further), self.taps.shape[1]), dtype=bool)
            for extra in range(len(further) + 1):
                table[-1, 2**extra - 1 :: 2**extra] ^= self.taps[k + extra]
            tables.append((signs(table.ravel()), wires))
        for tap, wires in tables:
            phases.extend(tap, [*wires, *range(compute.width, compute.width + tap.width)])
        return compute.around(phases)


def comparators(
    bits: int,
    edges: Sequence[int],
    code: Callable[[int], int],
    sign: Callable[[int], bool],
    model: CostModel,
) -> Iterator[Sketch]:
    """Constructions of (−1)^sign(word), where the sign changes only at ``edges``.

    The register holds ``code(x)``, whose top bits must depend on x's top bits alone.
    """
    # Either neighbour of an edge marks it, and one of them often shares more with the others.
    sides = itertools.product(*((code(edge - 1), code(edge)) for edge in edges))
    paths = sorted((_Path(bits, side, sign) for side in sides), key=_Path.rough_cost)
    for path, tail in itertools.product(paths[:_PATHS_BUILT], (1, 2)):
        yield path.sketch(tail, lambda negative: diagonal(math.pi * negative))
        if model.offers(Feature.T_GATES):
            yield path.sketch(tail, signs_by_products)


def _reduced(vector: int, basis: Sequence[int]) -> int:
    """Clear in ``vector`` the top bit of each basis vector."""
    for other in basis:
        vector = min(vector, vector ^ other)
    return vector
