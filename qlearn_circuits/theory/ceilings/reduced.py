"""The dual program of a table with symmetry.

Averaging over the symmetry group keeps a dual point feasible, so each Γ_t needs one variable for
each orbit of pairs of concepts. One point stands for each orbit of points, and one answer for
each orbit of answers. Their inequalities split into small blocks.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import scipy

from ...support.arrays import Ints, Reals
from ...support.progress import report
from .automorphisms import Orbits
from .blocks import coherent, subspaces
from .interior import Link, minimise, prior_link
from .table import NULL_EIGENVALUE, Table, TableFound, one_of_each, ranks

_NULL_DIRECTION = 1e-5
"""A variable's effect on the blocks is 1/√(copies of a block) or more, unless it has none."""


class BlockLink(Link):
    """Σ y_i·A_i over both levels, from coefficients given as [variable, matrix, row, column]."""

    def __init__(self, level: int, coefficients: Reals, earlier_count: int) -> None:
        self.level, self.coefficients, self.split = level, coefficients, earlier_count
        self.flat = coefficients.reshape(len(coefficients), -1)

    def apply(self, earlier: Reals, later: Reals) -> Reals:
        return (np.concatenate([earlier, later]) @ self.flat).reshape(self.coefficients.shape[1:])

    def add_adjoint(self, stack: Reals, earlier: Reals, later: Reals) -> None:
        totals = self.flat @ stack.ravel()
        earlier += totals[: self.split]
        later += totals[self.split :]

    def add_schur(self, w: Reals, earlier: Reals, cross: Reals, later: Reals) -> None:
        scaled, split = (w @ self.coefficients @ w).reshape(self.flat.shape), self.split
        earlier += scaled[:split] @ self.flat[:split].T
        cross += scaled[split:] @ self.flat[:split].T
        later += scaled[split:] @ self.flat[split:].T


class _Span(NamedTuple):
    """The states that t queries reach. Matrices are given by their coefficients on the orbits."""

    basis: Reals
    """A row for each variable of Γ_t."""
    identity: Reals
    """The variables that make Γ_t the projector on the span."""

    def within(self, block: Reals) -> Reals:
        """Orthonormal columns for the part of a block that lies in the span."""
        values, vectors = np.linalg.eigh(np.tensordot(self.identity @ self.basis, block, 1))
        return vectors[:, values > 0.5]

    def coefficients(self, block: Reals, columns: Reals) -> Reals:
        return np.tensordot(self.basis, columns.T @ block @ columns, 1)


class _Algebra:
    """The symmetric matrices that are constant on each orbit of pairs, in an orthonormal basis."""

    def __init__(self, pairs: Ints) -> None:
        self.pairs, size = pairs, len(pairs)
        self.heights = np.bincount(pairs.ravel()) ** -0.5
        rows, columns = np.indices(pairs.shape).reshape(2, -1)
        entries = self.heights[pairs.ravel()], (pairs.ravel() * size + rows, columns)
        self._stacked = scipy.sparse.csr_array(entries, shape=(len(self.heights) * size, size))
        self._subspaces: dict[bytes, list[Reals]] = {}

    def subspaces(self, marks: Reals) -> list[Reals]:
        """The subspaces of these matrices together with diag(marks)."""
        key = ranks(2 * self.pairs.diagonal() + (marks > 0))
        if key.max() + 1 == len(np.unique(self.pairs.diagonal())):
            key = np.zeros_like(key)  # the marks tell nothing new
        if key.tobytes() not in self._subspaces:
            self._subspaces[key.tobytes()] = subspaces(coherent(self.pairs, key))
        return self._subspaces[key.tobytes()]

    def block(self, columns: Reals) -> Reals:
        """Each basis matrix, in the coordinates of ``columns``."""
        return columns.T @ (self._stacked @ columns).reshape(-1, *columns.shape)

    def spans(self, overlaps: Reals, queries: int) -> list[_Span]:
        """The spans after 0 … ``queries`` queries."""
        blocks = [self.block(columns) for columns in self.subspaces(np.ones(len(self.pairs)))]
        by_orbit = np.zeros(len(self.heights))
        by_orbit[self.pairs] = overlaps
        reached, spans = 1 / (self.heights * len(self.pairs)), []
        for _ in range(queries + 1):
            parts, identities = [], []
            for block in blocks:
                values, vectors = np.linalg.eigh(np.tensordot(reached, block, 1))
                inside = vectors[:, values > NULL_EIGENVALUE]
                parts.append((inside.T @ block @ inside).reshape(len(block), -1))
                identities.append(np.eye(inside.shape[1]).ravel())
            left, effects, right = np.linalg.svd(np.hstack(parts), full_matrices=False)
            kept = effects > _NULL_DIRECTION
            identity = right[kept] @ np.hstack(identities)
            signs = np.copysign(1, identity)  # so that Γ_0's one variable is the bound itself
            span = _Span((left[:, kept] * signs / effects[kept]).T, np.abs(identity))
            spans.append(span)
            reached = span.identity @ span.basis * by_orbit
        return spans


def solve_reduced(
    table: Table, orbits: Orbits, queries: int, tolerance: float, goal: float | None
) -> TableFound:
    """Solve the program with one variable for each orbit of pairs."""
    report("ceiling: splitting the table by its symmetry")
    algebra = _Algebra(orbits.pairs)
    spans = algebra.spans(table.overlaps, queries)
    priors = table.priors(orbits.concepts)
    found: list[list[Reals]] = [[] for _ in spans]
    for signs in table.signs[[0, *(1 + one_of_each(orbits.points))]]:
        for columns in algebra.subspaces(signs):
            before, after = algebra.block(columns), algebra.block(signs[:, None] * columns)
            for t in range(queries):
                inside = spans[t].within(before)
                parts = (
                    spans[t].coefficients(before, inside),
                    -spans[t + 1].coefficients(after, inside),
                )
                found[t].append(np.concatenate(parts))
    for answer in one_of_each(orbits.answers):
        members = table.answers == answer
        for columns in algebra.subspaces(members.astype(float)):
            block = algebra.block(columns)
            inside = spans[-1].within(block)
            rows = columns[members] @ inside
            weighted = rows.T * priors[members].T[:, None] @ rows
            found[-1].append(np.concatenate([spans[-1].coefficients(block, inside), -weighted]))

    links: list[Link] = [
        BlockLink(t, stack, len(span.basis))
        for t, span in enumerate(spans)
        for stack in _stacks(found[t])
    ]
    links.append(prior_link(queries, len(spans[-1].basis), priors.mean(axis=0)))
    scales = table.starting_scales(queries)
    start = [scale * span.identity for scale, span in zip(scales, spans, strict=True)]
    start.append(np.full(priors.shape[1], 2.0))
    solution = minimise(links, start, tolerance, goal, scale=table.heaviest)
    levels = zip(solution.levels[1:-1], spans[1:], strict=True)
    entries = np.array([y @ span.basis * algebra.heights for y, span in levels])
    return TableFound(orbits.pairs, entries, priors @ solution.levels[-1], solution.attainable)


def _stacks(blocks: Iterable[Reals]) -> list[Reals]:
    """Blocks of one size together, without the empty ones."""
    by_size = defaultdict(list)
    for block in blocks:
        by_size[block.shape[1]].append(block)
    return [np.stack(same, axis=1) for size, same in by_size.items() if size]
