"""The ways in which people write "accepts" and "rejects" in a table's cells."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

OTHER, FALSE, TRUE, ONE, MINUS_ONE = range(5)
"""The kinds of cell. A 1 accepts among truth values, and rejects among phases."""

ROW_STRING = re.compile(r"[01]{2,}|[-−+]{2,}|[.X]{2,}")
"""A whole row in one cell."""

_WORDS = {"false": FALSE, "no": FALSE, "true": TRUE, "yes": TRUE}
_SIGNS = {"+": ONE, "-": MINUS_ONE, "−": MINUS_ONE}
# Leading zeros are left out, so that the bit strings 00 and 01 are labels.
_NUMBER = re.compile(r"([-−+]?)([01])(?:[.,]0*)?(?:e[-+]?0+)?")
_MARKS = "xy×✓✔*•"


@dataclass(frozen=True)
class Spelling:
    """One way to write a table's values."""

    description: str
    accepting: str = ""
    """The one-character cells that accept. With none, the values are numbers, signs and words."""
    rejecting: tuple[str, ...] = ()
    signs: bool = True
    """Whether a lone + or - is a phase, and not a name."""

    @property
    def blanks(self) -> bool:
        """Whether an empty cell rejects."""
        return "" in self.rejecting

    def kind(self, cell: str) -> int:
        """What a cell says."""
        if not self.accepting:
            return _usual_kind(cell) if self.signs or cell not in _SIGNS else OTHER
        if cell.lower() in self.rejecting:
            return FALSE
        return TRUE if cell.lower() == self.accepting else OTHER

    def has_value(self, cells: Iterable[str]) -> bool:
        """Whether any of these cells is a value."""
        return any(map(self.kind, cells))

    def refusal(self, cell: str) -> str:
        """Why a cell is no value."""
        if cell in ("...", "…"):
            return "the table was printed with part of it left out (...); save all of it to a file"
        return f"a cell must be {self.description}, not {f'{cell[:40]!r}' if cell else 'empty'}"


USUAL = Spelling("0/1, true/false, yes/no or ±1")
_UNSIGNED = Spelling(USUAL.description, signs=False)
_PAIRS = [Spelling("Y or N", "y", ("n",)), Spelling("T or F", "t", ("f",))]
_MARKED = [Spelling(f"{mark.upper()} or empty", mark, ("", ".", "-")) for mark in _MARKS]


def spelling_of(rows: Iterable[list[str]]) -> Spelling:
    """The spelling that reads most cells. Letters can be names too, so each table has just one."""
    counts: Counter[str] = Counter()
    firsts: Counter[str] = Counter()
    for cells in rows:
        counts.update(cells)
        firsts.update(cells[:1])
    del counts[""]
    # Phases may be written 1 and -, but signs do not go with 0, -1 or a word.
    past_first = counts - firsts
    telling = [cell for cell in past_first if USUAL.kind(cell) not in (OTHER, ONE)]
    lead_of_signs = sum(past_first[c] if c in _SIGNS else -past_first[c] for c in telling)
    usual = USUAL if lead_of_signs >= 0 else _UNSIGNED

    def score(spelling: Spelling) -> int:
        return sum(count for cell, count in counts.items() if spelling.kind(cell))

    written = {cell.lower() for cell in counts}
    marked = [spelling for spelling in _MARKED if spelling.accepting in written]
    return max([usual, *marked, *_PAIRS], key=score)


def may_be_value(cell: str) -> bool:
    """Whether a cell is a value, or a row of them, in any spelling."""
    spellings = [USUAL, *_PAIRS, *_MARKED]
    return any(spelling.kind(cell) for spelling in spellings) or bool(ROW_STRING.fullmatch(cell))


@lru_cache(maxsize=256)
def _usual_kind(cell: str) -> int:
    if number := _NUMBER.fullmatch(cell.lower()):
        return FALSE if number[2] == "0" else ONE if number[1] in ("", "+") else MINUS_ONE
    return _SIGNS.get(cell) or _WORDS.get(cell.lower(), OTHER)
