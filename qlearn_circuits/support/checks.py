"""Argument checks whose errors name the argument, the rule and the value."""

import numbers
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from .arrays import Bools


class LimitError(ValueError):
    """The work asked for is past a stated limit.

    Args:
        args: The message, which names the limit and the way out.

    Example:
        >>> try:
        ...     ql.Majority(20).table()
        ... except ql.LimitError:
        ...     print("too large")
        too large
    """


def brief(value: int) -> str:
    """Write an integer of any width in a few characters."""
    if abs(value) < 10**15:
        return f"{value:,}"
    power = f"{'-' if value < 0 else ''}2^{abs(value).bit_length() - 1}"
    return power if abs(value).bit_count() == 1 else f"about {power}"


def abridged(texts: Sequence[str], most: int = 8) -> str:
    """The first few of many names, for a message."""
    return ", ".join(texts) if len(texts) <= most else ", ".join([*texts[:most], "…"])


def integer(name: str, value: object, low: int, high: int | None = None) -> int:
    """Return ``value`` as an ``int`` from ``low`` to ``high``. Bools and floats are refused."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__} {value!r:.40}")
    number = operator.index(value)
    if number < low or (high is not None and number > high):
        rule = f"at least {brief(low)}" if high is None else f"from {brief(low)} to {brief(high)}"
        raise ValueError(f"{name} must be {rule}, not {brief(number)}")
    return number


def fraction(name: str, value: object) -> float:
    """Return ``value`` as a float strictly between 0 and 1."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__} {value!r:.40}")
    if not 0 < float(value) < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, not {value}")
    return float(value)


def flag(name: str, value: object) -> bool:
    """Return ``value`` if it is True or False. A word such as "no" would pass for True."""
    if not isinstance(value, numbers.Integral | np.bool_) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, not {value!r:.40}")
    return bool(value)


def truth_values(name: str, values: Any) -> Bools:
    """A read-only copy of an array of 0s and 1s, or of a string of those digits."""
    if isinstance(values, str):
        digits = [digit for digit in values if digit not in ", "]
        values = [int(digit) if digit in "01" else digit for digit in digits]
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must have the same length in every row") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold only 0 and 1, or False and True")
    if (other := (array != 0) & (array != 1)).any():
        where = np.unravel_index(other.argmax(), array.shape)
        hint = "; for phases ±1, pass `matrix < 0`" if array[where] == -1 else ""
        place = "".join(f"[{index}]" for index in where)
        raise ValueError(
            f"{name} must hold only 0 and 1, but {name}{place} is {array[where]}{hint}"
        )
    truths = array.astype(bool)
    truths.flags.writeable = False
    return truths


def within_limit(what: str, amount: int, limit: int, way_out: str) -> None:
    """Refuse work whose ``amount`` is above ``limit``."""
    if amount > limit:
        raise LimitError(f"{what}: {brief(amount)} is over the limit of {brief(limit)}; {way_out}")
