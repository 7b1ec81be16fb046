"""`sentitree predict`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from sentitree.cli.main import Arguments
from sentitree.cli.scoring import add_scoring_options, layout_of, predictor_of
from sentitree.errors import SentitreeError
from sentitree.inference.inputs import Block, Results, predict_table
from sentitree.inference.outputs import FORMATS
from sentitree.readers.decoding import STDIN
from sentitree.readers.formats import open_table
from sentitree.readers.splits import expanded
from sentitree.render.palette import harmless
from sentitree.system.files import refuse_overwriting


def main(command: str, arguments: list[str]) -> None:
    parser = Arguments(prog="sentitree predict", description="Label every phrase of some text.")
    add = parser.add_argument
    add("files", nargs="*", default=["-"], help="files or folders; standard input by default")
    add("--format", choices=FORMATS, default="text", help="what to write (default: text)")
    add(
        "--aspects",
        action="store_true",
        help="also find the things discussed, and the opinions of them",
    )
    add_scoring_options(parser)
    options = parser.parse_intermixed_args(arguments)
    layout, aspects = layout_of(options), options.aspects or bool(options.aspect_model)
    if len({*options.column}) > 1:
        raise SentitreeError("predict scores one --column at a time")
    if aspects and options.format == "brackets":
        raise SentitreeError("brackets have no place for aspects; choose another --format")
    paths = [
        path for name in options.files for path in ([STDIN] if name == "-" else expanded(name))
    ]
    refuse_overwriting(Path("/dev/stdout"), options.files)  # `>>` would feed it its own output

    predictor = predictor_of(options)

    def results_of(path: str | Path) -> Results:
        table = open_table(path, layout)
        if options.parser and table.kind == "trees":
            raise SentitreeError(f"{path}: holds trees already, so --parser does not apply")
        return predict_table(predictor, table, layout, aspects)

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
        Results(first.columns, blocks(first), aspects), predictor.labels, colour
    ):
        sys.stdout.buffer.write(harmless(piece) if is_terminal and is_raw else piece)
        sys.stdout.buffer.flush()
