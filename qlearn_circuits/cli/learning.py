"""``qlearn plan``, ``learn``, ``cost`` and ``check``."""

from pathlib import Path
from types import ModuleType
from typing import Annotated

import typer

from . import jobs
from . import options as o
from .output import print_table, show, working
from .problem import Problem

Backend = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="aer, a noisy model (fake_…, such as fake_kingston), ibm_… or least-busy.",
    ),
]
Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Also draw it; the suffix is the format.")
]


def plan(
    context: typer.Context,
    family: o.Family,
    method: o.Method = "amplified",
    iterations: o.Iterations = None,
    success: o.Success = None,
    queries: o.Queries = None,
    seed: o.Seed = None,
    plot: Plot = None,
    json: o.Json = False,
) -> None:
    """Predict queries and success, without building a circuit.

    Example: qlearn plan majority --bits 1000
    """
    with working():
        if plot:
            _plots().check_file(plot)
        planned = Problem(context).plan
        document = planned.summary()
    show(json, document, planned.rows())
    if plot:
        _plots().save_plan(planned, plot)


def learn(
    context: typer.Context,
    family: o.Family,
    target: o.Target = None,
    method: o.Method = "amplified",
    iterations: o.Iterations = None,
    success: o.Success = None,
    queries: o.Queries = None,
    best_iterations: jobs.BestIterations = False,
    backend: Backend = "aer",
    shots: o.Shots = 1024,
    seed: o.Seed = None,
    membership: o.Membership = None,
    equivalence: o.Equivalence = None,
    membership_bit: o.MembershipBit = None,
    equivalence_bit: o.EquivalenceBit = None,
    barriers: o.Barriers = False,
    max_work_qubits: o.MaxWorkQubits = None,
    instance: jobs.Instance = None,
    record: jobs.NewRecord = None,
    timeout: jobs.Timeout = None,
    insist: jobs.Insist = False,
    decoupling: jobs.Decoupling = True,
    twirling: jobs.Twirling = False,
    plot: Plot = None,
    json: o.Json = False,
) -> None:
    """Build the circuit, run it, and confirm what it finds.

    Example: qlearn learn majority --bits 12 --target 0b101100101101
    """
    with working():
        if plot:
            _plots().check_file(plot)
        problem = Problem(context)
        from ..running.learning import learn as run

        planned, device = jobs.plan_and_backend(context, problem)
        options = jobs.run_options(context, problem)
        result = run(planned, problem.teacher, device, timeout=timeout, **options)
    rows = result.rows()
    rows[3:3] = problem.target_rows()
    show(json, result.summary() | {"target": problem.target}, rows)
    if plot:
        _plots().save_result(result, planned, plot, target=problem.target)


def cost(
    context: typer.Context,
    family: o.Family,
    target: o.PricedTarget = None,
    method: o.Method = "amplified",
    iterations: o.Iterations = None,
    success: o.Success = None,
    queries: o.Queries = None,
    seed: o.Seed = None,
    membership: o.Membership = None,
    equivalence: o.Equivalence = None,
    membership_bit: o.MembershipBit = None,
    equivalence_bit: o.EquivalenceBit = None,
    max_work_qubits: o.MaxWorkQubits = None,
    json: o.Json = False,
) -> None:
    """Count qubits, gates and depth, in total and by part.

    Example: qlearn cost battleship --size 2**24 --length 3
    """
    with working():
        problem = Problem(context)
        from ..compiling.costs import PART_HEADINGS
        from ..compiling.costs import cost as count

        teacher = problem.teacher if problem.chosen else None
        counted = count(problem.plan, teacher, max_work_qubits=max_work_qubits)
    show(json, counted.summary(), counted.totals())
    if not json and counted.parts:
        print()
        print_table(PART_HEADINGS, counted.cells())


def check(
    context: typer.Context,
    family: o.Family,
    membership: o.Membership = None,
    equivalence: o.Equivalence = None,
    membership_bit: o.MembershipBit = None,
    equivalence_bit: o.EquivalenceBit = None,
    json: o.Json = False,
) -> None:
    """Check your own oracles, and name the likely mistake.

    Example: qlearn check majority --bits 4 --membership oracle.qasm
    """
    with working():
        problem = Problem(context)
        if not problem.chosen:
            raise ValueError("there is nothing to check; give --membership FILE or another oracle")
        from ..concepts.checking import check_teacher

        label = check_teacher(problem.concepts, problem.teacher)
    name = problem.concepts.name(label)
    rows = [("concepts", repr(problem.concepts)), ("oracles", f"sound, for the concept {name}")]
    show(json, {"target": label, "target_name": name}, rows)


def _plots() -> ModuleType:
    from ..studies import plots

    return plots


COMMANDS = (plan, learn, cost, check)
