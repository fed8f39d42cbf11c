"""From ``--answers`` and ``--prior`` to a task."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from ..concepts.registry import FAMILIES, builder
from ..concepts.tasks import Task
from ..files.table_columns import written_number
from .arguments import family_arguments


def task_of(family: str, words: Sequence[str], answers: str | None, prior: str | None) -> Task:
    """Build a family's class from its options, and set the task on it."""
    arguments = family_arguments(family, words)
    given = {"answers": answers, "prior": prior}
    columns = {name: text for name, text in given.items() if text and _listed(text) is None}
    found: dict[str, Any] = {}
    if columns and (read := getattr(FAMILIES[family], "with_columns", None)):
        concepts, found["answers"], found["prior"] = read(**arguments, **columns)
    else:
        concepts = builder(family)(**arguments)
    if answers is not None and found.get("answers") is None:
        found["answers"] = _listed(answers) or _function(answers, (concepts.size - 1).bit_length())
        if isinstance(found["answers"], list) and "" in found["answers"]:
            raise ValueError(f"--answers has an empty entry in {answers!r:.40}; fill it in")
    if prior is not None and found.get("prior") is None:
        found["prior"] = [written_number(weight) for weight in _listed(prior) or [prior]]
        if None in found["prior"]:
            raise ValueError(f"--prior must be numbers such as 2,0.5,1/4, not {prior!r:.40}")
    return Task(concepts, **found)


def _listed(text: str) -> list[str] | None:
    """The entries of 0,1,1,0 or of 0110. One or two digits alone may be a column's number."""
    if "," in text:
        return [entry.strip() for entry in text.split(",")]
    return list(text) if re.fullmatch(r"\d{3,}", text) else None


def _function(name: str, bits: int) -> Callable[[int], int]:
    by_weight: dict[str, Callable[[int], int]] = {
        "parity": lambda weight: weight % 2,
        "and": lambda weight: weight == bits,
        "or": lambda weight: weight > 0,
        "majority": lambda weight: 2 * weight > bits,
        "weight": lambda weight: weight,
    }
    if exactly := re.fullmatch(r"weight *==? *(\d+)", name.lower()):
        return lambda label: label.bit_count() == int(exactly[1])
    if name.lower() not in by_weight:
        raise ValueError(
            f"--answers must be a list such as 0,1,1,0, or one of {', '.join(by_weight)} and "
            f"weight=K, not {name!r:.40}"
        )
    return lambda label: by_weight[name.lower()](label.bit_count())
