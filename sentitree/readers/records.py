"""Formats in which each row names its columns, such as Parquet and JSON."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sentitree.errors import SentitreeError
from sentitree.readers.decoding import open_binary
from sentitree.readers.table import SAMPLE_ROWS, Row, Table, as_text

type Record = tuple[int, Any, bool]  # a `Row`, with a dictionary in place of its cells


def records_table(rows: Iterable[Record], source: object, kind: str) -> Table:
    """The columns are the keys of the first rows at hand."""
    rows = iter(rows)
    first = at_hand(rows)
    columns = list(dict.fromkeys(key for _, record, _ in first for key in _flat(record)))
    if not columns:
        raise SentitreeError(f"{source}: holds no rows")

    def row(line: int, record: Any, is_latest: bool) -> Row:
        return Row(line, [*map(as_text, map(_flat(record).get, columns))], is_latest)

    sample = [found.cells for r in first[:SAMPLE_ROWS] if not (found := row(*r)).is_blank]
    return Table(source, kind, columns, sample, (row(*r) for r in chain(first, rows)))


def at_hand[T: (Record, Row)](rows: Iterator[T]) -> list[T]:
    """The first ones, as far as they can be had without waiting for a pipe."""
    first = []
    for row in islice(rows, 10 * SAMPLE_ROWS):
        first.append(row)
        if row[2] and row[1]:
            break
    return first


def _flat(record: Any) -> dict[str, Any]:
    """An object within an object gives columns such as `review.text`, and a list 1, 2 and so on."""
    if isinstance(record, list):
        return {str(number): value for number, value in enumerate(record, 1)}
    flat: dict[str, Any] = {}
    for key, value in record.items():
        is_nested = type(value) is dict
        flat |= {f"{key}.{k}": v for k, v in _flat(value).items()} if is_nested else {key: value}
    return flat


def parquet_records(path: str | Path) -> Iterator[Record]:
    import pyarrow.parquet

    with open_binary(path) as stream:
        try:
            batches = pyarrow.parquet.ParquetFile(stream).iter_batches(1000)
            records = (record for batch in batches for record in batch.to_pylist())
            yield from ((number, record, False) for number, record in enumerate(records, 1))
        except (OSError, pyarrow.ArrowException) as error:
            raise SentitreeError(f"{path}: cannot be read as Parquet ({error})") from error
