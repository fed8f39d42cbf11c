"""Amplified Impatient Learning with the equivalence oracle built from membership (Theorem 6.1)."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ... import gates
from ...concepts.base import ConceptClass
from ...concepts.geometry.shifted import Shifted
from ..base import NotApplicable
from ..program import Step, box, query, undo
from .amplified import Amplified

if TYPE_CHECKING:
    from ...teachers.oracles import Oracles


class MembershipOnly(Amplified):
    """Amplified, for a ship and a teacher without an equivalence oracle.

    A label is the target's when its last cell is a hit and the next is a miss. That is two
    queries classically, and three here, because the first answer must be erased.
    """

    method = "membership-only"

    def __init__(self, concepts: ConceptClass, *, iterations: int | None = None) -> None:
        geometry = concepts.geometry
        if not isinstance(geometry, Shifted) or geometry.witness is None:
            raise NotApplicable(
                f"no two membership queries single out a concept of {concepts!r}; for membership "
                f"queries alone use the method {'patient' if concepts.symmetric else 'impatient'!r}"
            )
        super().__init__(concepts, iterations=iterations)
        self._witness, self._group = geometry.witness, geometry.group
        self.membership_queries += (2 * len(self._witness) - 1) * self.iterations
        self.equivalence_queries = 0

    def marking(self, oracles: Oracles) -> list[Step]:
        register = self.concepts.qubits
        (offset, answer), *second = self._witness
        there = self._shift(offset)
        if not second:  # if it is a miss that singles the label out, the sign is just reversed
            return [*there, query(oracles, "membership"), *undo(there)]

        ask = query(oracles, "membership", bit=True)
        further, wanted = second[0]
        onward = self._shift(further - offset)
        # The first answer, turned to |+⟩ or |−⟩, decides whether the second kicks back a sign.
        negate = gates.Sketch(1) if answer else gates.Sketch(1).x(0)
        turn = negate.copy().h(0)
        back = turn.inverse() if wanted else gates.Sketch(1).h(0).p(math.pi, 0).extend(negate)
        enter, leave = (
            box("reflection", "H", sketch, "response_basis").on(register) for sketch in (turn, back)
        )
        return [*there, ask, *onward, enter, ask, leave, *undo(onward), ask, *undo(there)]

    def _shift(self, amount: int) -> list[Step]:
        amount %= self.concepts.size
        sketch = gates.group_shift(self._group, amount)
        return [box("shift", f"+{amount}", sketch, "register_shift")] if amount else []
