"""``learn`` and ``submit``: run a plan against a teacher, now or as a job."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..compiling.options import TOLERANCE, CompileOptions
from ..concepts.checking import check_oracles
from ..learners.base import Plan, check_plan
from ..support.checks import flag, integer
from ..support.seeds import seed_for_shots
from ..teachers.teacher import Teacher
from .ibm.options import IbmOptions
from .results import Result
from .runners.registry import Backend, runner_for

if TYPE_CHECKING:
    from .ibm.jobs import Job

MAX_SHOTS = 10_000_000


def learn(
    plan: Plan,
    teacher: Teacher,
    backend: Backend = None,
    shots: int = 1024,
    seed: int | None = None,
    *,
    until_confirmed: bool = False,
    check: bool = True,
    barriers: bool = False,
    max_work_qubits: int | None = None,
    tolerance: float = TOLERANCE,
    honest_queries: bool = True,
    **ibm: Any,
) -> Result:
    """Run the learner ``shots`` times, and put its likeliest answers to the teacher.

    On an IBM device this is :func:`submit` and then :meth:`Job.fetch`.

    Args:
        plan: From :func:`plan`.
        teacher: From ``concepts.teacher(target)``, or your own :class:`Teacher`.
        backend: A ``BackendV2``, a V2 sampler, or a name as in :func:`backend_named`. None is
            Aer, by the method that suits best.
        shots: The number of runs.
        seed: Makes a simulation repeatable. Without one, the result has the seed that was drawn.
        until_confirmed: Run once at a time, and stop as soon as the teacher confirms the outcome.
            ``shots`` is then the most runs to make.
        check: First check that the teacher belongs to the class, as :func:`check_teacher` does.
            The learner sees nothing of that, so it costs no queries.
        barriers: Put a barrier on each side of every oracle call.
        max_work_qubits: As in :func:`compile_for`.
        tolerance: As in :func:`compile_for`.
        honest_queries: As in :func:`compile_for`.
        ibm: Those of :func:`submit`, and ``timeout=``: the seconds to wait for the job. They are
            checked on any backend, and change nothing in a simulation.

    Example:
        >>> concepts = ql.Majority(8)
        >>> result = ql.learn(ql.plan(concepts), concepts.teacher(0b10110010), seed=1)
        >>> result.guess_name, result.confirmed
        ('0b10110010', True)
    """
    check_plan(plan)
    shots = integer("shots", shots, 1, MAX_SHOTS)
    options = CompileOptions.checked(
        seed_for_shots(seed), max_work_qubits, barriers, tolerance, honest_queries
    )
    runner = runner_for(backend, IbmOptions.of(ibm))
    if flag("check", check):
        check_oracles(plan.concepts, teacher)
    if flag("until_confirmed", until_confirmed):
        return runner.learn_until_confirmed(plan, teacher, shots, options)
    return runner.learn(plan, teacher, shots, options)


def submit(
    plan: Plan,
    teachers: Teacher | Iterable[Teacher],
    backend: Backend,
    *,
    shots: int = 1024,
    seed: int | None = None,
    check: bool = True,
    barriers: bool = False,
    max_work_qubits: int | None = None,
    tolerance: float = TOLERANCE,
    honest_queries: bool = True,
    **ibm: Any,
) -> Job:
    """Predict, check and record one job with a circuit for each teacher, and send it to IBM.

    Args:
        plan: From :func:`plan` or :func:`plan_for`.
        teachers: One, or many.
        backend: An IBM backend, a name such as ``"ibm_kingston"``, or ``"least-busy"``.
        shots: The number of runs for each teacher.
        seed: For compiling. Without one, the record has the seed that was drawn.
        check: As in :func:`learn`.
        barriers: Put a barrier on each side of every oracle call.
        max_work_qubits: As in :func:`compile_for`.
        tolerance: As in :func:`compile_for`.
        honest_queries: As in :func:`compile_for`.
        ibm: Any of these.

            - ``record``: A file that does not exist yet. By default a new one in ``qlearn-jobs/``.
            - ``instance``: The instance to spend on. A paid one is used only if it is named, here
              or in the account.
            - ``insist=True``: Submit even if only noise is expected, or time is short.
            - ``decoupling=False``: No dynamical decoupling of idle qubits.
            - ``twirling=True``: Pauli twirling of gates and measurements. It rounds the shots up.
            - ``fractional``: Whether to use fractional gates. By default wherever the device has
              them, unless it is twirled.
            - ``announce``: Takes each line that the user should see. By default, standard error.

    Example:
        With an IBM account, give ``"least-busy"`` or a device's name. A model is refused:

        >>> ql.submit(ql.plan(ql.Grover(4)), ql.Grover(4).teacher(2), "fake_manila")
        Traceback (most recent call last):
        ValueError: submit needs an IBM device, ...
    """
    check_plan(plan)
    teachers = list(teachers) if isinstance(teachers, Iterable) else [teachers]
    if not teachers:
        raise ValueError("teachers is empty; give at least one, such as concepts.teacher(target)")
    shots = integer("shots", shots, 1)
    options = CompileOptions.checked(
        seed_for_shots(seed), max_work_qubits, barriers, tolerance, honest_queries
    )
    runner = runner_for(backend, IbmOptions.of(ibm))
    if flag("check", check):
        for teacher in teachers:
            check_oracles(plan.concepts, teacher)
    return runner.submit(plan, teachers, shots, options)
