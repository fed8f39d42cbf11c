"""Any concept class at all, from its table (§2, §3)."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from ... import gates
from ...files.table_file import read_table
from ...support.arrays import Bools, Numbers, Reals
from ...support.checks import truth_values, within_limit
from ...theory.symmetry import Symmetry, find_symmetry
from ..base import MAX_TABLE_SIZE, ConceptClass, Examples, Twist
from .bernstein_vazirani import BernsteinVazirani


class TruthTable(ConceptClass):
    """Concept a accepts x when ``rows[a][x]`` is 1. The table need not be square.

    Hadamard classes and tables with cyclic or Z₂ⁿ symmetry are recognised, and take the fast path.
    """

    examples: Examples = (
        ([[0, 1, 1], [0, 0, 1]],),
        ([[0, 0], [0, 1], [1, 0], [1, 1]],),
        ([[0, 0, 0, 0, 0], [1, 0, 0, 0, 0], [1, 1, 0, 0, 0], [0, 1, 1, 1, 0]],),
        ([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]],),
        ([[1, 1, 0, 0, 0], [0, 1, 1, 0, 0], [0, 0, 1, 1, 0], [0, 0, 0, 1, 1], [1, 0, 0, 0, 1]],),
        ([[0, 0, 0, 0], [0, 1, 0, 1], [0, 0, 1, 1], [0, 1, 1, 0]],),
    )

    def __init__(
        self,
        rows: Any,
        names: Iterable[object] | None = None,
        point_names: Iterable[object] | None = None,
    ) -> None:
        self.rows = truth_values("rows", rows)
        if self.rows.ndim != 2 or len(self.rows) < 2 or self.rows.size == 0:
            raise ValueError(
                "rows must be a table with a row for each of at least 2 concepts, "
                f"not an array of shape {self.rows.shape}"
            )
        self.size, self.points = self.rows.shape
        self._check_tabulated()
        self.names = _checked_names("names", names, self.size)
        self.point_names = _checked_names("point_names", point_names, self.points)
        seen: dict[bytes, int] = {}
        for label, row in enumerate(self.rows):
            if (first := seen.setdefault(row.tobytes(), label)) != label:
                raise ValueError(
                    f"concepts {self.name(first)} and {self.name(label)} have equal rows, so no "
                    "learner can tell them apart; remove one of them"
                )
        self._symmetry = find_symmetry(self.rows)
        self.symmetric = self._symmetry is not None

    @classmethod
    def from_predicate(
        cls,
        accepts: Callable[[Any, Any], object],
        concepts: int | Sequence[Any],
        points: int | Sequence[Any],
    ) -> Self:
        """Tabulate ``accepts(concept, point)``. Give each as a count, or as a list of values."""
        sides = [
            range(side) if isinstance(side, int | np.integer) else side
            for side in (concepts, points)
        ]
        for side in sides:
            within_limit("concepts or points", len(side), MAX_TABLE_SIZE, "use a smaller class")
        rows = [[bool(accepts(concept, point)) for point in sides[1]] for concept in sides[0]]
        counted = [side == range(len(side)) if isinstance(side, range) else False for side in sides]
        return cls(
            rows, *(None if plain else side for side, plain in zip(sides, counted, strict=True))
        )

    @classmethod
    def from_file(
        cls, path: str | os.PathLike[str], *, header: bool | None = None, names: bool | None = None
    ) -> Self:
        """Read a table with one row per concept. ``header`` and ``names`` settle any doubt."""
        found = read_table(path, header=header, names=names)
        table = cls(found.rows, found.names, found.points)
        if found.phases:
            table.note = "the ±1 matrix was read as phases: −1 accepts"
        return table

    @classmethod
    def from_options(
        cls, file: Path, header: bool | None = None, names: bool | None = None
    ) -> Self:
        """Any class, from a file with one row per concept."""
        return cls.from_file(file, header=header, names=names)

    def _accepts(self, concept: int, point: int) -> bool:
        return bool(self.rows[concept, point])

    def _row(self, concept: int) -> Bools:
        return self.rows[concept]

    @property
    def symmetry(self) -> Symmetry:
        return self._symmetry or super().symmetry

    @cached_property
    def hadamard(self) -> bool:
        """Whether the query matrix is unitary, so that one query gives certainty."""
        if self.size != self.points:
            return False
        signs = 1 - 2 * self.rows.astype(np.float32)
        return np.count_nonzero(signs @ signs.T) == self.size

    @cached_property
    def amplitudes(self) -> Reals:
        return np.ones(1) if self.hadamard else super().amplitudes

    def transform_matrix(self) -> Numbers:
        return self.query_matrix().T if self.hadamard else super().transform_matrix()

    def transform_sketch(self, twist: Twist | None = None) -> gates.Sketch:
        if self.hadamard and self.size == 2**self.qubits:
            parities = BernsteinVazirani(self.qubits)
            if np.array_equal(self.rows, parities.table()):
                return parities.transform_sketch()
        return super().transform_sketch(twist)


def _checked_names(what: str, names: Iterable[object] | None, count: int) -> tuple[str, ...] | None:
    if names is None:
        return None
    texts = tuple(map(str, names))
    if len(texts) != count:
        raise ValueError(f"{what} has {len(texts)} entries, and the table needs {count}")
    seen: dict[str, int] = {}
    for index, text in enumerate(texts if what == "names" else ()):
        if (first := seen.setdefault(text, index)) != index:
            raise ValueError(f"concepts {first} and {index} are both named {text!r}; rename one")
    return texts
