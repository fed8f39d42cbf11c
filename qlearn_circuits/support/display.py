"""One summary for each kind of result, shown alike in a terminal, a notebook and JSON."""

import decimal
import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .checks import brief

_ENTRIES = 6
"""As many entries of a mapping as fit on a line."""
_LATEX = {
    **{char: "\\" + char for char in "#$%&_{}"},
    **{char: "{" + char + "}" for char in "[]*"},  # after \\, these would be read as its options
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    "–": r"\textendash{}",
    "−": "$-$",
    "×": r"$\times$",
    "²": "$^2$",
}
"""TeX's special characters, and those of our own messages that plain LaTeX may lack."""


def shown(value: Any) -> str:
    """A value in a few characters."""
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return brief(value)
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, tuple):
        return " to ".join(map(shown, value))
    if isinstance(value, Mapping):
        entries = [f"{key}: {shown(value[key])}" for key in list(value)[:_ENTRIES]]
        if len(value) > _ENTRIES:
            entries.append(f"… ({len(value):,} in all)")
        return ", ".join(entries)
    return str(value)


def rounded_up(bound: float) -> str:
    """An upper bound in six digits that are still one. A float's last digits are noise."""
    digits = decimal.Context(6, decimal.ROUND_CEILING).create_decimal(f"{bound:.11g}")
    return f"{digits.normalize():g}"


@dataclass(frozen=True)
class Table:
    """Cells of text under headings, or facts by name if there are no headings, and notes."""

    cells: Sequence[Sequence[str]]
    headings: Sequence[str] = ()
    notes: Sequence[str] = ()
    title: str = "Table"
    """For Markdown and LaTeX, which are read away from the command that made them."""

    def text(self) -> str:
        """Aligned columns. The last is never cut, so that long values can be copied whole."""
        rows = [self.headings, *self.cells] if self.headings else self.cells
        rows = [[printable(cell) for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([*lines, *map(printable, self.notes)])

    def html(self) -> str:
        """For a notebook."""

        def tagged(tag: str, texts: Sequence[str]) -> str:
            return "".join(
                f'<{tag} style="text-align: left">{html.escape(text)}</{tag}>' for text in texts
            )

        if self.headings:
            rows = [tagged("th", self.headings), *(tagged("td", row) for row in self.cells)]
        else:
            rows = [tagged("th", row[:1]) + tagged("td", row[1:]) for row in self.cells]
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table>{body}</table>{tagged('p', self.notes)}"

    def markdown(self) -> str:
        """A pipe table, whose columns after the first are set to the right."""

        def escaped(text: str) -> str:
            return re.sub(r"[\\`*_\[\]<>|$&~#@^]", r"\\\g<0>", printable(text))

        rows = [list(map(escaped, row)) for row in (self.headings, *self.cells)]
        rows.insert(1, ["---", *["---:"] * (len(self.headings) - 1)])
        lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        title, *notes = map(escaped, self._sentences())
        return "\n\n".join([title, lines, *notes]) + "\n"

    def latex(self) -> str:
        """A ``table`` environment that needs no package. The notes join its caption."""

        def escaped(text: str) -> str:
            return re.sub("-(?=-)", "-{}", printable(text).translate(str.maketrans(_LATEX)))

        def stacked(heading: str) -> str:  # a word on each line, so that the table fits a page
            words = escaped(heading).replace(" ", r"\\")
            return rf"\shortstack[r]{{\strut {words}}}" if " " in heading else words

        cells = [map(stacked, self.headings), *(map(escaped, row) for row in self.cells)]
        rows = [" & ".join(row) + r" \\" for row in cells]
        caption = " ".join(map(escaped, self._sentences()))
        lines = [
            r"\begin{table}",
            r"\centering\small\setlength{\tabcolsep}{3pt}",
            rf"\begin{{tabular}}{{l{'r' * (len(self.headings) - 1)}}}",
            *(r"\hline", rows[0], r"\hline", *rows[1:], r"\hline"),
            r"\end{tabular}",
            rf"\caption{{{caption}}}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def _sentences(self) -> list[str]:
        return [f"{text[:1].upper()}{text[1:]}." for text in (self.title, *self.notes)]


def printable(text: str) -> str:
    """Names come from users' files, so they may not move the cursor or start a line."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


class Summarised:
    """An object whose :meth:`summary` is also how it prints."""

    def summary(self) -> dict[str, Any]:
        """Its facts, by attribute name, as plain values."""
        raise NotImplementedError

    def rows(self) -> list[tuple[str, str]]:
        """Its facts, for people."""
        facts = self.summary().items()
        return [(key.replace("_", " "), shown(value)) for key, value in facts if value is not None]

    def table(self) -> Table:
        """How it prints."""
        return Table(self.rows())

    def __repr__(self) -> str:
        return self.table().text()

    def _repr_html_(self) -> str:
        return self.table().html()
