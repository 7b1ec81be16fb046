"""Which of a search's settings mattered, and whether its trials can tell.

The trials' scores are explained by one setting after another, each time by the one that adds most
to those before. So a setting gets no credit for drifting along with a good one, as an idle one
does while the search closes in. An effect is clear if the ranks show it too, which one odd trial
cannot sway.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

type Columns = NDArray[np.float64]

_LEVEL = 0.05


class Importance(NamedTuple):
    """`share` is of the spread between the trials, less what it would explain by chance."""

    setting: str
    share: float
    is_clear: bool


def importances(settings: Mapping[str, Sequence[Any]], scores: Sequence[float]) -> list[Importance]:
    """Most important first. A range's values are numbers, and a choice's are strings."""
    values, ranks = np.array(scores, float), stats.rankdata(scores)
    terms = {name: _columns(tried) for name, tried in settings.items()}
    known, found = np.ones((len(ranks), 1)), []
    while terms:
        shares = {name: _added(known, columns, values)[0] for name, columns in terms.items()}
        best = max(shares, key=shares.__getitem__)
        columns = terms.pop(best)
        is_clear = _added(known, columns, ranks)[1] <= _LEVEL / len(shares)
        found.append(Importance(best, shares[best], is_clear))
        known = np.hstack([known, columns])
    return sorted(found, key=lambda importance: -importance.share)


def _columns(values: Sequence[Any]) -> Columns:
    """A column for each choice, or a parabola over a range, whose best may lie in its middle."""
    if isinstance(values[0], str):
        return (np.array(values)[:, None] == np.unique(values)).astype(float)
    places = stats.rankdata(values) / len(values)
    return np.stack([places, places**2], 1)


def _added(known: Columns, columns: Columns, values: Columns) -> tuple[float, float]:
    """What the columns explain beyond the `known` ones: the share, and the F test's p-value."""
    if not np.ptp(values):
        return 0.0, 1.0
    values = stats.zscore(values) / len(values) ** 0.5  # so that its squares add up to 1
    before, free = _unexplained(known, values)
    after, still_free = _unexplained(np.hstack([known, columns]), values)
    if before < 1e-9 or not 0 < still_free < free:
        return 0.0, 1.0
    noise, gain, used = max(after, 1e-12) / still_free, before - after, free - still_free
    return max(0.0, gain - used * noise), float(stats.f.sf(gain / used / noise, used, still_free))


def _unexplained(columns: Columns, values: Columns) -> tuple[float, int]:
    """The squared residuals' sum, and its degrees of freedom."""
    weights, _, rank, _ = np.linalg.lstsq(columns, values)
    return float(np.square(values - columns @ weights).sum()), len(values) - int(rank)
