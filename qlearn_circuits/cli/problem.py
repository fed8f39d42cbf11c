"""The groups of options that describe a task, a plan, a teacher and a run."""

import os
import random
import re
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import teachers
from ..compiling.options import TOLERANCE
from ..concepts.base import ConceptClass
from ..concepts.tasks import Task
from ..learners.base import Plan
from ..learners.registry import options_of, plan
from ..support.seeds import derived, seed_for_shots
from . import options as o
from .arguments import target_of
from .output import notice
from .tasks import task_of


@dataclass
class Subject:
    """A class, and what is asked about it."""

    context: typer.Context
    family: o.Family
    answers: Annotated[
        str | None,
        typer.Option(
            metavar="LIST",
            help="What to find out: an answer for each concept (0,1,1,0), a table's column, or "
            "parity, and, or, majority, weight or weight=K of the label's bits.",
        ),
    ] = None
    prior: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="A weight for each concept, or a table's column."),
    ] = None

    @cached_property
    def task(self) -> Task:
        return task_of(self.family, self.context.args, self.answers, self.prior)

    @property
    def concepts(self) -> ConceptClass:
        return self.task.concepts


@dataclass
class Learner:
    """A method with its goal."""

    method: o.Method = "amplified"
    iterations: o.Iterations = None
    success: o.Success = None
    queries: o.Queries = None
    pointer: Annotated[
        bool | None,
        typer.Option(help="optimal: allow a workspace that Aer cannot run past 20 bits."),
    ] = None

    def plan(self, task: Task, seed: int | None, *, bit_form: bool = True) -> Plan:
        """Without the ``bit_form``, a method that has the choice keeps to the phase oracle."""
        chooses = not bit_form and "bit_form" in options_of(self.method)
        return plan(task, seed=seed, bit_form=False if chooses else None, **asdict(self))


def _oracle(what: str) -> Any:
    return typer.Option(
        metavar="FILE", help=f"Your own {what}: OpenQASM, QPY, or an expression such as 'x0 & ~x1'."
    )


@dataclass
class OwnOracles:
    """The user's teacher, if there is one."""

    membership: Annotated[str | None, _oracle("membership oracle in phase form")] = None
    equivalence: Annotated[str | None, _oracle("equivalence oracle in phase form")] = None
    membership_bit: Annotated[str | None, _oracle("membership oracle in bit form")] = None
    equivalence_bit: Annotated[str | None, _oracle("equivalence oracle in bit form")] = None
    exact_phase: Annotated[
        bool,
        typer.Option("--exact-phase", help="Vouch for the global phase of your phase oracles."),
    ] = False
    response: Annotated[
        str | None,
        typer.Option(metavar="QUBIT", help="Where a bit form answers: a number, first or last."),
    ] = None

    @property
    def given(self) -> dict[str, str]:
        forms = ("membership", "equivalence", "membership_bit", "equivalence_bit")
        return {form: text for form in forms if (text := getattr(self, form)) is not None}

    def teacher(self) -> "teachers.Teacher":
        from ..files.oracle_file import read_oracle

        oracles: dict[str, Any] = {
            form: text if _is_expression(text) else read_oracle(Path(text))
            for form, text in self.given.items()
        }
        return teachers.Teacher(**oracles, exact_phase=self.exact_phase, response=self.response)


def _is_expression(text: str) -> bool:
    """A lone word other than a variable is a file's name, even if there is no such file."""
    boolean = re.fullmatch(r"[\w\s&|^~()]*[\s&|^~][\w\s&|^~()]*|x\d+", text)
    return bool(boolean) and not os.path.exists(text)


@dataclass
class Problem:
    """A task, a plan for it and a teacher."""

    subject: Subject
    learner: Learner
    oracles: OwnOracles
    target: o.Target = None
    seed: o.Seed = None

    def __post_init__(self) -> None:
        if self.oracles.given and self.target is not None:
            raise ValueError("your own oracles hold the secret, so leave out --target")
        self.chosen = bool(self.oracles.given) or self.target is not None
        """Whether the user said who the teacher is."""
        self.run_seed = seed_for_shots(self.seed)

    @cached_property
    def label(self) -> int | None:
        """The secret, unless the user's oracles hold it."""
        concepts = self.subject.concepts
        if self.target is not None:
            return target_of(concepts, self.target)
        if self.oracles.given:
            return None
        return random.Random(derived(self.run_seed, "target")).randrange(concepts.size)

    @cached_property
    def plan(self) -> Plan:
        task, bit_form = self.subject.task, True
        if self.oracles.given:
            bit_form = self.teacher.for_class(task.concepts).has_bit("membership")
        return self.learner.plan(task, self.seed, bit_form=bit_form)

    @cached_property
    def teacher(self) -> "teachers.Teacher":
        if self.label is None:
            return self.oracles.teacher()
        return self.subject.concepts.teacher(self.label)

    @property
    def priced_teacher(self) -> "teachers.Teacher | None":
        """For figures that need no secret: None stands for a typical one."""
        return self.teacher if self.chosen else None

    def plan_on(self, backend: Any, best: bool) -> Plan:
        """The plan that was asked for or, with ``best``, the one that suits the backend."""
        if not best:
            return self.plan
        if self.learner != Learner():
            raise ValueError(
                "--best-plan and --best-iterations choose the plan; leave out --method, "
                "--iterations, --success and --queries"
            )
        if not backend.noisy:
            raise ValueError("--best-plan needs a noisy --backend, such as fake_kingston")
        from ..running.predicting import plan_for

        own = self.teacher if self.oracles.given else None
        return plan_for(self.subject.task, backend, teacher=own, seed=self.seed)

    def target_rows(self) -> list[tuple[str, str]]:
        """The secret, for people to check the answer against."""
        if self.label is None:
            return []
        task, drawn = self.subject.task, "" if self.chosen else " (random)"
        rows = [("target", task.concepts.name(self.label) + drawn)]
        if not task.names_concept:
            rows.append(("its answer", task.name(task.answer(self.label))))
        return rows


@dataclass
class Building:
    """How the circuit is built, as keyword arguments of ``learn``, ``submit`` and ``predict``."""

    barriers: o.Barriers = False
    max_work_qubits: o.MaxWorkQubits = None
    tolerance: o.Tolerance = TOLERANCE
    honest_queries: Annotated[
        bool, typer.Option(help="On a device, keep all that depends on the secret in the oracle.")
    ] = True


@dataclass
class Ibm:
    """How a job is sent."""

    instance: o.Instance = None
    record: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="IBM: the job's record. By default in qlearn-jobs/."),
    ] = None
    insist: Annotated[
        bool, typer.Option("--insist", help="IBM: submit even if only noise is expected.")
    ] = False
    decoupling: Annotated[bool, typer.Option(help="IBM: dynamical decoupling of idle qubits.")] = (
        True
    )
    twirling: Annotated[
        bool, typer.Option("--twirling", help="IBM: twirl gates and measurements.")
    ] = False
    fractional: Annotated[
        bool | None,
        typer.Option(
            "--fractional/--no-fractional",
            help="IBM: fractional gates. By default wherever the device has them, unless twirled.",
        ),
    ] = None

    def runner(self, backend: str, timeout: float | None = None) -> Any:
        """The runner for a backend's name, with these options."""
        from ..running.ibm.options import IbmOptions
        from ..running.runners.registry import runner_for

        return runner_for(backend, IbmOptions(timeout=timeout, announce=notice, **asdict(self)))
