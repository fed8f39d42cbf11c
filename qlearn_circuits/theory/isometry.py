"""Factor an isometry from few qubits to many, in work that grows with its size alone.

A tall matrix is cut into blocks of K rows. The cosine–sine decomposition merges two blocks into
one, at the cost of a unitary on each and a rotation between them. Each round halves the matrix.
"""

from typing import NamedTuple

import numpy as np
import scipy

from ..support.arrays import Numbers, Reals
from ..support.progress import report

_NEGLIGIBLE = 1e-13
"""A singular value below this share of the largest is rounding."""


class Split(NamedTuple):
    """One more qubit, which starts in |0⟩ and becomes the lowest bit of the block's number."""

    angles: Reals
    """``angles[b, j]``: row j of block b goes to cos·(block 2b) + sin·(block 2b + 1)."""
    blocks: Numbers
    """The K × K unitary that each of the new blocks then takes."""


def split_isometry(columns: Numbers, block: int) -> tuple[list[Split], Numbers]:
    """Write orthonormal ``columns`` as ``block`` rows, and the splits that spread those out.

    Args:
        columns: An isometry with at most ``block`` columns. It is padded to a power of two rows.
        block: K, a power of two.

    Returns:
        The splits in the order in which they act, and the K-row isometry that they act on.
    """
    rank = columns.shape[1]
    height = max(block, 1 << (len(columns) - 1).bit_length())
    stack = np.pad(columns, ((0, height - len(columns)), (0, 0))).reshape(-1, block, rank)
    splits: list[Split] = []
    while len(stack) > 1:
        report(f"factoring the transform: {len(stack):,} blocks left")
        blocks, triangles = np.linalg.qr(stack, mode="complete")
        pairs, merged = np.linalg.qr(triangles[:, :rank].reshape(-1, 2 * rank, rank), "complete")
        angles, stack = np.zeros((len(pairs), block)), np.zeros_like(stack[::2])
        for index, pair in enumerate(pairs):
            turns, angles[index, :rank], (inner, _) = scipy.linalg.cossin(
                pair, rank, rank, separate=True
            )
            blocks[2 * index : 2 * index + 2, :, :rank] @= np.array(turns)
            stack[index, :rank] = inner @ merged[index, :rank]
        splits.insert(0, Split(angles, blocks))
    return splits, stack[0]


def span_of(columns: Numbers) -> Numbers:
    """As few orthonormal columns as span these."""
    left, values, _ = np.linalg.svd(columns, full_matrices=False)
    span = left[:, values > _NEGLIGIBLE * values[0]]
    return np.eye(len(columns)) if span.shape[1] == len(columns) else span
