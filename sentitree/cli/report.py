"""`sentitree report`."""

import sys
from pathlib import Path

import orjson

from sentitree.cli.main import Arguments
from sentitree.cli.scoring import add_scoring_options, layout_of, predictor_of
from sentitree.errors import SentitreeError
from sentitree.readers.decoding import STDIN
from sentitree.readers.formats import open_table
from sentitree.render.palette import harmless
from sentitree.report.dates import ORDERS
from sentitree.report.findings import examine
from sentitree.report.html import page
from sentitree.report.rows import Request, read_rows
from sentitree.report.summary import summary
from sentitree.report.topics import read_topics
from sentitree.system.files import refuse_overwriting, replacing


def main(command: str, arguments: list[str]) -> None:
    parser = Arguments(prog="sentitree report", description="What is wrong, and whether it grows.")
    add = parser.add_argument
    add("file", help="a table or a file of texts; - for standard input")
    add("--output", "-o", type=Path, help="report.html by default, or standard output for JSON")
    add("--format", choices=("html", "json"), help="html, unless the output ends in .json")
    add(
        "--by",
        action="append",
        default=[],
        help="a column to break the figures down by; repeatable",
    )
    add("--date", help="the column of dates, to show what is changing")
    add("--date-order", choices=ORDERS, help="for dates that could be read in several ways")
    add("--keep-repeats", action="store_true", help="count rows that repeat an earlier one")
    add("--id", help="the column that identifies a text, if it is not called an id")
    add("--topics", help="your own, with commas between them, or a file with one on each line")
    add_scoring_options(parser, several_columns=True)
    options = parser.parse_args(arguments)
    output = options.output and options.output.expanduser()
    is_json = (options.format or (output and output.suffix[1:].lower())) == "json"
    output = output or (None if is_json else Path("report.html"))
    if output and output.exists() and not output.is_file():
        raise SentitreeError(f"{output}: is no ordinary file")
    refuse_overwriting(output, (v for name, v in vars(options).items() if name != "output"))

    topics, layout = read_topics(options.topics) if options.topics else {}, layout_of(options)
    table = open_table(STDIN if options.file == "-" else options.file, layout)
    request = Request(
        options.column,
        options.by,
        options.id,
        options.date,
        options.date_order,
        options.keep_repeats,
    )
    findings = examine(
        predictor_of(options), read_rows(table, layout, request), topics, not is_json
    )
    if is_json:
        style = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        content = orjson.dumps(summary(findings), option=style)
    else:
        content = page(findings).encode()
    if output is None:
        sys.stdout.buffer.write(harmless(content) if sys.stdout.isatty() else content)
        return
    with replacing(output) as stream:
        stream.write(content)
    print(f"wrote {output}")
