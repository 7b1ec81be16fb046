"""A table's texts or trees through a model, a block at a time as they arrive."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

from sentitree.inference.prediction import Prediction
from sentitree.inference.predictor import CHARACTERS_PER_BLOCK, Predictor
from sentitree.readers.columns import text_column
from sentitree.readers.formats import tree_column
from sentitree.readers.table import Layout, Row, Table, counted
from sentitree.trees.brackets import BracketReader

log = logging.getLogger(__name__)

type Block = list[tuple[Row, Prediction]]


@dataclass(frozen=True)
class Results:
    """Each prediction comes with its input row."""

    columns: list[str]
    blocks: Iterator[Block]
    has_aspects: bool = False


def predict_table(predictor: Predictor, table: Table, layout: Layout, aspects: bool) -> Results:
    if (trees := tree_column(table, layout)) is not None:
        return Results(["text"], _of_trees(predictor, table, trees, aspects), aspects)
    column = 0 if table.kind == "lines" else text_column(table, layout)
    return Results(table.columns, _of_texts(predictor, table, column, aspects), aspects)


def _of_texts(predictor: Predictor, table: Table, column: int, aspects: bool) -> Iterator[Block]:
    count = foreign = 0
    for rows in row_blocks(table):
        predictions = predictor.of_texts([row.cells[column] for row in rows], aspects)
        yield list(zip(rows, predictions, strict=True))
        count += len(rows)
        foreign += sum(prediction.is_english is False for prediction in predictions)
    log.info("Read %s", table.account(count, text=column))
    warn_of_foreign(foreign)


def warn_of_foreign(rows: int) -> None:
    if rows:
        log.warning("Not English, and so not to be relied on: %s", counted(rows, "row"))


def _of_trees(predictor: Predictor, table: Table, column: int, aspects: bool) -> Iterator[Block]:
    reader, count = BracketReader(table.source), 0
    for rows in row_blocks(table):
        predictions = predictor.of_trees(reader.feed(row.cells[column] for row in rows), aspects)
        yield [(Row(n, [p.text]), p) for n, p in enumerate(predictions, count + 1)]
        count += len(predictions)
    reader.close()
    log.info("Read %s", table.account(count, "tree", trees=column))


def row_blocks(table: Table) -> Iterator[list[Row]]:
    rows, size = [], 0
    for row in table.rows:
        rows.append(row)
        size += sum(map(len, row.cells)) + 1
        if row.is_latest or size >= CHARACTERS_PER_BLOCK:
            yield rows
            rows, size = [], 0
    if rows:
        yield rows
