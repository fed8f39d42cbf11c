"""A concept class as a rule: who accepts what, and how its concepts are named."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from ..support.arrays import Bools, Reals
from ..support.checks import abridged, integer, within_limit

MAX_BITS = 10_000
MAX_TABLE_SIZE = 4096
"""The most concepts in a table, and the order of the largest square matrix."""
MAX_TABLE_POINTS = 2**20
MAX_TABLE_CELLS = MAX_TABLE_SIZE**2
MAX_DISTRIBUTION_SIZE = 2**26


class Rule(ABC):
    """Concepts 0 … size − 1, each of which accepts some of the points 0 … points − 1."""

    size: int
    points: int
    names: Sequence[str] | None = None
    note: str | None = None
    """What a reader of results should know about how the class was read."""
    source: str | None = None
    """The name of the file that the class was read from."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}(<{self.size} concepts, {self.points} points>)"

    @abstractmethod
    def _accepts(self, concept: int, point: int) -> bool: ...

    def accepts(self, concept: int, point: int) -> bool:
        """Whether ``concept`` accepts ``point``."""
        point = integer("point", point, 0, self.points - 1)
        return bool(self._accepts(self.label(concept), point))

    def label(self, concept: int | str) -> int:
        """Check a concept's label, or look it up by name."""
        if isinstance(concept, str) and self.names:
            if concept not in self.names:
                known = abridged(self.names)
                raise ValueError(f"no concept is named {concept!r}; the names are {known}")
            return self.names.index(concept)
        return integer("target", concept, 0, self.size - 1)

    def name(self, label: int) -> str:
        """A label as people write it."""
        return self.names[label] if self.names and label < self.size else str(label)

    @property
    def qubits(self) -> int:
        """The width of the query register, which holds a point or a label."""
        return (max(self.size, self.points) - 1).bit_length()

    def row(self, concept: int) -> Bools:
        """Whether ``concept`` accepts each point."""
        return np.array([self._accepts(concept, x) for x in range(self.points)], dtype=bool)

    def table(self) -> Bools:
        """``table()[a, x]`` is whether concept a accepts x."""
        self.check_tabulated()
        return np.array([self.row(concept) for concept in range(self.size)])

    def check_tabulated(self) -> None:
        """Refuse a class that is too large to write out as a table."""
        check_table_shape(repr(self), self.size, self.points)

    def twins(self) -> list[list[int]]:
        """The groups of concepts that accept the same points. Most families rule them out."""
        return []

    def query_matrix(self) -> Reals:
        """A, with A[x, c] = (−1)^c(x) / √points."""
        return (1 - 2.0 * self.table().T) / np.sqrt(self.points)

    def query_state(self, concept: int) -> Reals:
        """The concept's column of A: the state after one query to it."""
        return (1 - 2.0 * self.row(concept)) / np.sqrt(self.points)

    def gram_matrix(self) -> Reals:
        """G = AᵀA."""
        matrix = self.query_matrix()
        return matrix.T @ matrix


def check_table_shape(title: str, size: int, points: int) -> None:
    """Refuse a table with too many concepts, points or cells."""
    for what, amount, limit in (
        ("concepts", size, MAX_TABLE_SIZE),
        ("points", points, MAX_TABLE_POINTS),
        ("concepts times points", size * points, MAX_TABLE_CELLS),
    ):
        within_limit(f"{what} in a dense table of {title}", amount, limit, "use a smaller class")


class BitStringLabels:
    """For families whose labels are bit strings."""

    bits: int

    def name(self, label: int) -> str:
        return f"0b{label:0{self.bits}b}"
