"""From words on the command line to concept classes, numbers and targets."""

import inspect
import re
import types
import typing
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..concepts.base import ConceptClass
from ..concepts.registry import FAMILIES, builder, options_of
from .output import notice

_MAX_EXPONENT = 100_000
"""A larger power of two is past every class's limit, and is cut to this before it takes memory."""
_LONGEST_DECIMAL = 20
"""Nobody means more digits than this, all of them 0 and 1, as a decimal number."""


def whole_number(name: str, text: str) -> int:
    """Read a decimal, 0b…, 0x… or 0d… number, or a power of two such as 2**20."""
    if power := re.fullmatch(r"2(?:\*\*|\^)(\d{1,9})", text):
        return 1 << min(int(power[1]), _MAX_EXPONENT)
    try:
        if text[:2].lower() in ("0b", "0x"):
            return int(text, 0)
        return int(text.removeprefix("0d"))
    except ValueError:
        raise ValueError(
            f"{name} must be a whole number such as 12, 0b1100, 0xc or 2**20, not {text!r:.40}"
        ) from None


def target_of(concepts: ConceptClass, text: str) -> int:
    """Read a concept's name or label. Digits that may be a bit string are never quietly decimal."""
    if concepts.names and (text in concepts.names or not re.match(r"-?\d", text)):
        return concepts.label(text)
    if re.fullmatch(r"[01]{2,}", digits := text.strip().replace("_", "")):
        as_bits = concepts.name(0).startswith("0b") or len(digits) == concepts.qubits
        if (
            as_bits
            or digits[0] == "0"
            or len(digits) > _LONGEST_DECIMAL
            or int(digits) >= concepts.size
        ):
            raise ValueError(
                f"the target {digits} looks like a bit string; write 0b{digits} for that, "
                f"or 0d{digits} for the decimal number"
            )
        notice(f"the target {digits} is read as a decimal number; a bit string is 0b{digits}")
    return concepts.label(whole_number("the target", text))


def family_arguments(family: str, words: Sequence[str]) -> dict[str, Any]:
    """The arguments of a family's builder."""
    texts = family_texts(family, words)
    return {name: family_value(family, name, texts[name]) for name in texts}


def family_texts(family: str, words: Sequence[str]) -> dict[str, list[str]]:
    """The texts given for each of a family's options. They come from its builder's signature."""
    kinds = {option.name: _kind(option) for option in options_of(family)}
    texts: dict[str, list[str]] = {}
    left = iter(words)
    for word in left:
        flag, equals, text = word.removeprefix("--").partition("=")
        name, negated = flag.removeprefix("no-").replace("-", "_"), flag.startswith("no-")
        if not word.startswith("--"):
            name, text = next((n for n in kinds if kinds[n] is Path and n not in texts), ""), word
        elif kinds.get(name) is bool and not equals:
            text = "" if negated else "yes"
        elif negated or kinds.get(name) is bool:
            name = ""
        elif not equals and name in kinds and (text := next(left, "--")).startswith("--"):
            raise ValueError(f"{word} needs a value")
        if name not in kinds:
            raise ValueError(
                f"unexpected {word!r:.60}; the family is '{usage(family)}', and --help has the rest"
            )
        texts.setdefault(name, []).append(text)
    for option in options_of(family):
        if option.default is option.empty and option.name not in texts:
            raise ValueError(f"{_usage(option)} is missing; this family is: {usage(family)}")
    return texts


def option_kind(family: str, name: str) -> Any:
    """The type that a family asks for in one of its options."""
    return next(_kind(option) for option in options_of(family) if option.name == name)


def family_value(family: str, name: str, texts: list[str]) -> Any:
    """One option's value. Unless it is a list, the last that was given counts."""
    kind, text = option_kind(family, name), texts[-1]
    if kind == list[str]:
        return texts
    if kind is int:
        return whole_number(f"--{name}", text)
    try:
        return kind(text) if kind in (float, bool, Path) else text
    except ValueError:
        raise ValueError(f"--{name} must be a number, not {text!r:.40}") from None


def usage(family: str) -> str:
    """A family with its options, as one would type it."""
    options = options_of(family)
    words = (_usage(o) if o.default is o.empty else f"[{_usage(o)}]" for o in options)
    return " ".join([family, *words])


def families_help() -> str:
    """Every family's usage and meaning, for the end of a command's help."""
    lines = ["\b", "Families:"]
    for family in FAMILIES:
        meaning = (inspect.getdoc(builder(family)) or "").partition("\n")[0].replace("``", "")
        lines += [f"  {usage(family)}", f"      {meaning}"]
    return "\n".join(lines)


def _usage(option: inspect.Parameter) -> str:
    flag, kind = option.name.replace("_", "-"), _kind(option)
    if kind is bool:
        return f"--{flag}|--no-{flag}"
    return flag.upper() if kind is Path else f"--{flag} {'N' if kind is int else flag.upper()}"


def _kind(option: inspect.Parameter) -> Any:
    """An option's type, without ``| None``."""
    if isinstance(option.annotation, types.UnionType):
        return typing.get_args(option.annotation)[0]
    return option.annotation
