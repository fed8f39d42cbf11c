"""Any concept class at all, from its table (§2, §3)."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...files.table_file import read_table
from ...support.arrays import Bools
from ...support.checks import truth_values, within_limit
from ...theory.symmetry import Symmetry, find_symmetry
from ..base import ConceptClass, Examples
from ..geometry.base import Geometry
from ..geometry.hadamard import Hadamard, Parities
from ..rule import MAX_TABLE_SIZE
from .bernstein_vazirani import BernsteinVazirani


class TruthTable(ConceptClass):
    """Concept a accepts x when ``rows[a][x]`` is 1. The table need not be square.

    Hadamard classes and tables with cyclic or Z₂ⁿ symmetry are recognised, and take the fast path.

    Args:
        rows: A row of 0s and 1s for each concept, with an entry for each point.
        names: A name for each concept.
        point_names: A name for each point.

    Example:
        >>> ql.TruthTable([[1, 0], [1, 1]], names=["cat", "hen"]).label("hen")
        1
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
        self.check_tabulated()
        self.names = _checked_names("names", names, self.size)
        self.point_names = _checked_names("point_names", point_names, self.points)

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

    def row(self, concept: int) -> Bools:
        return self.rows[concept]

    def twins(self) -> list[list[int]]:
        groups = defaultdict(list)
        for label, row in enumerate(self.rows):
            groups[row.tobytes()].append(label)
        return [group for group in groups.values() if len(group) > 1]

    @cached_property
    def symmetry(self) -> Symmetry | None:
        return None if self.twins() else find_symmetry(self.rows)

    @cached_property
    def hadamard(self) -> bool:
        """Whether the query matrix is unitary, so that one query gives certainty."""
        if self.size != self.points:
            return False
        signs = 1 - 2 * self.rows.astype(np.float32)
        return np.count_nonzero(signs @ signs.T) == self.size

    @cached_property
    def geometry(self) -> Geometry:
        if self.symmetry is not None or not self.hadamard:
            return super().geometry
        parities = np.array_equal(self.rows, BernsteinVazirani(self.qubits).table())
        return Parities(self) if parities else Hadamard(self)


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
