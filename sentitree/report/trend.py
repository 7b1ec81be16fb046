"""How the texts change over time, and which changes are beyond chance."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sentitree.report.groups import Breakdown

type Change = Literal["rising", "falling"] | None
# For each breakdown, the index of the group that is chosen, or None for all.
type Choice = tuple[int | None, ...]
type Indices = NDArray[np.int64]

_MOST_PERIODS, _LEAST_PERIODS, _USUAL_TEXTS = 40, 3, 30
_FEWEST_TO_TEST = 8  # texts with the problem
_HEAVIEST = 0.05  # share of the texts; a commoner problem gets no more of the risk
# The chance of any false mark: among all texts, and in all groups together.
_RISK, _RISK_IN_GROUPS = 0.05, 0.025
# A steady change gets most of the risk. A sudden one shows in these latest shares of the texts.
_STEADY, _LATEST = 0.6, (1 / 4, 1 / 12)


class Periods(NamedTuple):
    """Attributes:
    names: Those that have texts, in order.
    of_texts: Each text's index among them; -1 without a date.
    """

    unit: str
    names: list[str]
    of_texts: list[int]


class Trend(NamedTuple):
    """`changes` has, for each choice with any, that of the negative share and of each problem."""

    periods: Periods
    changes: dict[Choice, list[Change]]


def _period(day: date, unit: str) -> str:
    if unit == "week":
        return (day - timedelta(day.weekday())).isoformat()
    return day.isoformat()[:7] if unit == "month" else f"{day.year:04}-Q{(day.month + 2) // 3}"


def periods_of(dates: Sequence[date | None]) -> Periods:
    """The shortest that are few enough to draw, and have texts enough to judge."""
    known = [*filter(None, dates)]
    units = ["week"] * any(day.day > 1 for day in known) + ["month", "quarter"]
    names = {unit: {day: _period(day, unit) for day in set(known)} for unit in units}
    counts = [len({*names[unit].values()}) for unit in units]
    for unit, count, next_count in zip(units, counts, [*counts[1:], 0], strict=True):  # noqa: B007
        if next_count < _LEAST_PERIODS or count <= min(_MOST_PERIODS, len(known) / _USUAL_TEXTS):
            break
    index = {name: at for at, name in enumerate(sorted({*names[unit].values()}))}
    return Periods(unit, [*index], [index[names[unit][day]] if day else -1 for day in dates])


def changes(
    dates: Sequence[date | None], breakdowns: Sequence[Breakdown], sets: Sequence[Sequence[int]]
) -> dict[Choice, list[Change]]:
    """Whether each of the `sets` of texts is becoming commoner or rarer, for each choice of groups.

    Texts are compared only within their groups, so that a new mix of those is no change. The tests
    share the risk of a false mark, in proportion to their texts (a weighted Bonferroni correction).
    """
    days = np.array([day.toordinal() if day else 0 for day in dates])
    is_member = np.zeros((len(days), len(sets)), bool)
    for at, texts in enumerate(sets):
        is_member[texts, at] = True
    groups = np.array([np.zeros_like(days) if b.is_by_month else b.of_texts for b in breakdowns])
    groups = groups.reshape(len(breakdowns), len(days)).T
    strata = np.unique(groups, axis=0, return_inverse=True)[1]
    tests = {
        choice: _tested(days[texts], strata[texts], is_member[texts])
        for choice, texts in _choices(breakdowns, groups, np.flatnonzero(days))
    }
    overall = (None,) * len(breakdowns)
    in_groups = sum(weights.sum() for choice, (_, _, weights) in tests.items() if choice != overall)
    found: dict[Choice, list[Change]] = {}
    for choice, (chances, are_rising, weights) in tests.items():
        risk, total = (_RISK, weights.sum()) if choice == overall else (_RISK_IN_GROUPS, in_groups)
        is_marked = chances * total < risk * weights
        if choice == overall or is_marked.any():
            pairs = zip(is_marked, are_rising, strict=True)
            found[choice] = [
                ("rising" if up else "falling") if is_on else None for is_on, up in pairs
            ]
    return found


def _choices(
    breakdowns: Sequence[Breakdown], groups: Indices, texts: Indices
) -> Iterator[tuple[Choice, Indices]]:
    """Each with its texts. A month is no choice here, as it has no past."""
    yield (None,) * len(breakdowns), texts
    columns = [at for at, breakdown in enumerate(breakdowns) if not breakdown.is_by_month]
    for some in (c for size in range(len(columns)) for c in combinations(columns, size + 1)):
        keys, of_texts, sizes = np.unique(groups[texts][:, some], False, True, True, 0)
        members = np.split(texts[of_texts.argsort(kind="stable")], sizes.cumsum()[:-1])
        for key, own in zip(keys.tolist(), members, strict=True):
            if len(own) >= 2 * _FEWEST_TO_TEST:
                chosen = dict(zip(some, key, strict=True))
                yield tuple(map(chosen.get, range(len(breakdowns)))), own


def _tested(
    days: Indices, strata: Indices, is_member: NDArray[np.bool_]
) -> tuple[NDArray[np.float64], NDArray[np.bool_], NDArray[np.float64]]:
    """For each set, the two-sided p-value of a change, whether it is a rise, and its weight."""
    from scipy.special import bdtr, bdtrc, ndtr  # only a report with dates waits for this

    strata = np.unique(strata, return_inverse=True)[1]
    sizes, counts = np.bincount(strata), is_member.sum(0)
    within = np.stack([np.bincount(strata, column, len(sizes)) for column in is_member.T], 1)

    def means(values: NDArray[np.generic]) -> NDArray[np.float64]:
        return np.bincount(strata, values.astype(float)) / sizes

    # The Cochran-Mantel-Haenszel test for a trend, on the ranks of the days.
    in_order = np.sort(days)
    ranks = in_order.searchsorted(days) + in_order.searchsorted(days, "right")
    ranks = ranks - means(ranks)[strata]
    spreads = np.bincount(strata, ranks**2) / np.maximum(sizes - 1, 1)
    variances = spreads @ (within * (1 - within / sizes[:, None]))
    z = ranks @ is_member / np.sqrt(variances + 1e-9)
    chances, are_rising = [2 * ndtr(-abs(z)) / _STEADY], [z > 0]

    for share in _LATEST:
        is_late = days >= in_order[int((1 - share) * len(days))]
        late, expected = is_member[is_late].sum(0), means(is_late) @ within
        rate = np.clip(expected / np.maximum(counts, 1), 0, 1)
        tail = np.minimum(bdtr(late, counts, rate), bdtrc(late - 1, counts, rate))
        chances.append(2 * tail * len(_LATEST) / (1 - _STEADY))
        are_rising.append(late > expected)
    best = np.argmin(chances, 0)
    weights = np.minimum(counts, _HEAVIEST * len(days)) * (counts >= _FEWEST_TO_TEST)
    return np.choose(best, chances), np.choose(best, are_rising), weights
