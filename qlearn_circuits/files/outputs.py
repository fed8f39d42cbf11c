"""Whether a file may be written without destroying anything."""

import re
from collections.abc import Iterable
from pathlib import Path

_KINDS = {
    "png": rb"\A\x89PNG",
    "jpg": rb"\A\xff\xd8\xff",
    "jpeg": rb"\A\xff\xd8\xff",
    "pdf": rb"\A%PDF",
    "eps": rb"\A%!PS",
    "svg": rb"<svg\b",
    "qpy": rb"\AQISKIT",
    "qasm3": rb"\AOPENQASM 3",
    "text": "───".encode(),
    "latex": rb"\\Qcircuit",
}
"""What marks the start of each kind of file."""
_START = 4096
"""Bytes enough for any header."""


def check_output(
    path: Path, kind: str | bytes, *, inputs: Iterable[Path] = (), force: bool = False
) -> None:
    """Refuse to overwrite an input, or without ``force`` a file of another kind.

    ``kind`` is a format's name, or a pattern that the start of such a file holds.
    """
    if path.is_dir():
        raise ValueError(f"{path} is a folder; name a file to write")
    if not path.parent.is_dir():
        raise ValueError(f"there is no folder {path.parent} to write {path.name} in; create it")
    if not path.is_file():
        return
    if any(path.samefile(other) for other in inputs):
        raise ValueError(f"{path} is also an input of this command; write to another file")
    with path.open("rb") as file:
        start = file.read(_START)
    pattern = kind if isinstance(kind, bytes) else _KINDS.get(kind)
    if start and not force and not (pattern and re.search(pattern, start)):
        raise ValueError(
            f"{path} exists, and is not the kind of file being written; name another file, or "
            "pass --force to replace it"
        )
