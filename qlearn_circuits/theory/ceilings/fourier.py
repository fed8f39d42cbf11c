"""The dual program of a class with a shift symmetry, whose matrices are diagonal by frequency.

One point stands for all. With U the oracle of concept 0 in the Fourier basis and u the equal
superposition, the program is diag(y_t) ⪰ U†·diag(y_{t+1})·U, y_t ≥ y_{t+1}, diag(y_k) ⪰ u·u†.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from ...support.arrays import Ints, Reals
from ..symmetry import Symmetry, WeightSymmetry
from .interior import Inequalities, Link, Solution, minimise, prior_link

CAP = 1e5
"""The largest y. A frequency that no learner reaches would send its y to infinity. The cap costs
the ceiling about 1/CAP, and a larger one costs more than that in the allowance for rounding."""
_FIRST_GAP = 0.3
_STAGE = 5
"""Each stage divides the gap by this, which takes two or three steps."""
_NEW_BLOCKS = 3
_PEAK_WIDTH = 5
"""Neighbouring blocks are much alike, so only the worst few local peaks are added at a time."""
_MAX_STAGES = 100
"""Majority(256) takes about 25. After the last, the checker charges for what is still broken."""
_TINY = 1e-150
"""Stands for a weight of zero, where one is divided by."""


class Found(NamedTuple):
    """A dual point, and the optimum from below."""

    diagonals: Reals
    """y_1 … y_k, each with an entry for each frequency orbit."""
    attainable: float


class Block(NamedTuple):
    """A real orthogonal block of U, and the variable of each of its rows, in rising order."""

    oracle: Reals
    variables: Ints


class DiagonalLink(Link):
    """diag(earlier[columns]) − Mᵀ·diag(later[rows])·M. Each coefficient has rank one."""

    def __init__(self, level: int, matrix: Reals, rows: Ints, columns: Ints) -> None:
        self.level, self.matrix, self.rows, self.columns = level, matrix, rows, columns

    def apply(self, earlier: Reals, later: Reals) -> Reals:
        return (np.diag(earlier[self.columns]) - self.matrix.T * later[self.rows] @ self.matrix)[
            None
        ]

    def add_adjoint(self, stack: Reals, earlier: Reals, later: Reals) -> None:
        np.add.at(earlier, self.columns, stack[0].diagonal())
        np.add.at(later, self.rows, -np.vecdot(self.matrix @ stack[0], self.matrix))

    def add_schur(self, w: Reals, earlier: Reals, cross: Reals, later: Reals) -> None:
        mixed = self.matrix @ w[0]
        _add_at(earlier, self.columns, self.columns, w[0] ** 2)
        _add_at(cross, self.rows, self.columns, -(mixed**2))
        _add_at(later, self.rows, self.rows, (mixed @ self.matrix.T) ** 2)


def _add_at(target: Reals, rows: Ints, columns: Ints, values: Reals) -> None:
    np.add.at(target.ravel(), (rows[:, None] * target.shape[1] + columns).ravel(), values.ravel())


def first_masses(symmetry: Symmetry) -> Reals:
    """The weight on each frequency orbit after one query from the equal superposition."""
    if not isinstance(symmetry, WeightSymmetry):
        return np.abs(symmetry.shares) ** 2 * symmetry.signs.size
    pairs = zip(symmetry.binomials, symmetry.character_sums, strict=True)
    whole = 4**symmetry.bits
    return np.array([count * total**2 / whole for count, total in pairs])


def solve_one_query(symmetry: Symmetry) -> Found:
    """The closed form for one query.

    Weights m on the frequencies give the success (Σ u·√m)², whose gradient is y_1. Idle weight
    stays on frequency 0, and is added until a little more of it gains nothing.
    """
    asked, uniform = first_masses(symmetry), symmetry.uniform
    start = np.eye(1, len(asked))[0]
    moved, rest = float(asked[1:].sum()), float(uniform[1:] @ np.sqrt(asked[1:]))
    active = min(1.0, rest**2 / max(moved * (rest**2 + float(uniform[0]) ** 2 * moved), _TINY))
    masses = active * asked + (1 - active) * start
    amplitude = float(uniform @ np.sqrt(masses))
    diagonal = np.clip(amplitude * uniform / np.maximum(np.sqrt(masses), _TINY), CAP**-4, CAP**2)
    return Found(diagonal[None], amplitude**2)


def frequency_variables(shape: tuple[int, ...]) -> Ints:
    """A variable for each frequency of a group. Γ is real, so j and −j share theirs."""
    flat = np.arange(np.prod(shape))
    opposite = np.ravel_multi_index(-np.array(np.unravel_index(flat, shape)), shape, mode="wrap")
    return np.unique(np.minimum(flat, opposite), return_inverse=True)[1]


def mirror(symmetry: Symmetry) -> int | None:
    """An element c for which x and c − x get the same answer, as in every ship."""
    size = symmetry.signs.size
    overlaps = symmetry.backward(symmetry.forward(symmetry.signs) ** 2).real * np.sqrt(size)
    return int(overlaps.argmax()) if round(overlaps.max()) == size else None


def group_blocks(symmetry: Symmetry) -> list[Block]:
    """U on cosines and sines. A mirror keeps the two apart."""
    shape, centre = symmetry.shape, mirror(symmetry)
    frequencies = np.unique(frequency_variables(shape), return_index=True)[1]
    elements = np.array(np.unravel_index(np.arange(symmetry.signs.size), shape)).T
    angles = 2 * np.pi * (elements[frequencies] / shape @ elements.T % 1)
    angles -= angles[:, [centre or 0]] / 2
    waves = np.stack([np.cos(angles), np.sin(angles)], axis=1).reshape(-1, len(elements))
    norms = np.linalg.norm(waves, axis=1)
    present = np.flatnonzero(norms > 0.5)  # where j = −j, one of the two waves vanishes
    parts = [present] if centre is None else [present[present % 2 == odd] for odd in (0, 1)]
    bases = [(waves[part] / norms[part, None], part // 2) for part in parts if len(part)]
    return [Block(basis * symmetry.signs @ basis.T, variables) for basis, variables in bases]


def weight_blocks(signs: Reals, lowest: int) -> Reals:
    """U for each row of signs by distance, on the weights from ``lowest`` to bits − ``lowest``.

    That block is a spin of bits − 2·lowest halves.
    """
    signs = signs[:, lowest : signs.shape[1] - lowest]
    steps = np.arange(1.0, signs.shape[1])
    hops = np.sqrt(steps * steps[::-1])
    distances = scipy.linalg.eigh_tridiagonal(np.zeros(signs.shape[1]), hops)[1][:, ::-1]
    return distances * signs[:, None] @ distances.T


def solve_group(symmetry: Symmetry, queries: int, tolerance: float, goal: float | None) -> Found:
    """Solve the program of a class whose frequencies are a group's elements."""
    program = _Program([symmetry], frequency_variables(symmetry.shape), queries)
    for block in group_blocks(symmetry):
        for t in range(1, queries):
            program.add(t, block)
    return program.found(minimise(program.links, program.start, tolerance, goal))


def solve_weights(
    rules: Sequence[WeightSymmetry], queries: int, tolerance: float, goal: float | None
) -> Found:
    """Solve the program of a class by Hamming distance, whose queries may use any of the rules.

    Few of U's blocks bind, so most are left out. The gap is closed in stages, and a stage that
    breaks some block is taken again with it. Leaving blocks out only lowers the optimum, so the
    primal is always valid. The first rule should be the one that learners gain most from.
    """
    bits, signs = rules[0].bits, np.array([rule.signs for rule in rules])
    oracles = [weight_blocks(signs, j) for j in range((bits + 1) // 2)]
    weights = [np.arange(j, bits - j + 1) for j in range(len(oracles))]
    program = _Program(rules, weights[0], queries)
    for j in range(min(2, len(oracles))):
        for t in range(1, queries):
            program.add(t, Block(oracles[j][0], weights[j]))
    safe, gap = Solution(program.start, [], 0.0), _FIRST_GAP
    for _ in range(_MAX_STAGES):
        trial = minimise(program.links, safe.levels, gap, goal, safe.primal)
        if trial.attainable > min(goal or 1, 1 - tolerance):
            break
        known = len(program.links)
        for t in range(1, queries):
            earlier, later = trial.levels[t : t + 2]
            blocks = zip(oracles, weights, strict=True)
            growth = np.array([_growth(stack, earlier[w], later[w]) for stack, w in blocks])
            peaks = (growth > 1) & (growth == scipy.ndimage.maximum_filter(growth, _PEAK_WIDTH))
            for j, rule in np.argwhere(peaks)[np.argsort(-growth[peaks])][:_NEW_BLOCKS]:
                program.add(t, Block(oracles[j][rule], weights[j]))
        if len(program.links) > known:
            continue
        if gap == tolerance or trial.value + tolerance < (goal or 0):
            break
        safe, gap = trial, max(tolerance, gap / _STAGE)
    return program.found(trial)


def _growth(oracles: Reals, earlier: Reals, later: Reals) -> Reals:
    """For each oracle, the factor by which ``earlier`` must grow to meet its inequality."""
    scaled = np.sqrt(later[:, None] / earlier) * oracles
    squares = scaled.mT @ scaled
    try:  # most blocks are not broken, and a factorisation shows that much sooner
        np.linalg.cholesky(np.eye(len(earlier)) - squares)
    except np.linalg.LinAlgError:
        return np.linalg.eigvalsh(squares)[:, -1]
    return np.ones(len(oracles))


class _Program:
    """The links other than U's blocks, a feasible start, and how to read a solution."""

    def __init__(self, rules: Sequence[Symmetry], variables: Ints, queries: int) -> None:
        self.variables, count = variables, int(variables.max()) + 1
        asked = [np.bincount(variables, first_masses(rule)) for rule in rules]
        first = np.array([np.eye(1, count)[0], *asked])
        uniform = np.sqrt(np.bincount(variables, rules[0].uniform ** 2))
        same = scipy.sparse.eye_array(count)
        self.links: list[Link] = [
            Inequalities(0, np.ones((len(first), 1)), -first),
            *(Inequalities(t, same, -same) for t in range(1, queries)),
            Inequalities(0, (count, 1), -same, CAP),
            DiagonalLink(queries, uniform[None], np.zeros(1, dtype=int), np.arange(count)),
            prior_link(queries, count, np.ones(1)),
        ]
        sizes = [1, *[count] * queries, 1]
        self.start = [np.full(size, queries + 3.0 - t) for t, size in enumerate(sizes)]

    def add(self, level: int, block: Block) -> None:
        self.links.append(DiagonalLink(level, block.oracle, block.variables, block.variables))

    def found(self, solution: Solution) -> Found:
        return Found(np.array(solution.levels[1:-1])[:, self.variables], solution.attainable)
