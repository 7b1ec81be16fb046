"""Rows of cells, from CSV and its kin or from a spreadsheet, under their header."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from sentitree.errors import SentitreeError, located
from sentitree.readers.columns import find_header, holds_labels
from sentitree.readers.decoding import MAX_LINE_CHARACTERS
from sentitree.readers.table import SAMPLE_ROWS, Layout, Row, Table, counted

type Line = tuple[int, str, bool]  # its number, its text, and whether it is the latest to arrive

_SEPARATORS = "\t,;|"
_NO_SEPARATOR = "\x1e"
_SAMPLE_CHARACTERS = 50_000


def delimited_table(
    head: list[str], lines: Iterator[Line], source: object, layout: Layout
) -> Table:
    """The layout is judged from `head`, the lines at hand, so a pipe need not wait for more."""
    import clevercsv

    sample = "\n".join(head[:SAMPLE_ROWS]).replace("\0", "")
    sample = sample[: sample.find("\n", _SAMPLE_CHARACTERS) + 1 or None]
    # Prose may have a comma in every row, but a space follows it.
    filled = [line for line in sample.split("\n") if line.strip()]
    usual = [s for s in _SEPARATORS if sum(_is_tight(s, x) for x in filled) >= 0.8 * len(filled)]
    dialect = clevercsv.Sniffer().sniff(sample, ["\t"] if "\t" in usual else usual or _SEPARATORS)
    separator = (dialect and dialect.delimiter) or ","
    quoting = '"' not in sample or (dialect is not None and dialect.quotechar == '"')
    rows = _sample(head, source, separator, quoting)
    if not _has_columns(rows, separator, layout):
        separator = _NO_SEPARATOR
        quoting = quoting or all(line.endswith('"') for line in head if line.startswith('"'))
        rows = _sample(head, source, separator, quoting)
    kind = "tsv" if separator == "\t" else "csv"
    return grid_table(rows, _rows(lines, source, separator, quoting), source, kind, layout)


def _is_tight(separator: str, line: str) -> bool:
    return line.count(separator) > (0 if separator == "\t" else line.count(f"{separator} "))


def _has_columns(rows: list[Row], separator: str, layout: Layout) -> bool:
    """Prose has commas too, but a space follows them, and no column of labels stands beside."""
    width = _usual_width(rows)
    if (header := rows and find_header(rows, layout)) and header.cells[1:] and not layout.header:
        return width > 1 or header is rows[0]
    full = [row.cells for row in rows if len(row.cells) == width]
    tight = sum(not all(cell.startswith(" ") for cell in cells[1:]) for cells in full)
    labelled = len(full) > 0.9 * len(rows) and any(map(holds_labels, zip(*full, strict=True)))
    return width > 1 and (separator == "\t" or tight > len(full) / 2 or labelled)


def _usual_width(rows: Sequence[Row]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda width: (counts[width], width), default=1)


def _sample(head: list[str], source: object, separator: str, quoting: bool) -> list[Row]:
    lines = ((number, text, False) for number, text in enumerate(head[: 5 * SAMPLE_ROWS], 1))
    return [row for row in _rows(lines, source, separator, quoting, strict=False) if row.cells]


def _rows(
    lines: Iterator[Line], source: object, separator: str, quoting: bool, strict: bool = True
) -> Iterator[Row]:
    # Tabs and lone columns are often written without any quoting, so a quote may be just text.
    is_loose = separator in ("\t", _NO_SEPARATOR)
    taken: list[Line] = []
    given_back: list[Line] = []

    def remaining() -> Iterator[Line]:
        while line := given_back.pop() if given_back else next(lines, None):
            yield line

    def following() -> Iterator[str]:
        for line in remaining():
            taken.append(line)
            yield f"{line[1]}\n"

    for taken[:] in zip(remaining()):
        number, text, _ = taken[0]
        cells = text.split(separator)
        if '"' in text and (quoting or not is_loose):
            is_whole = is_loose and not cells[-1].startswith('"')
            texts = chain([f"{text}\n"], () if is_whole else following())
            reader = csv.reader(texts, delimiter=separator, strict=strict, skipinitialspace=True)
            limit = csv.field_size_limit(MAX_LINE_CHARACTERS)
            try:
                cells = next(reader)
                if strict and separator == "\t" and taken[1:] and "\t" in "".join(cells):
                    raise csv.Error("they enclose other rows")
            except csv.Error as error:
                if separator == "\t":  # the quote was text, and the lines after it are rows
                    given_back += taken[:0:-1]
                    del taken[1:]
                elif taken[1:] or not is_loose:
                    cause = f"unbalanced quotes ({error}); double a quote inside quoted text"
                    raise located(source, number, cause) from error
            finally:
                csv.field_size_limit(limit)
        yield Row(number, cells if "".join(cells).strip() else [], taken[-1][2])


def grid_table(
    sample: list[Row], rows: Iterable[Row], source: object, kind: str, layout: Layout
) -> Table:
    """`sample` has the first of the `rows` that are not blank."""
    if not sample:
        raise SentitreeError(f"{source}: holds no rows")
    header, width = find_header(sample, layout), _usual_width(sample)
    columns = [n.strip() for n in header.cells] if header else [str(n + 1) for n in range(width)]
    size, top = len(columns), header.line if header else 0

    def padded(cells: list[str]) -> list[str]:
        return [*cells, *[""] * size][:size]

    def fitted(row: Row) -> Row:
        if "".join(row.cells[size:]).strip():
            cause = f"{len(row.cells)} fields, not {size}; quote text that holds the separator"
            raise located(source, row.line, cause)
        return row._replace(cells=row.cells and padded(row.cells))

    titles = sum(row.line < top for row in sample)
    return Table(
        source,
        kind,
        columns,
        [padded(row.cells) for row in sample if row.line > top],
        (fitted(row) for row in rows if row.line > top),
        [f"{counted(titles, 'row')} above the header"] if titles else [],
    )
