"""What every format becomes: named columns of text."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Layout:
    """What the user said about a file. `prefix` starts the flags that say it, outside Python."""

    kind: str | None = None
    text_column: str | None = None
    label_column: str | None = None
    header: bool | None = None
    encoding: str | None = None
    sheet: str | None = None
    records: str | None = None
    prefix: str = "--data."

    def flag(self, name: str) -> str:
        shorter = {"--": "--column", "": "column="} if name == "text_column" else {}
        return shorter.get(self.prefix, self.prefix + name)


class Row(NamedTuple):
    """`is_latest` means that the next row has yet to arrive."""

    line: int
    cells: list[str]
    is_latest: bool = False

    @property
    def is_blank(self) -> bool:
        return not "".join(self.cells).strip()


@dataclass
class Table:
    """Without a header, the columns are called 1, 2, and so on.

    Attributes:
        sample: The cells of the first rows that are not blank.
        rows: Each has a cell for every column. They can be read once.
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


def as_text(value: object) -> str:
    if value is None or value != value:
        return ""
    text = json.dumps(value, default=str) if isinstance(value, dict | list | bool) else str(value)
    return text.encode(errors="replace").decode()  # JSON allows half a surrogate pair
