"""Time the ceilings, beside the same program written plainly in CVXPY.

    python benchmarks/ceilings.py           # about two minutes
    python benchmarks/ceilings.py --large   # about three more

Times are CPU seconds, and include checking the proof. Set OPENBLAS_NUM_THREADS=1 to time one core.
"""

import argparse
import itertools
import time

import cvxpy as cp
import numpy as np

import qlearn_circuits as ql
from qlearn_circuits.concepts.ceilings import quantum_bound
from qlearn_circuits.concepts.tasks import as_task
from qlearn_circuits.support.display import Table


def random_table(size: int, points: int, density: float) -> ql.TruthTable:
    """Distinct random rows. Sparse ones are the hard case: dense ones are soon learned exactly."""
    random = np.random.default_rng(size * points)
    rows = np.unique(random.random((4 * size, points)) < density, axis=0)
    return ql.TruthTable(random.permutation(rows)[:size])


def by_weight(bits: int, weights: range | tuple[int, ...]) -> ql.Task:
    return ql.Task(ql.BitStrings(bits), answers=lambda a: a.bit_count() in weights)


def group_testing(items: int) -> ql.TruthTable:
    pairs = [1 << i | 1 << j for i, j in itertools.combinations(range(items), 2)]
    return ql.TruthTable(np.array(pairs)[:, None] & np.arange(2**items) > 0)


def plain_model(rows: np.ndarray, queries: int) -> float:
    """Barnum, Saks and Szegedy's program by SCS. Its value is an estimate, and proves nothing."""
    size = len(rows)
    signs = [np.ones(size), *(1 - 2.0 * rows.T)]
    gram, constraints = np.ones((size, size)), []
    for _ in range(queries):
        parts = [cp.Variable((size, size), PSD=True) for _ in signs]
        constraints.append(sum(parts) == gram)
        gram = sum(cp.multiply(np.outer(s, s), part) for s, part in zip(signs, parts, strict=True))
    outcomes = [cp.Variable((size, size), PSD=True) for _ in rows]
    worst = cp.min(cp.hstack([outcome[c, c] for c, outcome in enumerate(outcomes)]))
    problem = cp.Problem(cp.Maximize(worst), [*constraints, sum(outcomes) == gram])
    return problem.solve(solver=cp.SCS, eps=1e-4)


def measured(
    name: str, concepts: ql.ConceptClass | ql.Task, queries: int, plain: bool
) -> list[str]:
    start = time.process_time()
    bound = quantum_bound(as_task(concepts), queries)
    ours = time.process_time() - start
    gap = bound.value - bound.attainable
    row = [name, str(queries), f"{bound.value:.6f}", f"{gap:.0e}", f"{ours:.2f}"]
    if not plain:
        return [*row, "", "", ""]
    start = time.process_time()
    value = plain_model(concepts.table(), queries)
    theirs = time.process_time() - start
    return [*row, f"{value:.6f}", f"{theirs:.1f}", f"{theirs / ours:.0f}×"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--large", action="store_true", help="add the cases that take minutes")
    cases = [
        ("random 16 × 8", random_table(16, 8, 0.25), 2, True),
        ("random 32 × 16", random_table(32, 16, 0.15), 2, True),
        ("random 32 × 32", random_table(32, 32, 0.07), 2, True),
        ("sparser 32 × 32", random_table(32, 32, 0.035), 3, False),
        ("Majority(64)", ql.Majority(64), 3, False),
        ("Majority(64)", ql.Majority(64), 4, False),
        ("weight 2 or 6, of 8 bits", by_weight(8, (2, 6)), 4, False),
        ("weight over 5, of 10 bits", by_weight(10, range(6, 11)), 4, False),
        ("weight 3 or 7, of 10 bits", by_weight(10, (3, 7)), 5, False),
        ("AND of 10 bits", by_weight(10, (10,)), 9, False),
        ("group testing, 2 of 12", group_testing(12), 1, False),
    ]
    if parser.parse_args().large:
        cases += [
            ("Battleship(1024, 255)", ql.Battleship(1024, 255), 3, False),
            ("random 64 × 64", random_table(64, 64, 0.035), 2, False),
            ("random 64 × 64", random_table(64, 64, 0.035), 3, False),
            ("Majority(256)", ql.Majority(256), 4, False),
        ]
    quantum_bound(as_task(random_table(6, 4, 0.5)), 1)  # so that imports are not timed
    headings = "class", "queries", "ceiling", "gap", "seconds", "CVXPY", "seconds", "ratio"
    print(Table([measured(*case) for case in cases], headings).text())


if __name__ == "__main__":
    main()
