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

NUM_TARGETS = 4


@dataclass(eq=False)
class TreeBatch:
    """Many trees with their nodes in one sequence: all leaves in reading order, then each level.

    Compiled code reads the fields. The rest is worked out when it is first asked for.

    Attributes:
        sentences: The words of each tree.
        words: `[leaves]`, vocabulary indices. Every tensor is on the same device as this.
        table: The trees' own tables, end to end.
        sentence_lengths: `[trees]`.
        weight: What this batch's summed loss is multiplied by. Zero marks a filler batch on a
            device whose share of the data is empty.
        parts: By its index, the `parts` of each tree that has any.
        soft_targets: For each row of `table`, a teacher's probabilities; zeros where it gave none.
    """

    sentences: Sequence[Sequence[str]]
    words: Tensor
    table: Table
    sentence_lengths: NDArray[np.int64]
    weight: float = 1.0
    parts: Mapping[int, Sequence[Tree]] = field(default_factory=dict)
    soft_targets: NDArray[np.float32] | None = None

    @property
    def num_leaves(self) -> int:
        return len(self.words)

    @property
    def num_trees(self) -> int:
        return len(self.sentences)

    @property
    def given_soft_targets(self) -> NDArray[np.float32]:
        """`soft_targets`, or else a table without columns."""
        return (
            np.empty((len(self.table), 0), np.float32)
            if self.soft_targets is None
            else self.soft_targets
        )

    @cached_property
    def level_sizes(self) -> list[int]:
        """Leaves first. Plain integers, so that a loop over them never waits for the device."""
        return np.bincount(self.table[:, LEVEL])[1:].tolist()

    @cached_property
    def order(self) -> NDArray[np.int64]:
        """`[nodes]`, each node's row in `table`. NumPy sorts narrow integers in linear time."""
        levels = self.table[:, LEVEL]
        return levels.astype(np.min_scalar_type(levels.max())).argsort(kind="stable")

    @cached_property
    def positions(self) -> NDArray[np.int64]:
        """`[nodes]`, the node of each row of `table`."""
        positions = np.empty_like(self.order)
        positions[self.order] = np.arange(len(positions))
        return positions

    @cached_property
    def root_rows(self) -> NDArray[np.int64]:
        """`[trees]`, in `table`."""
        return (2 * self.sentence_lengths - 1).cumsum() - 1

    @cached_property
    def host_children(self) -> NDArray[np.int64]:
        sizes, inner = 2 * self.sentence_lengths - 1, self.order[self.num_leaves :]
        first_row = (self.root_rows + 1 - sizes).repeat(sizes).take(inner)
        return self.positions.take(
            self.table.take(inner, 0)[:, LEFT : RIGHT + 1] + first_row[:, None]
        )

    @cached_property
    def host_targets(self) -> NDArray[np.float32]:
        table, root = self.table, self.root_rows.repeat(2 * self.sentence_lengths - 1)
        columns = (
            table[:, LABEL],
            table[root, LABEL],
            table[:, LEVEL],
            root == np.arange(len(table)),
        )
        known = np.stack(columns, 1, dtype=np.float32)
        return np.hstack([known, self.given_soft_targets]).take(self.order, 0)

    @cached_property
    def children(self) -> Tensor:
        """`[inner nodes, 2]`, the children of node `num_leaves + i`."""
        return self._tensor(self.host_children)

    @cached_property
    def targets(self) -> Tensor:
        """`[nodes, 4]`: a node's label, its root's label, its level, and whether it is a root.
        Any `soft_targets` follow as further columns."""
        return torch.from_numpy(self.host_targets).to(self.words.device)

    @cached_property
    def labels(self) -> Tensor:
        """`[nodes]`, -1 where there is none."""
        return self._sorted(self.table[:, LABEL])

    @cached_property
    def roots(self) -> Tensor:
        """`[trees]`."""
        return self._tensor(self.positions.take(self.root_rows))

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
    def host_spans(self) -> NDArray[np.int64]:
        lengths = self.sentence_lengths
        first_leaf = (lengths.cumsum() - lengths).repeat(2 * lengths - 1)
        return (self.table[:, START : END + 1] + first_leaf[:, None]).take(self.order, 0)

    @cached_property
    def spans(self) -> Tensor:
        """`[nodes, 2]`, the first leaf under a node and one past the last."""
        return self._tensor(self.host_spans)

    def sentences_of(
        self, leaves: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each of these leaves, the first leaf of its sentence, and that sentence's length."""
        ends = self.sentence_lengths.cumsum()
        trees = ends.searchsorted(leaves, "right")
        return (ends - self.sentence_lengths)[trees], self.sentence_lengths[trees]

    def tree_by_tree(self, values: Tensor) -> NDArray[Any]:
        """Values `[nodes, ...]` on the host, in the order of `table`."""
        return values.cpu().numpy().take(self.positions, 0)

    def trees(self) -> list[Tree]:
        return split_table(self.sentences, self.table)

    def to(self, device: torch.device | str, **options: Any) -> TreeBatch:
        words = self.words.to(device, **options)
        return self if words is self.words else replace(self, words=words)

    def _sorted(self, values: NDArray[Any]) -> Tensor:
        return self._tensor(values.take(self.order, 0))

    def _tensor(self, values: NDArray[Any]) -> Tensor:
        return torch.from_numpy(values).to(self.words.device, torch.long)


def collate(trees: Sequence[Tree], words: NDArray[np.int64]) -> TreeBatch:
    """Batch trees whose words have the vocabulary indices `words`, `[leaves]`."""
    sentences = [tree.words for tree in trees]
    table = np.concatenate([tree.nodes for tree in trees])
    lengths = np.fromiter(map(len, sentences), np.int64, len(trees))
    parts = {index: tree.parts for index, tree in enumerate(trees) if tree.parts}
    return TreeBatch(sentences, torch.from_numpy(words), table, lengths, 1 / len(trees), parts)
