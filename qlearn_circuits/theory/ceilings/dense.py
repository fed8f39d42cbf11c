"""The dual program of any table, with a whole symmetric matrix Γ_t for each query.

After t queries the Gram matrix lies in the span of products of t columns of signs. Each Γ_t is
kept in coordinates on that span; outside it the dual would run off to infinity.
"""

from functools import cache

import numpy as np

from ...support.arrays import Ints, Reals
from .interior import Link, minimise, prior_link
from .table import NULL_EIGENVALUE, Table, TableFound, all_pairs


@cache
def _upper(order: int) -> tuple[Ints, Ints]:
    rows, columns = np.triu_indices(order)
    return rows, columns


def _matrix(variables: Reals, order: int) -> Reals:
    """Σ y_ij·(E_ij + E_ji)/2, over i ≤ j."""
    half = np.zeros((order, order))
    half[_upper(order)] = variables
    return (half + half.T) / 2


def _variables(matrix: Reals) -> Reals:
    """The adjoint of :func:`_matrix`."""
    return (matrix + matrix.T)[_upper(len(matrix))] / 2


def _add_kronecker(target: Reals, w: Reals, sign: float) -> None:
    """Add ±Σ tr(A_ij·w·A_kl·wᵀ) over a stack, for the coefficients A of :func:`_matrix`."""
    count, height, width = w.shape
    left, right = sign / 2 * w, w.reshape(count, -1)
    first, second = _upper(width)
    row = 0
    for i in range(height):  # one i at a time stays in the processor's cache
        products = (left[:, i].T @ right[:, i * width :]).reshape(width, height - i, width)
        target[row : row + height - i] += (
            products[first, :, second] + products[second, :, first]
        ).T
        row += height - i


class QueryLink(Link):
    """Γ_t − T_xᵀ·Γ_{t+1}·T_x for each point x, where T_x is its oracle between the spans."""

    def __init__(self, level: int, oracles: Reals) -> None:
        self.level, self.oracles = level, oracles

    def apply(self, earlier: Reals, later: Reals) -> Reals:
        _, after, before = self.oracles.shape
        return _matrix(earlier, before) - self.oracles.mT @ _matrix(later, after) @ self.oracles

    def add_adjoint(self, stack: Reals, earlier: Reals, later: Reals) -> None:
        earlier += _variables(stack.sum(axis=0))
        later -= _variables((self.oracles @ stack @ self.oracles.mT).sum(axis=0))

    def add_schur(self, w: Reals, earlier: Reals, cross: Reals, later: Reals) -> None:
        mixed = self.oracles @ w
        _add_kronecker(earlier, w, 1)
        _add_kronecker(cross, mixed, -1)
        _add_kronecker(later, mixed @ self.oracles.mT, 1)


class AnswerLink(Link):
    """Γ_k − diag(weights of the concepts with answer z) for each z, on the last span.

    The weights are ``priors @ later``: one variable for each concept, or one for a given prior.
    """

    def __init__(self, level: int, span: Reals, answers: Ints, priors: Reals) -> None:
        self.level, self.span, self.answers, self.priors = level, span, answers, priors
        self.members = answers == np.arange(answers.max() + 1)[:, None]

    def apply(self, earlier: Reals, later: Reals) -> Reals:
        weights = (self.members * (self.priors @ later))[:, None]
        return _matrix(earlier, self.span.shape[1]) - self.span.T * weights @ self.span

    def _images(self, stack: Reals) -> Reals:
        """Each concept's row of the span, times the matrix of its answer."""
        return np.einsum("ci,cij->cj", self.span, stack[self.answers])

    def add_adjoint(self, stack: Reals, earlier: Reals, later: Reals) -> None:
        earlier += _variables(stack.sum(axis=0))
        later -= np.vecdot(self._images(stack), self.span) @ self.priors

    def add_schur(self, w: Reals, earlier: Reals, cross: Reals, later: Reals) -> None:
        images = self._images(w)
        first, second = _upper(self.span.shape[1])
        together = self.answers[:, None] == self.answers
        _add_kronecker(earlier, w, 1)
        cross -= self.priors.T @ (images[:, first] * images[:, second])
        later += self.priors.T @ (together * (images @ self.span.T) ** 2) @ self.priors


def solve_dense(table: Table, queries: int, tolerance: float, goal: float | None) -> TableFound:
    """Solve the program without using any symmetry."""
    size, signs = table.size, table.signs
    spans = [np.full((size, 1), size**-0.5)]
    for _ in range(queries):
        values, vectors = np.linalg.eigh(spans[-1] @ spans[-1].T * table.overlaps)
        spans.append(vectors[:, values > NULL_EIGENVALUE])
    ranks = [span.shape[1] for span in spans]
    priors = table.priors(np.arange(size))
    links: list[Link] = [
        *(QueryLink(t, spans[t + 1].T * signs[:, None] @ spans[t]) for t in range(queries)),
        AnswerLink(queries, spans[-1], table.answers, priors),
        prior_link(queries, len(_upper(ranks[-1])[0]), priors.mean(axis=0)),
    ]
    scales = table.starting_scales(queries)
    start = [_variables(np.eye(rank)) * scale for rank, scale in zip(ranks, scales, strict=True)]
    start.append(np.full(priors.shape[1], 2.0))
    solution = minimise(links, start, tolerance, goal, scale=table.heaviest)

    levels = zip(solution.levels[1:-1], spans[1:], strict=True)
    matrices = [span @ _matrix(y, span.shape[1]) @ span.T for y, span in levels]
    return TableFound(
        all_pairs(size),
        np.array([matrix[_upper(size)] for matrix in matrices]),
        priors @ solution.levels[-1],
        solution.attainable,
    )
