"""The matrix factors that the search on tables differentiates through."""

from collections.abc import Callable

import numpy as np

from ...support.arrays import Numbers

_ROUNDING = 1e-14
"""An eigenvalue below this share of the largest stands for 0."""

PullBack = Callable[[Numbers], Numbers]
"""From the gradient at a function's result to the gradient at its argument."""


def orthonormal(matrix: Numbers) -> tuple[Numbers, Numbers]:
    """Q and R⁻¹ of the QR decomposition, for a matrix that is not far from an isometry."""
    inverse = np.linalg.inv(np.linalg.cholesky(matrix.conj().T @ matrix, upper=True))
    return matrix @ inverse, inverse


def orthonormal_gradient(isometry: Numbers, inverse: Numbers, pull: Numbers) -> Numbers:
    """From the gradient ``pull`` at the result of :func:`orthonormal` to that at its argument."""
    along = isometry.conj().T @ pull
    upper = np.triu(along) - np.diag(along.diagonal()) / 2
    return (pull - isometry @ (upper + upper.conj().T)) @ inverse.conj().T


def gram_factor(state: Numbers) -> tuple[Numbers, PullBack]:
    """A state with the same Gram matrix and no more rows than columns, and its adjoint map."""
    if len(state) <= state.shape[1]:
        return state, lambda adjoint: adjoint
    values, vectors = np.linalg.eigh(state.conj().T @ state)
    roots = np.sqrt(np.where(values > _ROUNDING * values[-1], values, 0))

    def pull_back(adjoint: Numbers) -> Numbers:
        turned = vectors.conj().T @ (adjoint + adjoint.conj().T) @ vectors
        sums = roots + roots[:, np.newaxis]
        return state @ (vectors @ (turned / np.where(sums > 0, sums, np.inf)) @ vectors.conj().T)

    return vectors * roots @ vectors.conj().T, pull_back
