"""``learn``: run a plan against a teacher, and confirm what it finds."""

import itertools
import os
from collections import Counter

from ..learners.base import Plan, check_plan
from ..support.checks import integer
from ..support.seeds import derived, settled
from ..teachers.teacher import Teacher
from .backends import backend_named, is_ibm_name
from .ibm.announcing import Announce, to_stderr
from .ibm.service import is_ibm_backend
from .results import Figures, Result, conclude
from .sampling import Backend, sampler_for

MAX_SHOTS = 10_000_000


def learn(
    plan: Plan,
    teacher: Teacher,
    backend: Backend | str = None,
    shots: int = 1024,
    seed: int | None = None,
    *,
    barriers: bool = False,
    max_work_qubits: int | None = None,
    timeout: float | None = None,
    record: str | os.PathLike[str] | None = None,
    instance: str | None = None,
    insist: bool = False,
    decoupling: bool = True,
    twirling: bool = False,
    announce: Announce = to_stderr,
) -> Result:
    """Run the learner ``shots`` times, and put its likeliest answers to the teacher.

    On an IBM device this is :func:`submit` and then :meth:`Job.fetch`. The arguments from
    ``timeout`` on are theirs, and change nothing in a simulation.

    Args:
        plan: From :func:`plan`.
        teacher: From ``concepts.teacher(target)``, or your own :class:`Teacher`.
        backend: A ``BackendV2``, a V2 sampler, or a name as in :func:`backend_named`. None is
            Aer, by the method that suits best.
        shots: The number of runs.
        seed: Makes a simulation repeatable. Without one, the result has the seed that was drawn.
        barriers: Put a barrier on each side of every oracle call.
        max_work_qubits: As in :func:`compile_for`.
    """
    check_plan(plan)
    shots, seed = integer("shots", shots, 1, MAX_SHOTS), settled(seed)
    oracles = plan.oracles(teacher)
    if is_ibm_name(backend) if isinstance(backend, str) else is_ibm_backend(backend):
        from .ibm import jobs, limits

        patience = limits.patience(timeout)
        job = jobs.submit(
            plan,
            teacher,
            backend,
            shots=shots,
            seed=seed,
            record=record,
            instance=instance,
            insist=insist,
            decoupling=decoupling,
            twirling=twirling,
            barriers=barriers,
            max_work_qubits=max_work_qubits,
            announce=announce,
        )
        return job.fetch(patience)[0]
    backend = backend_named(backend) if isinstance(backend, str) else _local(backend)
    program = plan.program(oracles)
    sampler = None
    if program is not None:
        sampler = sampler_for(program.circuit(barriers=barriers), backend, seed, max_work_qubits)
    rounds = itertools.count()

    def sample(shots: int) -> Counter[int]:
        assert sampler is not None
        return sampler.sample(shots, derived(seed, "shots", next(rounds)))

    runs = plan.run(oracles, sample, shots)
    name = sampler.name if sampler else "classical"
    return conclude(Figures.of(plan), oracles, runs, shots, name, seed)


def _local(backend: Backend) -> Backend:
    """Refuse a sampler or session on real hardware, which would spend with no check or record."""
    for name in ("backend", "_backend"):
        if is_ibm_backend(getattr(backend, name, None)):
            raise TypeError(
                f"this {type(backend).__name__} would run on an IBM device with no checks and no "
                "job record; pass the backend itself, with twirling= or decoupling= if need be"
            )
    return backend
