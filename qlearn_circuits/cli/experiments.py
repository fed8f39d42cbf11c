"""``qlearn experiment``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ..compiling.options import TOLERANCE
from . import options as o
from .lists import Grid
from .output import notice, print_json, print_table, working
from .problem import Ibm
from .writing import check_plot


def experiment(
    grid: Grid,
    ibm: Ibm,
    backend: Annotated[
        str, typer.Option(metavar="NAME", help="aer, a noisy model (fake_…), ibm_… or least-busy.")
    ] = "aer",
    best_plan: o.BestPlan = False,
    targets: Annotated[
        str | None,
        typer.Option(
            "--targets",
            "--target",
            metavar="all",
            help="Run every target. By default all of up to 64, or else 32 random ones.",
        ),
    ] = None,
    random_targets: o.RandomTargets = None,
    shots: Annotated[
        int | None, typer.Option(metavar="N", help="For each target. By default, for a verdict.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="For targets, compiling and shots.")] = 0,
    barriers: o.Barriers = False,
    max_work_qubits: o.MaxWorkQubits = None,
    tolerance: o.Tolerance = TOLERANCE,
    mitigate: o.Mitigate = False,
    run: Annotated[
        bool, typer.Option(help="--no-run gives the shots, predictions and device time only.")
    ] = True,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Keep the raw counts here, or resume from it."
        ),
    ] = None,
    resubmit: Annotated[
        bool, typer.Option("--resubmit", help="IBM: send failed, cancelled or lost jobs again.")
    ] = False,
    timeout: o.Timeout = None,
    plot: o.Plot = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Measure success over all targets, and say whether it beats every classical learner.

    A family's numeric options take lists, as in a sweep: 4,6,8 or 4..16+2 or 16..1024x2. The exit
    code is 1 if no class could be run.

    Example: qlearn experiment majority --bits 4..8+2 --method impatient --backend fake_kingston
    """
    if ibm.record is not None:
        raise ValueError("an experiment keeps its job records beside its file; use --output")
    options = grid.options()
    check_plot(grid.subject.context, force)
    with working():
        from ..studies import plots
        from ..studies.experiment import experiment as conduct

        rows = conduct(
            grid.classes(),
            grid.methods() if grid.method else None,
            backend,
            targets=targets,
            random_targets=random_targets,
            shots=shots,
            seed=seed,
            best_plan=best_plan,
            mitigate=mitigate,
            run=run,
            output=output,
            resubmit=resubmit,
            barriers=barriers,
            max_work_qubits=max_work_qubits,
            tolerance=tolerance,
            timeout=timeout,
            announce=notice,
            **asdict(ibm),
            **options,
        )
    if json:
        print_json(rows.summary())
        for note in rows.table().notes:
            notice(note)
    else:
        print_table(rows.table())
    if plot:
        plots.save_experiment(rows, plot)
    if len(rows.failures) == len(rows):
        raise typer.Exit(1)


COMMANDS = (experiment,)
