"""From a table and what the user asked to the texts of a report, with their groups and dates."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from pathlib import Path

from sentitree.errors import SentitreeError, located
from sentitree.readers.columns import column, text_column
from sentitree.readers.formats import tree_column
from sentitree.readers.table import Layout, Row, Table, counted
from sentitree.report.dates import Order, is_version, read_dates
from sentitree.report.groups import Breakdown, by_month, by_value
from sentitree.text.markup import readable

log = logging.getLogger(__name__)

MOST_TEXTS, MOST_BREAKDOWNS = 200_000, 4
_ENOUGH_DATES = 0.9  # of the filled cells of a column; the rest then have no date
_ID = re.compile(r"(?i:(^|[\W_])id)$|[a-z]I[Dd]$")


@dataclass(frozen=True)
class Request:
    """The columns that the user named. Without an `id`, one that is called so serves."""

    texts: Sequence[str] = ()
    by: Sequence[str] = ()
    id: str | None = None
    date: str | None = None
    date_order: Order | None = None
    keep_repeats: bool = False


@dataclass(frozen=True)
class Rows:
    """Attributes:
    lines: Where each text's row starts in the file.
    repeats: How many rows repeat an earlier one in every cell.
    """

    source: str
    lines: list[int]
    ids: list[str]
    texts: list[str]
    breakdowns: list[Breakdown]
    dates: list[date | None] | None
    repeats: int
    are_repeats_kept: bool


def read_rows(table: Table, layout: Layout, request: Request) -> Rows:
    if tree_column(table, layout) is not None:
        raise SentitreeError(f"{table.source}: holds trees, and a report is made of texts")
    if len(request.by) > MOST_BREAKDOWNS:
        raise SentitreeError(f"--by can be given at most {MOST_BREAKDOWNS} times")
    text_at = _columns(table, request.texts[1:], "--column")
    first = 0 if table.kind == "lines" else text_column(table, layout)
    text_at = [*dict.fromkeys([first, *text_at])]
    by_at, id_at = _columns(table, request.by, "--by"), _id_column(table, request.id)
    date_at = None if request.date is None else column(table, request.date, "--date")

    def text_of(row: Row) -> str:  # an empty line ends a sentence
        return "\n\n".join(row.cells[at] for at in text_at if row.cells[at].strip())

    filled = [*islice((row for row in table.rows if not row.is_blank), MOST_TEXTS + 1)]
    if len(filled) > MOST_TEXTS:
        raise SentitreeError(f"{table.source}: a report takes at most {MOST_TEXTS:,} rows")
    if not (rows := [row for row in filled if readable(text_of(row)).strip()]):
        raise SentitreeError(f"{table.source}: holds no texts")
    if blank := len(filled) - len(rows):
        table.left_out.append(f"{counted(blank, 'row')} with no text")
    distinct = _distinct(table, rows, text_at)
    if (repeats := len(rows) - len(distinct)) and not request.keep_repeats:
        rows = distinct
        table.left_out.append(f"{counted(repeats, 'repeated row')} (--keep-repeats counts them)")

    dated = (at for at in dict.fromkeys([date_at, *by_at]) if at is not None)
    dates = {at: _dates(table, rows, at, request, at == date_at) for at in dated}
    breakdowns = [
        by_month(days, table.columns[at])
        if (days := dates[at])
        else by_value([row.cells[at] for row in rows], table.columns[at])
        for at in by_at
    ]
    if date_at is None:
        date_at = next((at for at in by_at if dates[at]), None)
    chosen = {"text": first} | {f"text {n}": at for n, at in enumerate(text_at[1:], 2)}
    chosen |= {role: at for role, at in (("id", id_at), ("date", date_at)) if at is not None}
    log.info("Read %s", table.account(len(rows), **chosen))
    return Rows(
        source=Path(str(table.source)).name,
        lines=[row.line for row in rows],
        ids=["" if id_at is None else row.cells[id_at] for row in rows],
        texts=[*map(text_of, rows)],
        breakdowns=breakdowns,
        dates=None if date_at is None else dates[date_at],
        repeats=repeats,
        are_repeats_kept=request.keep_repeats,
    )


def _columns(table: Table, names: Sequence[str], flag: str) -> list[int]:
    return [*dict.fromkeys(column(table, name, flag) for name in names)]


def _id_column(table: Table, name: str | None) -> int | None:
    if name is not None:
        return column(table, name, "--id")
    ids = [at for at, own in enumerate(table.columns) if _ID.search(own)]
    return max(ids, key=lambda at: len({cells[at] for cells in table.sample}), default=None)


def _distinct(table: Table, rows: Sequence[Row], text_at: Sequence[int]) -> list[Row]:
    """A column without a name, such as the index that pandas writes, tells no rows apart."""
    telling = [at for at, name in enumerate(table.columns) if name.strip() or at in text_at]
    firsts: dict[tuple[str, ...], Row] = {}
    for row in rows:
        firsts.setdefault(tuple(row.cells[at].strip() for at in telling), row)
    return [*firsts.values()]


def _dates(
    table: Table, rows: Sequence[Row], at: int, request: Request, is_asked: bool
) -> list[date | None] | None:
    """None unless the column holds dates."""
    name, cells = table.columns[at], [row.cells[at].strip() for row in rows]
    if is_version(name) or not any(cells):
        if is_asked:
            raise SentitreeError(f"{table.source}: column {name!r} holds no dates")
        return None
    dates = read_dates(cells, name, request.date_order, is_asked)
    unread = [row for row, cell, day in zip(rows, cells, dates, strict=True) if cell and not day]
    if not unread:
        return dates
    cause = f"{unread[0].cells[at][:40]!r} in column {name!r} is no date"
    if len(unread) > (1 - _ENOUGH_DATES) * sum(map(bool, cells)):
        if is_asked:
            raise located(table.source, unread[0].line, f"{cause}; write it as 2024-03-25")
        return None
    log.warning(
        "No date for %s: on line %d, %s", counted(len(unread), "row"), unread[0].line, cause
    )
    return dates
