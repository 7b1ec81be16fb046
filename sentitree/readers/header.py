"""Rows of cells, from a text file or a spreadsheet, under their header."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from statistics import median_high

from sentitree.errors import SentitreeError, located
from sentitree.labels import is_sentiment, label_name
from sentitree.readers.columns import LABEL_NAMES, holds_labels, is_named, named_texts
from sentitree.readers.table import Layout, Row, Table, counted

_MOST_TITLE_ROWS = 10
_NOTE = re.compile(r"# |sep=|```")
_FIGURE = re.compile(r"\s*[-+]?\d[\d.,:/-]*(?:[ T]\d\d?:\d\d.*)?\s*")  # a number or a date


def grid_table(
    sample: list[Row], rows: Iterable[Row], source: object, kind: str, layout: Layout
) -> Table:
    """`sample` has the first of the `rows` that are not blank."""
    if not sample:
        raise SentitreeError(f"{source}: holds no rows")
    header, left_out = _header(sample, source, layout), []
    size = len(header.cells) if header else median_high(len(row.cells) for row in sample)
    columns = [n.strip() for n in header.cells] if header else [str(n + 1) for n in range(size)]
    body, top = [_padded(row, size) for row in sample], 0
    if header:
        above = sample.index(header)
        body = body[above + 1 :]
        further = [*takewhile(lambda row: _continues_header(row, body[2:]), body[:2])]
        top, body = [header, *further][-1].line, body[len(further) :]
        counts = {"above": above, "that belongs to": len(further)}
        left_out = [f"{counted(n, 'row')} {where} the header" for where, n in counts.items() if n]

    def fitted(row: Row) -> Row:
        if "".join(row.cells[size:]).strip():
            cause = f"{len(row.cells)} fields, not {size}; quote text that holds the separator"
            raise located(source, row.line, cause)
        return _padded(row, size)

    every = (fitted(row) for row in rows if row.line > top)
    return Table(source, kind, columns, [row.cells for row in body], every, left_out)


def _padded(row: Row, size: int) -> Row:
    return row if len(row.cells) == size else row._replace(cells=[*row.cells, *[""] * size][:size])


def _reach(row: Row) -> int:
    return max(number for number, cell in enumerate(row.cells, 1) if cell.strip())


def known_names(row: Row, layout: Layout) -> int:
    """How clearly the row names its columns. `Reviews` counts twice, and `Great content` once."""
    if any(_FIGURE.fullmatch(cell) or is_sentiment(label_name(cell)) for cell in row.cells):
        return 0
    texts = [row.cells[i] for i in named_texts(row.cells, layout)]
    plain = [t for t in texts if len(named_texts(t.split(), layout)) in (0, len(t.split()))]
    return len(texts) + len(plain) + sum(is_named(cell, LABEL_NAMES) for cell in row.cells)


def _header(rows: Sequence[Row], source: object, layout: Layout) -> Row | None:
    """The first full row, unless that is plainly data, or a later one has known names."""
    if layout.header is False:
        return None
    width, top = median_high(map(_reach, rows)), rows[:_MOST_TITLE_ROWS]
    first = next((row for row in top if _reach(row) >= width), top[0])
    # Over a lone column, nothing but its place tells a name from a short text.
    apart = {b.line for a, b in pairwise(top) if b.line > a.line + 1 or _NOTE.match(a.cells[0])}
    named = [
        row for row in top if row is first or _reach(row) > 1 or (width == 1 and row.line in apart)
    ]
    if known_names(best := max(named, key=lambda row: known_names(row, layout)), layout) > 1:
        return best
    below = rows[rows.index(first) + 1 :]
    is_header = layout.header or _is_header(first, below, layout)
    if is_header is None:
        cause = f"cannot tell whether {first.cells[0][:40]!r} is a header or a text"
        raise located(source, first.line, f"{cause}; pass {layout.flag('header')} true or false")
    return first if is_header else None


def _is_header(row: Row, below: Sequence[Row], layout: Layout) -> bool | None:
    cells = [cell.strip() for cell in row.cells]
    filled, columns = [*filter(None, cells)], _columns(row, below)
    if filled == [*map(str, range(len(filled)))] and below:  # as pandas numbers its columns
        return True
    is_repeated = any(cell in column for cell, column in zip(cells, columns, strict=True))
    if is_repeated or any(_FIGURE.fullmatch(c) or is_sentiment(label_name(c)) for c in filled):
        return False
    if any(cell and _are_figures(column) for cell, column in zip(cells, columns, strict=True)):
        return True
    if len(cells) > 1:
        return all(map(_could_be_name, filled))
    # A lone column's first row is a name if it stands out from the texts.
    alike = sum(map(_could_be_name, columns[0]))
    is_one_of_them = " " in cells[0] and cells[0][-1] != "?" and alike > len(below) / 2
    if is_one_of_them or not (below and _could_be_name(cells[0])):
        return False
    return None if alike else True


def _continues_header(row: Row, below: Sequence[Row]) -> bool:
    """Survey tools add rows of questions. They have words where all others have figures."""
    pairs = [*zip(map(label_name, row.cells), _columns(row, below), strict=True)]
    over_figures = [cell for cell, column in pairs if column[1:] and _are_figures(column)]
    over_labels = [
        c for c, column in pairs if holds_labels(column) and c not in map(label_name, column)
    ]
    is_odd = len(over_figures) > 1 and not any(map(_FIGURE.match, over_figures))
    return is_odd and any(over_figures + over_labels)


def _columns(row: Row, below: Sequence[Row]) -> list[list[str]]:
    """The filled cells under each of the row's."""
    rows = [_padded(other, len(row.cells)).cells for other in below]
    return [[cell for r in rows if (cell := r[i].strip())] for i in range(len(row.cells))]


def _are_figures(values: Sequence[str]) -> bool:
    return bool(values) and all(map(_FIGURE.fullmatch, values))


def _could_be_name(cell: str) -> bool:
    """A survey's question, or a few words that are no sentence."""
    return cell[-1] == "?" or (len(cell) <= 40 and cell.count(" ") <= 3 and cell[-1] not in ".!")
