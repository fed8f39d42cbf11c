"""Check that a black-box teacher is what it should be, and say what is likely wrong if not."""

from collections.abc import Iterator

import numpy as np
from qiskit_aer import AerSimulator

from ..gates.adoption import lowering_for
from ..gates.oracle import OracleGate
from ..support.arrays import Bools, Numbers
from ..support.checks import within_limit
from ..synthesis.cost_models import Statevector
from ..synthesis.sketch import Sketch
from ..teachers.teacher import Teacher
from .base import ConceptClass

MAX_CHECKED_QUBITS = 24
_CLOSE = 1e-7


def check_teacher(concepts: ConceptClass, teacher: Teacher) -> int:
    """Return the label that all of the teacher's oracles agree on, or raise ``ValueError``.

    This reads the oracles whole, by simulation. It is a tool for debugging them, not a learner.

    Args:
        concepts: The class that the oracles should belong to.
        teacher: The teacher.

    Example:
        >>> ql.check_teacher(ql.Grover(8), ql.Grover(8).teacher(5))
        5
    """
    labels = {}
    for oracle in teacher.for_register(concepts.qubits).given():
        within_limit(
            f"qubits of the {oracle.name} oracle to check",
            oracle.num_qubits,
            MAX_CHECKED_QUBITS,
            "check a smaller instance of the same circuit",
        )
        membership = oracle.kind == "membership"
        table = concepts.table()
        rows = table if membership else np.eye(concepts.size, dtype=bool)
        labels[oracle.name] = _label(oracle, rows, concepts)
    if len(set(labels.values())) > 1:
        said = ", ".join(f"{form} is for {concepts.name(label)}" for form, label in labels.items())
        mirrored = {_reversal(concepts.qubits)[label] for label in labels.values()}
        hint = "; one has its bit order reversed" * (mirrored == set(labels.values()))
        raise ValueError(f"the teacher's oracles disagree: {said}{hint}")
    return next(iter(labels.values()))


def _label(oracle: OracleGate, rows: Bools, concepts: ConceptClass) -> int:
    """The row that the oracle computes."""
    signs = _signs(oracle, rows.shape[1])
    if np.abs(signs.imag).max() > _CLOSE:
        if np.abs((signs / signs[0]).imag).max() > _CLOSE:
            raise ValueError(f"the {oracle.name} oracle gives phases other than +1 and −1")
        raise ValueError(
            f"the {oracle.name} oracle has a global phase of {np.angle(signs[0]) % np.pi:.4g} "
            "(modulo π), which matters once it is controlled; OpenQASM files often lose "
            "theirs: set the circuit's global_phase, or give the bit form"
        )
    accepted = signs.real < 0
    for reading, cause in _readings(accepted, oracle):
        matches = np.flatnonzero((rows == reading).all(axis=1))
        if len(matches) and cause:
            raise ValueError(
                f"the {oracle.name} oracle is not one of {concepts!r}, but it would be "
                f"concept {concepts.name(int(matches[0]))}'s if {cause}"
            )
        if len(matches):
            return int(matches[0])
    errors = rows != accepted
    nearest = int(errors.sum(axis=1).argmin())
    wrong = np.flatnonzero(errors[nearest])
    raise ValueError(
        f"the {oracle.name} oracle is not one of {concepts!r}: the nearest, concept "
        f"{concepts.name(nearest)}'s, differs at {len(wrong)} of {len(accepted)} points, "
        f"first at {wrong[0]}"
    )


def _readings(accepted: Bools, oracle: OracleGate) -> Iterator[tuple[Bools, str]]:
    """The oracle's answers, and what they would be without each common mistake."""
    negated = "its answers were not negated (or its global phase off by π)"
    backwards = "its bit order were not reversed (qubit 0 is the least significant bit)"
    yield accepted, ""
    yield ~accepted, negated
    if len(accepted) == 2**oracle.register:
        yield accepted[_reversal(oracle.register)], backwards
        yield ~accepted[_reversal(oracle.register)], f"{backwards}, and {negated}"
    else:
        whole = _signs(oracle, 2**oracle.register).real < 0
        yield whole[_reversal(oracle.register)][: len(accepted)], backwards


def _reversal(bits: int) -> Numbers:
    return np.arange(2**bits).reshape((2,) * bits).T.ravel()


def _signs(oracle: OracleGate, points: int) -> Numbers:
    """The factor on each point, read off one run on a state with all amplitudes different."""
    register = 2**oracle.register
    weights = np.random.default_rng(0).permutation(np.linspace(1, 2, 2 * points)).reshape(2, -1)
    before = np.zeros((2 ** (oracle.num_qubits - oracle.data_qubits), 1 + oracle.bit, register))
    before[0, :, :points] = weights[: 1 + oracle.bit]
    before /= np.linalg.norm(before)

    call = lowering_for(Statevector()).lower(oracle, oracle.num_qubits - oracle.data_qubits)
    circuit = Sketch(oracle.num_qubits).to_circuit()
    circuit.set_statevector(before.ravel())
    circuit.compose(Sketch(oracle.num_qubits, -call.phase).extend(call).to_circuit(), inplace=True)
    circuit.save_statevector()
    result = AerSimulator(method="statevector").run(circuit, shots=1).result()
    after = np.asarray(result.get_statevector()).reshape(before.shape) * np.exp(1j * call.phase)

    if np.linalg.norm(after[1:]) > _CLOSE:
        hint = "" if oracle.bit else f", or pass it as {oracle.kind}_bit if it writes its answer"
        raise ValueError(
            f"the {oracle.name} oracle leaves its work qubits (from qubit {oracle.data_qubits} "
            f"on) dirty; uncompute them{hint}"
        )
    start, end = before[0, :, :points], after[0, :, :points]
    if oracle.bit:
        kept = np.abs(end / start - 1).max(axis=0) < _CLOSE
        flipped = np.abs(end / start[::-1] - 1).max(axis=0) < _CLOSE
        if np.all(kept | flipped):
            return np.where(flipped, -1.0 + 0j, 1.0)
        raise ValueError(
            f"the {oracle.name} oracle is not |x, b⟩ → |x, b ⊕ f(x)⟩ at point "
            f"{np.argmin(kept | flipped)}; b must be qubit {oracle.register}, straight after "
            "the register, and no phase may be left behind"
        )
    if np.abs(np.abs(end / start) - 1).max() > _CLOSE:
        raise ValueError(
            f"the {oracle.name} oracle changes the query register, where it should only change "
            "signs; undo any X or H gates, and keep the register on the first qubits"
        )
    return (end / start)[0]
