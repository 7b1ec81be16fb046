"""A user's tables as a corpus: labelled texts, or bracketed trees."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from sentitree.data.splits import NAMES, Splits, placeholder_trees
from sentitree.errors import SentitreeError, located
from sentitree.labels import FIVE_CLASSES, MAX_CLASSES, TWO_CLASSES
from sentitree.readers.examples import Example, read_examples
from sentitree.readers.formats import open_table, tree_column
from sentitree.readers.splits import split_files
from sentitree.readers.table import Layout, Table, counted
from sentitree.text.tokeniser import Tokeniser
from sentitree.trees import Tree
from sentitree.trees.brackets import MAX_WORDS, BracketReader

log = logging.getLogger(__name__)

type Tables = Mapping[str, Sequence[Table]]


def open_splits(paths: str | Path | Sequence[str], layout: Layout) -> Tables:
    found = split_files(paths).items()
    return {split: [open_table(path, layout, True) for path in files] for split, files in found}


def read_tables(
    tables: Tables, layout: Layout, tokeniser: Tokeniser, tree_labels: tuple[str, ...] | None = None
) -> Splits:
    """`tree_labels` names the integers in trees. By default their range decides."""
    if any(tree_column(table, layout) is not None for table in chain(*tables.values())):
        return replace(_read_trees(tables, layout, tree_labels), tokenisation=tokeniser.convention)
    examples, cut = read_examples(tables, layout), tokeniser.words

    def sentences(example: Example) -> list[list[str]]:
        if sum(map(len, found := cut(example.text))) > MAX_WORDS:
            raise located(example.source, example.line, f"a text of over {MAX_WORDS:,} words")
        return found

    def trees(rows: list[Example]) -> list[Tree]:
        texts = [(found, index[row.label]) for row in rows if (found := sentences(row))]
        if empty := len(rows) - len(texts):
            log.warning("Left out %s with nothing but markup", counted(empty, "row"))
        return placeholder_trees([text for text, _ in texts], [label for _, label in texts])

    index = {name: i for i, name in enumerate(examples.labels)}
    train, dev, test = (trees(examples.splits.get(name, [])) for name in NAMES)
    log.log(
        logging.WARNING if "left out" in examples.account else logging.INFO,
        "Read %s",
        examples.account,
    )
    return Splits(
        train, dev, test, examples.labels, has_trees=False, tokenisation=tokeniser.convention
    )


def _read_trees(tables: Tables, layout: Layout, labels: tuple[str, ...] | None) -> Splits:
    parts: dict[str, list[Tree]] = {name: [] for name in NAMES}
    accounts = []
    for split in NAMES:
        for table in tables.get(split, ()):
            if (column := tree_column(table, layout)) is None:
                raise SentitreeError(f"{table.source}: holds no trees, unlike the other files")
            reader = BracketReader(table.source, len(labels) if labels else MAX_CLASSES)
            trees = reader.feed(row.cells[column] for row in table.rows)
            reader.close()
            parts[split] += trees
            accounts.append(table.account(len(trees), "tree", trees=column))
    if labels is None:
        count = 1 + max(int(tree.labels.max()) for tree in chain(*parts.values()))
        numbers = tuple(map(str, range(count)))
        labels = TWO_CLASSES if count <= 2 else FIVE_CLASSES if count == 5 else numbers
    log.info("Read %s", "; ".join(accounts))
    return Splits(parts["train"], parts["dev"], parts["test"], labels)
