"""An interior-point method for semidefinite programs that form a chain.

The variables come in levels y[0], y[1], …, and each constraint links a level to the next, so the
Newton system is block tridiagonal. The method minimises the single number y[0]. It takes Mehrotra's
predictor and corrector steps with Nesterov and Todd's scaling. Every iterate is strictly feasible,
so it can stop at any time and still hand over a proof.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from ...support.arrays import Reals
from ...support.progress import report

MAX_ITERATIONS = 100
"""Far above the 10 to 40 that the benchmark's classes take."""
_TO_THE_BOUNDARY = 0.9
"""The share of the longest feasible step that is taken. Nearer 1, later steps become short."""
_FIRST_CENTRE = 0.3
"""X·Z at the start. Far smaller values stall, as the primal is then far from feasible."""
_RIDGES = (1e-14, 1e-12, 1e-9)
"""Relative lifts of the Newton system's diagonal, tried in turn once rounding makes it singular."""


class Link(ABC):
    """A stack of matrices, affine in two neighbouring levels, that must be positive definite."""

    level: int
    """The earlier of the two levels."""
    constant: Reals | float = 0.0

    @abstractmethod
    def apply(self, earlier: Reals, later: Reals) -> Reals:
        """The linear part, as an array [matrix, row, column]."""

    @abstractmethod
    def add_adjoint(self, stack: Reals, earlier: Reals, later: Reals) -> None:
        """Add ⟨A_i, stack⟩ to each variable i, where A_i is its coefficient in :meth:`apply`."""

    @abstractmethod
    def add_schur(self, w: Reals, earlier: Reals, cross: Reals, later: Reals) -> None:
        """Add tr(A_i·w·A_j·w) to the Newton system. ``cross`` has a row for each later variable."""


class Inequalities(Link):
    """``earlier @ y[level] + later @ y[level + 1] + constant`` is positive in every row."""

    def __init__(self, level: int, earlier: Any, later: Any, constant: Reals | float = 0.0):
        self.level = level
        self.earlier, self.later = scipy.sparse.csr_array(earlier), scipy.sparse.csr_array(later)
        self.constant = np.reshape(constant, (-1, 1, 1))

    def apply(self, earlier: Reals, later: Reals) -> Reals:
        return (self.earlier @ earlier + self.later @ later)[:, None, None]

    def add_adjoint(self, stack: Reals, earlier: Reals, later: Reals) -> None:
        earlier += stack.ravel() @ self.earlier
        later += stack.ravel() @ self.later

    def add_schur(self, w: Reals, earlier: Reals, cross: Reals, later: Reals) -> None:
        weights = w[:, 0] ** 2
        for block, rows, columns in (
            (earlier, self.earlier, self.earlier),
            (cross, self.later, self.earlier),
            (later, self.later, self.later),
        ):
            entries = (rows.T @ columns.multiply(weights)).tocoo()
            block[entries.row, entries.col] += entries.data


def prior_link(level: int, size: int, masses: Reals) -> Inequalities:
    """The chain's end: the level after ``level`` is positive, and its ``masses`` add up to 1.

    ``size`` is the number of variables in ``level`` itself.
    """
    count = len(masses)
    rows = np.vstack([masses, np.eye(count)])
    return Inequalities(level, (count + 1, size), rows, -np.eye(count + 1)[0])


@dataclass(frozen=True)
class Solution:
    """A feasible point, and the primal matrices that go with it."""

    levels: list[Reals]
    primal: list[Reals]
    """One stack for each link."""
    attainable: float
    """An estimate, from below, of the least y[0]. It is not proved."""

    @property
    def value(self) -> float:
        return float(self.levels[0][0])


def minimise(
    links: Sequence[Link],
    start: list[Reals],
    tolerance: float,
    goal: float | None = None,
    primal: Sequence[Reals] = (),
    scale: float = 1.0,
) -> Solution:
    """Lower y[0] from the strictly feasible ``start``, to within ``tolerance`` of its least value.

    It stops early once it is clear on which side of ``goal`` that value lies, or that it is 1,
    which no probability exceeds. To go on from an earlier solution, give its ``primal`` too;
    links may have been added at the end. If the start had to be made ``scale`` times as large as
    usual, say so: the first primal matrices would otherwise be that many times too small.
    """
    point = _Iterate(links, start, primal, _FIRST_CENTRE * scale)
    attainable = 0.0
    for iteration in range(MAX_ITERATIONS):
        value = float(point.levels[0][0])
        attainable = max(attainable, point.attainable())
        report(f"ceiling: step {iteration}, between {attainable:.6f} and {min(value, 1):.6f}")
        if min(value, 1) - attainable < tolerance:
            break
        if goal is not None and not attainable - tolerance < goal < value + tolerance:
            break
        try:
            point = point.advanced()
        except np.linalg.LinAlgError:  # rounding allows no further step
            break
    return Solution(point.levels, point.primal, attainable)


class _Iterate:
    """The variables and the primal matrices X, with the links' matrices Z at those variables.

    Each link has a scaling G for which Gᵀ·Z·G and G⁻¹·X·G⁻ᵀ are the same diagonal matrix Λ.
    """

    def __init__(
        self, links: Sequence[Link], levels: list[Reals], primal: Sequence[Reals], centre: float = 0
    ) -> None:
        self.links, self.levels = links, levels
        slacks = [z + link.constant for z, link in zip(self.apply(levels), links, strict=True)]
        # A link that has no primal matrix yet gets the one on the central path.
        if known := slacks[: len(primal)]:
            centre = _inner(primal, known) / sum(z[..., 0].size for z in known)
        self.primal = [*primal, *(centre * np.linalg.inv(z) for z in slacks[len(primal) :])]
        self.scalings, self.diagonals = zip(*map(_scaling, self.primal, slacks), strict=True)
        self.order = sum(diagonal.size for diagonal in self.diagonals)
        self.gap = _inner(self.diagonals, self.diagonals)

    def apply(self, levels: list[Reals]) -> list[Reals]:
        return [link.apply(*levels[link.level : link.level + 2]) for link in self.links]

    def residual(self, stacks: list[Reals]) -> list[Reals]:
        """How far ``stacks`` are from meeting the primal's equations."""
        totals: list[Reals] = [np.zeros(len(level)) for level in self.levels]
        totals[0][0] = -1
        for link, stack in zip(self.links, stacks, strict=True):
            link.add_adjoint(stack, *totals[link.level : link.level + 2])
        return totals

    def attainable(self) -> float:
        pairs = zip(self.residual(self.primal), self.levels, strict=True)
        doubt = sum(np.abs(residual) @ np.abs(level) for residual, level in pairs)
        return float(self.levels[0][0] - self.gap - 2 * doubt)

    def advanced(self) -> "_Iterate":
        system = _NewtonSystem(self)
        here = [d[:, None] * np.eye(d.shape[1]) for d in self.diagonals]

        def unscaled(stacks: list[Reals]) -> list[Reals]:
            return [g @ stack @ g.mT for g, stack in zip(self.scalings, stacks, strict=True)]

        def direction(aims: list[Reals]) -> tuple[list[Reals], list[Reals]]:
            """dy and the scaled dZ of the step that makes X + G·(scaled dZ)·Gᵀ + dX the aims."""
            dy = system.solve(self.residual(aims))
            return dy, [g.mT @ dz @ g for g, dz in zip(self.scalings, self.apply(dy), strict=True)]

        # The predictor aims at X·Z = 0. Then dX = −Λ − dZ, so one spectrum limits both steps.
        dz = direction([np.zeros_like(x) for x in here])[1]
        dx = [-x - change for x, change in zip(here, dz, strict=True)]
        lowest, highest = self._extremes(dz)
        along_x, along_y = _step_length(-1 - highest), _step_length(lowest)
        predicted = _inner(_moved(here, dx, along_x), _moved(here, dz, along_y))
        centre = min(1.0, predicted / self.gap) ** 3 * self.gap / self.order

        aims = [
            (2 * centre * np.eye(d.shape[1]) - both - both.mT) / (d[:, None] + d[:, :, None])
            for d, both in zip(self.diagonals, map(np.matmul, dx, dz), strict=True)
        ]
        dy, dz = direction(unscaled(aims))
        dx = [aim - x - change for aim, x, change in zip(aims, here, dz, strict=True)]
        along_x, along_y = (_step_length(self._extremes(change)[0]) for change in (dx, dz))
        primal = unscaled(_moved(here, dx, along_x))
        return _Iterate(self.links, _moved(self.levels, dy, along_y), primal)

    def _extremes(self, changes: list[Reals]) -> tuple[float, float]:
        """The least and the greatest eigenvalue of scaled changes, relative to Λ."""
        spectra = [
            np.linalg.eigvalsh(change / np.sqrt(d[:, None] * d[:, :, None]))
            for d, change in zip(self.diagonals, changes, strict=True)
        ]
        return min(values.min() for values in spectra), max(values.max() for values in spectra)


class _NewtonSystem:
    """The block Cholesky factors of an iterate's Schur complement."""

    def __init__(self, point: _Iterate) -> None:
        sizes = [len(level) for level in point.levels]
        self.diagonal: list[Reals] = [np.zeros((size, size)) for size in sizes]
        self.cross: list[Reals] = [np.zeros(shape) for shape in zip(sizes[1:], sizes, strict=False)]
        for link, g in zip(point.links, point.scalings, strict=True):
            t = link.level
            link.add_schur(g @ g.mT, self.diagonal[t], self.cross[t], self.diagonal[t + 1])
        for t, block in enumerate(self.diagonal):
            self.diagonal[t] = _lifted_cholesky(block)
            if t < len(self.cross):
                self.cross[t] = self._divide(t, self.cross[t].T).T
                self.diagonal[t + 1] -= self.cross[t] @ self.cross[t].T

    def _divide(self, t: int, values: Reals, *, transposed: bool = False) -> Reals:
        return scipy.linalg.solve_triangular(
            self.diagonal[t], values, trans="T" if transposed else "N", lower=True,
            check_finite=False,
        )  # fmt: skip

    def solve(self, values: list[Reals]) -> list[Reals]:
        found = [self._divide(0, values[0])]
        for t, cross in enumerate(self.cross, start=1):
            found.append(self._divide(t, values[t] - cross @ found[-1]))
        for t in reversed(range(len(found))):
            if t < len(self.cross):
                found[t] -= found[t + 1] @ self.cross[t]
            found[t] = self._divide(t, found[t], transposed=True)
        return found


def _lifted_cholesky(matrix: Reals) -> Reals:
    diagonal = np.abs(matrix.diagonal())
    for ridge in _RIDGES:
        np.fill_diagonal(matrix, diagonal * (1 + ridge))
        try:
            return scipy.linalg.cholesky(matrix.T, lower=True, check_finite=False)
        except np.linalg.LinAlgError:
            continue
    raise np.linalg.LinAlgError("the Newton system is singular")


def _scaling(primal: Reals, slack: Reals) -> tuple[Reals, Reals]:
    """Nesterov and Todd's G, and the diagonal of Λ."""
    factor = np.linalg.cholesky(primal)
    squares, vectors = np.linalg.eigh(factor.mT @ slack @ factor)
    if not squares.min() > 0:
        raise np.linalg.LinAlgError("the point is not strictly feasible")
    return factor @ vectors / squares[:, None] ** 0.25, np.sqrt(squares)


def _step_length(lowest: float) -> float:
    return _TO_THE_BOUNDARY / max(-float(lowest), _TO_THE_BOUNDARY)


def _moved(values: list[Reals], changes: list[Reals], length: float) -> list[Reals]:
    return [value + length * change for value, change in zip(values, changes, strict=True)]


def _inner(first: Sequence[Reals], second: Sequence[Reals]) -> float:
    return float(sum(np.vdot(a, b) for a, b in zip(first, second, strict=True)))
