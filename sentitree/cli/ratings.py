"""`sentitree ratings`: scores the sheets that `RatingStudy` exported and people filled in."""

import logging
from pathlib import Path

from sentitree.analysis.ratings import agreement
from sentitree.cli.main import Arguments
from sentitree.errors import SentitreeError, located
from sentitree.readers.formats import open_table
from sentitree.readers.table import Layout
from sentitree.render.palette import printable

log = logging.getLogger(__name__)

_COLUMNS = ("item", "phenomenon", "sentence", "correct")
_ANSWERS = {
    **dict.fromkeys(("yes", "y", "1", "true", "correct"), True),
    **dict.fromkeys(("no", "n", "0", "false", "incorrect", "wrong"), False),
}


def _read_sheet(path: Path, layout: Layout) -> tuple[dict[tuple[str, ...], bool], str]:
    """Each rating, by item, phenomenon and the sentence's letters; and what was read."""
    table = open_table(path, layout, has_labels=True)
    names = [name.casefold() for name in table.columns]
    if missing := [name for name in _COLUMNS if name not in names]:
        raise SentitreeError(f"{path}: not a rating sheet, as it has no column {missing[0]!r}")
    ratings: dict[tuple[str, ...], bool] = {}
    for line, cells, _ in table.rows:
        if "".join(cells).strip():
            item, name, sentence, answer = (
                cells[names.index(c)].strip().casefold() for c in _COLUMNS
            )
            key = (item, name, "".join(c for c in sentence if c.isascii() and c.isalpha()))
            if answer not in _ANSWERS:
                raise located(path, line, f"the rating is {answer!r}; write yes or no")
            if key in ratings:
                raise located(path, line, f"item {item} is rated twice")
            ratings[key] = _ANSWERS[answer]
    if not ratings:
        raise SentitreeError(f"{path}: has no ratings")
    return ratings, table.account(len(ratings), rating=names.index("correct"))


def main(command: str, arguments: list[str]) -> None:
    parser = Arguments(prog="sentitree ratings", description="Score filled-in rating sheets.")
    parser.add_argument("sheets", nargs="+", type=Path, help="one sheet for each rater")
    parser.add_argument("--encoding", help="if it is not UTF-8, UTF-16 or Windows-1252")
    options = parser.parse_args(arguments)
    paths, layout = options.sheets, Layout(encoding=options.encoding, prefix="--")
    if len({path.resolve() for path in paths}) < max(2, len(paths)):
        raise SentitreeError("agreement needs two or more sheets, each from a different rater")
    sheets, accounts = zip(*(_read_sheet(path, layout) for path in paths), strict=True)
    for path, sheet in zip(paths, sheets, strict=True):
        if differing := sorted(sheet.keys() ^ sheets[0].keys()):
            raise SentitreeError(f"{path} and {paths[0]} differ in item {differing[0][0]}")
    log.info("Read %s", "; ".join(accounts))
    groups: dict[str, list[list[bool]]] = {}
    for key in sheets[0]:
        groups.setdefault(key[1], []).append([sheet[key] for sheet in sheets])
    groups["all"] = [item for items in groups.values() for item in items]
    print(f"{'':14}{'items':>6}{'all say correct':>17}{'all agree':>11}{'kappa':>7}")
    for name, items in groups.items():
        correct, unanimous, kappa = agreement(items)
        shown = "-" if kappa is None else f"{kappa:.2f}"
        print(f"{printable(name):14}{len(items):6}{correct:17.0%}{unanimous:11.0%}{shown:>7}")
