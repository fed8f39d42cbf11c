"""``sweep``: predicted and measured figures over classes, methods, targets and backends."""

import itertools
import math
import os
from collections.abc import Iterable
from concurrent.futures import BrokenExecutor, Executor
from contextlib import ExitStack, closing
from typing import Any

from ...compiling.options import TOLERANCE
from ...running.learning import MAX_SHOTS
from ...support.checks import integer
from ...support.progress import report
from . import grid
from .file import appending
from .points import Point, error_text, evaluate
from .rows import Row, Sweep
from .workers import on_executor, on_local_cores


def sweep(
    classes: grid.Classes,
    methods: str | Iterable[str] = "amplified",
    *,
    targets: grid.Targets = None,
    random_targets: int | None = None,
    backends: str | Iterable[str] = "aer",
    shots: int = 1024,
    seed: int = 0,
    tolerance: float | Iterable[float] = TOLERANCE,
    run: bool = True,
    output: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    **options: Any,
) -> Sweep:
    """Plan, cost and run every combination. A point that fails gets a row with its error.

    Args:
        classes: Classes or tasks, or a family's name with its options: ``"majority", bits=[4, 6]``.
        methods: The learners.
        targets: Labels or names, ``"all"``, or a function from a class to those. By default
            ⌊0.6180339887·size⌋.
        random_targets: Draw this many different targets for each class instead.
        backends: Names: ``"aer"``, or a device model such as ``"fake_kingston"``.
        shots: The runs at each point.
        seed: A point's own seed comes from this and the point, and from nothing else.
        tolerance: As in :func:`compile_for`: a value or a list.
        run: False gives predicted figures and gate counts only.
        output: A CSV file, which gets each row once it is found. Points in it are not run again.
        workers: Local processes: by default one for each core. With 0, work in this process.
        executor: Any ``concurrent.futures.Executor``, in place of the local processes.
        options: A value or a list for any option of the family or of a method. A method's
            option applies to the methods that take it. ``answers=`` and ``prior=`` make a
            :class:`Task` of each class.

    Returns:
        The rows of the points asked for, in the order of the arguments.

    Example:
        >>> rows = ql.sweep("majority", "exact", bits=[4, 6], run=False, workers=0)
        >>> [row.membership_queries for row in rows]
        [3, 3]
    """
    shots, seed = integer("shots", shots, 1, MAX_SHOTS), integer("seed", seed, 0)
    if workers is not None:
        workers = integer("workers", workers, 0, 1024)
    if executor is not None and not isinstance(executor, Executor):
        raise TypeError(
            f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}; "
            "for a Dask client, pass client.get_executor()"
        )
    if executor is not None and workers is not None:
        raise ValueError("give workers= or executor=, not both: an executor has its own workers")
    targets, random_targets = grid.checked_targets(targets, random_targets)

    subjects, learners = grid.subjects_and_learners(classes, methods, options)
    names, tolerances = grid.backends_of(backends), grid.tolerances_of(tolerance)
    points: dict[str, Point] = {}
    for subject in subjects:
        labels = grid.targets_of(subject, targets, random_targets, seed)
        lists: tuple[list[Any], ...] = learners, tolerances, labels, names
        grid.check_points(len(points) + math.prod(map(len, lists)))
        for (method, chosen), allowed, target, backend in itertools.product(*lists):
            runs = shots if run else None
            point = Point(subject, method, chosen, target, backend, runs, seed, allowed)
            points.setdefault(point.key, point)
    return _collect(points, output, workers, executor)


def _collect(
    points: dict[str, Point],
    output: str | os.PathLike[str] | None,
    workers: int | None,
    executor: Executor | None,
) -> Sweep:
    with ExitStack() as stack:
        stored, append = ((), None) if output is None else stack.enter_context(appending(output))
        rows = {row.key: row for row in stored if row.key in points}
        left = [point for key, point in points.items() if key not in rows]
        failed = sum(row.error is not None for row in rows.values())

        def tell() -> None:
            done = f"{len(rows):,} of {len(points):,} points"
            report(f"{done}, {failed:,} failed" if failed else done)

        tell()
        if executor is None:
            outcomes = on_local_cores(evaluate, left, workers)
        else:
            outcomes = on_executor(evaluate, left, executor)
        for point, outcome in stack.enter_context(closing(outcomes)):
            row = outcome if isinstance(outcome, Row) else point.row(error=_cause(outcome))
            if append:
                append(row)
            rows[row.key] = row
            failed += row.error is not None
            tell()
    return Sweep(rows[key] for key in points)


def _cause(error: BaseException) -> str:
    if isinstance(error, BrokenExecutor) and error.__cause__ is None:
        return "the worker process died; if memory ran out, use fewer workers or a smaller class"
    return error_text(error)
