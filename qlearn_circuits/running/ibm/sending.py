"""From compiled circuits to a checked job and its record, and then to IBM."""

import functools
import uuid
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from qiskit import QuantumCircuit

from ...compiling.calibration import Calibration
from ...compiling.options import CompileOptions
from ...learners.base import Plan
from ...prediction.prediction import Device, Prediction
from ...teachers.teacher import Teacher
from ..mitigation import ReadoutErrors, measured_qubits
from . import limits, storage
from .announcing import recoverable
from .jobs import Job
from .options import IbmOptions
from .record import FORMAT, VERSION, Record, SavedCircuit
from .saved_plan import SavedPlan
from .service import asking, paying_instance

_PACKAGES = ("qlearn-circuits", "qiskit", "qiskit-ibm-runtime", "numpy")


class Entry(NamedTuple):
    """One circuit of a job."""

    plan: Plan
    teacher: Teacher
    circuit: QuantumCircuit
    prediction: dict[str, Any]
    """As the record is to keep it."""


class Sender:
    """An IBM device with the instance that pays for it, and how its jobs are to be run."""

    def __init__(self, backend: Any, compiling: CompileOptions, ibm: IbmOptions) -> None:
        self.backend, self.compiling, self.ibm = backend, compiling, ibm
        self.instance = paying_instance(backend, ibm.instance)
        if ibm.twirling:
            limits.check_twirling(backend)
        self._calibration = Calibration(backend.target)

    def submit(self, plan: Plan, teachers: Sequence[Teacher], shots: int) -> Job:
        """Predict, check and record one job with a circuit for each teacher, and send it."""
        entries = self._predicted(plan, teachers, shots)
        load = functools.reduce(limits.Load.plus, (self.load(e.circuit, shots) for e in entries))
        load.check()
        self.ibm.announce(f"device time: at least {load.seconds:,.1f} s")
        self.check_allowance(load.seconds)
        return self.send(entries, shots)

    def load(self, circuit: QuantumCircuit, shots: int) -> limits.Load:
        """What a circuit takes of a job's limits, if the device can run it."""
        backend, twirling = self.backend, self.ibm.twirling
        limits.check_circuit(circuit, backend)
        shots = limits.executions(1, shots, twirling)
        pause = getattr(backend.configuration(), "default_rep_delay", limits.USUAL_PAUSE)
        instructions = limits.control_instructions(
            circuit, self._calibration, decoupling=self._decouples([circuit]), twirling=twirling
        )
        seconds = shots * (pause + circuit.estimate_duration(backend.target))
        return limits.Load(shots, float(seconds), instructions)

    def check_allowance(self, seconds: float) -> None:
        """Refuse more device time than the instance has, unless the user insists."""
        if not self.ibm.insist:
            limits.check_allowance(self.backend.service, self.instance, seconds, self.ibm.announce)

    def send(
        self,
        entries: Sequence[Entry],
        shots: int,
        folder: Path = Path(storage.FOLDER),
        recorded: Callable[[Path], None] = lambda path: None,
    ) -> Job:
        """Write a job's record, tell ``recorded`` its path, and only then send the job."""
        record, announce = self._record(entries, shots), self.ibm.announce
        path = Path(self.ibm.record or folder / f"{record.tag}.json").expanduser()
        storage.create(path, record)
        job = Job(path, service=self.backend.service, announce=announce)  # so it can be read
        recorded(job.path)
        announce(f"record: {job.path}")
        with recoverable(job.path, announce):
            job._send(functools.partial(self._post, [e.circuit for e in entries], record))
        return job

    def _predicted(self, plan: Plan, teachers: Sequence[Teacher], shots: int) -> list[Entry]:
        """Each teacher's circuit and its prospects, of which the worst are shown."""
        predictions, device = [], Device(self.backend.name, self.backend.target)
        for teacher in teachers:
            predictions.append(Prediction(plan, teacher, device, shots, self.compiling))
            if not self.ibm.insist and (refusal := predictions[-1].refusal):
                raise ValueError(
                    f"{refusal}. Nothing was submitted; to do so anyway, use insist=True or "
                    "--insist"
                )
        worst = min(predictions, key=lambda prediction: prediction.estimated_success)
        among = f" for the hardest of {len(teachers)} targets" if len(teachers) > 1 else ""
        self.ibm.announce(f"prediction{among}")
        for key, value in worst.rows():
            self.ibm.announce(f"{key}: {value}")
        pairs = zip(teachers, predictions, strict=True)
        return [Entry(plan, teacher, each.circuit, each.summary()) for teacher, each in pairs]

    def _decouples(self, circuits: Sequence[QuantumCircuit]) -> bool:
        return self.ibm.decoupling and limits.can_decouple(circuits, self.backend)

    def readout_errors(self, circuit: QuantumCircuit) -> ReadoutErrors | None:
        """IBM gives the two directions apart. Twirling averages them."""
        errors = []
        for qubit in measured_qubits(circuit):
            known = self.backend.properties().qubit_property(qubit)
            up, down = (known.get(name) for name in ("prob_meas1_prep0", "prob_meas0_prep1"))
            if up is None or down is None:
                up = down = known.get("readout_error", (0.0,))
            up, down = float(up[0]), float(down[0])
            errors.append(((up + down) / 2,) * 2 if self.ibm.twirling else (up, down))
        return tuple(errors) if any(map(any, errors)) else None

    def _record(self, entries: Sequence[Entry], shots: int) -> Record:
        plans = list({id(entry.plan): entry.plan for entry in entries}.values())
        circuits = [
            SavedCircuit.of(
                plan.oracles(teacher),
                prediction=prediction,
                plan=plans.index(plan),
                work_qubits=circuit.num_clbits - plan.readout.bits,
                readout_errors=[list(pair) for pair in self.readout_errors(circuit) or ()],
            )
            for plan, teacher, circuit, prediction in entries
        ]
        unconfirmable = {circuit.plan for circuit in circuits if circuit.oracle is None}
        first, *others = (
            SavedPlan.of(plan, confirmable=index not in unconfirmable)
            for index, plan in enumerate(plans)
        )
        now, compiling = datetime.now(UTC), self.compiling
        return Record(
            format=FORMAT,
            format_version=VERSION,
            tag=f"qlearn-{now:%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:12]}",
            created=now.isoformat(timespec="seconds"),
            state="submitting",
            job_id=None,
            error=None,
            duplicates={},
            backend=self.backend.name,
            instance=self.instance,
            shots=shots,
            seed=compiling.seed,
            options={
                "barriers": compiling.barriers,
                "max_work_qubits": compiling.max_work_qubits,
                "tolerance": compiling.tolerance,
                "honest_queries": compiling.honest_queries,
                "decoupling": self._decouples([entry.circuit for entry in entries]),
                "twirling": self.ibm.twirling,
                "fractional_gates": any(
                    {"rzz", "rx"} & entry.circuit.count_ops().keys() for entry in entries
                ),
            },
            versions={package: version(package) for package in _PACKAGES},
            plan=first,
            other_plans=others,
            circuits=circuits,
        )

    def _post(self, circuits: Sequence[QuantumCircuit], record: Record) -> str:
        """Post the job, and return its id. This is the only call that spends anything."""
        from qiskit_ibm_runtime import Sampler

        twirling, decoupling = record.options["twirling"], record.options["decoupling"]
        options = {
            "environment": {"job_tags": [record.tag]},
            # Skipping qubits that are still in |0⟩ keeps pulses off the unused rest of the device.
            "dynamical_decoupling": {"enable": decoupling, "skip_reset_qubits": True},
            "twirling": {"enable_gates": twirling, "enable_measure": twirling},
        }
        with asking("submit the job", self.backend.service):
            return str(Sampler(self.backend, options).run(circuits, shots=record.shots).job_id())
