"""From trees to answers. Validation, the test, the analyses and prediction all come this way."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from sentitree.models import Network, Scores, TreeNetwork
from sentitree.trees import Tree, TreeBatch
from sentitree.trees.texts import by_part, joined
from sentitree.trees.tree import blocks

_WORDS_PER_BATCH = 4000


class ScoredTree(NamedTuple):
    """`probabilities` is `[nodes, classes]`, in the order of the tree's nodes."""

    tree: Tree
    probabilities: NDArray[np.float32]

    @property
    def guesses(self) -> NDArray[np.int64]:
        """`[nodes]`."""
        guesses: NDArray[np.int64] = self.probabilities.argmax(1)
        return guesses


class ScoredText(NamedTuple):
    """`probabilities` is `[classes]`, for the whole text."""

    sentences: list[ScoredTree]
    probabilities: NDArray[np.float32]


def score_texts(network: TreeNetwork, texts: Sequence[Sequence[Tree]]) -> list[ScoredText]:
    """Each text is given as the trees of its sentences, and judged by `network.combination`."""

    def score(trees: Sequence[Tree]) -> Iterator[ScoredTree]:
        return iter(score_trees(network, batches_of(network, trees)))

    is_tree = network.combination == "tree"
    if is_tree and not (network.leaves.reads_context or network.builds_trees):
        # A sentence is then the same within its text as alone, so one pass gives both.
        scored = []
        for text, (_, values) in zip(texts, score(joined(texts)), strict=True):
            parts = zip(text, by_part(text, values), strict=True)
            scored.append(ScoredText([ScoredTree(*part) for part in parts], values[-1]))
        return scored
    every = score(list(chain.from_iterable(texts)))
    wholes = score(joined([text for text in texts if text[1:] and is_tree]))
    scored = []
    for text in texts:
        sentences = list(islice(every, len(text)))
        roots = [sentence.probabilities[-1] for sentence in sentences]
        if len(text) == 1:
            overall = roots[0]
        elif is_tree:
            overall = next(wholes).probabilities[-1]
        else:
            overall = np.average(roots, 0, [len(tree.words) for tree in text]).astype(np.float32)
        scored.append(ScoredText(sentences, overall))
    return scored


def score_batch(network: TreeNetwork, batch: TreeBatch) -> Scores:
    """The network's scores, where a text's root has the answer of `score_texts`."""
    trees, vectors, logits = network(batch)
    if batch.parts and network.combination != "tree":  # or the root has that answer already
        texts = score_texts(network, list(batch.parts.values()))
        overall = torch.from_numpy(np.stack([text.probabilities for text in texts]))
        logits[trees.roots[list(batch.parts)]] = overall.log().to(logits)
    return Scores(trees, vectors, logits)


@torch.inference_mode()
def score_trees(network: TreeNetwork, batches: Iterable[TreeBatch]) -> list[ScoredTree]:
    scored = []
    for given in batches:
        batch, _, logits = score_batch(network, given.to(network.device))
        scored += scored_trees(batch, logits)
    return scored


def scored_trees(batch: TreeBatch, logits: torch.Tensor) -> list[ScoredTree]:
    probabilities = batch.tree_by_tree(logits.T.softmax(0, dtype=torch.float32).T)
    bounds = pairwise([0, *(batch.root_rows + 1).tolist()])
    return [
        ScoredTree(t, probabilities[a:b]) for t, (a, b) in zip(batch.trees(), bounds, strict=True)
    ]


@torch.inference_mode()
def node_vectors(network: TreeNetwork, trees: Sequence[Tree]) -> NDArray[np.float32]:
    """`[nodes, dim]`, tree after tree."""
    encoded = map(network.encode, batches_of(network, trees))
    parts = [batch.tree_by_tree(vectors) for batch, vectors in encoded]
    return np.concatenate([np.empty((0, network.dim), np.float32), *parts])


def batches_of(network: Network, trees: Sequence[Tree]) -> Iterator[TreeBatch]:
    lengths = [len(tree.words) for tree in trees]
    return (network.collate(trees[block]) for block in blocks(lengths, _WORDS_PER_BATCH))


def root_accuracy(scored: Iterable[ScoredTree]) -> float:
    hits = [p[-1].argmax() == tree.label for tree, p in scored if tree.label >= 0]
    return float(np.mean(hits))
