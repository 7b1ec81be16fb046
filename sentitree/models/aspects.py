"""Which phrases name a thing under discussion, and what is felt about it."""

from copy import deepcopy

import torch
from torch import Tensor, nn

from sentitree.engine import Recursion
from sentitree.engine.eager import ascend, descend
from sentitree.models.cells import Cell
from sentitree.models.dropout import Dropout
from sentitree.models.leaves import Leaves
from sentitree.models.network import Network
from sentitree.trees import TreeBatch


class AspectNetwork(Network):
    """A pass up the tree says what a phrase holds, and a pass down what surrounds it.

    The pass down has a second cell of the same kind, which joins a node's sibling to its parent's
    surroundings. This is the inside-outside network of Le and Zuidema (2014).

    Args:
        hidden: Width of the head, which reads both passes and, at a leaf, the word.
        dropout: Before and within the head.
    """

    def __init__(self, cell: Cell, leaves: Leaves, hidden: int = 128, dropout: float = 0.0) -> None:
        super().__init__(leaves, cell.dim)
        self.cell, self.down = cell, deepcopy(cell)
        self.head, self.dropout = nn.Linear(2 * cell.dim, hidden), Dropout(dropout)

    def _add_layers(self) -> None:
        self.leaf_layer = self.cell.leaf_layer(self.leaves.dim)
        self.word_head = nn.Linear(self.leaves.dim, self.head.out_features)
        self.classifier = nn.Linear(self.head.out_features, len(self.labels))

    def forward(self, batch: TreeBatch) -> Tensor:
        """Logits `[nodes, classes]`."""
        words, rows = self.leaves(batch)
        up = Recursion(self.leaf_layer, self.cell.start, self.cell, lambda states, _: states)
        inside = ascend(up.checked_parents, up.leaf_states(words, rows), batch)
        outside = descend(self.down, inside, batch)
        both = torch.cat([self.cell.vector(inside), self.down.vector(outside)], 1)
        hidden, of_words = self.head(self.dropout(both)), self.word_head(words)
        hidden[: batch.num_leaves] += of_words if rows is None else of_words.index_select(0, rows)
        return self.classifier(self.dropout(hidden.relu()))
