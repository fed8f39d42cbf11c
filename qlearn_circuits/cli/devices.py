"""``qlearn predict``."""

from dataclasses import asdict
from typing import Annotated

import typer

from . import options as o
from .output import show, working
from .problem import Building, Ibm, Problem


def predict(
    problem: Problem,
    building: Building,
    backend: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="A model such as fake_kingston, an IBM device, or least-busy."
        ),
    ],
    instance: o.Instance = None,
    best_plan: o.BestPlan = False,
    shots: o.Shots = 1024,
    check: o.Check = True,
    json: o.Json = False,
) -> None:
    """Estimate a run's size, success and shots on a device, without running anything.

    Without --target, the oracles are those of the target ⌊0.618·size⌋.

    Example: qlearn predict majority --bits 6 --backend fake_kingston --best-plan
    """
    with working():
        teacher = problem.priced_teacher
        from ..running.predicting import predict as estimate

        runner = Ibm(instance).runner(backend)
        planned = problem.plan_on(runner, best_plan)
        predicted = estimate(
            planned,
            teacher,
            runner,
            shots=shots,
            seed=problem.seed,
            check=check,
            **asdict(building),
        )
        document = predicted.summary()
    show(json, document, predicted.rows())


COMMANDS = (predict,)
