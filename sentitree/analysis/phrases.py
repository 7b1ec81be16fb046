"""Phrases by length: how they are labelled, and which ones a model feels most strongly about."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sentitree.analysis.scored import ScoredTree
from sentitree.text.vocabulary import as_written
from sentitree.trees import Tree
from sentitree.trees.tree import END, LABEL, START


def label_counts(trees: Sequence[Tree], num_classes: int, longest: int) -> NDArray[np.int64]:
    """`[length, class]`. Phrases longer than `longest` are counted with that length."""
    nodes = np.concatenate([tree.nodes for tree in trees])
    lengths, labels = np.minimum(nodes[:, END] - nodes[:, START], longest), nodes[:, LABEL]
    cells = (lengths * num_classes + labels)[labels >= 0]
    return np.bincount(cells, minlength=(longest + 1) * num_classes).reshape(-1, num_classes)


def strongest_ngrams(
    scored: Sequence[ScoredTree], label: int, longest: int, count: int
) -> dict[int, list[tuple[str, float]]]:
    """For each length, the distinct phrases with the highest probability of `label`."""
    spans = np.concatenate([tree.spans for tree, _ in scored])
    strength = np.concatenate([probabilities[:, label] for _, probabilities in scored])
    owner = np.repeat(np.arange(len(scored)), [len(tree.nodes) for tree, _ in scored])
    lengths = spans[:, 1] - spans[:, 0]
    strongest = {}
    for length in range(1, longest + 1):
        nodes = np.flatnonzero(lengths == length)
        found: dict[str, float] = {}
        for node in nodes[np.argsort(-strength[nodes], kind="stable")]:
            words = scored[owner[node]].tree.words[slice(*spans[node])]
            found.setdefault(" ".join(map(as_written, words)).lower(), float(strength[node]))
            if len(found) == count:
                break
        if found:
            strongest[length] = list(found.items())
    return strongest
