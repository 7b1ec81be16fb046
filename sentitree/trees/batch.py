"""A forest as flat tensors, sorted by level."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from sentitree.trees.tree import END, LABEL, LEFT, LEVEL, RIGHT, START, Table, Tree, split_table


@dataclass(eq=False)
class TreeBatch:
    """Many trees with their nodes in one sequence: all leaves in reading order, then each level.

    What a training step needs is a field. The rest is worked out when it is first asked for.

    Attributes:
        sentences: The words of each tree.
        words: `[leaves]`, vocabulary indices.
        children: `[inner nodes, 2]`, the children of node `num_leaves + i`.
        level_sizes: Nodes on each level, leaves first. Plain integers, so that a loop over the
            levels never waits for the device.
        labels: `[nodes]`, -1 where there is none.
        roots: `[trees]`.
        table: The trees' own tables, end to end. It stays on the host, as do the next two.
        order: `[nodes]`, each node's row in `table`.
        sentence_lengths: `[trees]`.
        weight: What this batch's summed loss is multiplied by. Zero marks a stand-in batch on a
            device whose share of the data is empty.
        parts: By its index, the `parts` of each tree that has any.
    """

    sentences: Sequence[Sequence[str]]
    words: Tensor
    children: Tensor
    level_sizes: list[int]
    labels: Tensor
    roots: Tensor
    table: Table
    order: NDArray[np.int64]
    sentence_lengths: NDArray[np.int64]
    weight: float = 1.0
    parts: Mapping[int, Sequence[Tree]] = field(default_factory=dict)

    @property
    def num_leaves(self) -> int:
        return self.level_sizes[0]

    @property
    def num_trees(self) -> int:
        return len(self.sentences)

    @cached_property
    def levels(self) -> Tensor:
        """`[nodes]`, 1 at a leaf."""
        return self._sorted(self.table[:, LEVEL])

    @cached_property
    def lengths(self) -> Tensor:
        """`[nodes]`, the words under each node."""
        return self._sorted(self.table[:, END] - self.table[:, START])

    @cached_property
    def tree_of(self) -> Tensor:
        """`[nodes]`, the tree that a node belongs to."""
        return self._sorted(np.arange(self.num_trees).repeat(2 * self.sentence_lengths - 1))

    @cached_property
    def spans(self) -> Tensor:
        """`[nodes, 2]`, the first leaf under a node and one past the last."""
        lengths = self.sentence_lengths
        first_leaf = (lengths.cumsum() - lengths).repeat(2 * lengths - 1)
        return self._sorted(self.table[:, START : END + 1] + first_leaf[:, None])

    def tree_by_tree(self, values: Tensor) -> NDArray[Any]:
        """Values `[nodes, ...]` on the host, in the order of `table`."""
        return values.cpu().numpy().take(_inverse(self.order), 0)

    def trees(self) -> list[Tree]:
        return split_table(self.sentences, self.table)

    def to(self, device: torch.device | str, **options: Any) -> "TreeBatch":
        if self.words.device == torch.device(device):
            return self
        names = ("words", "children", "labels", "roots")
        return replace(self, **{name: getattr(self, name).to(device, **options) for name in names})

    def _sorted(self, values: NDArray[Any]) -> Tensor:
        return torch.from_numpy(values.take(self.order, 0)).to(self.words.device, torch.long)


def _inverse(order: NDArray[np.int64]) -> NDArray[np.int64]:
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    return position


def collate(trees: Sequence[Tree], words: NDArray[np.int64]) -> TreeBatch:
    """Batch trees whose words have the vocabulary indices `words`, `[leaves]`."""
    table = np.concatenate([tree.nodes for tree in trees])
    return pack([tree.words for tree in trees], table, torch.from_numpy(words))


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
    position, inner = _inverse(order), order[level_sizes[0] :]
    first_node = (ends - sizes).repeat(sizes).take(inner)
    children = table.take(inner, 0)[:, LEFT : RIGHT + 1] + first_node[:, None]
    return TreeBatch(
        sentences=sentences,
        words=words,
        children=torch.from_numpy(position.take(children)),
        level_sizes=level_sizes,
        labels=torch.from_numpy(table[:, LABEL].astype(np.int64).take(order)),
        roots=torch.from_numpy(position.take(ends - 1)),
        table=table,
        order=order,
        sentence_lengths=lengths,
        weight=weight,
    )
