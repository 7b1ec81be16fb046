"""Bytes to lines of text, as they arrive."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import chardet

from sentitree.errors import SentitreeError, located

MAX_LINE_CHARACTERS = 10_000_000
STDIN = "<stdin>"

_BLOCK_BYTES = 1 << 18
_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Only the first is read unasked. The others are too easily mistaken for one another.
_LEGACY = ["cp1252", "mac-roman", "cp1251", "koi8-r", "cp1253", "cp1255", "cp1256", "cp874"]
_LEGACY += ["gb18030", "big5", "shift_jis", "euc-kr"]
_NEARLY = 0.7
_STRAY = re.compile("[\udc80-\udcff]")  # how `surrogateescape` marks a byte that is not UTF-8
_AS_WINDOWS = {0xDC00 + n: bytes([n]).decode("cp1252", "replace") for n in range(128, 256)}


@contextmanager
def open_binary(path: str | Path) -> Iterator[io.BufferedReader]:
    """A file or `STDIN`, unpacked if it is gzipped."""
    try:
        file: Any = sys.stdin.buffer if path == STDIN else Path(path).expanduser().open("rb")
    except OSError as error:
        raise SentitreeError(f"{path}: {error.strerror}") from error
    with nullcontext() if path == STDIN else file:
        packed = file.peek(2).startswith(b"\x1f\x8b")
        try:
            yield io.BufferedReader(gzip.GzipFile(fileobj=file), _BLOCK_BYTES) if packed else file
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise SentitreeError(f"{path}: damaged gzip file ({error})") from error


def text_blocks(path: str | Path, encoding: str | None = None, flag: str = "") -> Iterator[str]:
    """A file comes in large blocks and a typed line at once.

    Without an `encoding`, what is not UTF-16 or UTF-8 must be Windows-1252, byte by byte, since
    files that were pasted together hold both. `flag` is the option that names another.
    """
    with open_binary(path) as stream:
        block, line, is_windows = stream.read1(_BLOCK_BYTES), 1, False
        if not encoding and (block[:1] in b"\xfe\xff" or block.count(0) > len(block) / 8):
            encoding = chardet.detect(block, include_encodings=_WIDE, no_match_encoding=None)[
                "encoding"
            ]
        try:
            codec = codecs.getincrementaldecoder(encoding or "utf-8")
        except LookupError as error:
            raise SentitreeError(f"{flag}: {error}") from error
        decoder = io.IncrementalNewlineDecoder(
            codec("strict" if encoding else "surrogateescape"), translate=False
        )
        while True:
            try:
                text = decoder.decode(block, final=not block)
            except UnicodeError as error:
                line += block[: getattr(error, "start", 0)].count(b"\n")
                raise located(path, line, f"not valid {encoding}") from error
            if not text.isascii() and _STRAY.search(text):
                is_windows = is_windows or _require_windows(text, path, line, flag)
                text = text.translate(_AS_WINDOWS)
            yield text.removeprefix("\ufeff") if line == 1 else text
            if not block:
                return
            block, line = stream.read1(_BLOCK_BYTES), line + text.count("\n")


def _require_windows(text: str, path: object, first_line: int, flag: str) -> bool:
    strays = {n: line for n, line in enumerate(text.split("\n"), first_line) if _STRAY.search(line)}
    if 2 * len(_STRAY.findall(text)) <= len(text) - len(text.encode("ascii", "ignore")):
        return False  # UTF-8 with a few slips
    raw = "\n".join(strays.values()).encode(errors="surrogateescape")
    guesses = chardet.detect_all(raw, True, include_encodings=_LEGACY, compat_names=False)
    if (found := guesses[0]["encoding"]) is None:
        raise SentitreeError(f"{path}: not text, nor a spreadsheet or Parquet file by its name")
    # A few accents fit many encodings equally well.
    least = _NEARLY * guesses[0]["confidence"]
    if not any(g["encoding"] == _LEGACY[0] and g["confidence"] >= least for g in guesses):
        remedy = f", or name its encoding with {flag}" if flag else ""
        raise located(path, min(strays), f"this looks like {found}; save it as UTF-8{remedy}")
    return True


def line_blocks(blocks: Iterator[str], source: object) -> Iterator[list[str]]:
    """The whole lines that have arrived, with their ends."""
    rest, count = "", 0
    for text in blocks:
        lines = io.StringIO(rest + text, newline="").readlines()
        if lines and len(lines[0]) > MAX_LINE_CHARACTERS:
            raise located(source, count + 1, f"a line of over {MAX_LINE_CHARACTERS:,} characters")
        rest = lines.pop() if lines and lines[-1][-1] not in "\r\n" else ""
        if lines:
            count += len(lines)
            yield lines
    if rest:
        yield [rest]


def read_lines(path: str | Path, encoding: str | None = None, flag: str = "") -> list[str]:
    blocks = line_blocks(text_blocks(path, encoding, flag), path)
    return [line.rstrip("\r\n") for block in blocks for line in block]


def read_text(path: str | Path) -> str:
    return "".join(f"{line}\n" for line in read_lines(path))
