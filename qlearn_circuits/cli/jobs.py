"""``qlearn submit``, ``status``, ``fetch`` and ``cancel``."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import options as o
from .arguments import target_of
from .output import notice, print_json, show, working
from .problem import Building, Ibm, Learner, OwnOracles, Problem, Subject

if TYPE_CHECKING:
    from ..running.ibm.jobs import Job

Record = Annotated[Path, typer.Argument(metavar="RECORD", help="The file that submit wrote.")]


def submit(
    subject: Subject,
    learner: Learner,
    oracles: OwnOracles,
    building: Building,
    ibm: Ibm,
    backend: Annotated[
        str,
        typer.Option(metavar="NAME", help="ibm_… or least-busy. For aer and fake_…, use learn."),
    ],
    targets: Annotated[
        list[str] | None,
        typer.Option(
            "--target",
            metavar="LABEL",
            help="A secret; repeat it for many in one job. By default a random one.",
        ),
    ] = None,
    best_plan: o.BestPlan = False,
    shots: o.Shots = 1024,
    seed: o.Seed = None,
    check: o.Check = True,
    json: o.Json = False,
) -> None:
    """Send the learner to an IBM device, and leave a record to fetch its result by.

    Example: qlearn submit majority --bits 4 --target 3 --target 9 --backend least-busy
    """
    with working():
        first, others = (targets[0], targets[1:]) if targets else (None, [])
        problem, concepts = Problem(subject, learner, oracles, first, seed), subject.concepts
        teachers = [
            problem.teacher,
            *(concepts.teacher(target_of(concepts, t)) for t in others),
        ]
        from ..running.learning import submit as send

        runner = ibm.runner(backend)
        planned = problem.plan_on(runner, best_plan)
        job = send(
            planned,
            teachers,
            runner,
            shots=shots,
            seed=problem.run_seed,
            check=check,
            **asdict(building),
        )
    _show_status(job, json)


def status(record: Record, json: o.Json = False) -> None:
    """Say where a submitted job stands.

    Example: qlearn status job.json
    """
    with working():
        job = _opened(record)
        job.status()
    _show_status(job, json)


def fetch(
    record: Record, timeout: o.Timeout = None, mitigate: o.Mitigate = False, json: o.Json = False
) -> None:
    """Wait for a submitted job, save its counts, and confirm what it found.

    Example: qlearn fetch job.json --timeout 600
    """
    with working():
        job = _opened(record)
        results = job.fetch(timeout)
        if mitigate:
            results = [result.mitigated() for result in results]
    if json:
        paired = zip(results, job.targets, strict=True)
        documents = [result.summary() | {"target": target} for result, target in paired]
        print_json(job.status(refresh=False).summary() | {"results": documents})
        return
    described = zip(results, job.target_names, job.answer_names, strict=True)
    for index, (result, target, answer) in enumerate(described):
        rows = result.rows()
        rows[3:3] = [
            (key, name) for key, name in (("target", target), ("its answer", answer)) if name
        ]
        if index:
            print()
        show(False, {}, rows)


def cancel(record: Record, json: o.Json = False) -> None:
    """Stop a submitted job.

    Example: qlearn cancel job.json
    """
    with working():
        job = _opened(record)
        job.cancel()
    _show_status(job, json)


def _opened(record: Path) -> "Job":
    from ..running.ibm.jobs import Job

    return Job(record, announce=notice)


def _show_status(job: "Job", json: bool) -> None:
    standing = job.status(refresh=False)
    show(json, standing.summary(), standing.rows())


COMMANDS = (submit, status, fetch, cancel)
