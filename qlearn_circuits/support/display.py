"""One summary for each kind of result, shown alike in a terminal, a notebook and JSON."""

import html
from collections.abc import Mapping
from typing import Any

from .checks import brief

_ENTRIES = 6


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
        return ", ".join(entries) + f", … ({len(value):,} in all)" * (len(value) > _ENTRIES)
    return str(value)


class Summarised:
    """An object whose :meth:`summary` is also how it prints."""

    def summary(self) -> dict[str, Any]:
        """Its facts, by attribute name, as plain values."""
        raise NotImplementedError

    def rows(self) -> list[tuple[str, str]]:
        """Its facts, for people."""
        facts = self.summary().items()
        return [(key.replace("_", " "), shown(value)) for key, value in facts if value is not None]

    def __repr__(self) -> str:
        rows = self.rows()
        width = max(len(key) for key, _ in rows)
        return "\n".join(f"{key:<{width}}  {value}" for key, value in rows)

    def _repr_html_(self) -> str:
        cell = '<{0} style="text-align: left">{1}</{0}>'
        rows = (
            cell.format("th", html.escape(key)) + cell.format("td", html.escape(value))
            for key, value in self.rows()
        )
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
