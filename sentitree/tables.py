"""CSV, TSV, JSONL and Parquet files as named columns of text."""

import csv
import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from sentitree.errors import SentitreeError, located
from sentitree.files import MAX_LINE_CHARACTERS, read_lines

log = logging.getLogger(__name__)

TEXT_NAMES = (
    *("text", "sentence", "review", "comment", "tweet", "content", "body", "phrase", "message"),
    *("feedback", "review_text", "reviewtext", "review_body"),
)
LABEL_NAMES = (
    *("label", "labels", "sentiment", "class", "polarity", "target", "category", "rating"),
    *("stars", "score", "liked"),
)
JSONL_SUFFIXES = (".jsonl", ".ndjson", ".json")

_DELIMITERS = "\t,;|"
_SAMPLE_LINES = 200
_MOST_TITLE_ROWS = 10

csv.field_size_limit(MAX_LINE_CHARACTERS)


class Row(NamedTuple):
    """`cells` is empty for a blank line."""

    line: int
    cells: list[str]


@dataclass
class Table:
    """Without a header, the columns are called 1, 2, and so on. `rows` can be read once."""

    source: object
    columns: list[str]
    sample: list[Row]
    rows: Iterator[Row]

    def column(self, wanted: str, option: str) -> int:
        """By name, whatever its case, or by position from 1."""
        keys = [_key(name) for name in self.columns]
        if keys.count(_key(wanted)) == 1:
            return keys.index(_key(wanted))
        if wanted.isdecimal() and 1 <= int(wanted) <= len(keys):
            return int(wanted) - 1
        raise self._undecided(f"has no single column {wanted!r}", option)

    def text_column(self, wanted: str | None, option: str) -> int:
        if wanted is not None:
            return self.column(wanted, option)
        every = range(len(self.columns))
        found = self._named(TEXT_NAMES) or [i for i in every if self._is_prose(i)] or list(every)
        return self._only(found, "text", option)

    def label_column(self, wanted: str | None, option: str, text: int) -> int:
        if wanted is not None:
            return self.column(wanted, option)
        others = [i for i in range(len(self.columns)) if i != text and self._values(i)]
        repeating = [i for i in others if len(set(self._values(i))) <= len(self._values(i)) / 2]
        return self._only(self._named(LABEL_NAMES) or repeating or others, "labels", option)

    def _named(self, names: Sequence[str]) -> list[int]:
        return [i for i, name in enumerate(self.columns) if _key(name) in names]

    def _values(self, column: int) -> list[str]:
        return [row.cells[column].strip() for row in self.sample if row.cells[column].strip()]

    def _is_prose(self, column: int) -> bool:
        values = self._values(column)
        wordy = sum(" " in v and sum(map(str.isalpha, v[:200])) > len(v[:200]) / 2 for v in values)
        return wordy > len(values) / 2 and len(set(values)) > min(len(values) / 2, 10)

    def _only(self, found: list[int], role: str, option: str) -> int:
        if len(found) != 1:
            raise self._undecided(f"cannot tell which column holds the {role}", option)
        return found[0]

    def _undecided(self, cause: str, option: str) -> SentitreeError:
        listed = ", ".join(repr(name[:30]) for name in self.columns[:50])
        return SentitreeError(f"{self.source}: {cause}; choose one of {listed} with {option}")


def _key(name: str) -> str:
    return name.strip().casefold().replace(" ", "_")


def read_table(path: Path, named: Sequence[str | None] = (), header: bool | None = None) -> Table:
    """`named` are column names that the user gave. They help to find the header."""
    if path.suffix.lower() == ".parquet":
        return _parquet(path)
    lines = read_lines(path)
    if path.suffix.lower() in JSONL_SUFFIXES:
        return jsonl_table(lines, path, len(lines))
    return delimited_table(lines, path, named, header)


def records_table(
    records: Iterable[tuple[int, dict[str, Any]]], source: object, at_hand: int = _SAMPLE_LINES
) -> Table:
    """From numbered dictionaries. The columns are the keys of the first `at_hand` of them."""
    records = iter(records)
    first = list(islice(records, at_hand))
    columns = list(dict.fromkeys(key for _, record in first for key in record))

    def row(line: int, record: dict[str, Any]) -> Row:
        return Row(line, [_as_text(record.get(key)) for key in columns] if record else [])

    if not columns:
        raise SentitreeError(f"{source}: holds no rows")
    sample = [row(line, record) for line, record in first if record]
    return Table(source, columns, sample, (row(*item) for item in chain(first, records)))


def _as_text(value: object) -> str:
    if value is None or value != value:
        return ""
    text = json.dumps(value, default=str) if isinstance(value, dict | list | bool) else str(value)
    return text.encode(errors="replace").decode()  # JSON allows half a surrogate pair


def jsonl_table(lines: Iterable[str], source: object, at_hand: int) -> Table:
    def record(line: int, text: str) -> dict[str, Any]:
        try:
            value = json.loads(text) if text.strip() else {}
        except (ValueError, RecursionError) as error:
            raise located(source, line, "not JSON; expected one object on each line") from error
        if not isinstance(value, dict):
            raise located(source, line, "expected one JSON object on each line")
        return value

    return records_table(((n, record(n, text)) for n, text in enumerate(lines, 1)), source, at_hand)


def _parquet(path: Path) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        records = pyarrow.parquet.read_table(path).to_pylist()
    except (OSError, pyarrow.ArrowException) as error:
        raise SentitreeError(f"{path}: cannot be read as Parquet ({error})") from error
    return records_table(enumerate(records, 1), path)


def delimited_table(
    lines: Iterable[str],
    source: object,
    named: Sequence[str | None] = (),
    header: bool | None = None,
    at_hand: int = _SAMPLE_LINES,
) -> Table:
    """The layout is judged from the first `at_hand` lines, so a pipe need not wait for more."""
    lines = iter(lines)
    head = list(islice(lines, min(at_hand, _SAMPLE_LINES)))
    known = {*TEXT_NAMES, *LABEL_NAMES, *(_key(name) for name in named if name)}
    known = {name for name in known if not name.isdecimal()}
    delimiter, quoting, width = _dialect(head, known)
    rows = _rows(chain(head, lines), source, delimiter, quoting)
    first = list(islice(rows, len(head)))
    filled = [row for row in first if row.cells]
    if not filled:
        raise SentitreeError(f"{source}: holds no rows")

    top = _header(filled, width, known, header)
    columns = [name.strip() for name in top.cells] if top else [str(i + 1) for i in range(width)]
    after = top.line if top else 0
    if top and header is None and known.isdisjoint(map(_key, columns)):
        log.info("%s: taking line %d as the names of the columns", source, top.line)

    def fitted(row: Row) -> Row:
        size = len(columns)
        if size == 1 and row.cells:  # a lone column has no separator, whatever its text holds
            return Row(row.line, [delimiter.join(row.cells)])
        if any(cell.strip() for cell in row.cells[size:]):
            cause = f"{len(row.cells)} fields, not {size}; quote text that holds {delimiter!r}"
            raise located(source, row.line, cause)
        return Row(row.line, row.cells and [*row.cells, *[""] * size][:size])

    sample = [fitted(row) for row in filled if row.line > after]
    rest = (fitted(row) for row in chain(first, rows) if row.line > after)
    return Table(source, columns, sample, rest)


def _dialect(head: list[str], known: set[str]) -> tuple[str, bool, int]:
    """The separator that splits the most rows alike, whether quotes group, and the row width."""

    def fit(delimiter: str) -> tuple[bool, float, int]:
        # Quotes group only if they are used properly throughout: a TSV often has stray ones.
        rows = [row for row in csv.reader(head, delimiter=delimiter) if any(row)]
        if delimiter == "\t" and not _quotes_are_sound(head):
            rows = [line.split("\t") for line in head if line.strip()]
        width, count = (Counter(map(len, rows)).most_common(1) or [(1, 0)])[0]
        headings = [row for row in rows[:_MOST_TITLE_ROWS] if known & set(map(_key, row))]
        if headings and max(map(len, headings)) > 1:
            return True, count / len(rows), max(map(len, headings))
        alone = bool(headings) and headings[0] is rows[0]
        return False, count / len(rows) if width > 1 and not alone else 0, 1 if alone else width

    fits = {delimiter: fit(delimiter) for delimiter in _DELIMITERS}
    delimiter = max(fits, key=lambda candidate: fits[candidate][:2])
    if not any(fits[delimiter][:2]):
        return ",", _quotes_are_sound(head, ","), 1
    return delimiter, delimiter != "\t" or _quotes_are_sound(head), fits[delimiter][2]


def _quotes_are_sound(head: list[str], delimiter: str = "\t") -> bool:
    try:
        rows = list(csv.reader(head, delimiter=delimiter, strict=True))
    except csv.Error as error:
        return "end of data" in str(error) and len(head) == _SAMPLE_LINES
    return not any("\t" in cell for row in rows for cell in row)


def _rows(lines: Iterable[str], source: object, delimiter: str, quoting: bool) -> Iterator[Row]:
    lines, number = iter(lines), 0
    for line in lines:
        number += 1
        first, cells = number, line.split(delimiter)
        if quoting and '"' in line:
            # A line of a TSV that has all its tabs is a whole row, wherever its quotes stand.
            whole = delimiter == "\t" and len(cells) > 1 and not cells[-1].startswith('"')
            following = (f"{text}\n" for text in chain([line], () if whole else lines))
            reader = csv.reader(following, delimiter=delimiter, strict=True, skipinitialspace=True)
            try:
                cells = next(reader)
            except csv.Error as error:
                if delimiter != "\t" or reader.line_num > 1:
                    cause = f"unbalanced quotes ({error}); double a quote inside quoted text"
                    raise located(source, first, cause) from error
            number += reader.line_num - 1
        yield Row(first, cells if any(cell.strip() for cell in cells) else [])


def _header(rows: list[Row], width: int, known: set[str], header: bool | None) -> Row | None:
    """The row of column names, if there is one. Rows above it are a title."""
    if header is False:
        return None
    likely, full_rows = None, 0
    for index, row in enumerate(rows[:_MOST_TITLE_ROWS]):
        names = [_key(cell) for cell in row.cells]
        if len(names) < width or sum(map(bool, names)) < min(width, 2):
            if len(names) > 1 and known & set(names):  # the rows end in a further separator
                return row
            continue
        below = [other.cells for other in rows[index + 1 :] if len(other.cells) == len(names)]
        columns = [set(map(_key, column)) for column in zip(*below, strict=True)]
        # A name is not among its column's values, as a label is.
        if any(name in values for name, values in zip(names, columns, strict=False) if name):
            return likely or (row if header else None)
        if known & set(names):
            return row
        short = all(len(n) <= 40 and n.count("_") < 4 and not _numeric(n) for n in names)
        short = short and not any(name.endswith((".", "!")) for name in names)
        over_labels = any(len(v) <= len(below) / 4 or all(map(_numeric, v)) for v in columns)
        if not full_rows and (header or (short and over_labels)):
            likely = row
        full_rows += 1
    return likely


def _numeric(text: str) -> bool:
    return text.lstrip("+-").replace(".", "", 1).isdecimal()
