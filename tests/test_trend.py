"""A report's dates, its periods, and which changes it marks."""

import json
from datetime import date, timedelta

import numpy as np
import pytest
from reports import a_year_of_two_products, table_of

from sentitree.errors import SentitreeError
from sentitree.report.dates import read_dates
from sentitree.report.groups import by_value
from sentitree.report.trend import changes, periods_of


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-02-01", "2023-12-31"],
        ["2024-02-01T00:00:00+01:00", "2023-12-31 23:59:59-08:00"],
        ["2024/2/1", "2023/12/31"],
        ["01/02/2024", "31/12/2023 23:10"],
        ["2/1/2024 0:05 AM PST", "12/31/2023 11:59 PM PST"],
        ["1.2.2024", "31.12.2023"],
        ["20240201", "20231231.0"],
        ["1706745600", "1704067199"],
        ["1706745600000", "1704067199999"],
        ["45323", "45291.5"],
        ["Thu, 01 Feb 2024 00:00:00 +0100", "December 31, 2023 at 11:59 PM PST"],
        ["01-Feb-24", "Reviewed in India on 31 December 2023"],
    ],
)
def test_dates_as_people_export_them(cells):
    found = read_dates([*cells, " "], "date", None, is_asked=False)
    assert found == [date(2024, 2, 1), date(2023, 12, 31), None]


@pytest.mark.parametrize(("order", "form"), [("ymd", "%y-%m-%d"), ("dmy", "%d.%m.%y")])
def test_short_years(order, form):
    days = [date(2004, 1, 3), date(2005, 2, 20)]
    cells = [f"{day:{form}}" for day in days]
    assert read_dates(cells, "date", order, is_asked=False) == days
    with pytest.raises(SentitreeError, match="--date-order"):
        read_dates(cells, "date", None, is_asked=False)


@pytest.mark.parametrize("cell", ["3.1.10", "3.13.12", "1.10", "1706745600", "May", "3 days ago"])
def test_what_is_not_plainly_a_date(cell):
    assert read_dates([cell], "code", None, is_asked=False) == [None]


def test_dates_that_cannot_be_read_are_refused(cli, refused):
    rows = [
        ("Good.", "01/02/2024", "10.11.12", "2024-01-01"),
        ("Bad.", "03/04/2024", "10.11.13", "soon"),
    ]
    table = table_of([("text", "day", "app_version", "due"), *rows])
    assert "in '01/02/2024' of column 'day'; say" in refused("report", table, "--date=day")
    assert "'app_version' holds no dates" in refused("report", table, "--date=app_version")
    assert "r.csv:3: 'soon' in column 'due' is no date" in refused("report", table, "--date=due")
    flags = ["--by=app_version", "--by=day", "--date-order=dmy", "--format=json"]
    report = json.loads(cli("report", table, *flags))
    groups = [[g["group"] for g in b["groups"]] for b in (report, *report["further_breakdowns"])]
    assert groups == [["10.11.12", "10.11.13"], ["2024-02", "2024-04"]]


def spread(texts, days):
    return [date(2024, 1, 1) + timedelta(index * days // texts) for index in range(texts)]


@pytest.mark.parametrize(
    ("texts", "days", "unit", "first"),
    [
        (1000, 90, "week", "2024-01-01"),
        (1000, 365, "month", "2024-01"),
        (100, 365, "quarter", "2024-Q1"),
        (9000, 2000, "quarter", "2024-Q1"),
        (20, 30, "week", "2024-01-01"),
    ],
)
def test_the_periods_suit_the_data(texts, days, unit, first):
    periods = periods_of([*spread(texts, days), None])
    assert (periods.unit, periods.names[0], periods.of_texts[-1]) == (unit, first, -1)


def marks(draw, first_rates, breakdowns=()):
    """Of a problem with these rates in 5,000 texts, and of forty others that do not change."""
    rates = [first_rates, 0.3, *(0.1 / np.arange(1, 41))]
    sets = [np.flatnonzero(draw.random(5000) < rate) for rate in rates]
    return changes(spread(5000, 365), breakdowns, sets)


def test_chance_is_seldom_marked():
    draw = np.random.default_rng(0)
    by = [by_value([*map(str, draw.integers(3, size=5000))], "shop")]
    assert np.mean([any(map(any, marks(draw, 0.02, by).values())) for _ in range(150)]) < 0.1


@pytest.mark.parametrize(
    ("rates", "least"),
    [
        (np.repeat([0.02, 0.06], [2500, 2500]), 0.95),
        (np.repeat([0.02, 0.06], [4000, 1000]), 0.95),
        (np.linspace(0.02, 0.06, 5000), 0.7),
    ],
)
def test_a_problem_that_triples_is_found(rates, least):
    draw = np.random.default_rng(0)
    assert np.mean([marks(draw, rates)[()][0] == "rising" for _ in range(50)]) >= least
    assert marks(draw, np.repeat([0.06, 0.02], 2500))[()][0] == "falling"


def test_a_new_mix_of_products_is_no_change():
    draw = np.random.default_rng(0)
    is_new = draw.random(5000) < np.linspace(0.1, 0.9, 5000)
    rates, by = np.where(is_new, 0.02, 0.2), [by_value([*map(str, is_new)], "is new")]
    assert marks(draw, rates)[()][0] == "falling"
    assert [each[0] for each in marks(draw, rates, by).values()] == [None]


def test_the_trend_of_all_texts_and_of_each_product(cli):
    flags = [a_year_of_two_products(), "--format=json"]
    report = json.loads(cli("report", *flags, "--date=date", "--by=product"))
    assert [period["period"] for period in report["trend"]] == [
        f"2024-{m:02}" for m in range(1, 13)
    ]
    for count in ("texts", "negative"):
        assert sum(period[count] for period in report["trend"]) == report[count]
    assert all(p["low"] < p["negative"] / p["texts"] < p["high"] for p in report["trend"])
    phone, watch = report["groups"]
    for figures, expected in (
        (report, ["keeps crashing"]),
        (phone, ["keeps crashing"]),
        (watch, []),
    ):
        marked = {p["term"]: p["change"] for p in figures["problems"] if p["change"]}
        assert marked == dict.fromkeys(expected, "rising")
        assert figures["change"] == ("rising" if expected else None)
    assert "trend" not in json.loads(cli("report", *flags))
