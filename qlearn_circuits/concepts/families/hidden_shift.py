"""Any rule that is shifted around a finite abelian group (§5)."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...support.arrays import Bools
from ...support.checks import truth_values, within_limit
from ...theory.symmetry import GroupSymmetry
from ..base import ConceptClass
from ..rule import MAX_DISTRIBUTION_SIZE


class HiddenShift(ConceptClass):
    """Concept a accepts x when ``values[x − a]`` is 1.

    Args:
        values: An array of 0s and 1s. Its shape is the group: ``(N,)`` is Z_N, ``(2,) * n`` is
            Z₂ⁿ and ``(3, 4)`` is Z₃ × Z₄. Labels and points are flat C-order indices.

    Example:
        >>> ql.HiddenShift([1, 1, 0, 1, 0, 0, 0]).row(2).astype(int).tolist()
        [0, 0, 1, 1, 0, 1, 0]
    """

    examples = (
        ([1, 1, 0, 1, 0, 0, 0],),
        ([1, 1, 0, 1, 0, 0, 0, 0],),
        ([[1, 0, 0, 1], [0, 1, 0, 0], [1, 1, 0, 0]],),
        ([[1, 1, 0, 0], [1, 0, 1, 1]],),
        ([[1, 1, 0], [0, 0, 1]],),
        ([[[1, 0], [0, 1]], [[0, 0], [0, 1]]],),
    )

    def __init__(self, values: Any) -> None:
        within_limit("values", np.size(values), MAX_DISTRIBUTION_SIZE, "use a smaller group")
        self.values = truth_values("values", values)
        self.size = self.points = self.values.size
        if self.size < 2:
            raise ValueError(f"values must have at least 2 entries, not {self.size}")
        if (twin := self.symmetry.twin) is not None:
            raise ValueError(
                f"the values repeat under the shift {twin}, so concepts 0 and {twin} are equal "
                "and no learner can tell them apart; give one period of them"
            )

    @classmethod
    def from_options(cls, values: str, shape: str | None = None) -> Self:
        """Concept a accepts x when values[x − a] is 1, on Z_N or a group of shape such as 3,4."""
        flat = truth_values("values", values)
        if shape is None:
            return cls(flat)
        orders = shape.lower().replace("x", ",").split(",")
        if not all(order.strip().isdecimal() for order in orders):
            raise ValueError(f"shape must be whole numbers such as 3,4, not {shape!r}")
        if (size := math.prod(map(int, orders))) != flat.size:
            raise ValueError(f"a group of shape {shape} needs {size} values, not {flat.size}")
        return cls(flat.reshape([int(order) for order in orders]))

    def __repr__(self) -> str:
        return f"HiddenShift(<shape {self.values.shape}>)"

    def _accepts(self, concept: int, point: int) -> bool:
        shape = self.values.shape
        difference = np.subtract(np.unravel_index(point, shape), np.unravel_index(concept, shape))
        return bool(self.values[tuple(difference)])

    def row(self, concept: int) -> Bools:
        return self.values.ravel()[self.symmetry.orbits(concept)]

    @cached_property
    def symmetry(self) -> GroupSymmetry:
        return GroupSymmetry(self.values)
