"""Any concept class at all, from its table (§2, §3)."""

from __future__ import annotations

import numbers
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from ... import gates
from ...files.table_columns import Column
from ...files.table_file import read_table
from ...support.arrays import Bools, Reals
from ...support.checks import truth_values
from ...theory.relabelling import Relabelling, equal_rows, find_relabelling, parity_mask, ship_table
from ...theory.symmetry import Symmetry, find_symmetry
from ..base import ConceptClass, Examples
from ..geometry.base import Geometry
from ..geometry.dense import Dense
from ..geometry.hadamard import Hadamard
from ..geometry.relabelled import Relabelled
from ..rule import check_table_shape
from .battleship import Battleship
from .bernstein_vazirani import BernsteinVazirani


class TruthTable(ConceptClass):
    """Concept a accepts x when ``rows[a][x]`` is 1. The table need not be square.

    Hadamard classes, parities and tables with cyclic or Z₂ⁿ symmetry are recognised, also with
    their points or concepts reordered, and get smaller circuits.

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
        ([[1, 0, 1, 0, 1, 0, 1, 0], [0, 0, 1, 1, 0, 0, 1, 1], [0, 0, 0, 0, 1, 1, 1, 1]],),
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
        self._former_names: dict[str, int] = {}
        """The names from before a merge, which still find their concept."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.source!r})" if self.source else super().__repr__()

    @classmethod
    def from_predicate(
        cls,
        accepts: Callable[[Any, Any], object],
        concepts: int | Sequence[Any],
        points: int | Sequence[Any],
    ) -> Self:
        """Tabulate a rule.

        Args:
            accepts: ``accepts(concept, point)`` returns True or False, or 1 or 0.
            concepts: How many there are, or a list of values, which become their names.
            points: The same for the points.

        Example:
            >>> ql.TruthTable.from_predicate(lambda d, x: x % d == 0, [2, 3], 4).rows.astype(int)
            array([[1, 0, 1, 0],
                   [1, 0, 0, 1]])
        """

        def value(concept: Any, point: Any) -> bool:
            found = accepts(concept, point)
            is_number = isinstance(found, int | numbers.Real | np.bool_)
            if not is_number or found not in (0, 1):
                raise (ValueError if is_number else TypeError)(
                    f"accepts must return only 0 and 1, or False and True, but accepts("
                    f"{concept!r:.40}, {point!r:.40}) is {found!r:.40}; say which values accept, "
                    "as in count > 0 or count % 2"
                )
            return bool(found)

        sides = [
            range(side) if isinstance(side, int | np.integer) else side
            for side in (concepts, points)
        ]
        check_table_shape("the predicate", len(sides[0]), len(sides[1]))
        rows = [[value(concept, point) for point in sides[1]] for concept in sides[0]]
        # Values that are their own numbers need no names.
        names = [None if _counts_from_zero(side) else side for side in sides]
        return cls(rows, *names)

    @classmethod
    def from_file(
        cls,
        path: str | os.PathLike[str],
        *,
        header: bool | None = None,
        names: bool | None = None,
        ignore: Column | Iterable[Column] | None = None,
        merge: bool = False,
        sheet: str | None = None,
    ) -> Self:
        """Read a table with one row for each concept, from text, a workbook or a ``.npy`` file.

        Args:
            path: The file.
            header: Whether the first row names the points. By default the file shows it.
            names: Whether a column names the concepts. By default the file shows it.
            ignore: The columns to leave out, each by its heading or by its number from 1.
            merge: Whether to treat each group of equal rows as one concept.
            sheet: The sheet to read, if a workbook has several tables.

        Example:
            >>> import pathlib, tempfile
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     path = pathlib.Path(folder, "pets.csv")
            ...     _ = path.write_text("name,fur,eggs,legs\\ncat,1,0,4\\nhen,0,1,2")
            ...     ql.TruthTable.from_file(path, ignore="legs").point_names
            ('fur', 'eggs')
        """
        return cls.with_columns(
            path, header=header, names=names, ignore=ignore, merge=merge, sheet=sheet
        )[0]

    @classmethod
    def with_columns(
        cls, file: str | os.PathLike[str], *, merge: bool = False, **options: Any
    ) -> tuple[Self, tuple[str, ...] | None, Reals | None]:
        """Read a table, its column of answers and its column of weights: a ``Task``'s arguments.

        Args:
            file: The file.
            merge: Whether to treat equal rows with equal answers as one concept, whose weight is
                the sum of theirs.
            options: ``answers=`` and ``prior=`` each name a column, by its heading or its number
                from 1. The others are those of :meth:`from_file`.

        Example:
            >>> import pathlib, tempfile
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     path = pathlib.Path(folder, "pets.csv")
            ...     _ = path.write_text("name,fur,eggs,legs\\ncat,1,0,4\\nhen,0,1,2")
            ...     ql.Task(*ql.TruthTable.with_columns(path, answers="legs")).answer("hen")
            2
        """
        if not isinstance(merge, bool):
            raise TypeError(f"merge must be True or False, not {merge!r:.40}")
        found = read_table(file, **options)
        answers, prior = found.answers, found.prior
        table = cls(found.rows, found.names, found.points)
        table.source = Path(file).name
        if found.phases:
            table.note = "the ±1 matrix was read as phases: −1 accepts"
        if not merge:
            return table, answers, prior
        # Equal rows with unequal answers stay apart, so that planning names the conflict.
        groups = equal_rows(table.rows, answers)
        return (
            table._grouped(groups),
            None if answers is None else tuple(answers[group[0]] for group in groups),
            None if prior is None else np.array([prior[group].sum() for group in groups]),
        )

    @classmethod
    def from_options(
        cls,
        file: Path,
        header: bool | None = None,
        names: bool | None = None,
        ignore: list[str] | None = None,
        merge: bool = False,
        sheet: str | None = None,
    ) -> Self:
        """Any class, from a file with one row per concept."""
        return cls.from_file(
            file, header=header, names=names, ignore=ignore, merge=merge, sheet=sheet
        )

    def merged(self) -> Self:
        """The table in which each group of equal rows is one concept, named after them all.

        Example:
            >>> ql.TruthTable([[1, 0], [0, 1], [1, 0]], names=["cat", "hen", "dog"]).merged().names
            ('cat / dog', 'hen')
        """
        return self._grouped(equal_rows(self.rows))

    def _grouped(self, groups: list[list[int]]) -> Self:
        if len(groups) == self.size:
            return self
        if len(groups) == 1:
            raise ValueError(f"all {self.size} rows are equal, so there is nothing to learn")
        names = self.names or [f"concept {label}" for label in range(self.size)]
        joined = [" / ".join(names[label] for label in group) for group in groups]
        table = type(self)(self.rows[[group[0] for group in groups]], joined, self.point_names)
        table._former_names = {names[a]: new for new, group in enumerate(groups) for a in group}
        merging = f"{self.size} rows were merged into {len(groups)} concepts"
        table.source, table.note = self.source, "; ".join(filter(None, [self.note, merging]))
        return table

    def label(self, concept: int | str) -> int:
        if isinstance(concept, str) and concept in self._former_names:
            return self._former_names[concept]
        return super().label(concept)

    def _accepts(self, concept: int, point: int) -> bool:
        return bool(self.rows[concept, point])

    def row(self, concept: int) -> Bools:
        return self.rows[concept]

    def _rule(self, target: int) -> gates.DiagonalRule:
        mask = parity_mask(self.rows[target]) if self.points == 2**self.qubits else None
        return super()._rule(target) if mask is None else gates.ParityPhaseGate(self.qubits, mask)

    def twins(self) -> list[list[int]]:
        return [group for group in equal_rows(self.rows) if len(group) > 1]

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
        if self.symmetry is not None:
            return super().geometry
        plain = Hadamard(self) if self.hadamard else Dense(self)
        if (relabelling := find_relabelling(self.rows)) is None:
            return plain
        known = _known_class(relabelling)
        # The numbers of a point's copies need qubits of their own, and these may be too few.
        if self.points // known.points << known.qubits > 2**self.qubits:
            return plain
        return Relabelled(plain, known.geometry, relabelling)


def _counts_from_zero(values: Sequence[Any]) -> bool:
    return isinstance(values, range) and values == range(len(values))


def _known_class(relabelling: Relabelling) -> ConceptClass:
    if (rows := relabelling.known) is None:
        return BernsteinVazirani(int(relabelling.points.max()).bit_length())
    size, length = len(rows), int(rows[0].sum())
    is_ship = np.array_equal(rows, ship_table(size, length))
    return Battleship(size, length) if is_ship else TruthTable(rows)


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
