"""Turn a dual point into a proved bound on success. Nothing here is shared with the solvers.

The argument is that of Barnum, Saks and Szegedy. Write the learner's states, one row for each of
the N concepts, as a matrix Ψ of norm 1, and follow the number f = tr(Ψ†·Γ_t·Ψ):

- The learner's own gates leave f as it is.
- A query splits Ψ by the point x that is asked, and multiplies each part by the signs D_x. The
  *idle* point, with D = 1, covers bit-form and controlled queries. So if Γ_t ⪰ D_x·Γ_{t+1}·D_x
  for every x, a query cannot raise f.
- If Γ_k ⪰ N·diag(prior of the concepts with answer z) for every z, success is at most f.

So success is at most the first f. Any numbers at all give a true bound here, because whatever an
inequality falls short by is added to the bound. So is all rounding, by the standard bounds for
sums, products and Cholesky factors (Higham, Accuracy and Stability of Numerical Algorithms).
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import scipy

from ...support.arrays import Bools, Ints, Numbers, Reals
from ...support.progress import report

UNIT = 2.0**-52
"""Twice the relative error of one operation. The factor covers terms of second order."""
_UNREACHED = 1e-10
"""Directions this weakly reached are left out of a span. What leaks into them is charged."""
_LARGEST = 1e30
"""Numbers beyond this prove nothing. Below it, no product here overflows."""
_MAX_DRIFT = 1e-3
"""While states drift less than this from the spans, their coordinates have squared norm below 2."""


def _norm(values: Numbers) -> float:
    return float(np.linalg.norm(values))


def _shortfall(matrix: Numbers) -> float:
    """A number s for which matrix + s·1 is certainly positive semidefinite."""
    order = len(matrix)
    lift = 4 * order * UNIT * _norm(matrix) + UNIT**2
    try:
        factor = np.linalg.cholesky(matrix + lift * np.eye(order))
    except np.linalg.LinAlgError:
        lift = 2 * lift - min(0.0, float(np.linalg.eigvalsh(matrix)[0]))
        factor = np.linalg.cholesky(matrix + lift * np.eye(order))
    return lift + 2 * (order + 2) * UNIT * _norm(factor) ** 2


def check_table(rows: Bools, answers: Ints, prior: Reals, matrices: Iterable[Reals]) -> float:
    """The bound that Γ_1 … Γ_k prove on the average success under ``prior``.

    Ψ is followed as span·C plus an error of norm ``drift``, so the inequalities need to hold only
    on the span that t queries can reach.
    """
    size = len(rows)
    columns = np.unique(np.vstack([np.zeros(size, dtype=bool), (rows ^ rows[0]).T]), axis=0)
    signs = np.where(columns, -1.0, 1.0)
    overlaps = signs.T @ signs / len(signs)
    span, form = np.full((size, 1), size**-0.5), np.zeros((1, 1))
    bound, drift = 0.0, UNIT
    for query, matrix in enumerate(matrices):
        report(f"ceiling: checking query {query + 1}")
        if not np.all(np.abs(matrix) < _LARGEST):
            return 1.0
        basis, reached = span, np.ones(size, dtype=bool)
        if span.shape[1] < size:
            values, basis = np.linalg.eigh(span @ span.T * overlaps)
            reached = values > _UNREACHED
        wider, outside = basis[:, reached], basis[:, ~reached].T
        if (defect := _norm(basis @ basis.T - np.eye(size))) > _MAX_DRIFT:
            return 1.0
        following = wider.T @ matrix @ wider
        following = (following + following.T) / 2
        whole = wider @ following @ wider.T
        short = leak = 0.0
        for sign in signs:
            moved = sign[:, None] * span
            leak = max(leak, _norm(outside @ moved))
            short = max(short, _shortfall(form - moved.T @ (whole @ moved)))
        # The rounding in those products, whose factors have columns of norm about 1.
        terms = len(following) ** 2 + (size + 1) * len(form)
        short += 2 * UNIT * (terms * _norm(following) + _norm(form))
        drift += 2 * (leak + defect + 2 * size**2 * UNIT)
        bound += 2 * short if query else short  # at first C is exactly 1, and the form is 0
        span, form = wider, following
    if drift > _MAX_DRIFT:
        return 1.0

    # Let form + lift ⪰ L·Lᵀ, and √weights·span = W·Lᵀ + error. Answer z then has an amplitude of at
    # most ‖its rows of W‖·‖LᵀC‖ on its part of C.
    lift, rank = 2 * _shortfall(form), len(form)
    factor = np.linalg.cholesky(form + lift * np.eye(rank))
    bound += 2 * (lift + (rank + 2) * UNIT * _norm(factor) ** 2)
    roots = np.sqrt(size * prior / math.fsum(prior))
    wanted = roots[:, None] * span
    solved = scipy.linalg.solve_triangular(factor, wanted.T, lower=True).T
    error = _norm(wanted - solved @ factor.T) + 4 * UNIT * _norm(wanted)
    error += (rank + 1) * UNIT * _norm(solved) * _norm(factor)
    gain = 0.0
    for answer in np.unique(answers):
        part = solved[answers == answer]
        gain = max(gain, _shortfall(-part @ part.T) + (rank + 1) * UNIT * _norm(part) ** 2)
    return _rounded_up((math.sqrt(gain * bound) + 2 * error + roots.max() * drift) ** 2)


def check_shifts(values: Bools, diagonals: Reals) -> float:
    """The bound for the class in which concept a accepts x when ``values[x − a]``.

    Γ_t is diagonal in the Fourier basis, so it commutes with shifts and one point stands for all.
    """
    size = values.size
    spectrum = np.fft.fftn(np.where(values, -1.0, 1.0)).ravel() / size
    # A fast Fourier transform's relative error is a few units for each halving of the size.
    error = 32 * UNIT * math.log2(2 * size)

    def blocks() -> Iterator[tuple[slice, Numbers, float]]:
        index = np.array(np.unravel_index(np.arange(size), values.shape))
        gaps = np.ravel_multi_index(index[:, :, None] - index[:, None], values.shape, mode="wrap")
        yield slice(None), spectrum[gaps], error * math.sqrt(size)

    first = (np.abs(spectrum) + error) ** 2
    return _check_diagonals(diagonals, first[None], np.full(size, 1 / size), blocks())


def check_distances(values: Bools, diagonals: Reals) -> float:
    """The bound for the class in which concept a accepts x when ``values[distance(a, x)]``.

    Γ_t depends on a frequency's Hamming weight alone. Both it and the oracle commute with
    permutations of the bits, so they split by total spin, on the weights j … bits − j.

    Shorter diagonals bound a learner who is told the target's other bits, and so every learner.
    Those bits of a query add to the distance, so that any stretch of ``values`` can be its rule.
    Negating a rule or reversing it changes only signs that Γ_t does not see.
    """
    bits = diagonals.shape[1] - 1
    stretches = np.lib.stride_tricks.sliding_window_view(values, bits + 1)
    rules = {min((s ^ s[0]).tobytes(), (s ^ s[-1])[::-1].tobytes()) for s in stretches}
    signs = np.array([np.where(np.frombuffer(rule, dtype=bool), -1.0, 1.0) for rule in rules])
    counts = [1]
    for weight in range(bits):
        counts.append(counts[-1] * (bits - weight) // (weight + 1))
    first = [_first_masses(rule.astype(int).tolist(), counts) for rule in signs]
    uniform = np.array([count / 2**bits for count in counts])

    def blocks() -> Iterator[tuple[slice, Numbers, float]]:
        for j in range((bits + 1) // 2):
            report(f"ceiling: checking block {j + 1} of {(bits + 1) // 2}")
            # Distance d is the eigenvalue bits − 2d of ΣX. These are 2 apart, so a vector is
            # within its residual of the true one.
            spin = bits - 2 * j
            hops = np.sqrt(np.arange(1, spin + 1) * np.arange(spin, 0, -1))
            vectors = scipy.linalg.eigh_tridiagonal(np.zeros(spin + 1), hops)[1][:, ::-1]
            residual = vectors * np.arange(-spin, spin + 1, 2)
            residual[1:] += hops[:, None] * vectors[:-1]
            residual[:-1] += hops[:, None] * vectors[1:]
            wrong = (
                _norm(residual) + _norm((vectors**2).sum(axis=0) - 1) + 8 * (spin + 1) ** 1.5 * UNIT
            )
            weights = slice(j, bits - j + 1)
            for rule in signs[:, weights]:
                yield weights, vectors * rule @ vectors.T, 3 * wrong + (spin + 1) ** 2 * UNIT

    return _check_diagonals(diagonals, np.array(first), uniform, blocks())


def _first_masses(signs: list[int], counts: list[int]) -> list[float]:
    """The squared Fourier amplitudes of signs by distance, summed by weight, from exact integers.

    A character of weight w sums to Krawtchouk's K_d(w) at distance d. The sum over all distances
    telescopes to a term K_r(w − 1; bits − 1) for each change of sign after r.
    """
    bits = len(signs) - 1
    totals = [sum(sign * count for sign, count in zip(signs, counts, strict=True))] + [0] * bits
    for r in np.flatnonzero(np.diff(signs)).tolist():
        before, now = 0, 2 * signs[r] * math.comb(bits - 1, r)
        for x in range(bits):
            totals[x + 1] += now
            before, now = now, ((bits - 1 - 2 * r) * now - x * before) // max(bits - 1 - x, 1)
    whole = 4**bits
    return [count * total**2 / whole for count, total in zip(counts, totals, strict=True)]


def _check_diagonals(
    diagonals: Reals, first: Reals, uniform: Reals, blocks: Iterator[tuple[slice, Numbers, float]]
) -> float:
    """Check diagonal Γ_t against the oracle's blocks, each given with a bound on its error.

    ``first`` has a row of squared Fourier amplitudes for each first query's signs, and ``uniform``
    has those of one concept.

    Each inequality is divided by √Γ_t on both sides, so that large and small entries are checked
    to the same relative accuracy, and what it falls short by multiplies the bound.
    """
    if not np.all((diagonals > 1 / _LARGEST) & (diagonals < _LARGEST)):
        return 1.0
    roots = np.sqrt(diagonals)
    growth = (roots[1:] / roots[:-1]).max(axis=1)  # the idle point, and blocks of one entry
    for part, oracle, error in blocks if len(growth) else ():
        for t, (earlier, later) in enumerate(zip(roots[:-1, part], roots[1:, part], strict=True)):
            scaled = later[:, None] * oracle / earlier
            order = len(scaled)
            excess = _shortfall(np.eye(order) - scaled.conj().T @ scaled)
            excess += 2 * (order + 4) * UNIT * _norm(scaled) ** 2
            growth[t] = max(growth[t], math.sqrt(1 + excess) + error * later.max() / earlier.min())
    start = max(diagonals[0, 0], *(math.fsum(row) for row in first * diagonals[0]))
    final = math.fsum(uniform / diagonals[-1])  # diag(y)·Σ u²/y ⪰ u·u†
    return _rounded_up(math.prod([start, final, *growth.tolist(), *growth.tolist()]))


def _rounded_up(bound: float) -> float:
    """Cover the few roundings in putting a bound together, and treat an overflow as no proof."""
    bound = float(bound) * (1 + 1e-10)
    return bound if bound < 1 else 1.0
