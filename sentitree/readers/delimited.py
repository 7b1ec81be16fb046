"""CSV and its kin, by the standard rules. A cell comes back exactly as it was written."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain
from statistics import median_high

from sentitree.errors import located
from sentitree.readers.columns import holds_labels
from sentitree.readers.decoding import MAX_LINE_CHARACTERS
from sentitree.readers.header import grid_table, known_names
from sentitree.readers.records import at_hand
from sentitree.readers.table import SAMPLE_ROWS, Layout, Row, Table

type Blocks = Iterator[list[str]]  # the lines that have arrived, with their ends

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\udfff"  # no decoded text has it
_SAMPLE_CHARACTERS = 50_000
_ENTITY = re.compile(r"&#?\w+;")
_QUOTED_CELL = re.compile(r'(?<![^\t\r\n])"(?:[^"]++|"")*+(?:"(?![^\t\r\n])|(?P<open>\Z))')


def delimited_table(
    head: list[str], rest: Blocks, source: object, kind: str, layout: Layout
) -> Table:
    """The layout is judged from `head`, the lines at hand, so a pipe need not wait for more."""
    separator = "\t" if kind == "tabs" else _separator(head, "\t" if kind == "tsv" else ",", layout)
    rows = _rows(chain([head], rest), source, separator, layout)
    first = at_hand(rows)
    sample = [row for row in first if not row.is_blank][:SAMPLE_ROWS]
    return grid_table(
        sample, chain(first, rows), source, "tsv" if separator == "\t" else "csv", layout
    )


def _separator(head: list[str], usual: str, layout: Layout) -> str:
    """One that gives a header with known names, or else one that gives columns."""
    start = _ENTITY.sub("_", "".join(head[:SAMPLE_ROWS])[:_SAMPLE_CHARACTERS])
    lines = io.StringIO(start, newline="").readlines()
    rows = {s: _rough_rows(lines, s) for s in (usual, *_SEPARATORS)}
    for separator, some in rows.items():
        if any(row.cells[1:] and known_names(row, layout) > 1 for row in some[:10]):
            return separator
    if any(known_names(row, layout) > 1 for row in _rough_rows(lines, _NO_SEPARATOR)[:1]):
        return _NO_SEPARATOR
    found = [separator for separator, some in rows.items() if _has_columns(some, separator)]
    if len(found) < 2 or usual == "\t" in found:
        return found[0] if found else _NO_SEPARATOR
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(start.replace("\0", ""), found)
    return (dialect and dialect.delimiter) or found[0]


def _rough_rows(lines: list[str], separator: str) -> list[Row]:
    rows = (Row(0, cells) for cells in csv.reader(lines, delimiter=separator))
    return [row for row in rows if not row.is_blank]


def _has_columns(rows: list[Row], separator: str) -> bool:
    """Prose has commas too, but a space follows them, and no column of labels stands beside."""
    width = median_high([len(row.cells) for row in rows] or [1])
    full = [row.cells for row in rows if len(row.cells) == width]
    tight = sum(not all(cell.startswith(" ") for cell in cells[1:]) for cells in full)
    labelled = len(full) > 0.9 * len(rows) and any(map(holds_labels, zip(*full, strict=True)))
    return width > 1 and (separator == "\t" or tight > len(full) / 2 or labelled)


def plain_rows(blocks: Blocks, separator: str = _NO_SEPARATOR, done: int = 0) -> Iterator[Row]:
    for block in blocks:
        for number, line in enumerate(block, 1):
            yield Row(done + number, line.rstrip("\r\n").split(separator), number == len(block))
        done += len(block)


def _rows(blocks: Blocks, source: object, separator: str, layout: Layout) -> Iterator[Row]:
    """Tabs and lone columns are often written without any quoting, so that a quote is just text.
    The first lines that have a quote show which it is."""
    done = 0
    for block in blocks:
        if '"' not in "".join(block) or layout.kind == "tabs":
            yield from plain_rows(iter([block]), separator, done)
            done += len(block)
        elif separator in ",;|" or _is_quoted(block, blocks, separator, source, layout):
            yield from _standard_rows(chain([block], blocks), done, source, separator)
        else:
            yield from plain_rows(chain([block], blocks), separator, done)


def _is_quoted(
    block: list[str], rest: Blocks, separator: str, source: object, layout: Layout
) -> bool:
    """Whether the quotes keep the standard's rules. `block` grows until its last cell is closed."""
    text = "".join(block)
    if re.search('"' if separator == "\t" else '(?<![^\r\n])"', _QUOTED_CELL.sub("", text)):
        return False
    cells = [*_QUOTED_CELL.finditer(text)]
    if cells and cells[-1]["open"] is not None:
        more = next(rest, []) if len(cells[-1][0]) < MAX_LINE_CHARACTERS / 100 else []
        block += more
        return bool(more) and _is_quoted(block, rest, separator, source, layout)
    are_rows = len({line.count("\t") for line in block if line.strip()}) == 1
    if are_rows and not layout.kind and any("\t" in c[0] and "\n" in c[0] for c in cells):
        cause = "quotes enclose what look like further rows"
        remedy = f"pass {layout.flag('input')} csv if that is one cell, or tabs if quotes are text"
        raise located(source, 1 + text.count("\n", 0, cells[0].start()), f"{cause}; {remedy}")
    return True


def _standard_rows(blocks: Blocks, done: int, source: object, separator: str) -> Iterator[Row]:
    head = next(blocks)
    arrived = done

    def lines() -> Iterator[str]:
        nonlocal arrived
        for block in chain([head], blocks):
            arrived += len(block)
            yield from block

    # Spaces are text, unless a quoted cell was typed after one, as in `1, "Good, but slow"`.
    is_spaced = all(f"{separator} " in line for line in head[:2]) and not done
    reader = csv.reader(lines(), delimiter=separator, strict=True, skipinitialspace=is_spaced)
    while True:
        number, limit = done + reader.line_num + 1, csv.field_size_limit(MAX_LINE_CHARACTERS)
        try:
            cells = next(reader, None)
        except csv.Error as error:
            cause = f"unbalanced quotes ({error}); double a quote inside quoted text"
            raise located(source, number, cause) from error
        finally:
            csv.field_size_limit(limit)
        if cells is None:
            return
        yield Row(number, cells, done + reader.line_num == arrived)
