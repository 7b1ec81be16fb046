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
INSTRUCTIONS = (
    "Each tree shows how a model reads a sentence. A circle is a phrase, and its lines lead to the "
    "two parts that it was made of. The mark in it is the sentiment that the model gives it.",
    "Answer the question above each tree for the word that is red and underlined, and for nothing "
    "else. Write yes or no in the column “correct” of your own copy of the sheet, in the row with "
    "the tree's number. Do not discuss the trees with other raters.",
    "A negation, or reverser, is “not”, “n't”, “no” or “never”. As a reverser, it should turn the "
    "sentiment of the phrase that it joins if a reader would: “good” is positive and “not good” is "
    "negative, but “not only good” stays positive. A conjunction is “and”, “or” or “but”.",
)
_FLIPPING_SHARE = 0.3  # the paper's 3 in 10, after the rate that it measured


class Item(NamedTuple):
    phenomenon: str
    scored: ScoredTree

    def word(self, signs: Sequence[int]) -> int:
        """The position of the word to judge: the first of its kind, or the first that flips."""
        if self.phenomenon == "coordination":
            return _conjunctions(self.scored)[0]
        reversers = [i for i, word in enumerate(self.scored.tree.words) if is_reverser(word)]
        flips = reversals(self.scored, signs) if self.phenomenon == "reverser" else []
        return reversers[flips.index(True) if any(flips) else 0]


def _conjunctions(scored: ScoredTree) -> list[int]:
    return [i for i, w in enumerate(scored.tree.words) if i and w.lower() in ("and", "or", "but")]


def sample_items(
    scored: Sequence[ScoredTree], signs: Sequence[int], count: int, seed: int
) -> list[Item]:
    """Up to `count` trees for each phenomenon. Their order does not betray which ones flip."""
    draw = random.Random(seed)

    def some(pool: list[ScoredTree], size: int) -> list[ScoredTree]:
        return draw.sample(pool, min(size, len(pool)))

    negated = [item for item in scored if any(map(is_reverser, item.tree.words))]
    coordinated = list(filter(_conjunctions, scored))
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
