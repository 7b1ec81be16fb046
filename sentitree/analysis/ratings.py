"""The human study: which trees people rate, and how far they agree."""

import random
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sentitree.analysis.probes import Attachment, attachments, is_reverser
from sentitree.analysis.scored import ScoredTree

QUESTIONS = {
    "negation": "Is the negation joined to the phrase that it negates?",
    "coordination": "Does the conjunction join the two whole phrases that it coordinates?",
    "reverser": "From the smaller ringed phrase to the larger, does the sentiment change as it "
    "should?",
}
INSTRUCTIONS = (
    "Each tree shows how a model reads a sentence. A circle is a phrase, and its lines lead to the "
    "two parts that it was made of. The mark in it is the sentiment that the model gives it.",
    "Answer the question above each tree for the word that is red and underlined, and for nothing "
    "else. Write yes or no in the column “correct” of your own copy of the sheet, in the row with "
    "the tree's number. Do not discuss the trees with other raters.",
    "A negation, or reverser, is “not”, “n't”, “no” or “never”. For a reverser, compare the two "
    "circles with red rings: the phrase without it, and the phrase with it. The sentiment should "
    "turn if a reader would turn it: “good” is positive and “not good” is negative, but “not only "
    "good” stays positive. A conjunction is “and”, “or” or “but”.",
)
_AUXILIARY = re.compile(
    r"is|are|was|were|am|'s|'re|'m|do|does|did|has|have|had|ca|can|wo|will|ai|[cw]ould|should", re.I
)
_FLIPPING_SHARE = 0.3  # the paper's 3 in 10, after the rate that it measured


class Item(NamedTuple):
    phenomenon: str
    scored: ScoredTree

    def marks(self, signs: Sequence[int]) -> tuple[int, tuple[int, ...]]:
        """The word to judge, which is the first of its kind or the first that flips, and any nodes
        to compare."""
        if self.phenomenon == "coordination":
            return _conjunctions(self.scored)[0], ()
        found = _reversers(self.scored)
        if self.phenomenon == "negation":
            return found[0].word, ()
        word, *nodes = next(iter(_flipping(self.scored, signs) or found))
        return word, tuple(nodes)


def _reversers(scored: ScoredTree) -> list[Attachment]:
    """Each with the phrase that it bears on. In “is not good” that is “good”, even where the tree
    first joins “is” and “not”."""
    tree, found = scored.tree, []
    for word, sibling, parent in attachments(tree, is_reverser):
        is_auxiliary = sibling < len(tree.words) and _AUXILIARY.fullmatch(tree.words[sibling])
        if is_auxiliary and parent < len(tree.nodes) - 1:
            above, side = np.argwhere(tree.children == parent)[0].tolist()
            sibling, parent = int(tree.children[above, 1 - side]), above
        found.append(Attachment(word, sibling, parent))
    return found


def _flipping(scored: ScoredTree, signs: Sequence[int]) -> list[Attachment]:
    sides = [signs[guess] for guess in scored.guesses]
    return [found for found in _reversers(scored) if sides[found.sibling] * sides[found.parent] < 0]


def _conjunctions(scored: ScoredTree) -> list[int]:
    return [i for i, w in enumerate(scored.tree.words) if i and w.lower() in ("and", "or", "but")]


def sample_items(
    scored: Sequence[ScoredTree], signs: Sequence[int], count: int, seed: int
) -> list[Item]:
    """Up to `count` trees for each phenomenon. Their order does not betray which ones flip."""
    draw = random.Random(seed)

    def some(pool: list[ScoredTree], size: int) -> list[ScoredTree]:
        return draw.sample(pool, min(size, len(pool)))

    negated = list(filter(_reversers, scored))
    coordinated = list(filter(_conjunctions, scored))
    flipping = round(_FLIPPING_SHARE * count)
    reversers = some([item for item in negated if _flipping(item, signs)], flipping)
    reversers += some([s for s in negated if not _flipping(s, signs)], count - flipping)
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
