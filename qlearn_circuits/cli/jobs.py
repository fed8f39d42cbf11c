"""``qlearn submit``, ``status``, ``fetch`` and ``cancel``, and their options that learn shares."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..learners.base import Plan
from . import options as o
from .arguments import target_of
from .output import notice, print_json, show, working
from .problem import Problem

if TYPE_CHECKING:
    from ..running.ibm.jobs import Job

BestIterations = Annotated[
    bool, typer.Option("--best-iterations", help="Amplify as often as suits the device's noise.")
]
Instance = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="IBM: the instance to spend on. A paid one must be named."),
]
NewRecord = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="IBM: the job's record. By default in qlearn-jobs/."),
]
Timeout = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="IBM: stop waiting; the job goes on.")
]
Insist = Annotated[
    bool, typer.Option("--insist", help="IBM: submit even if only noise is expected.")
]
Decoupling = Annotated[bool, typer.Option(help="IBM: dynamical decoupling of idle qubits.")]
Twirling = Annotated[bool, typer.Option("--twirling", help="IBM: twirl gates and measurements.")]
Record = Annotated[Path, typer.Argument(metavar="RECORD", help="The file that submit wrote.")]


def submit(
    context: typer.Context,
    family: o.Family,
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
    method: o.Method = "amplified",
    iterations: o.Iterations = None,
    success: o.Success = None,
    queries: o.Queries = None,
    best_iterations: BestIterations = False,
    shots: o.Shots = 1024,
    seed: o.Seed = None,
    membership: o.Membership = None,
    equivalence: o.Equivalence = None,
    membership_bit: o.MembershipBit = None,
    equivalence_bit: o.EquivalenceBit = None,
    barriers: o.Barriers = False,
    max_work_qubits: o.MaxWorkQubits = None,
    instance: Instance = None,
    record: NewRecord = None,
    insist: Insist = False,
    decoupling: Decoupling = True,
    twirling: Twirling = False,
    json: o.Json = False,
) -> None:
    """Send the learner to an IBM device, and leave a record to fetch its result by.

    Example: qlearn submit majority --bits 4 --target 3 --target 9 --backend least-busy
    """
    with working():
        problem = Problem(context)
        if targets and problem.chosen:
            raise ValueError("your own oracles hold the secret, so leave out --target")
        from ..running.ibm.jobs import submit as send

        concepts = problem.concepts
        teachers = [concepts.teacher(target_of(concepts, text)) for text in targets or ()]
        planned, device = plan_and_backend(context, problem)
        job = send(planned, teachers or problem.teacher, device, **run_options(context, problem))
    _show_status(job, json)


def status(record: Record, json: o.Json = False) -> None:
    """Say where a submitted job stands.

    Example: qlearn status job.json
    """
    with working():
        job = _opened(record)
        job.status()
    _show_status(job, json)


def fetch(record: Record, timeout: Timeout = None, json: o.Json = False) -> None:
    """Wait for a submitted job, save its counts, and confirm what it found.

    Example: qlearn fetch job.json --timeout 600
    """
    with working():
        job = _opened(record)
        results = job.fetch(timeout)
    if json:
        paired = zip(results, job.targets, strict=True)
        documents = [result.summary() | {"target": target} for result, target in paired]
        print_json(job.status(refresh=False).summary() | {"results": documents})
        return
    for index, (result, target) in enumerate(zip(results, job.target_names, strict=True)):
        rows = result.rows()
        rows[3:3] = [("target", target)] if target else []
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


def plan_and_backend(context: typer.Context, problem: Problem) -> tuple[Plan, Any]:
    """The backend stays a name unless the plan depends on it, so that refusals come first."""
    options = context.params
    if not options["best_iterations"]:
        return problem.plan, options["backend"]
    goals = (options[name] for name in ("iterations", "success", "queries"))
    if options["method"] != "amplified" or any(goal is not None for goal in goals):
        raise ValueError(
            "--best-iterations chooses the plan; leave out --method, --iterations, --success "
            "and --queries"
        )
    from ..prediction.prediction import plan_for
    from ..running.backends import backend_named

    concepts, instance = problem.concepts, options["instance"]
    device = backend_named(options["backend"], instance=instance, qubits=concepts.qubits)
    if device is None:
        raise ValueError("--best-iterations needs a noisy --backend, such as fake_kingston")
    own = problem.teacher if problem.target is None else None
    return plan_for(concepts, device, teacher=own, seed=options["seed"]), device


def run_options(context: typer.Context, problem: Problem) -> dict[str, Any]:
    """The keyword arguments that ``learn`` and ``submit`` both take."""
    names = "shots barriers max_work_qubits instance record insist decoupling twirling"
    options = {name: context.params[name] for name in names.split()}
    return options | {"seed": problem.seed, "announce": notice}


def _opened(record: Path) -> Job:
    from ..running.ibm.jobs import Job

    return Job(record, announce=notice)


def _show_status(job: Job, json: bool) -> None:
    standing = job.status(refresh=False)
    show(json, standing.summary(), standing.rows())


COMMANDS = (submit, status, fetch, cancel)
