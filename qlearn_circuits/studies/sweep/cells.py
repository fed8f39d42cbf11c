"""Values as CSV cells that a spreadsheet neither evaluates nor rounds, and back."""

import re
from typing import Any

_LARGEST_PLAIN = 10**11 - 1
"""A spreadsheet shows wider integers as 1.23457E+11, and saves what it shows."""
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none"}
_TRUTHS = {"true": True, "false": False}
_NOT_TEXT = {*_MISSING, *_TRUTHS, "inf", "infinity", "wahr", "falsch", "vrai", "faux"}
# No spreadsheet takes these for a number or a date, as it does SEPT2 or "May 5".
_PLAIN = re.compile(r"[A-Za-z]([^\d\\]*|[^\\]*[(=_:][^\\]*)|0b[01]+|k[0-9a-f]{20}")
_ESCAPE = re.compile(r"\\(\\|[tnr]|x[0-9a-f]{2}|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4})")
_KINDS = {int: "a whole number", float: "a number", bool: "true or false"}


def to_cell(value: str | float | None) -> str:
    """A value on one line. Text that could be misread, and a wide integer, get a leading '."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return f"'{value}" if abs(value) > _LARGEST_PLAIN else str(value)
    if isinstance(value, float):
        return repr(value)
    plain = _PLAIN.fullmatch(value) and value.isprintable() and not value.endswith(" ")
    if plain and value.lower() not in _NOT_TEXT:
        return value
    escaped = "".join(c if c.isprintable() and c != "\\" else ascii(c)[1:-1] for c in value)
    return "'" + re.sub(r" \Z", r"\\x20", escaped)


def from_cell(cell: str, kind: type, *, decimal_comma: bool = False) -> Any:
    """The value of a cell in a column of this kind; None if it is empty."""
    cell = cell.replace("\xa0", " ").strip()  # a name's own no-break spaces are escaped
    if cell.lower() in _MISSING:
        return None
    text = cell.removeprefix("'")
    if kind is str:
        unescaped = _ESCAPE.sub(lambda found: found[0].encode().decode("unicode_escape"), text)
        return cell if text == cell else unescaped
    if kind is bool and text.lower() in _TRUTHS:
        return _TRUTHS[text.lower()]
    number = text.replace(",", ".") if decimal_comma else text
    # Three zeros are left out, since 1.000 is a thousand in much of the world.
    if kind is int and (whole := re.fullmatch(r"(-?\d{1,4000})(\.00?)?", number)):
        return int(whole[1])
    if kind is float and re.fullmatch(r"-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", number):
        return float(number)
    raise ValueError(f"{cell!r:.40} is not {_KINDS[kind]} in plain form")
