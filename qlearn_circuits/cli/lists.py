"""Options that take lists and ranges, as sweeps and experiments do."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import typer

from ..concepts.base import ConceptClass
from ..support.checks import within_limit
from .arguments import family_texts, family_value, option_kind, target_of, whole_number
from .problem import Subject
from .tasks import task_of

_LONGEST_RANGE = 100_000


def list_option(meaning: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar="LIST", help=meaning)


@dataclass
class Grid:
    """Classes and learners, each of whose numeric options takes a list."""

    subject: Subject
    method: Annotated[
        list[str] | None,
        list_option("The learners. By default amplified.", "--method", "--methods"),
    ] = None
    iterations: Annotated[list[str] | None, list_option("For the methods that take them.")] = None
    success: Annotated[list[str] | None, list_option("Goals, for methods that take one.")] = None
    queries: Annotated[list[str] | None, list_option("Query budgets, likewise.")] = None

    def classes(self) -> Any:
        """The family, which builds each of its classes with the task that was asked for."""
        from ..studies.sweep.grid import Family

        subject = self.subject

        def build(**chosen: Any) -> Any:
            # Of several values for an option the last counts, so these replace the lists.
            numbers = [f"--{k}={v}" for k, v in chosen.items() if type(v) in (int, float)]
            words = [*subject.context.args, *numbers]
            return task_of(subject.family, words, subject.answers, subject.prior)

        return Family(subject.family, build)

    def methods(self) -> list[str]:
        return words_of("--method", self.method or ["amplified"])

    def options(self) -> dict[str, Any]:
        """Those of the family and of the methods, as lists."""
        family = self.subject.family
        options = {
            name: _family_values(family, name, text)
            for name, text in family_texts(family, self.subject.context.args).items()
        }
        for name, texts in (("iterations", self.iterations), ("queries", self.queries)):
            if texts:
                options[name] = values_of(f"--{name}", texts, partial(whole_number, f"--{name}"))
        if self.success:
            options["success"] = numbers_of("--success", self.success)
        return options


def numbers_of(flag: str, texts: list[str]) -> list[float]:
    return [_number(flag, word) for word in words_of(flag, texts)]


def _family_values(family: str, name: str, texts: list[str]) -> list[Any]:
    """Numbers are lists. Any other option is one value, whose commas may be its own."""
    if option_kind(family, name) in (int, float):
        return values_of(f"--{name}", texts, lambda word: family_value(family, name, [word]))
    return [family_value(family, name, texts)]


def targets_of(texts: list[str], concepts: ConceptClass) -> Any:
    def read(word: str) -> int | str:
        # A target that this class lacks is a failing point. Only an ambiguous one stops the sweep.
        if re.fullmatch("[01_]{2,}", word) or word in (concepts.names or ()):
            return target_of(concepts, word)
        return word if concepts.names and not word[0].isdigit() else whole_number("--target", word)

    names = concepts.names or ()
    if texts == ["all"] and "all" not in names:
        return "all"
    return [
        label
        for text in texts
        for label in ([text] if text in names else values_of("--target", [text], read))
    ]


def words_of(flag: str, texts: list[str]) -> list[str]:
    words = [word.strip() for text in texts for word in text.split(",")]
    if not all(words):
        raise ValueError(f"{flag} has an empty entry; write a list as a,b,c without spaces")
    return words


def values_of(flag: str, texts: list[str], read: Callable[[str], Any]) -> list[Any]:
    words = words_of(flag, texts)
    return [v for word in words for v in (_range(flag, word) if ".." in word else [read(word)])]


def _range(flag: str, text: str) -> list[int]:
    """``a..b``, ``a..b+step`` or ``a..bxfactor``, with both ends included."""
    found = re.fullmatch(r"([^.]+)\.\.(0x[0-9a-fA-F]+|[^.+x]+)(?:([+x])(\d+))?", text)
    if found:
        first, last = (whole_number(flag, end) for end in found.group(1, 2))
        times, step = found[3] == "x", int(found[4] or 1)
        rises = step > 1 and first > 0 if times else step > 0
    if not found or first > last or not rises:
        raise ValueError(
            f"{flag} has the range {text!r:.40}; write whole numbers that rise, as in 4..8, "
            "4..16+2 or 16..1024x2"
        )
    if not times:
        within_limit(f"values in {flag}", (last - first) // step + 1, _LONGEST_RANGE, "add a step")
        return list(range(first, last + 1, step))
    values = [first]
    while values[-1] * step <= last:
        values.append(values[-1] * step)
    return values


def _number(flag: str, word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise ValueError(f"{flag} must be numbers such as 0.9 or 1e-3, not {word!r:.40}") from None
