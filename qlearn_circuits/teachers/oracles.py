"""A teacher's oracles on one query register: the gates, classical queries and confirmation."""

import contextlib
import math
from collections.abc import Sequence

from ..gates.oracle import OracleGate
from ..support.checks import integer
from .black_box import BlackBox, NotAnOracle
from .sources import Source

_SINGLE_READS = 32
"""After this many classical queries, it pays to run the gates on all points at once."""


class MissingOracle(ValueError):
    """The teacher was not given an oracle that is needed."""


class Oracles:
    """The oracles of a class with so many ``points`` and ``labels``.

    A learner may bring any of the first ``words`` states to the equivalence oracle.
    """

    def __init__(
        self, sources: Sequence[Source], register: int, points: int, labels: int, words: int
    ) -> None:
        self.register, self.sources = register, sources
        self.domain = {"membership": points, "equivalence": words}
        """For each kind of oracle, the number of basis states at which it matters."""
        self._gates = {
            source.form: source.gate(register, points if source.kind == "membership" else labels)
            for source in sources
        }
        self._given = dict(self._gates)
        self._boxes: dict[str, BlackBox] = {}
        self._asked = 0

    def has(self, kind: str) -> bool:
        """Whether the teacher has this kind of oracle, in either form."""
        return kind in self._given or f"{kind}_bit" in self._given

    def has_bit(self, kind: str) -> bool:
        """Whether its bit form was given, or follows from a phase form that is exact."""
        return f"{kind}_bit" in self._given or (kind in self._given and self._given[kind].exact)

    def given(self) -> list[OracleGate]:
        """The oracles in the forms that the teacher was given."""
        return list(self._given.values())

    def gate(self, kind: str, *, bit: bool = False) -> OracleGate:
        """The membership or equivalence oracle, in phase or bit form."""
        form, other = (f"{kind}_bit", kind) if bit else (kind, f"{kind}_bit")
        self._require(kind, bit)
        if form not in self._gates:
            self._gates[form] = self._gates[other].other_form()
        return self._gates[form]

    def black_box(self, gate: OracleGate) -> BlackBox:
        """What runs one of the given gates on basis states."""
        if gate.name not in self._boxes:
            self._boxes[gate.name] = BlackBox(gate, self.domain[gate.kind])
        return self._boxes[gate.name]

    def ask(self, point: int) -> bool:
        """One classical membership query, which puts |point⟩ through the gate."""
        self._require("membership", bit=True)
        self._asked += 1
        if self._asked == _SINGLE_READS and not (gate := self._answering("membership")).rule:
            self.black_box(gate).read_all()
        sign = self._factor("membership", point)
        if abs(sign.imag) > abs(sign.real):
            raise ValueError(
                f"the membership oracle gives no definite answer at point {point}; it is no "
                "classical function, or its global phase is off: see check_teacher"
            )
        return sign.real < 0

    @property
    def can_confirm(self) -> bool:
        """Up to a global phase, the two equivalence oracles on one qubit are the same gate."""
        return self.has_bit("equivalence") or (self.has("equivalence") and self.register > 1)

    @property
    def confirmation_calls(self) -> int:
        """The equivalence queries that it takes to hear a yes."""
        return 1 if self.has_bit("equivalence") else 2

    def confirm(self, label: int) -> tuple[bool, int]:
        """Whether the equivalence oracle says yes to ``label``, and the calls that took."""
        self._require("equivalence", bit=not self.can_confirm)
        calls = 1
        with contextlib.suppress(NotAnOracle):  # whatever else it does, that is not a yes
            sign = self._factor("equivalence", label)
            if self.has_bit("equivalence"):
                return _is_minus(sign), calls
            # One call on the superposition of two labels shows whether their signs differ,
            # whatever the global phase. Only the target's differs from those of two others.
            first, second, *_ = (other for other in range(3) if other != label)
            if _is_minus(sign / self._factor("equivalence", first)):
                calls += 1
                return _is_minus(sign / self._factor("equivalence", second)), calls
        return False, calls

    def _require(self, kind: str, bit: bool) -> None:
        if not self.has(kind):
            raise MissingOracle(f"this teacher has no {kind} oracle; pass {kind}= or {kind}_bit=")
        if bit and not self.has_bit(kind):
            raise MissingOracle(
                f"the answer would depend on the global phase of the {kind} oracle, which "
                "exporters and transpilers drop. Give its bit form "
                f"({kind}_bit=, --{kind}-bit); or vouch that its sign is − exactly where it says "
                "yes (exact_phase=True, --exact-phase); or use a method that needs phases alone, "
                "such as 'amplified' or 'impatient'"
            )

    def _answering(self, kind: str) -> OracleGate:
        return self._given.get(f"{kind}_bit") or self._given[kind]

    def _factor(self, kind: str, point: int) -> complex:
        point, gate = integer("a query", point, 0, 2**self.register - 1), self._answering(kind)
        if rule := gate.rule:
            return complex(math.cos(rule.angle_at(point)), math.sin(rule.angle_at(point)))
        return complex(self.black_box(gate).read([point])[0])


def _is_minus(factor: complex) -> bool:
    """Rounded angles move a factor far less than this, and any other phase in use far more."""
    return abs(factor + 1) < 0.1
