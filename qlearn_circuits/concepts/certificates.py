"""Save a ceiling's proof, and recheck one from the class's rule. No solver is imported here."""

import inspect
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..files import certificate_file as stored
from ..files.outputs import check_output
from ..support.arrays import Reals
from ..support.checks import LimitError
from ..support.display import Summarised, rounded_up, shown
from ..theory.ceilings.proofs import MAX_QUERIES, FourierProof, TableProof, check_table_size
from ..theory.symmetry import WeightSymmetry
from .base import ConceptClass
from .ceilings_by_formula import names_any_concept, quantum_by_formula
from .families.distance import DistanceRule
from .families.hidden_shift import HiddenShift
from .families.truth_table import TruthTable
from .registry import FAMILIES
from .tasks import Task, as_task

_FORMULA_ROUNDING = 1e-13
"""Another machine's sine may differ in its last digits. The formulas allow ten times this."""
_SAME_PRIOR = 1e-12
"""Scaling a prior to sum to 1 moves its last digits."""


@dataclass(frozen=True, repr=False)
class Verified(Summarised):
    """What a certificate proves: with ``queries``, no learner's success is above ``quantum``."""

    task: Task
    queries: int
    quantum: float

    def summary(self) -> dict[str, Any]:
        facts = {"queries": self.queries, "quantum": self.quantum}
        return {"valid": True, "concepts": repr(self.task), **facts}

    def rows(self) -> list[tuple[str, str]]:
        return [
            ("certificate", "valid"),
            ("concepts", repr(self.task)),
            ("membership queries", shown(self.queries)),
            ("success", self.task.measure),
            ("quantum ceiling", f"{rounded_up(self.quantum)} (proved)"),
        ]


def verify(path: str | os.PathLike[str], concepts: ConceptClass | Task | None = None) -> Verified:
    """Recheck a ceiling's certificate, and return what it proves. Raise ValueError if it fails.

    Args:
        path: A file from ``ceiling(...).save``.
        concepts: The class or task that the certificate must be about. By default its own.

    Example:
        >>> ql.ceiling(ql.Majority(8), queries=2).save("proof.json")
        >>> round(ql.verify("proof.json").quantum, 4)
        0.9732
    """
    file, expected = Path(path), None if concepts is None else as_task(concepts)
    certificate = stored.read_certificate(file)
    try:
        task = Task(_rebuilt(certificate.concepts), certificate.answers, certificate.prior)
        proved = _proved(as_task(task), certificate)
    except (ValueError, TypeError, RecursionError) as error:
        raise stored.rejected(file, str(error)) from None
    if not proved <= certificate.quantum:
        cause = f"it claims {certificate.quantum!r}, and its proof gives only {proved!r}"
        raise stored.rejected(file, cause)
    if certificate.checksum != certificate.digest():
        raise stored.rejected(file, "it was edited after it was saved, as its checksum shows")
    if expected is not None and (other := _difference(task, expected)):
        raise ValueError(
            f"the certificate {file} is valid for {task!r}, but {expected!r} has {other}; "
            "save one for that with `qlearn ceiling`"
        )
    return Verified(expected or task, certificate.queries, certificate.quantum)


def _proved(task: Task, certificate: stored.Certificate) -> float:
    """The bound that the certificate's proof gives for this task."""
    concepts, proof = task.concepts, certificate.proof
    if isinstance(proof, stored.FormulaProof):
        value = quantum_by_formula(task, certificate.queries)
        return value * (1 - _FORMULA_ROUNDING) if value < 1 else 1.0
    if isinstance(proof, stored.SavedFourierProof):
        symmetry = concepts.geometry.symmetry if names_any_concept(task) else None
        if symmetry is None:
            raise ValueError("its proof needs a shift symmetry, and its task has none")
        return FourierProof(_levels(proof.diagonals, certificate.queries)).check(symmetry)

    check_table_size(concepts.size, concepts.points)
    entries, upper = _levels(proof.entries, certificate.queries), np.triu_indices(concepts.size)
    if len(proof.pattern) != len(upper[0]) or max(proof.pattern) >= entries.shape[1]:
        raise ValueError(f"its proof's matrices do not fit a class of {concepts.size} concepts")
    pattern = np.zeros((concepts.size, concepts.size), dtype=np.int64)
    pattern[upper] = pattern.T[upper] = proof.pattern
    # The worst target's success is at most the average under any prior.
    prior = (
        task.prior if task.prior is not None else Task(concepts, prior=proof.hardest_prior).prior
    )
    if prior is None:
        raise ValueError("its proof has no prior")
    return TableProof(pattern, entries, prior).check(concepts.table(), task.codes)


def _levels(lists: list[list[float]], queries: int) -> Reals:
    if not len(lists) == queries <= MAX_QUERIES:
        raise ValueError(
            f"it claims a bound for {queries} queries, and proves one for {len(lists)}"
        )
    if len(set(map(len, lists))) > 1:
        raise ValueError("its proof's matrices differ in size")
    return np.array(lists)


def _difference(task: Task, other: Task) -> str | None:
    """What tells two tasks apart, if anything."""
    first, second = task.concepts, other.concepts
    if _described(first) != _described(second):
        try:
            same = np.array_equal(first.table(), second.table())
        except LimitError:
            same = False
        if not same:
            return "another rule"
    if (task.answers is None) != (other.answers is None) or (
        task.answers is not None and not np.array_equal(task.codes, other.codes)
    ):
        return "other answers"
    if task.prior is None or other.prior is None:
        return None if task.prior is other.prior else "another prior"
    return None if np.allclose(task.prior, other.prior, _SAME_PRIOR, 0) else "another prior"


def check_path(path: str | os.PathLike[str], force: bool) -> None:
    """Refuse, before any long work, a file that a certificate should not replace."""
    check_output(Path(path), stored.START, force=force)


def save(
    path: str | os.PathLike[str],
    task: Task,
    queries: int,
    bound: float,
    proof: TableProof | FourierProof | None,
) -> None:
    """Write the certificate of a bound. One without a proof comes from a formula."""
    described = _described(task.concepts)
    saved: Any = stored.FormulaProof()
    if isinstance(proof, FourierProof):
        saved = stored.SavedFourierProof(diagonals=proof.diagonals.tolist())
    elif isinstance(proof, TableProof):
        saved = stored.SavedTableProof(
            pattern=proof.pattern[np.triu_indices(task.concepts.size)].tolist(),
            entries=proof.entries.tolist(),
            hardest_prior=proof.prior.tolist() if task.prior is None else None,
        )
    elif type(task.concepts) not in FAMILIES.values():  # only its rule is stored, not its formulas
        bound = quantum_by_formula(Task(_rebuilt(described), task.answers, task.prior), queries)
    certificate = stored.Certificate(
        concepts=described,
        answers=None if task.answers is None else task.answers.tolist(),
        prior=None if task.prior is None else task.prior.tolist(),
        queries=queries,
        quantum=bound,
        proof=saved,
    )
    stored.write_certificate(Path(path), certificate)


def _described(concepts: ConceptClass) -> stored.SavedClass:
    """A class's family and arguments. A user's own class is stored as its rule."""
    kind, families = type(concepts), {kind: name for name, kind in FAMILIES.items()}
    if kind in families and kind is not TruthTable:
        names = inspect.signature(kind).parameters
        options = {name: getattr(concepts, name) for name in names if hasattr(concepts, name)}
    elif kind is TruthTable or (symmetry := concepts.geometry.symmetry) is None:
        kind, options = TruthTable, {"rows": concepts.table()}
    elif isinstance(symmetry, WeightSymmetry):
        kind, options = DistanceRule, {"values": symmetry.signs < 0}
    else:
        kind, options = HiddenShift, {"values": symmetry.signs.reshape(symmetry.shape) < 0}
    written = {name: _as_digits(value) for name, value in options.items()}
    return stored.SavedClass(family=families[kind], options=written)


def _rebuilt(saved: stored.SavedClass) -> ConceptClass:
    if saved.family not in FAMILIES:
        raise ValueError(f"there is no family {saved.family!r:.40}")
    return FAMILIES[saved.family](**{name: _from_digits(v) for name, v in saved.options.items()})


def _as_digits(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    if value.ndim > 1:
        return [_as_digits(part) for part in value]
    return (value.astype(np.uint8) + ord("0")).tobytes().decode()


def _from_digits(value: Any) -> Any:
    if isinstance(value, list):
        return [_from_digits(part) for part in value]
    return np.frombuffer(value.encode(), np.uint8) - ord("0") if isinstance(value, str) else value
