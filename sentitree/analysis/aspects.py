"""From an aspect network's answers on the nodes to spans of words, and how many are right."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from sentitree.analysis.scored import ScoredTree, batches_of, scored_trees
from sentitree.labels import NO_ASPECT
from sentitree.models import AspectNetwork
from sentitree.trees import Tree

type Span = tuple[int, int]  # the first word, and one past the last


@torch.inference_mode()
def tagged(network: AspectNetwork, trees: Sequence[Tree]) -> list[ScoredTree]:
    return [s for batch in batches_of(network, trees) for s in scored_trees(batch, network(batch))]


def runs(values: Iterable[int]) -> list[Span]:
    """The stretches of equal values, other than those of zeros."""
    spans, start = [], 0
    for value, members in groupby(values):
        end = start + len([*members])
        if value:
            spans.append((start, end))
        start = end
    return spans


def found(scored: ScoredTree) -> list[Span]:
    """The stretches of words that more likely name a thing than not."""
    return runs((scored.probabilities[: len(scored.tree.words), NO_ASPECT] < 0.5).tolist())


def feeling(scored: ScoredTree, span: Span) -> NDArray[np.float32]:
    """`[3]`, negative, neutral and positive: the mean over the nodes within the span, if it names a
    thing."""
    nodes: Any = slice(*span)
    if span[1] - span[0] > 1:  # most things are one word, and then no phrase lies within
        starts, ends = scored.tree.spans.T
        nodes = (starts >= span[0]) & (ends <= span[1])
    within = scored.probabilities[nodes, NO_ASPECT + 1 :] + 1e-12
    return (within / within.sum(1, keepdims=True)).sum(0) / len(within)


# Each measure as the counts that it divides.
MEASURES = {
    "aspect_precision": ("found right", "found"),
    "aspect_recall": ("overlapped", "gold"),
    "polarity_acc": ("polarity right", "gold"),
    "binary_polarity_acc": ("binary right", "polar"),
}


def aspect_counts(scored: Iterable[ScoredTree]) -> Counter[str]:
    """Against the trees' own labels. A span is right if it overlaps, and polarity is judged on the
    gold spans."""
    counts: Counter[str] = Counter()
    for item in scored:
        gold, is_found = item.tree.labels[: len(item.tree.words)], np.zeros(len(item.tree.words))
        for start, end in found(item):
            is_found[start:end] = True
            counts.update({"found": 1, "found right": int(gold[start:end].any())})
        for start, end in runs(gold.tolist()):
            felt, polarity = feeling(item, (start, end)), int(gold[start]) - 1
            counts.update({"gold": 1, "overlapped": int(is_found[start:end].any())})
            counts["polarity right"] += int(felt.argmax() == polarity)
            if polarity != 1:
                counts.update(
                    {"polar": 1, "binary right": int(felt[polarity] > felt[2 - polarity])}
                )
    return counts
