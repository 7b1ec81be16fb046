"""Excel and OpenDocument workbooks."""

import html
import io
import re
import zipfile
from pathlib import Path
from typing import Any

from sentitree.errors import SentitreeError
from sentitree.readers.columns import part_with_text
from sentitree.readers.decoding import open_binary
from sentitree.readers.header import grid_table
from sentitree.readers.table import SAMPLE_ROWS, Layout, Row, Table, as_text

type Formulas = dict[tuple[int, int], str]

_MOST_CELLS, _MOST_BYTES = 20_000_000, 1 << 30
_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]{1,3})(\d+)"[^<>]*(?<!/)>')
_UNCOMPUTED = re.compile(_CELL.pattern + rb"<f>([^<]*)</f><v(?: ?/>|></v>)")


def workbook_table(path: str | Path, layout: Layout) -> Table:
    """The only sheet that could hold the texts, unless the user names one."""
    import python_calamine

    with open_binary(path) as stream:
        content = io.BytesIO(stream.read())
    try:
        formulas = _inspected(content, path) if zipfile.is_zipfile(content) else {}
        book, grids = python_calamine.load_workbook(io.BytesIO(content.getvalue())), {}
        for number, name in enumerate(book.sheet_names, 1):
            grids[name] = _rows(book, name, formulas.get(f"sheet{number}", {}))
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise SentitreeError(f"{path}: cannot be read as a spreadsheet ({error})") from error
    tables = {
        name: grid_table(filled[:SAMPLE_ROWS], rows, path, "xlsx", layout)
        for name, rows in grids.items()
        if (filled := [row for row in rows if not row.is_blank])
    }
    if not tables:
        raise SentitreeError(f"{path}: holds no rows")
    table = tables.pop(part_with_text(tables, "sheet", layout))
    table.left_out += [f"the sheet {name!r}" for name in tables]
    return table


def _inspected(content: io.BytesIO, source: object) -> dict[str, Formulas]:
    """Refuses a sheet that is too large, since calamine takes memory for every cell up to the last.

    Returns each sheet's formulas that have no value. pandas writes a text such as `=) nice` so."""
    archive, formulas = zipfile.ZipFile(content), {}
    if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
        raise SentitreeError(f"{source}: unpacks to over 1 GB; save the table as CSV")
    for name in (n for n in archive.namelist() if n.endswith(".xml") and "sheets/" in n):
        xml, height, letters = archive.read(name), 0, {b"A"}
        for cell in _CELL.finditer(xml):
            height = max(height, int(cell[2]))
            letters.add(cell[1])
        if height * _column(last := max(letters, key=_column)) > _MOST_CELLS:
            raise SentitreeError(
                f"{source}: a sheet reaches to {last.decode()}{height}, which makes over "
                f"{_MOST_CELLS:,} cells; delete what lies beyond the table"
            )
        formulas[Path(name).stem] = {
            (int(row) - 1, _column(column) - 1): f"={html.unescape(formula.decode())}"
            for column, row, formula in (_UNCOMPUTED.findall(xml) if b"<f>" in xml else ())
        }
    return formulas


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _rows(book: Any, name: str, formulas: Formulas) -> list[Row]:
    """A cell that is merged with those below it has its value in each of their rows."""
    import python_calamine

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except python_calamine.MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    grid = sheet.to_python(skip_empty_area=False)
    for (row, column), formula in formulas.items():
        grid += [[] for _ in range(row + 1 - len(grid))]
        grid[row] += [""] * (column + 1 - len(grid[row]))
        grid[row][column] = formula
    for (top, column), (bottom, _) in merged:
        for cells in grid[top + 1 : bottom + 1]:
            cells[column : column + 1] = grid[top][column : column + 1]
    # A spreadsheet stores every number as a float.
    return [
        Row(n, [as_text(int(v) if type(v) is float and v % 1 == 0 else v) for v in row])
        for n, row in enumerate(grid, 1)
    ]
