"""What every format becomes: named columns of text."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

from sentitree.errors import SentitreeError

SAMPLE_ROWS = 200

type Record = tuple[int, Any, bool]  # a `Row`, with a dictionary in place of its cells


@dataclass(frozen=True)
class Layout:
    """What the user said about a file. `prefix` starts the flags that say it, outside Python."""

    kind: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    header: bool | None = None
    encoding: str | None = None
    sheet: str | None = None
    prefix: str = "--data."

    def flag(self, name: str) -> str:
        shorter = {"--": "--column", "": "column="} if name == "text_column" else {}
        return shorter.get(self.prefix, self.prefix + name)


class Row(NamedTuple):
    """`cells` is empty for a blank line. `is_latest` means that the next row has yet to arrive."""

    line: int
    cells: list[str]
    is_latest: bool = False


@dataclass
class Table:
    """Without a header, the columns are called 1, 2, and so on. `rows` can be read once.

    Attributes:
        sample: The cells of the first rows that are not blank.
        left_out: What the file holds besides, for the user to be told.
    """

    source: object
    kind: str
    columns: list[str]
    sample: list[list[str]]
    rows: Iterator[Row]
    left_out: list[str] = field(default_factory=list)

    def account(self, count: int, unit: str = "row", /, **chosen: int) -> str:
        """What was read, and from which columns."""
        parts = [counted(count, unit)]
        if self.kind not in ("lines", "trees"):
            parts += [
                f"{role} from column {self.columns[at][:40]!r}" for role, at in chosen.items()
            ]
        return f"{self.source}: {', '.join([*parts, *(f'left out {x}' for x in self.left_out)])}"


def counted(count: int, unit: str) -> str:
    return f"{count:,} {unit}{'' if count == 1 else 's'}"


def listed(items: Sequence[object], most: int = 5) -> str:
    return ", ".join(map(str, items[:most])) + (", ..." if items[most:] else "")


def records_table(rows: Iterable[Record], source: object, kind: str) -> Table:
    """From rows that hold a dictionary. The columns are the keys of the first ones at hand."""
    rows, first = iter(rows), []
    for line, record, is_latest in islice(rows, 10 * SAMPLE_ROWS):
        first.append((line, record, is_latest))
        if is_latest and record:
            break
    columns = list(dict.fromkeys(key for _, record, _ in first for key in _flat(record)))
    if not columns:
        raise SentitreeError(f"{source}: holds no rows")

    def cells(record: Any) -> list[str]:
        values = _flat(record)
        return [as_text(values.get(key)) for key in columns] if values else []

    sample = [cells(record) for _, record, _ in first[:SAMPLE_ROWS] if record]
    every = (Row(line, cells(record), latest) for line, record, latest in chain(first, rows))
    return Table(source, kind, columns, sample, every)


def _flat(record: Any) -> dict[str, Any]:
    """An object within an object gives columns such as `review.text`."""
    flat: dict[str, Any] = {}
    for key, value in (record if isinstance(record, dict) else {"text": record}).items():
        flat |= {f"{key}.{k}": v for k, v in value.items()} if type(value) is dict else {key: value}
    return flat


def as_text(value: object) -> str:
    if value is None or value != value:
        return ""
    text = json.dumps(value, default=str) if isinstance(value, dict | list | bool) else str(value)
    return text.encode(errors="replace").decode()  # JSON allows half a surrogate pair
