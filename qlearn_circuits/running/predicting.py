"""``predict`` and ``plan_for``: what a backend's calibration says, before anything is run."""

from ..compiling.options import TOLERANCE, CompileOptions
from ..concepts.base import ConceptClass
from ..concepts.checking import check_oracles
from ..concepts.tasks import Task, as_task
from ..learners.base import Plan, check_plan
from ..prediction.prediction import Prediction, best_plan
from ..support.checks import flag, integer
from ..support.seeds import seed_for_building
from ..teachers.teacher import Teacher
from .runners.registry import Backend, runner_for


def predict(
    plan: Plan,
    teacher: Teacher | None,
    backend: Backend,
    *,
    shots: int = 1024,
    seed: int | None = None,
    check: bool = True,
    barriers: bool = False,
    max_work_qubits: int | None = None,
    tolerance: float = TOLERANCE,
    honest_queries: bool = True,
) -> Prediction:
    """Estimate what ``learn`` would give on a device, from its calibration alone.

    Args:
        plan: From :func:`plan` or :func:`plan_for`.
        teacher: Its oracles are compiled. None stands for the target ⌊0.6180339887·size⌋.
        backend: A device, a device model, a ``Target`` or a name. Nothing is sent to it.
        shots: The number of runs that the verdict is for.
        seed: As in :func:`compile_for`.
        check: As in :func:`learn`.
        barriers: Put a barrier on each side of every oracle call.
        max_work_qubits: As in :func:`compile_for`.
        tolerance: As in :func:`compile_for`.
        honest_queries: As in :func:`compile_for`.

    Example:
        >>> ql.predict(ql.plan(ql.Grover(4)), None, "fake_manila").estimated_success > 0.8
        True
    """
    check_plan(plan)
    shots = integer("shots", shots, 1)
    options = CompileOptions.checked(seed, max_work_qubits, barriers, tolerance, honest_queries)
    if flag("check", check) and teacher is not None:
        check_oracles(plan.concepts, teacher)
    device = runner_for(backend).device(plan.concepts.qubits)
    return Prediction(plan, teacher, device, shots, options)


def plan_for(
    concepts: ConceptClass | Task,
    backend: Backend,
    *,
    teacher: Teacher | None = None,
    seed: int | None = None,
) -> Plan:
    """The plan that succeeds most often under the device's noise.

    Every method that has one circuit is tried, with more and more iterations or queries.

    Args:
        concepts: The class, or a :class:`Task` on it.
        backend: As in :func:`predict`.
        teacher: Only to price your own oracles, and to keep to plans that they can serve. By
            default oracles are priced at the target ⌊0.6180339887·size⌋, so that the plan
            does not depend on the secret.
        seed: As in :func:`compile_for`.

    Example:
        >>> ql.plan_for(ql.Grover(4), "fake_manila").queries
        1
    """
    task = as_task(concepts)
    device = runner_for(backend).device(task.concepts.qubits)
    return best_plan(task, device, teacher, seed_for_building(seed))
