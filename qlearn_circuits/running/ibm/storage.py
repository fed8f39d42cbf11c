"""Records on disk: whole or absent, and never in place of another job's."""

import contextlib
import json
import os
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from ...support.checks import within_limit
from .record import FORMAT, VERSION, Record

FOLDER = "qlearn-jobs"
MAX_FILE_BYTES = 2**30


def read(path: Path) -> Record:
    """The record in a file, checked in full."""
    within_limit(f"bytes in {path}", path.stat().st_size, MAX_FILE_BYTES, "is it a job record?")
    content = path.read_bytes()
    if b'"qlearn-experiment"' in content.partition(b"\n")[0][:100]:
        raise ValueError(
            f"{path} is an experiment's file; run that experiment again to go on with it, or give "
            f"one of the job records in {path.stem}-jobs"
        )
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise _damaged(path, f"it is not JSON ({error})", content) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ValueError(f"{path} is not a job record; give the file that submit wrote")
    version = document.get("format_version")
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"the job record {path} has format version {version}, and this release reads up to "
            f"{VERSION}; upgrade qlearn-circuits"
        )
    try:
        return Record.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        keys = (str(key) for key in first["loc"] if "[" not in str(key))  # those name types
        place, complaint = ".".join(keys), first["msg"]
        cause = complaint.removeprefix("Value error, ")
        if place:
            cause = f"{place:.80}: {cause}"
        raise _damaged(path, cause, content) from None


def check_free(path: Path) -> None:
    """Refuse a path that is taken."""
    if os.path.lexists(path):
        raise FileExistsError(
            f"{path} exists, and a job record is never overwritten; nothing was submitted. If it "
            "is this job's, fetch it; otherwise name another file"
        )


def create(path: Path, record: Record) -> None:
    """Write a new record. Of two processes that want the same path, one fails."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _staged(path, record) as staged:
        try:
            os.link(staged, path)
        except OSError:  # the path is taken, or the file system has no links
            check_free(path)
            path.touch(exist_ok=False)
            os.replace(staged, path)


def update(path: Path, record: Record) -> None:
    """Save the later state of a record, unless another process has saved its counts already."""
    with _staged(path, record) as staged:
        saved = read(path) if path.exists() else None
        if saved and saved.tag != record.tag:
            raise FileExistsError(f"{path} now belongs to another job")
        if not (saved and saved.fetched):
            os.replace(staged, path)


@contextlib.contextmanager
def _staged(path: Path, record: Record) -> Iterator[str]:
    """The record in a file beside ``path``, safely on disk."""
    handle, staged = tempfile.mkstemp(prefix=".qlearn-", suffix=".tmp", dir=path.parent)
    try:
        with open(handle, "w", encoding="utf-8") as file:
            print(record.model_dump_json(indent=2, exclude_unset=True), file=file, flush=True)
            os.fsync(handle)
        yield staged
    finally:
        Path(staged).unlink(missing_ok=True)


def _damaged(path: Path, cause: str, content: bytes) -> ValueError:
    tag = re.search(rb"qlearn-\d[\w-]{,60}", content)
    return ValueError(
        f"the job record {path} is damaged: {cause:.200}; restore it from a copy. The job itself "
        f"is among your workloads at IBM, under the tag {tag[0].decode() if tag else 'qlearn-…'}"
    )
