"""The class, plan and teacher that a command's options describe."""

from __future__ import annotations

import random
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from ..learners.base import Plan
from ..learners.registry import plan
from ..support.seeds import derived, settled
from .arguments import concepts_of, target_of

if TYPE_CHECKING:
    from ..teachers.teacher import Teacher

_ORACLES = ("membership", "equivalence", "membership_bit", "equivalence_bit")


class Problem:
    """Reads whichever of the shared options the running command has."""

    def __init__(self, context: typer.Context) -> None:
        self._options = options = context.params
        self.concepts = concepts_of(options["family"], context.args)
        self.seed = settled(options.get("seed"))
        self._files = {form: Path(options[form]) for form in _ORACLES if options.get(form)}
        named = options.get("target")
        if self._files and named is not None:
            raise ValueError("your own oracles hold the secret, so leave out --target")
        self.chosen = bool(self._files) or named is not None
        """Whether the user said who the teacher is."""
        self.target: int | None = None
        if named is not None:
            self.target = target_of(self.concepts, named)
        elif not self._files:
            self.target = random.Random(derived(self.seed, "target")).randrange(self.concepts.size)

    @cached_property
    def plan(self) -> Plan:
        names = ("iterations", "success", "queries", "seed")
        options = {name: self._options.get(name) for name in names}
        return plan(self.concepts, self._options["method"], **options)

    @cached_property
    def teacher(self) -> Teacher:
        from ..files.oracle_file import read_oracle
        from ..teachers.teacher import Teacher

        if self.target is not None:
            return self.concepts.teacher(self.target)
        return Teacher(**{form: read_oracle(path) for form, path in self._files.items()})

    def target_rows(self) -> list[tuple[str, str]]:
        """The secret, for people to check the answer against."""
        if self.target is None:
            return []
        return [("target", self.concepts.name(self.target) + " (random)" * (not self.chosen))]
