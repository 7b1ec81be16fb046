"""A forest as flat tensors, sorted by level."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sentitree.trees.tree import END, LABEL, LEFT, LEVEL, RIGHT, START, Table, Tree, split_table


@dataclass(frozen=True, eq=False)
class TreeBatch:
    """Many trees with their nodes in one sequence: all leaves in reading order, then each level.

    Attributes:
        sentences: The words of each tree.
        words: `[leaves]`, vocabulary indices.
        children: `[inner nodes, 2]`, the children of node `num_leaves + i`.
        level_sizes: Nodes on each level, leaves first. Plain integers, so that a loop over the
            levels never waits for the device.
        levels: `[nodes]`, 1 at a leaf.
        spans: `[nodes, 2]`, the first leaf under a node and one past the last.
        labels: `[nodes]`, -1 where there is none.
        tree_of: `[nodes]`, the tree that a node belongs to.
        roots: `[trees]`.
        position: `[nodes]`. `values[position]` lists per-node values tree by tree.
        table: The trees' own tables, end to end. It stays on the host.
        weight: What this batch's summed loss is multiplied by. Zero marks a stand-in batch on a
            device whose share of the data is empty.
    """

    sentences: Sequence[Sequence[str]]
    words: Tensor
    children: Tensor
    level_sizes: list[int]
    levels: Tensor
    spans: Tensor
    labels: Tensor
    tree_of: Tensor
    roots: Tensor
    position: Tensor
    table: Table
    weight: float = 1.0

    @property
    def num_leaves(self) -> int:
        return self.level_sizes[0]

    @property
    def num_trees(self) -> int:
        return len(self.sentences)

    @cached_property
    def lengths(self) -> Tensor:
        """`[nodes]`, the words under each node."""
        return self.spans[:, 1] - self.spans[:, 0]

    @cached_property
    def sentence_lengths(self) -> NDArray[np.int64]:
        """`[trees]`, on the host."""
        return np.fromiter(map(len, self.sentences), dtype=np.int64)

    def trees(self) -> list[Tree]:
        return split_table(self.sentences, self.table)

    def to(self, device: torch.device | str, **options: Any) -> "TreeBatch":
        if self.words.device == torch.device(device):
            return self
        moved: dict[str, Any] = {
            name: value.to(device, **options)
            for name in self.__dataclass_fields__
            if isinstance(value := getattr(self, name), Tensor)
        }
        return replace(self, **moved)


def collate(trees: Sequence[Tree], words: NDArray[np.int64], weight: float = 1.0) -> TreeBatch:
    """Batch trees whose words have the vocabulary indices `words`, `[leaves]`."""
    table = np.concatenate([tree.nodes for tree in trees])
    return pack([tree.words for tree in trees], table, torch.from_numpy(words), weight)


def pack(
    sentences: Sequence[Sequence[str]], table: Table, words: Tensor, weight: float = 1.0
) -> TreeBatch:
    """Batch trees whose tables already lie end to end."""
    lengths = np.fromiter(map(len, sentences), dtype=np.int64)
    sizes = 2 * lengths - 1
    ends = sizes.cumsum()
    level_sizes = np.bincount(table[:, LEVEL])[1:].tolist()
    # NumPy sorts narrow integers by radix, in linear time.
    order = table[:, LEVEL].astype(np.min_scalar_type(len(level_sizes))).argsort(kind="stable")
    position = np.empty_like(order)
    position[order] = np.arange(len(order))

    nodes = table.take(order, axis=0).T.astype(np.int64, order="C")
    tree_of = np.arange(len(sizes)).repeat(sizes).take(order)
    inner = slice(level_sizes[0], None)
    children = nodes[LEFT : RIGHT + 1, inner] + (ends - sizes).take(tree_of[inner])
    spans = nodes[START : END + 1] + (lengths.cumsum() - lengths).take(tree_of)
    return TreeBatch(
        sentences=sentences,
        words=words,
        children=torch.from_numpy(position.take(children.T)),
        level_sizes=level_sizes,
        levels=torch.from_numpy(nodes[LEVEL]),
        spans=torch.from_numpy(spans.T),
        labels=torch.from_numpy(nodes[LABEL]),
        tree_of=torch.from_numpy(tree_of),
        roots=torch.from_numpy(position.take(ends - 1)),
        position=torch.from_numpy(position),
        table=table,
        weight=weight,
    )
