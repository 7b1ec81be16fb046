"""A table's texts or trees through a model, a block at a time as they arrive."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass

from sentitree.inference.prediction import Prediction
from sentitree.inference.predictor import CHARACTERS_PER_BLOCK, Predictor
from sentitree.readers.columns import text_column
from sentitree.readers.formats import tree_column
from sentitree.readers.table import Layout, Table, counted
from sentitree.trees.brackets import BracketReader

log = logging.getLogger(__name__)

Block = list[tuple[list[str], Prediction]]


@dataclass(frozen=True)
class Results:
    """Each prediction comes with the cells of its input row."""

    columns: list[str]
    blocks: Iterator[Block]


def predict_table(predictor: Predictor, table: Table, layout: Layout) -> Results:
    if (trees := tree_column(table, layout)) is not None:
        return Results(["text"], _of_trees(predictor, table, trees))
    column = 0 if table.kind == "lines" else text_column(table, layout)
    return Results(table.columns, _of_texts(predictor, table, column))


def _of_texts(predictor: Predictor, table: Table, column: int) -> Iterator[Block]:
    count = foreign = 0
    for rows in _blocks(table):
        predictions = predictor.of_texts([cells[column] for cells in rows])
        yield list(zip(rows, predictions, strict=True))
        count += len(rows)
        foreign += sum(prediction.is_english is False for prediction in predictions)
    log.info("Read %s", table.account(count, text=column))
    if foreign:
        log.warning("Not English, and so not to be relied on: %s", counted(foreign, "row"))


def _of_trees(predictor: Predictor, table: Table, column: int) -> Iterator[Block]:
    reader, count = BracketReader(table.source), 0
    for rows in _blocks(table):
        predictions = predictor.of_trees(reader.feed(cells[column] for cells in rows))
        yield [([prediction.text], prediction) for prediction in predictions]
        count += len(predictions)
    reader.close()
    log.info("Read %s", table.account(count, "tree", trees=column))


def _blocks(table: Table) -> Iterator[list[list[str]]]:
    rows, size = [], 0
    for _, cells, is_latest in table.rows:
        rows.append(cells or [""] * len(table.columns))
        size += sum(map(len, cells)) + 1
        if is_latest or size >= CHARACTERS_PER_BLOCK:
            yield rows
            rows, size = [], 0
    if rows:
        yield rows
