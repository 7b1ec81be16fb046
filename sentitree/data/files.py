"""A user's files as a corpus: labelled sentences in a table, or bracketed trees."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from sentitree.data.splits import NAMES, Splits, hold_out, sentence_trees
from sentitree.errors import SentitreeError, located
from sentitree.files import line_blocks, open_binary
from sentitree.labels import FIVE_CLASSES, TWO_CLASSES, valences
from sentitree.tables import JSONL_SUFFIXES, Table, read_table
from sentitree.text.tokeniser import Tokeniser
from sentitree.trees import Tree, read_trees
from sentitree.trees.brackets import MAX_CLASSES, MAX_WORDS, starts_with_tree

log = logging.getLogger(__name__)

SPLIT_OF = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "val", "valid", "validation"), "dev"),
    "test": "test",
}
_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", *JSONL_SUFFIXES)
_SUFFIXES = ("", ".txt", ".ptb", ".mrg", ".tree", ".trees", *_TABLE_SUFFIXES)
_NUMBER = re.compile(r"[-+]?\d{1,9}([.,]\d+)?(e[-+]?\d\d?)?")
_MISSING = re.compile(
    r"n/?a|nan|null|-|\?|#n/a|#[a-z/0]+[!?]"
)  # as spreadsheets and pandas write it
_ROWS_TO_SPOT_A_STRAY = 20


@dataclass(frozen=True)
class Columns:
    """What the user said about a table's layout."""

    text: str | None = None
    label: str | None = None
    header: bool | None = None


def split_files(path: str | Path) -> dict[str, Path]:
    """A folder's train, dev and test files. A lone file is all training data."""
    path = Path(path).expanduser()
    if not path.exists():
        raise SentitreeError(f"{path}: no such file or folder")
    if not path.is_dir():
        return {"train": path}
    found: dict[str, Path] = {}
    for file in sorted(path.iterdir()):
        names = {SPLIT_OF.get(part) for part in re.split(r"[-_. ]", file.stem.lower())} - {None}
        usable = file.is_file() and file.suffix.lower() in _SUFFIXES and file.name[0] != "."
        if usable and len(names) == 1 and found.setdefault(name := str(names.pop()), file) != file:
            raise SentitreeError(f"{path}: both {found[name].name} and {file.name} are {name} data")
    if not found:
        raise SentitreeError(f"{path}: has no files named train, dev or test")
    return found


def holds_trees(path: Path) -> bool:
    if path.suffix.lower() in _TABLE_SUFFIXES:
        return False
    with open_binary(path) as stream:
        return starts_with_tree(next(line_blocks(stream, path), []))


def read_files(
    files: Mapping[str, Path],
    columns: Columns,
    tokenisation: str,
    tree_labels: tuple[str, ...] | None = None,
) -> Splits:
    """`tree_labels` names the integers in tree files. By default their range decides."""
    if not any(map(holds_trees, files.values())):
        named = (columns.text, columns.label)
        tables = {name: read_table(path, named, columns.header) for name, path in files.items()}
        return read_tables(tables, columns, tokenisation)
    limit = len(tree_labels) if tree_labels else MAX_CLASSES
    parts = {name: read_trees(path, limit) for name, path in files.items()}
    for name, trees in parts.items():
        if not trees:
            raise SentitreeError(f"{files[name]}: holds no trees")
    if tree_labels is None:
        count = 1 + max(int(tree.labels.max()) for tree in chain(*parts.values()))
        numbers = tuple(map(str, range(count)))
        tree_labels = TWO_CLASSES if count <= 2 else FIVE_CLASSES if count == 5 else numbers
    train, dev, test = (parts.get(name, []) for name in NAMES)
    return Splits(train, dev, test, tree_labels)


def read_tables(tables: Mapping[str, Table], columns: Columns, tokenisation: str) -> Splits:
    tokenise = Tokeniser(tokenisation).tokens
    parts = {name: _examples(table, columns, tokenise) for name, table in tables.items()}
    names = Counter(label for examples in parts.values() for _, label in examples)
    if all(_NUMBER.fullmatch(name) for name in names):
        labels = sorted(names, key=float)
    else:
        labels = sorted(names)
        labels = [name for _, name in sorted(zip(valences(labels) or labels, labels, strict=True))]
    index = {name: i for i, name in enumerate(labels)}
    log.info("Labels: %s", ", ".join(f"{name!r} ({names[name]:,} rows)" for name in labels[:20]))

    def trees(examples: list[tuple[list[str], str]]) -> list[Tree]:
        sentences = [words for words, _ in examples]
        return (
            sentence_trees(sentences, [index[label] for _, label in examples]) if examples else []
        )

    train, dev, test = (trees(parts.get(name, [])) for name in NAMES)
    return Splits(train, dev, test, tuple(labels), has_trees=False, tokenisation=tokenisation)


def _examples(
    table: Table, columns: Columns, tokenise: Callable[[str], tuple[list[str], object]]
) -> list[tuple[list[str], str]]:
    text_at = table.text_column(columns.text, "--data.text_column")
    label_at = table.label_column(columns.label, "--data.label_column", text_at)
    examples = []
    lines_of: dict[str, list[int]] = {}
    skipped: dict[str, list[int]] = {"text": [], "label": []}
    for line, cells in table.rows:
        if not cells:
            continue
        words, label = tokenise(cells[text_at])[0], _label_name(cells[label_at])
        if len(words) > MAX_WORDS:
            raise located(table.source, line, f"a text of more than {MAX_WORDS:,} words")
        if len(lines_of) > MAX_CLASSES:
            cause = f"more than {MAX_CLASSES} different labels; check --data.label_column"
            raise located(table.source, line, cause)
        if words and label:
            examples.append((words, label))
            lines_of.setdefault(label, []).append(line)
        else:
            skipped["label" if words else "text"].append(line)
    for missing, lines in skipped.items():
        if lines:
            where = ", ".join(map(str, lines[:5])) + (", ..." if lines[5:] else "")
            log.warning(
                "%s: left out %d rows with no %s (line %s)",
                table.source,
                len(lines),
                missing,
                where,
            )
    if not examples:
        raise SentitreeError(f"{table.source}: has no row with both a text and a label")
    _refuse_stray_label(table, lines_of)
    return examples


def _refuse_stray_label(table: Table, lines_of: dict[str, list[int]]) -> None:
    """A typo or a row of totals would otherwise become a class of its own."""
    usual = sorted(label for label, lines in lines_of.items() if len(lines) > 1)
    enough = sum(map(len, lines_of.values())) >= _ROWS_TO_SPOT_A_STRAY
    if enough and len(usual) > 1 and valences(usual) and not valences(sorted(lines_of)):
        label, (line,) = next(item for item in lines_of.items() if item[0] not in usual)
        cause = f"the label {label[:40]!r} occurs only here, among {', '.join(usual)}"
        raise located(table.source, line, cause)


def _label_name(cell: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", cell).split()).casefold().removesuffix(".")
    if _MISSING.fullmatch(name):
        return ""
    return f"{float(name.replace(',', '.')):.10g}" if _NUMBER.fullmatch(name) else name


def completed(splits: Splits, test_fraction: float, dev_fraction: float, seed: int) -> Splits:
    """Cut the missing splits from the training data, with the classes in proportion."""
    if splits.train and not splits.test:
        train, test = hold_out(splits.train, test_fraction, seed)
        splits = replace(splits, train=train, test=test)
    if splits.train and not splits.dev:
        train, dev = hold_out(splits.train, dev_fraction, seed)
        splits = replace(splits, train=train, dev=dev)
    return splits
