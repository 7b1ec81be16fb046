"""Parts of trees: without some of their words, or only below some level."""

from collections.abc import Container, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from sentitree.trees.batch import TreeBatch
from sentitree.trees.tree import (
    END,
    LABEL,
    LEFT,
    LEVEL,
    RIGHT,
    START,
    Tree,
    build_trees,
    positions_within,
)


def pruned(
    trees: Sequence[Tree], dropped: Sequence[Container[int]]
) -> tuple[list[Tree], list[list[int]]]:
    """Each tree without the words at its `dropped` positions, and the old node behind each new one.

    A word's parent goes with it. The root stays the root, and every node keeps its label.
    """
    sentences, merges, labels, origins = [], [], [], []
    for tree, gone in zip(trees, dropped, strict=True):
        kept = [index for index in range(len(tree.words)) if index not in gone]
        sentences.append([tree.words[index] for index in kept])
        new_node = dict(zip(kept, range(len(kept)), strict=True))
        inner = tree.children[len(tree.words) :].tolist()
        for node, (left, right) in enumerate(inner, len(tree.words)):
            if left in new_node and right in new_node:
                merges.append((new_node[left], new_node[right]))
                new_node[node] = len(kept)
                kept.append(node)
            elif (only := new_node.get(left, new_node.get(right))) is not None:
                new_node[node] = only
        kept[-1] = len(tree.nodes) - 1
        labels += tree.labels[kept].tolist()
        origins.append(kept)
    return build_trees(sentences, merges, labels) if trees else [], origins


def low_subtrees(batch: TreeBatch, trees: int, levels: int) -> tuple[TreeBatch, NDArray[np.int64]]:
    """Of each of the first `trees`, the widest subtree of at most so many `levels`, which gets the
    root's label. Also which of the batch's leaves those have."""
    lengths = batch.sentence_lengths[:trees]
    sizes, roots = 2 * lengths - 1, batch.root_rows[:trees]
    firsts, table = roots + 1 - sizes, batch.table[: roots[-1] + 1]
    widths = np.where(table[:, LEVEL] <= levels, table[:, END] - table[:, START], 0)
    tops = firsts + [part.argmax() for part in np.split(widths, firsts[1:])]
    starts, ends = table[tops, START], table[tops, END]
    is_kept = (table[:, START] >= starts.repeat(sizes)) & (table[:, END] <= ends.repeat(sizes))

    # A tree's nodes keep their order, and are numbered anew from its first leaf that is left.
    number = is_kept.cumsum() - 1
    kept, tree = table[is_kept], np.arange(len(sizes)).repeat(sizes)[is_kept]
    inner = kept[:, LEVEL] > 1
    children = number[kept[inner, LEFT : RIGHT + 1] + firsts[tree[inner], None]]
    kept[inner, LEFT : RIGHT + 1] = children - number[firsts + starts][tree[inner], None]
    kept[:, START : END + 1] -= starts[tree, None]
    kept[number[tops], LABEL] = table[roots, LABEL]

    counts = (ends - starts).astype(np.int64)
    leaves = positions_within(counts, lengths.cumsum() - lengths + starts)
    words = batch.words[torch.from_numpy(leaves).to(batch.words.device)]
    sentences = [s[a:b] for s, a, b in zip(batch.sentences, starts, ends, strict=False)]
    soft_targets = None if batch.soft_targets is None else batch.soft_targets[: len(table)][is_kept]
    return TreeBatch(
        sentences, words, kept, counts, batch.weight, soft_targets=soft_targets
    ), leaves
