"""From an aspect network's answers on the nodes to spans of words, and how many are right."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from sentitree.analysis.scored import ScoredTree, batches_of, scored_trees
from sentitree.labels import NO_ASPECT
from sentitree.models import AspectNetwork
from sentitree.trees import Tree, TreeBatch
from sentitree.trees.marks import UNSTATED, unpacked

type Span = tuple[int, int]  # the first word, and one past the last


class Opinion(NamedTuple):
    """Attributes:
    feeling: `[3]`, the probabilities of negative, neutral and positive.
    ties: `[1 + words]` or longer, those of being about no thing, and about each word.
    """

    span: Span
    feeling: NDArray[np.float32]
    ties: NDArray[np.float32]

    def tied_to(self, things: Sequence[Span]) -> int | None:
        """The likeliest of these, unless none is likelier."""
        chances = [self.ties[0], *(self.ties[1 + a : 1 + b].sum() for a, b in things)]
        best = chances.index(max(chances))
        return best - 1 if best else None


class TaggedTree(NamedTuple):
    scored: ScoredTree
    opinions: list[Opinion]


@torch.inference_mode()
def tagged(network: AspectNetwork, trees: Sequence[Tree]) -> list[TaggedTree]:
    return [tree for batch in batches_of(network, trees) for tree in tagged_batch(network, batch)]


def tagged_batch(network: AspectNetwork, batch: TreeBatch) -> list[TaggedTree]:
    things, words = network.read(batch)
    trees = [TaggedTree(scored, []) for scored in scored_trees(batch, things)]
    if words is None:
        return trees
    probabilities = network.opinions.logits(words).T.softmax(0, dtype=torch.float32).T.cpu().numpy()
    spans = runs_in(batch, probabilities[:, NO_ASPECT] < 0.5)
    ties = network.opinions.ties(words, batch, spans).softmax(1, dtype=torch.float32).cpu().numpy()
    sums = np.pad(probabilities[:, NO_ASPECT + 1 :].cumsum(0, np.float64), ((1, 0), (0, 0)))
    feelings = sums[spans[:, 1]] - sums[spans[:, 0]]
    feelings /= feelings.sum(1, keepdims=True)
    owners = batch.sentence_lengths.cumsum().searchsorted(spans[:, 0], "right").tolist()
    within = (spans - batch.sentences_of(spans[:, 0])[0][:, None]).tolist()
    for owner, (start, end), felt, tie in zip(owners, within, feelings, ties, strict=True):
        trees[owner].opinions.append(Opinion((start, end), felt, tie))
    return trees


def runs_in(batch: TreeBatch, values: NDArray[Any]) -> NDArray[np.int64]:
    """`[runs, 2]`, the `runs` of a value for each leaf. None goes past the end of a sentence."""
    is_edge = np.diff(values, prepend=0, append=0) != 0
    is_edge[batch.sentence_lengths.cumsum()] = True
    edges = np.flatnonzero(is_edge)
    return np.stack([edges[:-1], edges[1:]], 1)[values[edges[:-1]] != 0]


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
    "opinion_precision": ("opinions right", "opinions found"),
    "opinion_recall": ("opinions overlapped", "opinions"),
    "opinion_polarity_acc": ("opinions felt right", "opinions overlapped"),
    "tie_acc": ("tied right", "opinions overlapped"),
}


def aspect_counts(scored: Iterable[ScoredTree]) -> Counter[str]:
    """Against the trees' own labels. A span is right if it overlaps, and polarity is judged on the
    gold spans."""
    counts: Counter[str] = Counter()
    for item in scored:
        gold = unpacked(item.tree.labels[: len(item.tree.words)]).thing
        is_found = np.zeros(len(gold))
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


def opinion_counts(trees: Iterable[TaggedTree]) -> Counter[str]:
    """Likewise, where opinions are marked. Polarity and tie are those of the first opinion found
    that overlaps a gold one."""
    counts: Counter[str] = Counter()
    for scored, opinions in trees:
        thing, gold, pair = unpacked(scored.tree.labels[: len(scored.tree.words)])
        if gold[0] == UNSTATED:
            continue
        things = found(scored)
        counts["opinions found"] += len(opinions)
        counts["opinions right"] += sum(bool(gold[slice(*o.span)].any()) for o in opinions)
        for start, end in runs((pair * (gold != NO_ASPECT)).tolist()):
            counts["opinions"] += 1
            if hits := [o for o in opinions if o.span[0] < end and start < o.span[1]]:
                is_its_thing = (pair == pair[start]) & (thing != NO_ASPECT)
                at = hits[0].tied_to(things)
                is_right = (
                    not is_its_thing.any() if at is None else is_its_thing[slice(*things[at])].any()
                )
                counts["opinions overlapped"] += 1
                counts["opinions felt right"] += int(hits[0].feeling.argmax() == gold[start] - 1)
                counts["tied right"] += int(is_right)
    return counts
