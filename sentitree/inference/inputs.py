"""What `predict` reads: lines, a table's column or trees, a block at a time as they arrive."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from sentitree.files import line_blocks
from sentitree.inference.predictor import Prediction, Predictor
from sentitree.tables import JSONL_SUFFIXES, Table, delimited_table, jsonl_table, read_table
from sentitree.trees.brackets import BracketReader, starts_with_tree

KINDS = ("lines", "csv", "jsonl", "parquet", "trees")

_KIND_OF_SUFFIX = {".csv": "csv", ".tsv": "csv", ".parquet": "parquet"}
_KIND_OF_SUFFIX |= dict.fromkeys(JSONL_SUFFIXES, "jsonl")
_MOST_ROWS = 1000

Block = list[tuple[list[str], Prediction]]


@dataclass(frozen=True)
class Results:
    """Each prediction comes with the cells of its input row."""

    columns: list[str]
    blocks: Iterator[Block]


class _Arrivals:
    """Lines one by one, with a count of how many can be had without waiting."""

    def __init__(self, blocks: Iterator[list[str]]) -> None:
        self._blocks, self.count = blocks, 0

    def __iter__(self) -> Iterator[str]:
        for block in self._blocks:
            self.count += len(block)
            yield from block


def predict_stream(
    predictor: Predictor,
    stream: io.BufferedIOBase,
    source: str,
    kind: str | None = None,
    column: str | None = None,
    header: bool | None = None,
) -> Results:
    """Without a `kind`, the file's suffix decides, and then its first lines."""
    kind = kind or _KIND_OF_SUFFIX.get(Path(source).suffix.lower())
    if kind == "parquet":
        return _of_table(predictor, read_table(Path(source)), column, _Arrivals(iter(())))
    rest = line_blocks(stream, source)
    first = next(rest, [])
    blocks = chain([first], rest)
    if kind is None and column is not None:
        kind = "jsonl" if "".join(first[:9]).lstrip().startswith("{") else "csv"
    if kind == "trees" or (kind is None and starts_with_tree(first)):
        return Results(["text"], _of_trees(predictor, blocks, source))
    if kind in (None, "lines") or not first:
        return Results(["text"], (_beside_text(predictor.of_texts(lines)) for lines in blocks))
    lines = _Arrivals(blocks)
    if kind == "jsonl":
        return _of_table(predictor, jsonl_table(lines, source, len(first)), column, lines)
    table = delimited_table(lines, source, [column], header, len(first))
    return _of_table(predictor, table, column, lines)


def _beside_text(predictions: list[Prediction]) -> Block:
    return [([prediction.text], prediction) for prediction in predictions]


def _of_trees(predictor: Predictor, blocks: Iterator[list[str]], source: str) -> Iterator[Block]:
    reader = BracketReader(source)
    for lines in blocks:
        yield _beside_text(predictor.of_trees(reader.feed(lines)))
    reader.close()


def _of_table(predictor: Predictor, table: Table, column: str | None, lines: _Arrivals) -> Results:
    text_at = table.text_column(column, "--column")

    def block(rows: list[list[str]]) -> Block:
        return list(zip(rows, predictor.of_texts([cells[text_at] for cells in rows]), strict=True))

    def blocks() -> Iterator[Block]:
        rows = []
        for line, cells in table.rows:
            rows.append(cells or [""] * len(table.columns))
            if line == lines.count or len(rows) == _MOST_ROWS:
                yield block(rows)
                rows = []
        yield block(rows)

    return Results(table.columns, blocks())
