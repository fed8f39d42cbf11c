"""``qlearn predict``."""

from typing import Annotated

import typer

from . import jobs
from . import options as o
from .output import show, working
from .problem import Problem


def predict(
    context: typer.Context,
    family: o.Family,
    backend: Annotated[
        str,
        typer.Option(
            metavar="NAME", help="A model such as fake_kingston, an IBM device, or least-busy."
        ),
    ],
    instance: Annotated[
        str | None, typer.Option(metavar="NAME", help="The IBM instance that has the device.")
    ] = None,
    target: o.PricedTarget = None,
    method: o.Method = "amplified",
    iterations: o.Iterations = None,
    best_iterations: jobs.BestIterations = False,
    success: o.Success = None,
    queries: o.Queries = None,
    shots: o.Shots = 1024,
    seed: o.Seed = None,
    membership: o.Membership = None,
    equivalence: o.Equivalence = None,
    membership_bit: o.MembershipBit = None,
    equivalence_bit: o.EquivalenceBit = None,
    barriers: o.Barriers = False,
    max_work_qubits: o.MaxWorkQubits = None,
    json: o.Json = False,
) -> None:
    """Estimate a run's size, success and shots on a device, without running anything.

    Example: qlearn predict majority --bits 6 --backend fake_kingston --best-iterations
    """
    with working():
        problem = Problem(context)
        from ..prediction import prediction
        from ..running.backends import backend_named

        planned, device = jobs.plan_and_backend(context, problem)
        if isinstance(device, str):
            device = backend_named(device, instance=instance, qubits=problem.concepts.qubits)
        teacher = problem.teacher if problem.chosen else None
        predicted = prediction.predict(
            planned,
            teacher,
            device,
            shots=shots,
            seed=seed,
            barriers=barriers,
            max_work_qubits=max_work_qubits,
        )
        document = predicted.summary()
    show(json, document, predicted.rows())


COMMANDS = (predict,)
