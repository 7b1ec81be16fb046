"""Bytes to lines of text, and writes that never leave half a file."""

import codecs
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import chardet

from sentitree.errors import SentitreeError, located

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
MAX_LINE_CHARACTERS = 10_000_000
_BLOCK_BYTES = 1 << 18


def open_binary(path: str | Path) -> io.BufferedReader:
    try:
        return Path(path).expanduser().open("rb")
    except OSError as error:
        raise SentitreeError(f"{path}: {error.strerror}") from error


def line_blocks(
    stream: io.BufferedIOBase, source: object, encoding: str | None = None
) -> Iterator[list[str]]:
    """The lines that have arrived so far, a block at a time and without their ends.

    A file comes in large blocks and a typed line at once. Only LF, CRLF and CR end a line.
    """
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    decoder = codecs.getincrementaldecoder(encoding or "ascii")()
    rest, count = "", 0
    while True:
        block = stream.read1(_BLOCK_BYTES)
        # All the encodings agree on ASCII, so the first block with anything else decides.
        if encoding is None and not (block.isascii() and b"\0" not in block):
            if b"\n" not in block[-2:]:  # half a character would mislead the detector
                block += stream.readline(_BLOCK_BYTES)
            encoding = _detect(block, source)
            decoder = codecs.getincrementaldecoder(encoding)()
        try:
            text = newlines.decode(decoder.decode(block, final=not block), final=not block)
        except UnicodeDecodeError as error:
            line = count + 1 + block[: error.start].count(b"\n")
            raise located(source, line, f"not valid {encoding}; save the file as UTF-8") from error
        *lines, rest = (rest + text).split("\n")
        count += len(lines)
        if len(rest) > MAX_LINE_CHARACTERS:
            raise located(source, count + 1, f"a line of over {MAX_LINE_CHARACTERS:,} characters")
        if not block and rest:
            lines.append(rest)
        if lines:
            yield lines
        if not block:
            return


def _detect(block: bytes, source: object) -> str:
    encoding = chardet.detect(block, max_bytes=len(block), include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise SentitreeError(f"{source}: not text in UTF-8, UTF-16 or Windows-1252")
    return encoding


def read_lines(path: str | Path, encoding: str | None = None) -> list[str]:
    with open_binary(path) as stream:
        return [line for block in line_blocks(stream, path, encoding) for line in block]


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path` and rename at the end, so a kill or a full disk keeps the old file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
