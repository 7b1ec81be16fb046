"""A column's values as the groups of a breakdown."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from sentitree.labels import is_number, label_name
from sentitree.report.dates import is_version

NONE = "(none)"

_VERSION = re.compile(r"(?i)v?\d{1,20}(?:\.\d{1,20})*")


class Breakdown(NamedTuple):
    """Attributes:
    groups: In the order to show.
    of_texts: Each text's index among them.
    is_by_month: Whether the column holds dates.
    """

    column: str
    groups: list[str]
    of_texts: list[int]
    is_by_month: bool = False


def by_month(dates: Sequence[date | None], column: str) -> Breakdown:
    months = [day.isoformat()[:7] if day else "" for day in dates]
    return _numbered(column, months, sorted({*months} - {""}))._replace(is_by_month=True)


def by_value(cells: Sequence[str], column: str) -> Breakdown:
    """Letter case, spacing and a final period make no difference. Numbers go by size,
    and words by frequency."""
    cells = [" ".join(cell.split()) for cell in cells]
    values = [value for value, _ in Counter(cells).most_common() if value]
    usual = {_folded(value): value for value in reversed(values)}
    name_of = {value: usual[_folded(value)] for value in values}
    order = [*dict.fromkeys(name_of.values())]
    are_numbers = all(is_number(label_name(value)) for value in values)
    if not is_version(column) and all(label_name(v).removeprefix("-").isdecimal() for v in values):
        name_of = {value: label_name(value) for value in values}  # a spreadsheet writes 2 as 2.0
        order = sorted({*name_of.values()}, key=float)
    elif all(map(_VERSION.fullmatch, values)) and (is_version(column) or not are_numbers):
        order.sort(key=lambda value: [*map(int, re.findall(r"\d+", value))])
    elif are_numbers:
        order.sort(key=lambda value: float(label_name(value)))
    return _numbered(column, [name_of.get(cell, "") for cell in cells], order)


def _folded(value: str) -> str:
    return unicodedata.normalize("NFKC", value).casefold().removesuffix(".")


def _numbered(column: str, names: Sequence[str], order: list[str]) -> Breakdown:
    groups = [*dict.fromkeys([*order, *[NONE] * ("" in names)])]
    index = {group: at for at, group in enumerate(groups)}
    return Breakdown(column, groups, [index[name or NONE] for name in names])
