"""``experiment``: a learner's success over a class's targets, against the classical ceiling."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ...compiling.costs import typical_target
from ...compiling.options import TOLERANCE, CompileOptions
from ...running.counts import RunError
from ...running.ibm import limits, storage
from ...running.ibm.options import IbmOptions
from ...running.ibm.record import to_saved
from ...running.learning import MAX_SHOTS
from ...running.mitigation import require_mitigation
from ...running.runners.registry import Backend, runner_for
from ...support.checks import flag, integer
from ...support.progress import report
from ...support.seeds import derived
from ..sweep import grid
from ..sweep.points import digest, error_text, spelled
from . import file as files
from .designing import BEST, Arm, Setup
from .file import Counted, Design, Log, Outcome
from .remote import Remote
from .rows import Experiment, ExperimentRow, measured_row, planned_row


def experiment(
    classes: grid.Classes,
    method: str | Iterable[str] | None = None,
    backend: Backend = None,
    *,
    targets: str | None = None,
    random_targets: int | None = None,
    shots: int | None = None,
    seed: int = 0,
    best_plan: bool = False,
    mitigate: bool = False,
    run: bool = True,
    output: str | os.PathLike[str] | None = None,
    resubmit: bool = False,
    barriers: bool = False,
    max_work_qubits: int | None = None,
    tolerance: float = TOLERANCE,
    **options: Any,
) -> Experiment:
    """Measure a learner's success over each class's targets, against the classical ceiling.

    Args:
        classes: Classes or tasks, or a family's name with its options: ``"majority", bits=[4, 6]``.
        method: One learner or several. By default ``"amplified"``.
        backend: As in :func:`learn`. None is noiseless Aer.
        targets: ``"all"``. By default all are run if there are at most 64, or else 32 random ones.
        random_targets: Draw this many targets for each class instead.
        shots: For each target. By default enough for a verdict, going by the prediction.
        seed: For the targets, for compiling, and for a simulator's shots.
        best_plan: Take the plan that :func:`plan_for` chooses, in place of ``method``.
        mitigate: Also give the success with readout errors corrected. No verdict rests on it.
        run: False gives the shots, the predictions and the device time, and spends nothing.
        output: A file for the raw counts. Whatever is in it already is not run again. On an IBM
            device there always is one, by default in ``qlearn-jobs/``.
        resubmit: Send again the circuits of IBM jobs that failed, were cancelled or are lost.
        barriers: Put a barrier on each side of every oracle call.
        max_work_qubits: As in :func:`compile_for`.
        tolerance: As in :func:`compile_for`.
        options: Those of the family and the methods, ``answers=`` and ``prior=``, as in
            :func:`sweep`; and those for IBM, as in :func:`learn`.

    Returns:
        A row for each class and method. On a simulator, one that fails has its ``error``.

    Example:
        >>> (row,) = ql.experiment("majority", "impatient", bits=4)
        >>> row.targets, row.classical_ceiling, row.advantage
        (16, 0.125, True)
    """
    ibm = IbmOptions(
        **{f.name: options.pop(f.name) for f in fields(IbmOptions) if f.name in options}
    )
    if ibm.record is not None:
        raise TypeError("an experiment keeps its job records beside its file; give output= instead")
    if not (targets is None or (isinstance(targets, str) and targets == "all")):
        raise ValueError(
            "targets can only be 'all', because the classical ceiling does not hold for targets "
            "that were picked; use --random-targets (random_targets=) for fewer, or run a sweep"
        )
    random_targets = grid.checked_targets(targets, random_targets)[1]
    shots = None if shots is None else integer("shots", shots, 1, MAX_SHOTS)
    run, resubmit = flag("run", run), flag("resubmit", resubmit)
    if flag("mitigate", mitigate):
        require_mitigation()
    compiling = CompileOptions.checked(seed, max_work_qubits, barriers, tolerance)
    subjects, learners = grid.subjects_and_learners(classes, method or "amplified", options)
    runner = runner_for(backend, ibm)
    if flag("best_plan", best_plan):
        if method is not None or learners != [("amplified", ())] or not runner.noisy:
            raise ValueError("the best plan is for a noisy backend, with no method or goal given")
        learners = [(BEST, ())]
    setup = Setup(runner, compiling, ibm, targets is not None, random_targets, shots)
    every = (Arm(subject, learner, setup) for subject in subjects for learner in learners)
    arms = list({arm.key: arm for arm in every}.values())

    file = None if output is None else Path(output).expanduser().absolute()
    if runner.remote:
        return _on_ibm(arms, setup, backend, file, run, resubmit, mitigate)
    if mitigate and setup.device is None:
        raise ValueError(
            f"no readout errors are known for {runner.name}; mitigation is for a device, or a "
            "model such as fake_kingston"
        )
    if file is not None and runner.noisy and setup.device is None:
        raise ValueError(
            f"a file could not tell {runner.name} from another one with other noise, so leave out "
            "output=; the raw counts are in each row's trials"
        )
    with files.logging_to(file if run else None) as log:
        return _on_simulator(arms, setup, log, run, mitigate)


def read_experiment(path: str | os.PathLike[str], *, mitigate: bool = False) -> Experiment:
    """The rows of an experiment's file, from its raw counts. This needs no backend or account.

    Args:
        path: The file that :func:`experiment` wrote.
        mitigate: Also give the success with readout errors corrected.

    Example:
        >>> rows = ql.experiment("grover", size=4, output="grover.jsonl")
        >>> read_experiment("grover.jsonl") == rows
        True
    """
    log = files.read(path)
    return Experiment(measured_row(design, log, mitigate) for design in log.designs.values())


def _on_simulator(
    arms: Sequence[Arm], setup: Setup, log: Log, run: bool, mitigate: bool
) -> Experiment:
    designs: dict[str, Design] = {}
    rows: dict[str, ExperimentRow] = {}
    for arm in arms:
        try:
            designs[arm.key] = log.designs.get(arm.key) or arm.design()
            rows[arm.key] = planned_row(designs[arm.key])
        except ValueError as error:
            rows[arm.key] = _failed(arm, error)
    if run and (seconds := sum(design.device_seconds or 0 for design in designs.values())):
        setup.ibm.announce(f"device time: at least {seconds:,.1f} s on a real device")
    for arm in (arm for arm in arms if run and arm.key in designs):
        try:
            _simulate(arm, designs[arm.key], log)
            rows[arm.key] = measured_row(designs[arm.key], log, mitigate)
        except (ValueError, RunError) as error:  # such as a class that is too wide to simulate
            rows[arm.key] = replace(rows[arm.key], error=error_text(error))
    return Experiment(rows.values())


def _simulate(arm: Arm, design: Design, log: Log) -> None:
    runner, compiling, labels = arm.setup.runner, arm.setup.compiling, design.labels
    if design.key not in log.designs:
        log.add(design)
    for index in log.shots_missing(design):
        report(f"{design.concepts}: target {index + 1:,} of {len(labels):,}")
        arm.check_unchanged(design)
        circuit = arm.plan.circuit(arm.task.teacher(labels[index]), barriers=compiling.barriers)
        sampler = runner.sampler(circuit, compiling)
        counts = sampler.sample(design.shots, derived(design.seed, design.key, index))
        counted = Counted(
            key=design.key,
            index=index,
            work_qubits=None if sampler.checks_work else 0,
            readout_errors=[list(pair) for pair in sampler.readout_errors or ()],
            counts=to_saved(counts),
        )
        log.add(Outcome(record=None, job_id=None, circuits=[counted]))


def _on_ibm(
    arms: Sequence[Arm],
    setup: Setup,
    backend: Backend,
    file: Path | None,
    run: bool,
    resubmit: bool,
    mitigate: bool,
) -> Experiment:
    """Any error stops it here, so that nothing is spent on part of what was asked for."""
    if not run:
        _find_width(arms, setup)
        return Experiment(planned_row(arm.design()) for arm in arms)
    if file is None:  # named by its content, so that the same command finds it again
        name = f"experiment-{digest(sorted(arm.key for arm in arms))[:12]}.jsonl"
        file = Path(storage.FOLDER, name).absolute()
        file.parent.mkdir(exist_ok=True)
    file = file.resolve()
    with files.logging_to(file) as log:
        begun = [log.designs[arm.key] for arm in arms if arm.key in log.designs]
        if begun and isinstance(backend, str):  # the least busy device may be another by now
            setup.runner = runner_for(begun[0].backend, setup.ibm)
        unsent = [
            a for a in arms if a.key not in log.designs or log.shots_missing(log.designs[a.key])
        ]
        _find_width(unsent, setup)
        designs = [log.designs.get(arm.key) or arm.design() for arm in arms]
        remote = Remote(setup, log, file, getattr(backend, "service", None))
        remote.run(list(zip(arms, designs, strict=True)), resubmit)
        return Experiment(measured_row(design, log, mitigate) for design in designs)


def _find_width(arms: Sequence[Arm], setup: Setup) -> None:
    """Plan, before IBM is asked for a device. The best plan has to wait for the device."""
    for arm in arms:
        needed = arm.task.concepts.qubits
        if arm.method != BEST:
            teacher = arm.task.teacher(typical_target(arm.task.concepts))
            needed = limits.qubits_needed(arm.plan, teacher, setup.compiling)
        setup.qubits = max(setup.qubits, needed)
    if arms:
        _ = setup.device


def _failed(arm: Arm, error: ValueError) -> ExperimentRow:
    subject = arm.subject
    return ExperimentRow(
        family=subject.family,
        parameters=subject.parameters,
        concepts=subject.title,
        size=None if subject.concepts is None else subject.concepts.size,
        method=arm.method,
        options=spelled(arm.options),
        backend=arm.setup.runner.name,
        seed=arm.setup.compiling.seed,
        error=error_text(error),
    )
