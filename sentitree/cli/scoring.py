"""The options that `predict` and `report` share: which model, and how to read the input."""

from argparse import Namespace
from typing import get_args

import torch

import sentitree
from sentitree.cli.main import Arguments
from sentitree.inference.predictor import Predictor
from sentitree.readers.formats import Kind
from sentitree.readers.table import Layout


def add_scoring_options(parser: Arguments, several_columns: bool = False) -> None:
    add = parser.add_argument
    add("--model", help="an exported folder, a checkpoint or a run id; the bundled one by default")
    add("--parser", help="likewise, for the parser that builds the trees")
    add("--aspect-model", help="likewise, for the model that finds the things under discussion")
    add(
        "--input",
        choices=get_args(Kind),
        help="what the input is, if not as its suffix or start says",
    )
    again = "; give it again to join several" * several_columns
    add(
        "--column",
        action="append",
        default=[],
        help=f"the text column of a table, by name or by position from 1{again}",
    )
    add("--header", choices=("true", "false"), help="whether a table's first row names its columns")
    add("--sheet", help="of a workbook in which several hold text")
    add("--records", help="the path to them, in JSON that has several lists of texts")
    add("--encoding", help="if it is not UTF-8, UTF-16 or Windows-1252")
    add("--device", default="cpu", help="where to run, such as cuda")
    parser.add_trust()


def layout_of(options: Namespace) -> Layout:
    header = None if options.header is None else options.header == "true"
    return Layout(
        kind=options.input,
        text_column=options.column[0] if options.column else None,
        header=header,
        encoding=options.encoding,
        sheet=options.sheet,
        records=options.records,
        prefix="--",
    )


def predictor_of(options: Namespace) -> Predictor:
    torch.set_flush_denormal(True)
    return sentitree.load(options.model, options.parser, options.device, options.aspect_model)
