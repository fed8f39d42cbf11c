"""``qlearn sweep``."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ..concepts.base import ConceptClass
from ..support.checks import within_limit
from . import options as o
from .arguments import family_texts, family_value, option_kind, target_of, whole_number
from .output import notice, print_json, print_table, working

_LONGEST_RANGE = 100_000


def _list(meaning: str, *flags: str) -> Any:
    return typer.Option(*flags, metavar="LIST", help=meaning)


def sweep(
    context: typer.Context,
    family: o.Family,
    method: Annotated[
        list[str] | None, _list("The learners. By default amplified.", "--method", "--methods")
    ] = None,
    iterations: Annotated[list[str] | None, _list("For the methods that take them.")] = None,
    success: Annotated[list[str] | None, _list("Goals for fixed-point and patient.")] = None,
    queries: Annotated[list[str] | None, _list("Query budgets for patient.")] = None,
    target: Annotated[
        list[str] | None,
        _list("Labels, names or all. By default ⌊0.618·size⌋.", "--target", "--targets"),
    ] = None,
    random_targets: Annotated[
        int | None, typer.Option(metavar="K", help="Draw this many targets for each class.")
    ] = None,
    backend: Annotated[
        list[str] | None, _list("aer, or models such as fake_kingston.", "--backend", "--backends")
    ] = None,
    shots: o.Shots = 1024,
    seed: Annotated[int, typer.Option(metavar="N", help="Each point's seed comes from it.")] = 0,
    run: Annotated[bool, typer.Option(help="--no-run only predicts and counts gates.")] = True,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Add rows to this CSV file, or resume it."
        ),
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Plot queries and gates against size.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Processes. By default one for each core.")
    ] = None,
    json: o.Json = False,
) -> None:
    """Predict and measure over lists of sizes, methods, targets and backends.

    A family's numeric options take lists too: 4,6,8 or 4..8, 4..16+2 in steps, 16..1024x2 by
    doubling. A point that fails is recorded; the exit code is 1 if all of them fail.

    Example: qlearn sweep majority --bits 4..12+2 --method amplified,patient --output majority.csv
    """
    options: dict[str, Any] = {
        name: _family_values(family, name, text)
        for name, text in family_texts(family, context.args).items()
    }
    for name, texts in (("iterations", iterations), ("queries", queries)):
        if texts:
            options[name] = _values(f"--{name}", texts, partial(whole_number, f"--{name}"))
    if success:
        options["success"] = [_probability(word) for word in _words("--success", success)]
    with working():
        from ..studies import plots
        from ..studies.sweep import sweep as collect

        if plot:
            plots.check_file(plot)
            if output and plot.resolve() == output.resolve():
                raise ValueError("--plot would overwrite --output; give them different names")
        rows = collect(
            family,
            _words("--method", method or ["amplified"]),
            targets=partial(_targets, target) if target else None,
            random_targets=random_targets,
            backends=_words("--backend", backend or ["aer"]),
            shots=shots,
            seed=seed,
            run=run,
            output=output,
            workers=workers,
            **options,
        )
    if json:
        print_json(rows.summary())
    else:
        print_table(replace(rows.table(most=None), notes=()))
    for row in rows.failures[:10]:
        notice(f"{row.subject}, {row.learner}: {row.error}")
    if rows.failures:
        notice(f"{len(rows.failures):,} of {len(rows):,} points failed")
    if plot:
        plots.save_sweep(rows, plot)
    if len(rows.failures) == len(rows):
        raise typer.Exit(1)


def _family_values(family: str, name: str, texts: list[str]) -> list[Any]:
    """Numbers are lists. Any other option is one value, whose commas may be its own."""
    if option_kind(family, name) in (int, float):
        return _values(f"--{name}", texts, lambda word: family_value(family, name, [word]))
    return [family_value(family, name, texts)]


def _targets(texts: list[str], concepts: ConceptClass) -> Any:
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
        for label in ([text] if text in names else _values("--target", [text], read))
    ]


def _words(flag: str, texts: list[str]) -> list[str]:
    words = [word.strip() for text in texts for word in text.split(",")]
    if not all(words):
        raise ValueError(f"{flag} has an empty entry; write a list as a,b,c without spaces")
    return words


def _values(flag: str, texts: list[str], read: Callable[[str], Any]) -> list[Any]:
    words = _words(flag, texts)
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


def _probability(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise ValueError(f"--success must be numbers such as 0.9,0.99, not {word!r:.40}") from None


COMMANDS = (sweep,)
