"""Formats in which each row names its columns: JSON and Parquet."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from sentitree.errors import SentitreeError, located
from sentitree.readers.decoding import line_blocks, open_binary
from sentitree.readers.table import Record


def json_records(start: str, texts: Iterator[str], source: object) -> Iterator[Record]:
    """An object on each line, or a list of them, which may be all that an outer object holds."""
    wrapper = re.match(r'\s*\{\s*"([^".\\]*)"\s*:\s*\[\s*\{', start)
    if re.search(r"\}[ \t]*\n\s*^\{", start, re.M) and re.match(r"\s*\{.*\}\s*\n", start):
        wrapper = None
    if not wrapper and not re.match(r"\s*(\[|\{[ \t]*\n)", start):
        return _json_lines(texts, source)
    prefix = f"{wrapper[1]}.item" if wrapper else "item" if start.lstrip()[0] == "[" else ""
    return _json_items(texts, prefix, source)


def _json_lines(texts: Iterator[str], source: object) -> Iterator[Record]:
    number = 0
    for block in line_blocks(texts, source):
        last = number + len(block)
        for number, line in enumerate(block, number + 1):  # noqa: B020
            try:
                yield number, json.loads(line) if line.strip() else {}, number == last
            except (ValueError, RecursionError) as error:
                raise located(
                    source, number, "not JSON; expected an object on each line"
                ) from error


def _json_items(texts: Iterator[str], prefix: str, source: object) -> Iterator[Record]:
    import ijson

    items, count = ijson.sendable_list(), 0
    parser = ijson.items_coro(items, prefix, multiple_values=True, use_float=True)
    try:
        for text in chain(filter(None, texts), [None]):
            parser.send(text.encode()) if text else parser.close()
            yield from ((count + n, item, False) for n, item in enumerate(items, 1))
            count += len(items)
            items.clear()
    except ijson.JSONError as error:
        cause = f"not JSON after item {count + len(items)} ({str(error).splitlines()[0]})"
        raise SentitreeError(f"{source}: {cause}") from error


def parquet_records(path: str | Path) -> Iterator[Record]:
    import pyarrow.parquet

    with open_binary(path) as stream:
        try:
            batches = pyarrow.parquet.ParquetFile(stream).iter_batches(1000)
            records = (record for batch in batches for record in batch.to_pylist())
            yield from ((number, record, False) for number, record in enumerate(records, 1))
        except (OSError, pyarrow.ArrowException) as error:
            raise SentitreeError(f"{path}: cannot be read as Parquet ({error})") from error
