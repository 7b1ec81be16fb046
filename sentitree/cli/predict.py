"""`sentitree predict`."""

import io
import os
import sys
from typing import cast

import torch

import sentitree
from sentitree.cli.main import Arguments
from sentitree.files import open_binary
from sentitree.inference.inputs import KINDS, predict_stream
from sentitree.inference.outputs import FORMATS


def main(command: str, arguments: list[str]) -> None:
    parser = Arguments(prog="sentitree predict", description="Label every phrase of some text.")
    add = parser.add_argument
    add("file", nargs="?", default="-", help="standard input by default")
    add("--model", help="an exported folder, a checkpoint or a run id; the bundled one by default")
    add("--parser", help="likewise, for the parser that builds the trees")
    add("--format", choices=FORMATS, default="text", help="what to write (default: text)")
    add("--input", choices=KINDS, help="what the input is; by default its suffix or start decides")
    add("--column", help="the text column of a table, by name or by position from 1")
    add("--header", choices=("true", "false"), help="whether a table's first row names its columns")
    add("--device", default="cpu", help="where to run, such as cuda")
    options = parser.parse_args(arguments)

    piped = options.file == "-"
    with (
        cast(io.BufferedReader, sys.stdin.buffer) if piped else open_binary(options.file) as stream
    ):
        predictor = sentitree.load(options.model, options.parser, options.device)
        torch.set_flush_denormal(True)
        header = None if options.header is None else options.header == "true"
        source = "<stdin>" if piped else options.file
        results = predict_stream(predictor, stream, source, options.input, options.column, header)
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        for piece in FORMATS[options.format](results, predictor.labels, colour):
            sys.stdout.buffer.write(piece)
            sys.stdout.buffer.flush()
