"""A ceiling's certificate as a JSON file. Every later release must open format 1."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any, Final, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from ..support.checks import within_limit

FORMAT: Final = "qlearn-certificate"
VERSION: Final = 1
START = rb'\A\W*format": *"qlearn-certificate"'
"""What marks a file as a certificate."""
MAX_FILE_BYTES = 2**28
"""Ten times the largest certificate that the solvers' limits allow."""

Weights = list[Annotated[float, Field(ge=0, le=1)]]
Levels = Annotated[list[Annotated[list[float], Field(min_length=1)]], Field(min_length=1)]
"""A list of numbers for each query."""


class _Part(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class SavedClass(_Part):
    """A family, and its constructor's arguments. A row of 0s and 1s is a string of digits."""

    family: str
    options: dict[str, Any]


class FormulaProof(_Part):
    """The bound follows from the class by a closed form."""

    kind: Literal["formula"] = "formula"


class SavedFourierProof(_Part):
    """The eigenvalues of each Γ_t, by frequency or by its Hamming weight."""

    kind: Literal["fourier"] = "fourier"
    diagonals: Levels


class SavedTableProof(_Part):
    """The upper triangle of Γ_t, row by row, is ``entries[t − 1]`` at the places ``pattern``."""

    kind: Literal["table"] = "table"
    pattern: list[Annotated[int, Field(ge=0, lt=2**31)]]
    entries: Levels
    hardest_prior: Weights | None
    """None if the task has a prior of its own."""


class Certificate(_Part):
    """The claim that no learner of a task succeeds more often than ``quantum``, and its proof."""

    format: Literal["qlearn-certificate"] = FORMAT
    format_version: Annotated[int, Field(ge=1, le=VERSION)] = VERSION
    concepts: SavedClass
    answers: list[Annotated[int, Field(gt=-(2**63), lt=2**63)]] | None
    prior: Weights | None
    queries: NonNegativeInt
    quantum: Annotated[float, Field(ge=0, le=1)]
    proof: Annotated[
        FormulaProof | SavedFourierProof | SavedTableProof, Field(discriminator="kind")
    ]
    checksum: str = ""
    """It shows an edit that leaves the claim true. The proof does not rest on it."""

    def digest(self) -> str:
        """SHA-256 of the other fields, as JSON with sorted keys and no spaces."""
        fields = self.model_dump(exclude={"checksum"})
        text = json.dumps(fields, sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()


def write_certificate(path: Path, certificate: Certificate) -> None:
    """Write each field on a line of its own, so that the claim can be read above the proof."""
    fields = certificate.model_dump() | {"checksum": certificate.digest()}
    lines = ",\n".join(f'  "{name}": {json.dumps(value)}' for name, value in fields.items())
    path.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


def read_certificate(path: Path) -> Certificate:
    """The certificate in a file, if it has the right form. Nothing is proved yet."""
    within_limit(f"bytes in {path}", path.stat().st_size, MAX_FILE_BYTES, "is it a certificate?")
    try:
        document = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise rejected(path, f"it is not valid JSON ({error})") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path} is not a certificate; give a file that `qlearn ceiling` saved")
    if isinstance(version := document.setdefault("format_version"), int) and version > VERSION:
        raise ValueError(
            f"the certificate {path} has format version {version}, and this release reads up to "
            f"{VERSION}; upgrade qlearn-circuits"
        )
    try:
        return Certificate.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        raise rejected(path, f"{'.'.join(map(str, first['loc'])):.80}: {first['msg']}") from None


def rejected(path: Path, cause: str) -> ValueError:
    """The error for a certificate that cannot be accepted."""
    return ValueError(
        f"the certificate {path} is rejected: {cause:.300}. Save it again with `qlearn ceiling`"
    )


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A reader would see the first of two claims, and the checker the second."""
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a field is given twice")
    return fields
