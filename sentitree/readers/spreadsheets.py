"""Excel and OpenDocument workbooks."""

import io
from itertools import islice
from pathlib import Path
from typing import Any

from sentitree.errors import SentitreeError
from sentitree.readers import columns
from sentitree.readers.decoding import open_binary
from sentitree.readers.delimited import grid_table
from sentitree.readers.table import SAMPLE_ROWS, Layout, Row, Table, as_text, listed


def workbook_table(path: str | Path, layout: Layout) -> Table:
    """The only sheet that has a column of text, unless the user names one."""
    import python_calamine

    with open_binary(path) as stream:
        try:
            book = python_calamine.load_workbook(io.BytesIO(stream.read()))
            grids = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(False)
                for name in book.sheet_names
            }
        except python_calamine.CalamineError as error:
            raise SentitreeError(f"{path}: cannot be read as a spreadsheet ({error})") from error
    tables = {name: _sheet(grid, path, layout) for name, grid in grids.items() if grid}
    if not tables:
        raise SentitreeError(f"{path}: holds no rows")
    found = [n for n, t in tables.items() if any(columns.names_text(c, layout) for c in t.columns)]
    found = [n for n in found if tables[n].sample] or list(tables)
    if layout.sheet is not None:
        found = [name for name in tables if columns.key(name) == columns.key(layout.sheet)]
    if len(found) != 1:
        names = listed([repr(name) for name in found or tables], 50)
        raise SentitreeError(
            f"{path}: choose one of the sheets {names} with {layout.flag('sheet')}"
        )
    table = tables.pop(found[0])
    table.left_out += [f"the sheet {name!r}" for name in tables]
    return table


def _sheet(grid: list[list[Any]], source: object, layout: Layout) -> Table:
    # A spreadsheet stores every number as a float.
    cells = (
        [as_text(int(v) if type(v) is float and v % 1 == 0 else v) for v in row] for row in grid
    )
    rows = [Row(n, row if "".join(row).strip() else []) for n, row in enumerate(cells, 1)]
    sample = list(islice((row for row in rows if row.cells), SAMPLE_ROWS))
    return grid_table(sample or [Row(1, [""])], rows, source, "xlsx", layout)
