"""`sentitree compare`."""

import json
import sys
from pathlib import Path

from sentitree.cli.main import Arguments
from sentitree.errors import SentitreeError
from sentitree.experiments.comparison.report import disagreement_page, records, tables
from sentitree.experiments.comparison.runs import Comparison
from sentitree.experiments.configs import digest
from sentitree.render.tables import FORMATS
from sentitree.system.files import refuse_overwriting, replacing
from sentitree.system.places import store_folder


def main(command: str, arguments: list[str]) -> None:
    parser = Arguments(
        prog="sentitree compare",
        description="Test whether runs really differ from the first, by their saved predictions.",
    )
    parser.add_argument(
        "runs",
        nargs="+",
        metavar="RUN",
        help="a run's id or the start of it, its name or its config; ids with commas between them, "
        "as seeds of one model; SWEEP/ROW, or a row's name alone; or a sweep, for all its rows",
    )
    parser.add_argument("--format", choices=[*FORMATS, "json"], default="text")
    add = parser.add_argument_group("the page of sentences on which the runs disagree").add_argument
    add("--output", type=Path, metavar="PAGE", help="in mlruns/comparisons/ by default")
    add("--word", action="append", default=[], help="only sentences with it; can be repeated")
    add("--limit", type=int, default=100, help="the most sentences to draw (100)")
    options = parser.parse_intermixed_args(arguments)
    if options.limit < 0:
        raise SentitreeError("--limit must not be negative")
    if options.output and options.output.suffix.lower() not in (".html", ".htm"):
        raise SentitreeError(
            "--output is for the page, so it ends in .html; the tables are printed"
        )
    refuse_overwriting(options.output, options.runs)

    comparison = Comparison(options.runs)
    summary = tables(comparison)
    ids = [[run.info.run_id for run in entry.runs] for entry in comparison.entries]
    key = digest([ids, options.word, options.limit])
    path = options.output or store_folder() / "comparisons" / f"{key}.html"
    with replacing(path) as stream:
        pieces = disagreement_page(comparison, summary, options.word, options.limit)
        stream.writelines(piece.encode() for piece in pieces)
    if options.format == "json":
        print(json.dumps(records(comparison), indent=2))
    else:
        print("\n".join(map(FORMATS[options.format], summary)))
    print(f"The sentences on which they disagree: {path}", file=sys.stderr)
