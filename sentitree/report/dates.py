"""A column's cells as dates. A date is the day as it is written, whatever its time and zone."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Literal, get_args

from dateutil.parser import parse

from sentitree.errors import SentitreeError

type Order = Literal["ymd", "dmy", "mdy"]
type Dates = dict[str, date]

ORDERS: tuple[Order, ...] = get_args(Order.__value__)

_YEARS = range(1990, 2100)
_TIME = r"(?:,?[T ]\s*\d\d?[:.]\d\d.*)?"
# With dots and a short year, only `03.01.10` is a date, as `3.1.10` is a version.
_THREE_NUMBERS = re.compile(
    rf"(?!\d\.\d+\.\d\d?\b|\d\d\.\d\.\d\d?\b)(\d{{1,4}})([-./]) ?(\d\d?)\2 ?(\d{{4}}|\d\d?){_TIME}"
)
_YEAR_AND_MONTH = re.compile(r"(\d{4})[-/](\d\d)")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_NAMES_A_MONTH = re.compile(rf"(?i)\b{_MONTH}\b.*\b\d{{4}}\b|\b\d\d?[-/ ]{_MONTH}[-/ ]\d\d\b")
_SAYS_DATE = re.compile(r"(?i)date|time|day|creat|posted|publish")
_SAYS_VERSION = re.compile(r"(?i)version|firmware|\b(?:build|ver)\b")
_EXCEL_EPOCH = date(1899, 12, 30)


def is_version(column: str) -> bool:
    return bool(_SAYS_VERSION.search(column.replace("_", " ")))


def read_dates(
    cells: Sequence[str], column: str, order: Order | None, is_asked: bool
) -> list[date | None]:
    """Each cell's date, if it has one.

    Args:
        order: Of the day, month and year, where all three are numbers.
        is_asked: Whether the user said that these are dates. A plain number can then be one.
    """
    values = [*dict.fromkeys(cell.strip() for cell in cells)]
    dates = _of_three_numbers(values, column, order)
    may_be_a_count = is_asked or bool(_SAYS_DATE.search(column))
    for value in (value for value in values if value not in dates):
        if found := _tried(_other_date, value, may_be_a_count):
            dates[value] = found
    return [dates.get(cell.strip()) for cell in cells]


def _of_three_numbers(values: Iterable[str], column: str, order: Order | None) -> Dates:
    """In the order that makes dates of most of them, and of those, puts fewest in the future."""
    numbers = {v: m.group(1, 3, 4) for v in values if (m := _THREE_NUMBERS.fullmatch(v))}
    readings = [_in_order(numbers, each) for each in ([order] if order else ORDERS)]
    tomorrow = datetime.now(UTC).date() + timedelta(1)
    merits = [(len(r), sum(day <= tomorrow for day in r.values())) for r in readings]
    best, *rivals = (r for r, merit in zip(readings, merits, strict=True) if merit == max(merits))
    if unclear := next((v for r in rivals for v in numbers if r.get(v) != best.get(v)), None):
        raise SentitreeError(
            f"cannot tell the day from the month or year in {unclear!r} of column {column!r}; "
            "say which comes first with --date-order dmy, mdy or ymd"
        )
    return best


def _in_order(numbers: Mapping[str, tuple[str, ...]], order: Order) -> Dates:
    def day_of(parts: tuple[str, ...]) -> date:
        named = dict(zip("ymd" if len(parts[0]) == 4 else order, parts, strict=True))
        year = int(named["y"]) if len(named["y"]) == 4 else date.strptime(named["y"], "%y").year
        return date(year, int(named["m"]), int(named["d"]))

    return {value: day for value, parts in numbers.items() if (day := _tried(day_of, parts))}


def _other_date(value: str, may_be_a_count: bool) -> date | None:
    if month := _YEAR_AND_MONTH.fullmatch(value):
        return date(int(month[1]), int(month[2]), 1)
    if len(value) < 100 and _NAMES_A_MONTH.search(value):
        return parse(
            value, default=datetime(2000, 1, 1), ignoretz=True, fuzzy=may_be_a_count
        ).date()
    digits = number[1] if (number := re.fullmatch(r"(\d{5,19})(?:\.\d+)?", value)) else ""
    if len(digits) == 8:
        day = date.fromisoformat(digits)
    elif not (may_be_a_count and digits):
        return None
    elif len(digits) == 5:
        day = _EXCEL_EPOCH + timedelta(int(digits))
    else:  # seconds since 1970, or thousandths of them, and so on
        seconds = int(digits) // 1000 ** max(0, (len(digits) - 8) // 3)
        day = datetime.fromtimestamp(seconds, UTC).date()
    return day if day.year in _YEARS else None


def _tried[**P](read: Callable[P, date | None], *args: P.args, **kwargs: P.kwargs) -> date | None:
    try:
        return read(*args, **kwargs)
    except ValueError, OverflowError:
        return None
