"""``qlearn sweep``."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..compiling.options import TOLERANCE
from . import options as o
from .lists import Grid, list_option, numbers_of, targets_of, words_of
from .output import notice, print_json, print_table, working
from .writing import check_plot


def sweep(
    grid: Grid,
    target: Annotated[
        list[str] | None,
        list_option("Labels, names or all. By default ⌊0.618·size⌋.", "--target", "--targets"),
    ] = None,
    random_targets: o.RandomTargets = None,
    backend: Annotated[
        list[str] | None,
        list_option("aer, or models such as fake_kingston.", "--backend", "--backends"),
    ] = None,
    shots: o.Shots = 1024,
    seed: Annotated[int, typer.Option(metavar="N", help="Each point's seed comes from it.")] = 0,
    tolerance: Annotated[
        list[str] | None, list_option("How far a probability may move. 0 is exact.")
    ] = None,
    run: Annotated[bool, typer.Option(help="--no-run only predicts and counts gates.")] = True,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Add rows to this CSV file, or resume it."
        ),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Plot queries, gates and success against size."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Processes. By default one for each core.")
    ] = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Predict and measure over lists of sizes, methods, targets and backends.

    A family's numeric options take lists too: 4,6,8 or 4..8, 4..16+2 in steps, 16..1024x2 by
    doubling. A point that fails is recorded; the exit code is 1 if all of them fail.

    Example: qlearn sweep majority --bits 4..12+2 --method amplified,patient --output majority.csv
    """
    options = grid.options()
    check_plot(grid.subject.context, force)
    with working():
        from ..studies import plots
        from ..studies.sweep import sweep as collect

        rows = collect(
            grid.classes(),
            grid.methods(),
            targets=partial(targets_of, target) if target else None,
            random_targets=random_targets,
            backends=words_of("--backend", backend or ["aer"]),
            shots=shots,
            seed=seed,
            tolerance=numbers_of("--tolerance", tolerance) if tolerance else TOLERANCE,
            run=run,
            output=output,
            workers=workers,
            **options,
        )
    if json:
        print_json(rows.summary())
    else:
        print_table(replace(rows.table(most=None), notes=()))
    for row in rows.failures[:10]:
        notice(f"{row.subject}, {row.learner}: {row.error}")
    if rows.failures:
        notice(f"{len(rows.failures):,} of {len(rows):,} points failed")
    if plot:
        plots.save_sweep(rows, plot)
    if len(rows.failures) == len(rows):
        raise typer.Exit(1)


COMMANDS = (sweep,)
