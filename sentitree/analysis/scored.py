"""Trees together with what a model made of each node."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from sentitree.models import TreeNetwork
from sentitree.trees import Tree, TreeBatch


class ScoredTree(NamedTuple):
    """`probabilities` is `[nodes, classes]`, in the order of the tree's nodes."""

    tree: Tree
    probabilities: NDArray[np.float32]

    @property
    def guesses(self) -> NDArray[np.int64]:
        """`[nodes]`."""
        guesses: NDArray[np.int64] = self.probabilities.argmax(1)
        return guesses


@torch.inference_mode()
def score_trees(network: TreeNetwork, batches: Iterable[TreeBatch]) -> list[ScoredTree]:
    scored = []
    for given in batches:
        batch, _, logits = network(given.to(network.device))
        probabilities = batch.tree_by_tree(logits.T.softmax(0, dtype=torch.float32).T)
        first = 0
        for tree in batch.trees():
            scored.append(ScoredTree(tree, probabilities[first : first + len(tree.nodes)]))
            first += len(tree.nodes)
    return scored


def root_accuracy(scored: Iterable[ScoredTree]) -> float:
    hits = [p[-1].argmax() == tree.label for tree, p in scored if tree.label >= 0]
    return float(np.mean(hits))
