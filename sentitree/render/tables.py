"""A table of results as plain text, Markdown or LaTeX. Whatever a cell holds stays text."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from sentitree.render.palette import printable

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # or they would modify the row's end
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"±": r"$\pm$", "−": "$-$", "∞": r"$\infty$"}
)
_MARKUP = re.compile(r"[\\`*\[\]|]|(?<![^\W_])_|_(?![^\W_])")
# Not every dialect honours a backslash before these, which start HTML, formulas, links or emoji.
_ACTIVE = re.compile(r"[<>&$@~]|:(?=\S)|(?<=www)\.", re.IGNORECASE)


class Table(NamedTuple):
    """`note` goes beneath it."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""

    def cells(self, escape: Callable[[str], str]) -> list[list[str]]:
        return [[escape(cell) for cell in row] for row in (self.header, *self.rows)]


type Format = Callable[[Table], str]


def _aligned(rows: list[list[str]]) -> list[list[str]]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        [cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    ]


def as_text(table: Table) -> str:
    """Never squeezed to the terminal's width, so that no figure is cut off."""
    header, *rows = ("   ".join(row) for row in _aligned(table.cells(printable)))
    lines = [printable(table.title), header, "-" * cell_len(header), *rows, printable(table.note)]
    return "".join(f"{line.rstrip()}\n" for line in lines if line)


def markdown_text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _ACTIVE.sub(lambda m: f"&#{ord(m[0])};", printable(text)))


def as_markdown(table: Table) -> str:
    header, *rows = (f"| {' | '.join(row)} |" for row in table.cells(markdown_text))
    grid = "\n".join([header, "|:--" * len(table.header) + "|", *rows])
    parts = table.title and f"**{markdown_text(table.title)}**", grid, markdown_text(table.note)
    return "\n\n".join(filter(None, parts)) + "\n"


def as_latex(table: Table) -> str:
    """A `tabular` for the booktabs package, with the title and the note as comments."""
    cells = _aligned(table.cells(lambda cell: printable(cell).translate(_LATEX)))
    header, *rows = (" & ".join(row) + r" \\" for row in cells)
    lines = [f"% {printable(text)}" for text in (table.title, table.note) if text]
    lines += [rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}", r"\toprule", header]
    return "\n".join([*lines, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])


FORMATS: dict[str, Format] = {"text": as_text, "markdown": as_markdown, "latex": as_latex}


def as_cells(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    """A column whose floats all lie between 0 and 1 holds shares, and is shown in percent."""
    floats = [(at, v) for row in rows for at, v in enumerate(row) if isinstance(v, float)]
    plain = {at for at, value in floats if value < 0 or value > 1}

    def cell(at: int, value: object) -> str:
        if not isinstance(value, float):
            return str(value)
        return f"{value:.4f}" if at in plain else f"{value:.1%}"

    return [[cell(at, value) for at, value in enumerate(row)] for row in rows]
