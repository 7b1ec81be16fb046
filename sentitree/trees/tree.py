"""A binary tree as one table of integers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

NO_LABEL = -1
POLARITY_LABELS = {-1: -2, 1: -3}  # in training only, by polarity: any of the classes that have it
LEFT, RIGHT, LEVEL, START, END, LABEL = range(6)

type Table = NDArray[np.int32]


@dataclass(frozen=True, slots=True, eq=False)
class Tree:
    """A sentence of n words and its 2n - 1 nodes.

    The leaves come first, in reading order. A parent follows its children, so the root is last.

    Attributes:
        nodes: `[2n - 1, 6]`: left and right child (-1 at a leaf), level (1 at a leaf), first
            word, one past the last word, and label.
        parts: For a text of several sentences, the tree of each.
    """

    words: Sequence[str]
    nodes: Table
    parts: Sequence[Tree] = ()

    @property
    def sentences(self) -> Sequence[Tree]:
        return self.parts or (self,)

    @property
    def children(self) -> Table:
        return self.nodes[:, LEFT : RIGHT + 1]

    @property
    def levels(self) -> Table:
        return self.nodes[:, LEVEL]

    @property
    def spans(self) -> Table:
        return self.nodes[:, START : END + 1]

    @property
    def labels(self) -> Table:
        return self.nodes[:, LABEL]

    @property
    def label(self) -> int:
        """The label of the whole sentence."""
        return int(self.nodes[-1, LABEL])

    def relabelled(self, labels: ArrayLike) -> Tree:
        nodes = self.nodes.copy()
        nodes[:, LABEL] = labels
        return Tree(self.words, nodes, self.parts)

    def with_root_label(self, label: int) -> Tree:
        """A copy in which only the root has a label."""
        tree = self.relabelled(NO_LABEL)
        tree.nodes[-1, LABEL] = label
        return tree


def positions_within(
    sizes: NDArray[np.int64], starts: NDArray[np.int64] | int = 0
) -> NDArray[np.int64]:
    """Counted afresh in each group, from its start: `[2, 3]` gives `[0, 1, 0, 1, 2]`."""
    offsets = (starts + sizes - sizes.cumsum()).repeat(sizes)
    return offsets + np.arange(len(offsets))


def blocks(lengths: ArrayLike, words: int) -> list[slice]:
    """Runs of trees, of these lengths, that have about that many words each."""
    sizes = np.asarray(lengths, np.int64)
    starts = np.flatnonzero(np.diff((sizes.cumsum() - sizes) // words, prepend=-1)).tolist()
    return [slice(*bounds) for bounds in pairwise([*starts, len(sizes)])]


def node_table(lengths: NDArray[np.int64], merges: ArrayLike) -> Table:
    """The unlabelled nodes of many trees, one tree after the other.

    Args:
        lengths: `[trees]`, the words in each tree.
        merges: `[inner nodes, 2]`. In a tree of n words, merge k names the children of node n + k.
    """
    sizes = 2 * lengths - 1
    firsts = sizes.cumsum() - sizes
    position = positions_within(sizes)
    table = np.full((len(position), 6), NO_LABEL, dtype=np.int32)
    table[position >= np.repeat(lengths, sizes), LEFT : RIGHT + 1] = np.reshape(merges, (-1, 2))
    left, right, level, start, end, _ = table.T
    level[:], start[:], end[:] = 1, position, position + 1

    # Step k fills in merge k of every tree that has one. Those trees are a prefix of this order.
    longest_first = np.argsort(-lengths)
    firsts, lengths = firsts[longest_first], lengths[longest_first]
    for step, count in enumerate(trees_merging(lengths)):
        first = firsts[:count]
        parent = first + lengths[:count] + step
        left_child, right_child = first + left[parent], first + right[parent]
        level[parent] = np.maximum(level[left_child], level[right_child]) + 1
        start[parent], end[parent] = start[left_child], end[right_child]
    return table


def trees_merging(lengths: NDArray[np.int64]) -> list[int]:
    """How many of the trees have a first merge, a second merge, and so on."""
    counts: list[int] = (len(lengths) - np.bincount(lengths).cumsum())[1:-1].tolist()
    return counts


def split_table(sentences: Sequence[Sequence[str]], table: Table) -> list[Tree]:
    bounds = pairwise(accumulate((2 * len(words) - 1 for words in sentences), initial=0))
    return [Tree(words, table[a:b]) for words, (a, b) in zip(sentences, bounds, strict=True)]


def build_trees(
    sentences: Sequence[Sequence[str]], merges: ArrayLike, labels: ArrayLike = NO_LABEL
) -> list[Tree]:
    """Trees from their merges (see `node_table`) and the labels of all their nodes."""
    table = node_table(np.array([len(words) for words in sentences], dtype=np.int64), merges)
    table[:, LABEL] = labels
    return split_table(sentences, table)
