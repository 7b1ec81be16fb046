"""Any file or folder as a table. A flag says what it is, else its suffix, else its first lines."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from sentitree.errors import SentitreeError, located
from sentitree.labels import is_sentiment, label_name, valences
from sentitree.readers import columns
from sentitree.readers.decoding import line_blocks, read_lines, text_blocks
from sentitree.readers.delimited import delimited_table, plain_rows
from sentitree.readers.documents import json_table
from sentitree.readers.header import known_names
from sentitree.readers.records import parquet_records, records_table
from sentitree.readers.spreadsheets import workbook_table
from sentitree.readers.table import SAMPLE_ROWS, Layout, Row, Table, listed

Kind = Literal["lines", "csv", "tabs", "jsonl", "parquet", "xlsx", "labelled", "trees"]

KIND_OF_SUFFIX = {".csv": "csv", ".tsv": "tsv", ".parquet": "parquet", ".json": "json"}
KIND_OF_SUFFIX |= dict.fromkeys((".jsonl", ".ndjson"), "jsonl")
KIND_OF_SUFFIX |= dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "xlsx")

_KINDS_WITH = {
    "header": {"csv", "tsv", "xlsx"},
    "sheet": {"xlsx"},
    "records": {"jsonl"},
    "encoding": {"lines", "csv", "tsv", "jsonl", "labelled", "trees", "folder"},
    "text_column": {"csv", "tsv", "jsonl", "parquet", "xlsx", "labelled", "folder"},
    "label_column": {"csv", "tsv", "jsonl", "parquet", "xlsx", "labelled", "folder"},
}
_FASTTEXT = "__label__"
_MOST_UNKNOWN_LABELS = 20
_SEPARATOR = re.compile(r"\t|[,;|]\S|[,;|] ?\S+$")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_TREE_START = re.compile(
    r"\s*(?:\(\s*+(?:-?[\d.]++|[A-Z][-A-Z=$\d]*+)?\s*+){2,}+(?<=[\dA-Z$]\s)[^\s()]+\s*\)\s*(?:[()]|$)"
    r"|\s*\(\s*(?:(?:ROOT|\d)\s*$|[0-4] [^\s()]+\)\s*(?:\n\(|$))"
)


def suffix_of(path: str | Path) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def open_table(path: str | Path, layout: Layout, has_labels: bool = False) -> Table:
    """With `has_labels`, plain text is searched harder for a column of them."""
    kind = KIND_OF_SUFFIX.get(suffix_of(path))
    kind = kind if (layout.kind, kind) == ("csv", "tsv") else layout.kind or kind
    if Path(path).is_dir():
        table = _folder(Path(path), layout)
    elif kind == "parquet":
        table = records_table(parquet_records(path), path, kind)
    elif kind == "xlsx":
        table = workbook_table(path, layout)
    else:
        table = _text(path, kind, layout, has_labels)
    for option, kinds in _KINDS_WITH.items():
        if getattr(layout, option) is not None and table.kind not in kinds and table.sample:
            raise SentitreeError(f"{path}: {layout.flag(option)} does not apply to {table.kind}")
    return table


def starts_with_tree(lines: Iterable[str]) -> bool:
    """Tells `(3 (2 a) ...` and `(ROOT` from a sentence that merely opens with a bracket."""
    filled = (line.strip() for line in lines if line.strip() and line.lstrip()[0] != "#")
    return bool(_TREE_START.match(" ".join(islice(filled, 50)).replace(") (", ")\n(")))


def tree_column(table: Table, layout: Layout) -> int | None:
    """One with a bracketed tree in every row, unless the user has asked for another. A lone word
    in brackets, such as `(2 stars)`, is a text, and so is whatever a report has saved."""
    if table.kind in ("trees", "lines") or columns.CORRECTION in map(columns.key, table.columns):
        return 0 if table.kind == "trees" else None
    wanted = None if layout.text_column is None else columns.text_column(table, layout)
    for at, cells in enumerate(zip(*table.sample, strict=True)):
        are_trees = all(starts_with_tree([cell]) for cell in cells if cell)
        if wanted in (None, at) and are_trees and any(cell.count("(") > 1 for cell in cells):
            return at
    return None


def _text(path: str | Path, kind: str | None, layout: Layout, has_labels: bool) -> Table:
    texts = text_blocks(path, layout.encoding, layout.flag("encoding"))
    start = next(texts)
    if start.strip() and (kind in ("json", "jsonl") or (not kind and _JSON_START.match(start))):
        return json_table(start, texts, path, kind == "jsonl" and not layout.kind, layout)
    blocks = line_blocks(chain([start], texts), path)
    head = next(blocks, [])
    filled = [line.rstrip("\r\n") for line in head if line.strip()]
    kind = kind or _kind_of(head, filled, layout, has_labels)
    if kind in ("csv", "tsv", "tabs") and filled:
        return delimited_table(head, blocks, path, kind, layout)
    rows = plain_rows(chain([head], blocks))
    if kind == "labelled":
        rows = (row._replace(cells=_label_and_text(row.cells[0], path, row.line)) for row in rows)
        sample = [[*line.split(None, 1), ""][:2] for line in filled[:SAMPLE_ROWS]]
        return Table(path, kind, ["label", "text"], sample, rows)
    return Table(path, kind, ["text"], [[line] for line in filled[:1]], rows)


def _kind_of(head: list[str], filled: list[str], layout: Layout, has_labels: bool) -> str:
    """Of plain text, where only the content can tell."""
    if starts_with_tree(filled):
        return "trees"
    if filled and _starts_with_labels(filled, has_labels):
        return "labelled"
    asked = (layout.text_column, layout.label_column, layout.header) != (None, None, None)
    if asked or has_labels or (_has_separators(filled) and _is_table(head, layout)):
        return "csv"
    return "lines"


def _is_table(head: list[str], layout: Layout) -> bool:
    """It takes known names, tabs or a column of labels."""
    with suppress(SentitreeError):
        table = delimited_table([*head], iter(()), "", "csv", layout)
        full = [row for row in table.sample if sum(bool(cell.strip()) for cell in row) > 1]
        names = (sorted({*map(label_name, cells)} - {""}) for cells in zip(*full, strict=True))
        is_clear = full[1:] and (table.kind == "tsv" or any(map(valences, names)))
        is_named = table.columns[1:] and known_names(Row(0, table.columns), layout) > 1
        return bool(is_named or (is_clear and len(full) > 0.8 * len(table.sample)))
    return False


def _starts_with_labels(lines: list[str], has_labels: bool) -> bool:
    """fastText's lines, or `label text`: a first word that is one of very few."""
    firsts = [line.split(None, 1)[0] for line in lines]
    if all(word.startswith(_FASTTEXT) for word in firsts):
        return True
    if sum("\t" in line for line in lines) > len(lines) / 2 or any(w[-1] in ",;" for w in firsts):
        return False
    names = sorted(set(map(label_name, firsts)) - {""}) or [""]
    are_sentiment = all(map(is_sentiment, names)) or (valences(names) and not names[0].isalpha())
    if not has_labels:  # a mistake would cut a word from every text
        return bool(are_sentiment) and 1 < len(names) <= len(lines) / 2
    are_few = 1 < len(names) <= min(len(lines) / 10, _MOST_UNKNOWN_LABELS)
    return bool(are_sentiment) or (are_few and not _has_separators(lines))


def _has_separators(lines: list[str]) -> bool:
    return sum(bool(_SEPARATOR.search(line)) for line in lines) > len(lines) / 2


def _label_and_text(line: str, source: object, number: int) -> list[str]:
    label, text = [*line.split(None, 1), "", ""][:2]
    if text.startswith(_FASTTEXT):
        raise located(source, number, "several labels; a text can have only one")
    return [label.removeprefix(_FASTTEXT), text]


def _folder(path: Path, layout: Layout) -> Table:
    """A text in each file, labelled by the folder that it lies in."""
    files = [
        f
        for f in sorted(path.rglob("*"))
        if f.is_file() and "/." not in f"/{f.relative_to(path).as_posix()}"
    ]
    texts = [file for file in files if suffix_of(file) in ("", ".txt")]

    def record(file: Path) -> dict[str, str]:
        folder, *rest = file.relative_to(path).parts
        text = "\n".join(read_lines(file, layout.encoding, layout.flag("encoding")))
        return {"file": str(file), "label": folder if rest else "", "text": text}

    table = records_table(((n, record(f), False) for n, f in enumerate(texts, 1)), path, "folder")
    if others := [file.name for file in sorted(set(files) - set(texts))]:
        table.left_out.append(f"files that are not .txt ({listed(others)})")
    return table
