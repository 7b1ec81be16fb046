"""How a model treats particular constructions: reversers, periods and "X but Y"."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sentitree.analysis.scored import ScoredTree
from sentitree.trees import NO_LABEL, Tree


class Rate(NamedTuple):
    hits: int
    cases: int

    @classmethod
    def of(cls, outcomes: Iterable[object]) -> Rate:
        listed = [bool(outcome) for outcome in outcomes]
        return cls(sum(listed), len(listed))


class Attachment(NamedTuple):
    """The nodes where a word joins its tree."""

    word: int
    sibling: int
    parent: int


def is_reverser(word: str) -> bool:
    """MR leaves contractions whole, so "doesn't" counts as well as "n't"."""
    word = word.lower()
    return word in ("not", "no", "never") or word.endswith(("n't", "n’t"))


def attachments(tree: Tree, matches: Callable[[str], bool]) -> Iterator[Attachment]:
    wanted = [index for index, word in enumerate(tree.words) if matches(word)]
    if wanted and len(tree.words) > 1:
        inner = tree.children[len(tree.words) :].ravel()
        slots = inner.argsort()  # every node but the root is a child exactly once
        for word in wanted:
            slot = int(slots[word])
            yield Attachment(word, int(inner[slot ^ 1]), len(tree.words) + slot // 2)


def reversals(scored: ScoredTree, signs: Sequence[int]) -> list[bool]:
    """For each reverser, whether its sibling and its parent get opposite polarities."""
    return [
        signs[scored.probabilities[sibling].argmax()] * signs[scored.probabilities[parent].argmax()]
        < 0
        for _, sibling, parent in attachments(scored.tree, is_reverser)
    ]


def periods_joining_words(trees: Iterable[Tree]) -> Rate:
    """How often a period's sibling is a single word."""
    return Rate.of(
        sibling < len(tree.words)
        for tree in trees
        for _, sibling, _ in attachments(tree, ".".__eq__)
    )


def negation(scored: Iterable[ScoredTree], signs: Sequence[int], polarity: int) -> Rate:
    """Where a reverser joins a phrase of this gold polarity: is the result's polarity right?"""
    return Rate.of(
        signs[probabilities[parent].argmax()] == signs[tree.labels[parent]]
        for tree, probabilities in scored
        for _, sibling, parent in attachments(tree, is_reverser)
        if min(tree.labels[sibling], tree.labels[parent]) != NO_LABEL
        and signs[tree.labels[sibling]] == polarity
    )


def contrast(scored: Iterable[ScoredTree], signs: Sequence[int]) -> Rate:
    """The "X but Y" test of Socher et al. (2013), judged by polarity with neutral as a class.

    A case has X and Y of different gold polarity. It is right if X, Y and the lowest node over
    "but" and Y all are.
    """
    polarity = np.array(signs)
    outcomes = []
    for item in scored:
        for nodes in _contrasts(item.tree):
            gold = item.tree.labels[nodes]
            if gold.min() != NO_LABEL and polarity[gold[0]] != polarity[gold[1]]:
                outcomes.append((polarity[item.guesses[nodes]] == polarity[gold]).all())
    return Rate.of(outcomes)


def _contrasts(tree: Tree) -> Iterator[list[int]]:
    """X, Y and the lowest node over "but" and Y. A node's ancestors come later in its tree."""
    starts, ends = tree.spans.T
    for but, word in enumerate(tree.words):
        if word.lower() != "but" or not 0 < but < len(tree.words) - 1:
            continue
        # X and Y are the largest phrases that touch "but", leaving a comma before it aside.
        x_end = but - (but > 1 and tree.words[but - 1] in (",", "--", ";", "..."))
        x, y = np.flatnonzero(ends == x_end)[-1], np.flatnonzero(starts == but + 1)[-1]
        over = np.flatnonzero((starts <= but) & (ends >= ends[y]))[0]
        yield [int(x), int(y), int(over)]
