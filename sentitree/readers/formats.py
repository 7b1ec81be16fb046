"""Any file or folder as a table. Its suffix says what it is, or else its first lines do."""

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
from sentitree.readers.delimited import delimited_table
from sentitree.readers.records import json_records, parquet_records
from sentitree.readers.spreadsheets import workbook_table
from sentitree.readers.table import SAMPLE_ROWS, Layout, Row, Table, listed, records_table

Kind = Literal["lines", "csv", "jsonl", "parquet", "xlsx", "labelled", "trees"]

KIND_OF_SUFFIX = {".csv": "csv", ".tsv": "csv", ".parquet": "parquet"}
KIND_OF_SUFFIX |= dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl")
KIND_OF_SUFFIX |= dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "xlsx")

_KINDS_WITH = {
    "header": {"csv", "tsv", "xlsx"},
    "sheet": {"xlsx"},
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
    kind = layout.kind or KIND_OF_SUFFIX.get(suffix_of(path))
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
    """The column of bracketed trees, unless the user has asked for another."""
    if table.kind == "trees":
        return 0
    found = [i for i, cell in enumerate(chain(*table.sample[:1])) if starts_with_tree([cell])]
    if layout.text_column is not None:
        asked = columns.text_column(table, layout)
        return asked if asked in found else None
    return found[0] if found and table.kind != "lines" else None


def _text(path: str | Path, kind: str | None, layout: Layout, has_labels: bool) -> Table:
    texts = text_blocks(path, layout.encoding, layout.flag("encoding"))
    start = next(texts)
    texts = chain([start], texts)
    if kind is None and _JSON_START.match(start):
        kind = "jsonl"
    if kind == "jsonl" and start.strip():
        return records_table(json_records(start, texts, path), path, kind)
    blocks = line_blocks(texts, path)
    head = next(blocks, [])
    numbered = enumerate(
        ((t, n == len(b)) for b in chain([head], blocks) for n, t in enumerate(b, 1)), 1
    )
    lines = ((number, text, is_latest) for number, (text, is_latest) in numbered)
    filled = [line for line in head if line.strip()]
    asked = (layout.text_column, layout.label_column, layout.header) != (None, None, None)
    if kind is None and starts_with_tree(head):
        kind = "trees"
    elif kind is None and filled and _starts_with_labels(filled, has_labels):
        kind = "labelled"
    elif kind is None and (asked or has_labels or _is_table(head, filled, layout)):
        kind = "csv"
    if kind == "csv" and filled:
        return delimited_table(head, lines, path, layout)
    if kind == "labelled":
        rows = (Row(n, _label_and_text(text, path, n), latest) for n, text, latest in lines)
        sample = [[*line.split(None, 1), ""][:2] for line in filled[:SAMPLE_ROWS]]
        return Table(path, kind, ["label", "text"], sample, rows)
    rows = (Row(number, [text], is_latest) for number, text, is_latest in lines)
    return Table(path, kind or "lines", ["text"], [[line] for line in filled[:1]], rows)


def _is_table(head: list[str], filled: list[str], layout: Layout) -> bool:
    """For plain text: it takes tabs, a header or a column of labels, and one clear text."""
    if _has_separators(filled):
        with suppress(SentitreeError):
            table = delimited_table(
                head, ((n, t, False) for n, t in enumerate(head, 1)), "", layout
            )
            text, rows = columns.text_column(table, layout), [r for r in table.rows if r.cells]
            is_named = columns.is_plain_name(table.columns[text], layout)
            full = sum(sum(bool(cell.strip()) for cell in row.cells) > 1 for row in rows)
            names = (
                {label_name(row[i]) for row in table.sample} for i in range(len(table.columns))
            )
            is_labelled = any(valences(sorted(column - {""})) for column in names)
            is_clear = is_named or (full > 1 and (table.kind == "tsv" or is_labelled))
            return is_clear and full > 0.8 * len(rows)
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
    return [label.removeprefix(_FASTTEXT), text] if label else []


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
