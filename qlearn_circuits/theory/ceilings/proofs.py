"""The two forms that a dual point takes, and the sizes at which one can be checked."""

from dataclasses import dataclass

from ...support.arrays import Bools, Ints, Reals
from ...support.checks import within_limit
from ...support.threads import one_thread
from ..symmetry import Symmetry, WeightSymmetry
from . import checker

MAX_QUERIES = 1024
MAX_CONCEPTS = 2048
MAX_ENTRIES = 2**23
MAX_ONE_QUERY_SHIFTS = 2**20
MAX_SHIFTS = 4096
MAX_BITS = 1024
"""With several queries. Each of these limits keeps a check to some minutes."""


@dataclass(frozen=True)
class TableProof:
    """Γ_t is ``entries[t − 1][pattern]``. It bounds the average success under ``prior``."""

    pattern: Ints
    entries: Reals
    prior: Reals

    @one_thread()
    def check(self, rows: Bools, answers: Ints) -> float:
        """The bound that this proves for a table."""
        check_table_size(*rows.shape)
        matrices = (entries[self.pattern] for entries in self.entries)
        return checker.check_table(rows, answers, self.prior, matrices)


@dataclass(frozen=True)
class FourierProof:
    """Γ_t has the eigenvalues ``diagonals[t − 1]``, by frequency or by its Hamming weight."""

    diagonals: Reals

    @one_thread()
    def check(self, symmetry: Symmetry) -> float:
        """The bound that this proves for a class with this symmetry."""
        accepted, (queries, width) = symmetry.signs < 0, self.diagonals.shape
        by_weight = isinstance(symmetry, WeightSymmetry)
        if not (1 < width <= len(accepted) if by_weight else width == len(accepted)):
            raise ValueError(f"the proof has {width} frequencies, and the class {len(accepted)}")
        most = MAX_BITS + 1 if by_weight else MAX_SHIFTS
        most = MAX_ONE_QUERY_SHIFTS if queries == 1 else most
        within_limit("frequencies in a proof", width, most, "use a smaller class")
        if by_weight:
            return checker.check_distances(accepted, self.diagonals)
        return checker.check_shifts(accepted.reshape(symmetry.shape), self.diagonals)


def check_table_size(size: int, points: int) -> None:
    """Refuse a table that is too large for a proof, whatever its symmetry."""
    within_limit("concepts for a solved ceiling", size, MAX_CONCEPTS, "use a smaller class")
    within_limit("table entries for a solved ceiling", size * points, MAX_ENTRIES, "use fewer")
