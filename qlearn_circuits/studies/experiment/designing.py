"""Decide a class's targets and shots, and predict its figures, before anything is run."""

import math
import random
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np

from ...compiling.options import CompileOptions
from ...concepts.ceilings import classical_ceiling
from ...concepts.tasks import Task
from ...learners.base import Plan
from ...learners.registry import plan
from ...prediction.estimates import answer_shares
from ...prediction.prediction import Device, Prediction
from ...running.ibm.limits import USUAL_PAUSE
from ...running.ibm.options import IbmOptions
from ...running.ibm.saved_plan import SavedPlan
from ...running.predicting import plan_for
from ...running.runners.base import Runner
from ...support.checks import within_limit
from ...support.progress import report
from ..sweep import grid
from ..sweep.points import Subject, digest, spelled
from .file import Design
from .statistics import FEWEST_SHOTS, shots_for_each

BEST = "best"
"""Stands for the method that :func:`plan_for` chooses."""
_MOST_TO_RUN_ALL, _SAMPLE = 64, 32
"""By default. With 32 targets, not knowing their spread widens the interval by only 4%."""
_PREDICTED = 3
"""The targets whose circuits are compiled for the prediction. They differ in their oracles only."""
_QUICK_QUBITS, _FEWEST_SLOW_SHOTS = 16, 1024
"""A wider noisy simulation takes tens of milliseconds a shot, so it settles for less precision."""
_PACKAGES = ("qlearn-circuits", "qiskit", "qiskit-aer", "numpy")


@dataclass
class Setup:
    """What all the classes of an experiment share."""

    runner: Runner
    compiling: CompileOptions
    ibm: IbmOptions
    all_targets: bool
    random_targets: int | None
    shots: int | None
    qubits: int = 1
    """The fewest that the device must have."""

    @cached_property
    def device(self) -> Device | None:
        """The calibration of a noisy backend, if it has one."""
        if self.runner.noisy:
            with suppress(TypeError):  # such as a sampler
                device = self.runner.device(self.qubits)
                if self.runner.remote or _errors(device):
                    return device
        return None

    @property
    def settings(self) -> dict[str, Any]:
        """Whatever else changes the circuits."""
        names = ("barriers", "max_work_qubits", "tolerance")
        settings = {name: asdict(self.compiling)[name] for name in names}
        if self.runner.remote:
            settings["decoupling"], settings["twirling"] = self.ibm.decoupling, self.ibm.twirling
            settings["fractional"] = self.ibm.allows_fractional
        return settings

    @cached_property
    def fingerprint(self) -> str:
        """A model is known by its errors too. Those of a real device change by the hour."""
        errors = None
        if not self.runner.remote and self.device is not None:
            errors = _errors(self.device)
        asked = self.all_targets, self.random_targets, self.shots, self.compiling.seed
        return digest(self.runner.name.lower(), errors, asked, self.settings)

    @property
    def measuring_work(self) -> CompileOptions:
        return replace(self.compiling, measure_work=True)


class Arm:
    """One class and one learner: a row of the experiment."""

    def __init__(self, subject: Subject, learner: grid.Learner, setup: Setup) -> None:
        self.subject, self.setup = subject, setup
        self.method, self.options = learner[0], dict(learner[1])
        self.key = "e" + digest(subject.fingerprint, learner, setup.fingerprint)[:20]

    @property
    def task(self) -> Task:
        if self.subject.task is None:
            raise ValueError((self.subject.error or "").partition(": ")[2])
        return self.subject.task

    @cached_property
    def plan(self) -> Plan:
        report(f"planning {self.subject.title}")
        if self.method == BEST:
            return plan_for(self.task, self.setup.runner, seed=self.setup.compiling.seed)
        planned = plan(self.task, self.method, **self.options)
        if planned.adaptive:
            raise ValueError(
                f"the method {self.method!r} makes classical queries, which no device would "
                "answer; use a method with one circuit, such as 'amplified', or run a sweep"
            )
        return planned

    def check_unchanged(self, design: Design) -> None:
        """Shots of two different plans must not be pooled."""
        saved, now = design.plan, self.plan
        same = (saved.method, saved.membership_queries, saved.equivalence_queries) == (
            now.method,
            now.membership_queries,
            now.equivalence_queries,
        )
        if not same or abs(min(saved.successes) - now.successes.min()) > 1e-6:
            raise ValueError(
                f"the plan for {design.concepts} is no longer the one that this experiment began "
                "with, as the release or the calibration has changed; use a new file"
            )

    def design(self) -> Design:
        setup, planned, task = self.setup, self.plan, self.task
        targets, weights, covered = self._targets()
        queries = planned.membership_queries, planned.equivalence_queries
        ceiling = classical_ceiling(task, *queries, average=True)
        noiseless, estimated = min(planned.average_success, 1.0), None
        predictions = self._predictions(targets[:_PREDICTED])
        if predictions:
            errors = np.mean([sum(each.expected_errors.values()) for each in predictions])
            estimated = _under_noise(planned, noiseless, float(errors))
        expected = noiseless if estimated is None else estimated
        qubits = max((each.qubits for each in predictions), default=None)
        slow = setup.runner.simulated and (qubits or 0) > _QUICK_QUBITS
        fewest = _FEWEST_SLOW_SHOTS if slow else FEWEST_SHOTS
        shots = setup.shots or shots_for_each(len(targets), expected, ceiling, fewest)
        durations = [each.duration + USUAL_PAUSE for each in predictions if each.duration]
        return Design(
            key=self.key,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            versions={package: version(package) for package in _PACKAGES},
            family=self.subject.family,
            parameters=self.subject.parameters,
            concepts=self.subject.title or "",
            options=spelled(self.options),
            plan=SavedPlan.of(planned, confirmable=True),
            backend=setup.device.name if setup.device else setup.runner.name,
            simulated=setup.runner.simulated,
            seed=setup.compiling.seed,
            settings=setup.settings,
            targets=[hex(target) for target in targets],
            weights=weights,
            covered=covered,
            shots=shots,
            noiseless_success=noiseless,
            estimated_success=estimated,
            classical_ceiling=ceiling,
            qubits=qubits,
            two_qubit_gates=max((each.two_qubit_gates for each in predictions), default=None),
            device_seconds=float(np.mean(durations)) * shots * len(targets) if durations else None,
        )

    def _targets(self) -> tuple[list[int], list[float], float]:
        """In a random order, with their weights and the share of the class that they make up."""
        setup, prior, size = self.setup, self.task.prior, self.task.concepts.size
        possible = size if prior is None else int(np.count_nonzero(prior))
        count = setup.random_targets or _SAMPLE
        if setup.all_targets or (setup.random_targets is None and possible <= _MOST_TO_RUN_ALL):
            count = possible
        count = min(count, possible)
        within_limit("targets of a class", count, grid.MAX_POINTS, "use a random sample")
        if prior is None:
            targets = grid.targets_of(self.subject, None, count, setup.compiling.seed)
            return targets, [1 / count] * count, count / size
        source = random.Random(f"{setup.compiling.seed} {self.subject.fingerprint}")
        if count < possible:
            return source.choices(range(size), prior.tolist(), k=count), [1 / count] * count, 0.0
        targets = source.sample(np.flatnonzero(prior).tolist(), count)
        return targets, prior[targets].tolist(), 1.0

    def _predictions(self, targets: list[int]) -> list[Prediction]:
        if (device := self.setup.device) is None:
            return []
        teachers = map(self.task.teacher, targets)
        return [Prediction(self.plan, t, device, 1, self.setup.measuring_work) for t in teachers]


def _errors(device: Device) -> list[tuple[str, tuple[int, ...], float]]:
    """Every error that the device reports, with its instruction and qubits."""
    return sorted(
        (name, qubits, float(known.error))
        for name, places in device.target.items()
        for qubits, known in places.items()
        if qubits is not None and known is not None and known.error
    )


def _under_noise(planned: Plan, noiseless: float, errors: float) -> float:
    """A run with an error gives a random word, and a task may count many words as right."""
    kept = math.exp(-errors)
    return min(kept * noiseless + (1 - kept) * success_by_chance(planned), 1.0)


def success_by_chance(planned: Plan) -> float:
    """The average success of a device that returns only noise."""
    if (shares := answer_shares(planned)) is None:
        return 0.5**planned.readout.bits
    return float(np.average(shares[planned.task.codes], weights=planned.task.prior))
