"""Writes that never leave half a file, and never replace an input."""

import glob
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from sentitree.errors import SentitreeError

_NEVER_IN_A_FOLDER = (".html", ".htm", ".yaml", ".yml")  # of data or of a model


def refuse_overwriting(output: Path | None, inputs: Iterable[object]) -> None:
    """Before a command starts. `inputs` are the values of all its other options, any of which may
    name a file, a folder or a pattern."""
    if output is None or not output.is_file():
        return
    folders = () if output.suffix.lower() in _NEVER_IN_A_FOLDER else output.resolve().parents
    for value in (str(v) for given in inputs for v in (given if type(given) is list else [given])):
        with suppress(OSError, ValueError, RuntimeError):  # it names no file
            path = Path("/dev/stdin" if value == "-" else value).expanduser()
            found = [path] if path.exists() else map(Path, glob.glob(str(path)))  # noqa: PTH207
            if value and any(p.samefile(place) for p in found for place in (output, *folders)):
                raise SentitreeError(f"{output.resolve()}: is the input {value}; write elsewhere")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path` and rename at the end, so a kill or a full disk keeps the old file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
