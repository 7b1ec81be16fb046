"""The labelled texts in some tables, with one name for each class."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sentitree.errors import SentitreeError, located
from sentitree.labels import (
    MAX_CLASSES,
    is_number,
    is_sentiment,
    label_name,
    spelled_out,
    valences,
)
from sentitree.readers.columns import label_column, lacks_labels, text_column
from sentitree.readers.table import SAMPLE_ROWS, Layout, Table, counted, listed

_ROWS_TO_SPOT_A_STRAY = 20
_NO_LABEL = ("", "unsup")  # the second is IMDb's folder of unlabelled reviews


class Example(NamedTuple):
    source: object
    line: int
    text: str
    label: str


class Examples(NamedTuple):
    """`account` says what was read and left out."""

    splits: dict[str, list[Example]]
    labels: tuple[str, ...]
    account: str


def read_examples(tables: Mapping[str, Sequence[Table]], layout: Layout) -> Examples:
    """`tables` are by split. A test split whose labels are hidden is left out."""
    splits: dict[str, list[Example]] = {}
    accounts, label_heading = [], ""
    for split in sorted(tables, key="test".__eq__):
        for table in tables[split]:
            may_be_hidden = split == "test" and bool(splits)
            if may_be_hidden and lacks_labels(table, label_heading):
                accounts.append(f"{table.source}: left out, as it has no labels")
                continue
            rows, chosen = _examples(table, layout)
            label_heading = label_heading or table.columns[chosen["label"]]
            names = {row.label for row in rows} - {""}
            if may_be_hidden and names <= {"-1"} - {e.label for e in splits.get("train", ())}:
                accounts.append(f"{table.source}: left out, as its labels are hidden")
                continue
            kept = _complete(rows, table, names)
            splits.setdefault(split, []).extend(kept)
            accounts.append(table.account(len(kept), **chosen))
    renamed = _classes([example for examples in splits.values() for example in examples], layout)
    splits = {s: [e._replace(label=renamed[e.label]) for e in rows] for s, rows in splits.items()}
    counts = Counter(example.label for examples in splits.values() for example in examples)
    labels = sorted(counts, key=float) if all(map(is_number, counts)) else sorted(counts)
    labels = [
        name for _, name in sorted(zip(valences(labels) or range(len(labels)), labels, strict=True))
    ]
    accounts.append(f"labels {listed([f'{name!r} ({counts[name]:,})' for name in labels], 10)}")
    return Examples(splits, tuple(labels), "; ".join(accounts))


def _examples(table: Table, layout: Layout) -> tuple[list[Example], dict[str, int]]:
    rows = [row for row in table.rows if not row.is_blank]
    if not rows:
        raise SentitreeError(f"{table.source}: holds no rows")
    # From all along the file, which may be sorted by its labels.
    table = replace(
        table, sample=[row.cells for row in rows[:: 1 + len(rows) // (5 * SAMPLE_ROWS)]]
    )
    text = text_column(table, layout)
    label = label_column(table, layout, text)
    if text == label:
        raise SentitreeError(f"{table.source}: one column cannot be both the text and the label")
    names = {cell: label_name(cell) for cell in {row.cells[label] for row in rows}}
    examples = [Example(table.source, n, cells[text], names[cells[label]]) for n, cells, _ in rows]
    return examples, {"text": text, "label": label}


def _complete(rows: list[Example], table: Table, names: set[str]) -> list[Example]:
    """Those with both a text and a label. A dash is a label only where there is a plus."""
    absent = _NO_LABEL if "+" in names else (*_NO_LABEL, "-")
    kept = [row for row in rows if row.text.strip() and row.label not in absent]
    if not kept:
        raise SentitreeError(f"{table.source}: has no row with both a text and a label")
    for part, lines in {
        "text": [row.line for row in rows if not row.text.strip()],
        "label": [row.line for row in rows if row.text.strip() and row.label in absent],
    }.items():
        if lines:
            table.left_out.append(
                f"{counted(len(lines), 'row')} with no {part} (line {listed(lines)})"
            )
    return kept


def _classes(examples: list[Example], layout: Layout) -> dict[str, str]:
    """The class of each label. Refuses what would make classes that nobody meant."""
    counts = Counter(example.label for example in examples)
    spellings = Counter(map(spelled_out, counts))
    renamed = {n: spelled_out(n) if spellings[spelled_out(n)] > 1 else n for n in counts}
    classes = Counter(renamed[example.label] for example in examples)
    numbers, flag = [name for name in classes if is_number(name)], layout.flag("label_column")

    def refusal(label: str, cause: str) -> SentitreeError:
        first = next(example for example in examples if renamed[example.label] == label)
        return located(first.source, first.line, cause)

    fractions = [name for name in numbers if not float(name).is_integer()]
    if fractions and len(numbers) > min(11, len(examples) / 2):
        cause = f"the labels are continuous scores, such as {fractions[0]}; round them to classes"
        raise refusal(fractions[0], f"{cause}, or choose another column with {flag}")
    if len(classes) > MAX_CLASSES:
        raise refusal(
            list(classes)[MAX_CLASSES], f"over {MAX_CLASSES} different labels; check {flag}"
        )
    usual = sorted(name for name, count in classes.items() if count > 1)
    is_plain = len(examples) >= _ROWS_TO_SPOT_A_STRAY and len(usual) > 1 and valences(usual)
    if is_plain and not valences(list(classes)):  # a typo, or a row of totals
        stray = next(name for name in classes if name not in usual)
        raise refusal(stray, f"the label {stray[:40]!r} occurs only here, among {listed(usual)}")
    if numbers and sum(map(is_sentiment, classes)) > 1:
        raise refusal(numbers[0], f"the labels mix names and numbers ({listed(list(classes))})")
    return renamed
