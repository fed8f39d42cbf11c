"""The concept families, by the names that commands and sweeps know them by."""

import inspect
from typing import Any, cast

from .base import ConceptClass
from .families.battleship import Battleship
from .families.bernstein_vazirani import BernsteinVazirani
from .families.bit_strings import BitStrings
from .families.distance import DistanceRule
from .families.grover import Grover
from .families.hamming_ball import HammingBall
from .families.hidden_shift import HiddenShift
from .families.majority import Majority
from .families.paley import Paley
from .families.truth_table import TruthTable

FAMILIES: dict[str, type[ConceptClass]] = {
    "bernstein-vazirani": BernsteinVazirani,
    "grover": Grover,
    "battleship": Battleship,
    "majority": Majority,
    "hamming-ball": HammingBall,
    "distance-rule": DistanceRule,
    "hidden-shift": HiddenShift,
    "paley": Paley,
    "bit-strings": BitStrings,
    "table": TruthTable,
}


def builder(family: str) -> Any:
    """What builds a family from options: its own ``from_options``, or else its constructor.

    The signature names the options, and the docstring's first line describes the family.
    """
    if family not in FAMILIES:
        raise ValueError(f"there is no family {family!r}; choose from {', '.join(FAMILIES)}")
    kind = FAMILIES[family]
    return cast(Any, kind).from_options if "from_options" in vars(kind) else kind


def options_of(family: str) -> list[inspect.Parameter]:
    """A family's options, with their types."""
    return list(inspect.signature(builder(family), eval_str=True).parameters.values())
