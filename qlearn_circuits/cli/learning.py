"""``qlearn plan``, ``learn``, ``cost`` and ``check``."""

from dataclasses import asdict
from types import ModuleType
from typing import Annotated

import typer

from ..compiling.options import TOLERANCE
from . import options as o
from .output import print_table, show, working
from .problem import Building, Ibm, Learner, OwnOracles, Problem, Subject
from .writing import check_plot

Backend = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="aer, a noisy model (fake_…, such as fake_kingston), ibm_… or least-busy.",
    ),
]


def plan(
    subject: Subject,
    learner: Learner,
    seed: o.Seed = None,
    plot: o.Plot = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Predict queries and success, without building a circuit.

    Example: qlearn plan majority --bits 1000
    """
    with working():
        check_plot(subject.context, force)
        planned = learner.plan(subject.task, seed)
        document = planned.summary()
    show(json, document, planned.rows())
    if plot:
        _plots().save_plan(planned, plot)


def learn(
    problem: Problem,
    building: Building,
    ibm: Ibm,
    backend: Backend = "aer",
    best_plan: o.BestPlan = False,
    shots: o.Shots = 1024,
    until_confirmed: Annotated[
        bool,
        typer.Option("--until-confirmed", help="Stop at the first answer that is confirmed."),
    ] = False,
    check: o.Check = True,
    mitigate: o.Mitigate = False,
    timeout: o.Timeout = None,
    plot: o.Plot = None,
    force: o.Force = False,
    json: o.Json = False,
) -> None:
    """Build the circuit, run it, and confirm what it finds.

    Example: qlearn learn majority --bits 12 --target 0b101100101101
    """
    with working():
        check_plot(problem.subject.context, force)
        target_rows = problem.target_rows()
        from ..running.learning import learn as run
        from ..running.mitigation import require_mitigation

        if mitigate:
            require_mitigation()
        runner = ibm.runner(backend, timeout)
        planned = problem.plan_on(runner, best_plan)
        how = asdict(building) | {"until_confirmed": until_confirmed, "check": check}
        result = run(planned, problem.teacher, runner, shots, problem.run_seed, **how)
        if mitigate:
            result = result.mitigated()
    rows = result.rows()
    rows[3:3] = target_rows
    show(json, result.summary() | {"target": problem.label}, rows)
    if plot:
        _plots().save_result(result, planned, plot, target=problem.label)


def cost(
    problem: Problem,
    max_work_qubits: o.MaxWorkQubits = None,
    tolerance: o.Tolerance = TOLERANCE,
    json: o.Json = False,
) -> None:
    """Count qubits, gates and depth, in total and by part.

    Without --target, the oracles are those of the target ⌊0.618·size⌋.

    Example: qlearn cost battleship --size 2**24 --length 3
    """
    with working():
        planned = problem.plan
        from ..compiling.costs import cost as count

        counted = count(
            planned, problem.priced_teacher, max_work_qubits=max_work_qubits, tolerance=tolerance
        )
    show(json, counted.summary(), counted.totals())
    if not json and counted.parts:
        print()
        print_table(counted.parts_table())


def check(subject: Subject, oracles: OwnOracles, json: o.Json = False) -> None:
    """Check your own oracles, and name the likely mistake.

    Example: qlearn check majority --bits 4 --membership oracle.qasm
    """
    with working():
        concepts = subject.concepts
        if not oracles.given:
            raise ValueError("there is nothing to check; give --membership FILE or another oracle")
        from ..concepts.checking import check_teacher

        label = check_teacher(concepts, oracles.teacher())
    name = concepts.name(label)
    rows = [("concepts", repr(concepts)), ("oracles", f"sound, for the concept {name}")]
    show(json, {"target": label, "target_name": name}, rows)


def _plots() -> ModuleType:
    from ..studies import plots

    return plots


COMMANDS = (plan, learn, cost, check)
