"""IBM's devices. Nothing is asked of IBM until every check that can do without it has passed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from qiskit import QuantumCircuit

from ...compiling.devices import fit
from ...compiling.options import CompileOptions
from ...learners.base import Plan
from ...prediction.prediction import Device
from ...teachers.teacher import Teacher
from ..ibm import limits
from ..ibm.options import IbmOptions
from ..ibm.service import calibrated, ibm_backend, is_ibm_backend, is_ibm_name
from ..results import Result
from .base import Runner, Sampler

if TYPE_CHECKING:
    from ..ibm.jobs import Job
    from ..ibm.sending import Sender


class IbmRunner(Runner):
    """An ``IBMBackend``, or its name."""

    remote, simulated = True, False

    def __init__(self, backend: Any, ibm: IbmOptions) -> None:
        self._backend, self.ibm = backend, ibm
        self.name = backend if isinstance(backend, str) else backend.name

    @classmethod
    def claim(cls, backend: Any, ibm: IbmOptions) -> Self | None:
        return cls(backend, ibm) if is_ibm_name(backend) or is_ibm_backend(backend) else None

    def backend(self, qubits: int) -> Any:
        """The client's backend. A name is looked up once, among devices that are wide enough."""
        if isinstance(self._backend, str):
            self._backend = ibm_backend(
                self._backend.lower(),
                instance=self.ibm.instance,
                qubits=qubits,
                fractional=self.ibm.allows_fractional,
            )
        return calibrated(self._backend)

    def device(self, qubits: int) -> Device:
        backend = self.backend(qubits)
        return Device(backend.name, backend.target)

    def compile(self, circuit: QuantumCircuit, options: CompileOptions) -> QuantumCircuit:
        return fit(circuit, self.device(circuit.num_qubits - circuit.num_ancillas).target, options)

    def sampler(self, circuit: QuantumCircuit, options: CompileOptions) -> Sampler:
        raise TypeError("shots on an IBM device are a job with a record; use submit or learn")

    def learn(self, plan: Plan, teacher: Teacher, shots: int, options: CompileOptions) -> Result:
        return self.submit(plan, [teacher], shots, options).fetch(self.ibm.timeout)[0]

    def submit(
        self, plan: Plan, teachers: Sequence[Teacher], shots: int, options: CompileOptions
    ) -> Job:
        from ..ibm import storage  # records load pydantic, which a simulation need not

        qubits = max(limits.qubits_needed(plan, teacher, options) for teacher in teachers)
        limits.executions(len(teachers), shots, self.ibm.twirling)
        if self.ibm.record is not None:
            storage.check_free(Path(self.ibm.record).expanduser())
        _ = plan.task.answers  # the record lists them, so too many are refused now
        return self.sender(qubits, replace(options, measure_work=True)).submit(
            plan, teachers, shots
        )

    def sender(self, qubits: int, options: CompileOptions) -> Sender:
        """What sends jobs to a device of at least ``qubits``."""
        from ..ibm.sending import Sender

        return Sender(self.backend(qubits), options, self.ibm)
