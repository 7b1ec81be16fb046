"""The human study: which trees people rate, and how far they agree."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from sentitree.analysis.probes import is_reverser, reversals
from sentitree.analysis.scored import ScoredTree

QUESTIONS = {
    "negation": "Is the negation joined to the phrase that it negates?",
    "coordination": "Does the conjunction join the two whole phrases that it coordinates?",
    "reverser": "Does the reverser change the sentiment if, and only if, it should?",
}
_FLIPPING_SHARE = 0.3  # the paper's 3 in 10, after the rate that it measured


class Item(NamedTuple):
    phenomenon: str
    scored: ScoredTree


def sample_items(
    scored: Sequence[ScoredTree], signs: Sequence[int], count: int, seed: int
) -> list[Item]:
    """Up to `count` trees for each phenomenon. Their order does not betray which ones flip."""
    draw = random.Random(seed)

    def some(pool: list[ScoredTree], size: int) -> list[ScoredTree]:
        return draw.sample(pool, min(size, len(pool)))

    negated = [item for item in scored if any(map(is_reverser, item.tree.words))]
    coordinated = [
        s for s in scored if {"and", "or", "but"} & {w.lower() for w in s.tree.words[1:]}
    ]
    flipping = round(_FLIPPING_SHARE * count)
    reversers = some([item for item in negated if any(reversals(item, signs))], flipping)
    reversers += some([s for s in negated if not any(reversals(s, signs))], count - flipping)
    samples = (some(negated, count), some(coordinated, count), some(reversers, count))
    return [Item(name, s) for name, trees in zip(QUESTIONS, samples, strict=True) for s in trees]


class Agreement(NamedTuple):
    """Shares of the items. `kappa` is Fleiss's, and None if every rating is the same."""

    unanimously_correct: float
    unanimous: float
    kappa: float | None


def agreement(ratings: Sequence[Sequence[bool]]) -> Agreement:
    """From each item's ratings by the same two or more raters."""
    raters, yes = len(ratings[0]), [sum(item) for item in ratings]
    pairs = sum(y * (y - 1) + (raters - y) * (raters - y - 1) for y in yes)
    observed = pairs / (len(yes) * raters * (raters - 1))
    share = sum(yes) / (len(yes) * raters)
    chance = share**2 + (1 - share) ** 2
    return Agreement(
        yes.count(raters) / len(yes),
        (yes.count(raters) + yes.count(0)) / len(yes),
        (observed - chance) / (1 - chance) if chance < 1 else None,
    )
