"""`sentitree predict`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import torch

import sentitree
from sentitree.cli.main import Arguments
from sentitree.errors import SentitreeError
from sentitree.inference.inputs import Block, Results, predict_table
from sentitree.inference.outputs import FORMATS
from sentitree.readers.decoding import STDIN
from sentitree.readers.formats import Kind, open_table
from sentitree.readers.splits import expanded
from sentitree.readers.table import Layout
from sentitree.render.palette import harmless


def main(command: str, arguments: list[str]) -> None:
    parser = Arguments(prog="sentitree predict", description="Label every phrase of some text.")
    add = parser.add_argument
    add("files", nargs="*", default=["-"], help="files or folders; standard input by default")
    add("--model", help="an exported folder, a checkpoint or a run id; the bundled one by default")
    add("--parser", help="likewise, for the parser that builds the trees")
    add("--format", choices=FORMATS, default="text", help="what to write (default: text)")
    add(
        "--input",
        choices=get_args(Kind),
        help="what the input is, if not as its suffix or start says",
    )
    add("--column", help="the text column of a table, by name or by position from 1")
    add("--header", choices=("true", "false"), help="whether a table's first row names its columns")
    add("--sheet", help="of a workbook in which several hold text")
    add("--encoding", help="if it is not UTF-8, UTF-16 or Windows-1252")
    add("--device", default="cpu", help="where to run, such as cuda")
    parser.add_trust()
    options = parser.parse_intermixed_args(arguments)
    header = None if options.header is None else options.header == "true"
    layout = Layout(
        options.input, options.column, None, header, options.encoding, options.sheet, "--"
    )
    paths = [
        path for name in options.files for path in ([STDIN] if name == "-" else expanded(name))
    ]

    predictor = sentitree.load(options.model, options.parser, options.device)
    torch.set_flush_denormal(True)

    def results_of(path: str | Path) -> Results:
        table = open_table(path, layout)
        if options.parser and table.kind == "trees":
            raise SentitreeError(f"{path}: holds trees already, so --parser does not apply")
        return predict_table(predictor, table, layout)

    def blocks(first: Results) -> Iterator[Block]:
        yield from first.blocks
        for path in paths[1:]:
            if (further := results_of(path)).columns != first.columns and options.format == "csv":
                raise SentitreeError(f"{path}: has other columns than {paths[0]}; score it apart")
            yield from further.blocks

    first, is_terminal = results_of(paths[0]), sys.stdout.isatty()
    colour = is_terminal and not os.environ.get("NO_COLOR")
    # These keep the text as it was, for a file. A terminal would obey what is in it.
    is_raw = options.format in ("csv", "brackets", "jsonl")
    for piece in FORMATS[options.format](
        Results(first.columns, blocks(first)), predictor.labels, colour
    ):
        sys.stdout.buffer.write(harmless(piece) if is_terminal and is_raw else piece)
        sys.stdout.buffer.flush()
