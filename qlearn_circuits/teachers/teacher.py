"""The teacher: four oracle gates, and nothing else that a learner could read."""

from __future__ import annotations

from functools import cached_property
from typing import Protocol

from qiskit.circuit import Gate

from ..gates.base import DiagonalRule
from ..gates.oracle import KINDS, OracleGate
from ..gates.point import PointPhaseGate
from ..support.checks import flag, integer
from .oracles import Oracles
from .sources import Oracle, Source

_FORMS = (*KINDS, *(f"{kind}_bit" for kind in KINDS))
_NAMED_PLACES = {"first": 0, "last": -1}


class _Sizes(Protocol):
    """What a teacher needs to know of a class."""

    size: int
    points: int

    @property
    def qubits(self) -> int: ...

    @property
    def symmetric(self) -> bool: ...


class Teacher:
    """Membership and equivalence oracles for one secret concept.

    ``concepts.teacher(target)`` gives a built-in one. Your own oracle may be a circuit or gate, a
    Python function of the point, or a Boolean expression in the point's bits x0, x1, …. A circuit
    has the query register first, and any work qubits last; those must start and end in |0⟩.
    One form of an oracle is enough.

    Args:
        membership: The phase form, |x⟩ → (−1)^f(x)|x⟩, of "does the secret accept x?".
        equivalence: The phase form of "is x the secret's label?".
        membership_bit: The bit form, |x, b⟩ → |x, b ⊕ f(x)⟩.
        equivalence_bit: The bit form of the equivalence oracle.
        exact_phase: Vouches for the global phase of your phase circuits. Without that they have
            no bit form and answer no classical query, as the phase could negate every answer.
        response: Where b is in your bit forms: a qubit's number, "first" or "last". By default
            it comes straight after the query register.
        qubits: The width of the query register, for use without a class.

    Example:
        >>> teacher = ql.Teacher(membership="x0 & ~x1 & x2")
        >>> ql.learn(ql.plan(ql.Grover(8), "impatient"), teacher, seed=1).guess
        5
        >>> ql.Teacher(membership=lambda x: x % 3 == 0, qubits=4).ask_membership(9)
        True
    """

    built_in = False
    """Whether a class made its gates."""

    def __init__(
        self,
        membership: Oracle | None = None,
        equivalence: Oracle | None = None,
        *,
        membership_bit: Oracle | None = None,
        equivalence_bit: Oracle | None = None,
        exact_phase: bool = False,
        response: int | str | None = None,
        qubits: int | None = None,
    ) -> None:
        offered = (membership, equivalence, membership_bit, equivalence_bit)
        exact, place = flag("exact_phase", exact_phase), _response_place(response)
        sources = [
            Source.of(form, oracle, exact, place)
            for form, oracle in zip(_FORMS, offered, strict=True)
            if oracle is not None
        ]
        if not sources:
            raise ValueError(f"a teacher needs an oracle; give at least one of {', '.join(_FORMS)}")
        if len({source.form for source in sources}) < len(sources):
            raise ValueError("a function or an expression gives both forms of its oracle; give one")
        if place is not None and all(source.response is None for source in sources):
            raise ValueError("response is for a circuit in bit form, and this teacher has none")
        self._sources = sources
        self._qubits = None if qubits is None else integer("qubits", qubits, 1)
        self._fitted: dict[tuple[int, ...], Oracles] = {}

    @classmethod
    def of_rules(cls, membership: DiagonalRule | None, target: int, qubits: int = 0) -> Teacher:
        """A built-in teacher: the concept's own gate, and a sign on its label."""
        point = PointPhaseGate(membership.data_qubits if membership else qubits, target)
        teacher = cls(
            membership and OracleGate.of_rule("membership", membership),
            OracleGate.of_rule("equivalence", point),
        )
        teacher.built_in = True
        return teacher

    def __repr__(self) -> str:
        return f"Teacher({', '.join(f'{source.form}=…' for source in self._sources)})"

    @property
    def membership(self) -> Gate:
        """|x⟩ → (−1)^c(x)|x⟩."""
        return self._own.gate("membership")

    @property
    def equivalence(self) -> Gate:
        """|c⟩ → −|c⟩ for the target's label alone."""
        return self._own.gate("equivalence")

    @property
    def membership_bit(self) -> Gate:
        """|x, b⟩ → |x, b ⊕ c(x)⟩."""
        return self._own.gate("membership", bit=True)

    @property
    def equivalence_bit(self) -> Gate:
        """|c, b⟩ → |c, b ⊕ [c is the target]⟩."""
        return self._own.gate("equivalence", bit=True)

    def ask_membership(self, point: int) -> bool:
        """One classical membership query."""
        return self._own.ask(point)

    def ask_equivalence(self, label: int) -> bool:
        """Whether ``label`` is the target."""
        return self._own.confirm(label)[0]

    def for_class(self, concepts: _Sizes) -> Oracles:
        """The oracles on a class's query register. Any further qubits are work qubits."""
        # Without a symmetry, a transform may use the register's spare states too.
        words = concepts.size if concepts.symmetric else 2**concepts.qubits
        return self._fit(concepts.qubits, concepts.points, concepts.size, words)

    def for_register(self, qubits: int) -> Oracles:
        """The same for a register of this width, all of whose states matter."""
        return self._fit(qubits, 2**qubits, 2**qubits, 2**qubits)

    def _fit(self, *sizes: int) -> Oracles:
        if sizes not in self._fitted:
            self._fitted[sizes] = Oracles(self._sources, *sizes)
        return self._fitted[sizes]

    @cached_property
    def _own(self) -> Oracles:
        """Until a class says otherwise, only a circuit's ancilla registers are work qubits."""
        widths = [source.register for source in self._sources if source.register]
        if not (self._qubits or widths):
            raise ValueError("without a class, a function's register has no width; pass qubits=")
        return self.for_register(self._qubits or min(widths))


def _response_place(response: int | str | None) -> int | None:
    if not isinstance(response, str):
        return None if response is None else integer("response", response, -1)
    if response.isdecimal():
        return int(response)
    if response.lower() not in _NAMED_PLACES:
        raise ValueError(f"response must be a qubit's number, first or last, not {response!r:.40}")
    return _NAMED_PLACES[response.lower()]
