"""Van Dam's quadratic-residue classes: Hadamard classes that are not Bernstein–Vazirani's."""

import math
from functools import cached_property

import numpy as np

from ...support.checks import integer
from ..base import Examples
from ..geometry.base import Geometry
from ..geometry.hadamard import Residues
from .truth_table import TruthTable

_SEARCHED_SIZE = 32


class Paley(TruthTable):
    """The Hadamard class of Paley's matrix for an odd prime p. One query learns it.

    For p ≡ 3 (mod 4), concept a < p accepts x < p when x − a is not a square modulo p, and
    concept p and point p stand for infinity. For p ≡ 1 (mod 4) it is Paley's second
    construction, with 2(p + 1) concepts.

    Args:
        prime: An odd prime up to 2,047.

    Example:
        >>> ql.plan(ql.Paley(7)).success_probability
        1.0
    """

    examples: Examples = ((3,), (5,), (7,), (11,))

    def __init__(self, prime: int) -> None:
        self.prime = prime = integer("prime", prime, 3, 2047)
        if any(prime % factor == 0 for factor in range(2, math.isqrt(prime) + 1)):
            raise ValueError(f"prime must be an odd prime, such as 7, 11 or 19, not {prime}")
        cells = np.arange(prime)
        legendre = np.where(np.isin(cells, cells**2 % prime), 1, -1) * (cells > 0)
        core = np.ones((prime + 1, prime + 1), dtype=int)
        core[:prime, :prime] = legendre[cells - cells[:, None]]
        core[:prime, prime], core[prime, prime] = legendre[-1], 0
        identity = np.eye(prime + 1, dtype=int)
        if prime % 4 == 3:
            signs = core + identity
        else:
            signs = np.kron(core, [[1, 1], [1, -1]]) + np.kron(identity, [[1, -1], [-1, -1]])
        super().__init__(signs < 0)

    @cached_property
    def geometry(self) -> Geometry:
        """The smallest classes are searched for a cheaper structure, as any table is."""
        return super().geometry if self.size <= _SEARCHED_SIZE else Residues(self, self.prime)

    def __repr__(self) -> str:
        return f"Paley({self.prime})"
