"""From a plan and its teachers to a checked job and its record, and then to IBM."""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from qiskit import QuantumCircuit

from ...compiling.options import CompileOptions
from ...learners.base import Plan
from ...prediction.prediction import Device, Prediction
from ...teachers.teacher import Teacher
from .options import IbmOptions
from .record import FORMAT, VERSION, Record, SavedCircuit, SavedPlan
from .service import asking

_PACKAGES = ("qlearn-circuits", "qiskit", "qiskit-ibm-runtime", "numpy")


def predicted(
    plan: Plan,
    teachers: Sequence[Teacher],
    backend: Any,
    shots: int,
    compiling: CompileOptions,
    ibm: IbmOptions,
) -> list[Prediction]:
    """Each teacher's circuit and its prospects, of which the worst are shown."""
    predictions, device = [], Device(backend.name, backend.target)
    for teacher in teachers:
        predictions.append(Prediction(plan, teacher, device, shots, compiling))
        if not ibm.insist and (refusal := predictions[-1].refusal):
            raise ValueError(
                f"{refusal}. Nothing was submitted; to do so anyway, use insist=True or --insist"
            )
    worst = min(predictions, key=lambda prediction: prediction.estimated_success)
    among = f" for the hardest of {len(teachers)} targets" if len(teachers) > 1 else ""
    ibm.announce(f"prediction{among}")
    for key, value in worst.rows():
        ibm.announce(f"{key}: {value}")
    return predictions


def new_record(
    plan: Plan, teachers: Sequence[Teacher], predictions: Sequence[Prediction], **job: Any
) -> Record:
    """The record of a job that is about to be sent."""
    circuits = [
        SavedCircuit.of(plan.oracles(teacher), prediction.summary())
        for teacher, prediction in zip(teachers, predictions, strict=True)
    ]
    now = datetime.now(UTC)
    return Record(
        format=FORMAT,
        format_version=VERSION,
        tag=f"qlearn-{now:%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:12]}",
        created=now.isoformat(timespec="seconds"),
        state="submitting",
        job_id=None,
        error=None,
        duplicates={},
        versions={package: version(package) for package in _PACKAGES},
        plan=SavedPlan.of(plan, confirmable=all(circuit.oracle for circuit in circuits)),
        circuits=circuits,
        **job,
    )


def send(circuits: Sequence[QuantumCircuit], backend: Any, record: Record) -> str:
    """Post the job, and return its id. This is the only call that spends anything."""
    from qiskit_ibm_runtime import Sampler

    twirling = record.options["twirling"]
    options = {
        "environment": {"job_tags": [record.tag]},
        # Skipping qubits that are still in |0⟩ keeps pulses off the unused rest of the device.
        "dynamical_decoupling": {"enable": record.options["decoupling"], "skip_reset_qubits": True},
        "twirling": {"enable_gates": twirling, "enable_measure": twirling},
    }
    with asking("submit the job", backend.service):
        return str(Sampler(backend, options).run(circuits, shots=record.shots).job_id())
