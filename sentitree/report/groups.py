"""A column's values as the groups of a breakdown."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence

from sentitree.errors import SentitreeError
from sentitree.labels import is_number, label_name

NONE = "(none)"

_ISO_MONTH = re.compile(r"\d{4}-\d\d(?=-\d\d|$)")
_MAYBE_A_DATE = re.compile(r"\d+[-./]\w+[-./]\d+|\d.*\b\d{4}\b")


def grouped(cells: Sequence[str], column: str) -> tuple[list[str], list[str]]:
    """Each cell's group, and the groups in the order to show. Dates go by month, and letter case
    and spacing make no difference."""
    counts = Counter(" ".join(cell.split()) for cell in cells)
    values = [value for value, _ in counts.most_common() if value]
    if months := _months(values, column):
        name_of, order = months, sorted({*months.values()})
    elif all(is_number(label_name(value)) for value in values):
        name_of = {value: label_name(value) for value in values}
        order = sorted({*name_of.values()}, key=float)
    else:
        usual = {value.casefold(): value for value in reversed(values)}
        name_of = {value: usual[value.casefold()] for value in values}
        order = list(dict.fromkeys(name_of.values()))
    groups = [name_of.get(" ".join(cell.split()), NONE) for cell in cells]
    return groups, order + [NONE] * (NONE in groups and NONE not in order)


def _months(values: list[str], column: str) -> dict[str, str] | None:
    """None unless nearly all are dates. The rest then have no group."""
    enough = 0.9 * len(values)
    if len(iso := {v: month[0] for v in values if (month := _ISO_MONTH.match(v))}) > enough:
        return iso
    if len(dates := [*filter(_MAYBE_A_DATE.search, values)]) <= enough:
        return None
    import pandas as pd

    readings = []
    for day_first in (False, True):
        with warnings.catch_warnings(action="ignore"):
            parsed = pd.to_datetime(dates, "coerce", day_first, utc=True, format="mixed")
        readings.append({v: f"{d:%Y-%m}" for v, d in zip(dates, parsed, strict=True) if d == d})
    if len(readings[0]) <= enough:
        return None
    # A date that has one reading only, such as 25/03/2024, shows the order for the rest.
    pairs = (re.match(r"(\d\d?)[-./](\d\d?)[-./]", value) for value in dates)
    orders = {int(m[1]) > 12 for m in pairs if m and max(int(m[1]), int(m[2])) > 12}
    if len(orders) == 1:
        return readings[orders.pop()]
    if unclear := [
        v for v in readings[0] if not v[:4].isdigit() and readings[0][v] != readings[1].get(v)
    ]:
        raise SentitreeError(
            f"cannot tell the day from the month in {unclear[0]!r} of column {column!r}; "
            "write the dates as 2024-03-25"
        )
    return readings[0]
