"""The autoencoder as a whole network."""

from dataclasses import replace

import torch
from torch import Tensor

from sentitree.engine.choice import Words
from sentitree.models.leaves import Leaves, frozen
from sentitree.models.network import Scores, TreeNetwork, vectors_of
from sentitree.models.rae.cell import AutoencoderCell
from sentitree.models.rae.greedy import greedy_merges
from sentitree.trees import TreeBatch
from sentitree.trees.tree import LABEL, node_table


class RecursiveAutoencoder(TreeNetwork):
    """Builds its own trees, and labels a sentence from the mean of its node vectors.

    Args:
        max_level: Nodes above this level take no part in the loss or the features.
        use_root: Whether the root's vector is a second feature beside the mean.
        feature_level: A lower cut for the features alone.
    """

    builds_trees = True
    cell: AutoencoderCell

    def __init__(
        self,
        cell: AutoencoderCell,
        leaves: Leaves,
        max_level: int | None = None,
        use_root: bool = False,
        feature_level: int | None = None,
    ) -> None:
        super().__init__(cell, leaves)
        self.max_level, self.use_root, self.feature_level = max_level, use_root, feature_level

    def _add_layers(self) -> None:
        super()._add_layers()
        # The final classifier is fitted to the finished features, not by the optimiser.
        width = self.dim * (2 if self.use_root else 1)
        self.sentence_weight = frozen(torch.zeros(width, len(self.labels)))
        self.sentence_bias = frozen(torch.zeros(len(self.labels)))

    def build_trees(self, words: Words, batch: TreeBatch) -> TreeBatch:
        """The greedy trees over the batch's sentences, labelled at their roots."""
        with torch.no_grad():
            leaves = self.recursion(vectors_of).leaf_states(*words).to(self.cell.matrix.dtype)
        merge = self.engine.parents(self, words, batch, vectors_of)
        lengths = batch.sentence_lengths
        table = node_table(lengths, greedy_merges(leaves, lengths, merge))
        table[batch.root_rows, LABEL] = batch.table[batch.root_rows, LABEL]
        return replace(batch, table=table)

    def encode(self, batch: TreeBatch) -> tuple[TreeBatch, Tensor]:
        words = self.leaves(batch)
        greedy = self.build_trees(words, batch)
        return greedy, self.engine.outputs(self, words, greedy, vectors_of)

    def features(self, batch: TreeBatch, vectors: Tensor) -> Tensor:
        """`[trees, dim]`, or twice as wide with the root."""
        kept = sum(batch.level_sizes[: self.max_level][: self.feature_level])  # they come first
        means = tree_means(vectors[:kept], batch.tree_of[:kept], batch.num_trees)
        return torch.cat([means, vectors[batch.roots]], 1) if self.use_root else means

    def forward(self, batch: TreeBatch) -> Scores:
        batch, vectors = self.encode(batch)
        logits = self.classify(vectors)
        features = self.features(batch, vectors)
        sentences = torch.addmm(self.sentence_bias, features, self.sentence_weight)
        return Scores(batch, vectors, logits.index_copy(0, batch.roots, sentences.to(logits.dtype)))


def tree_means(values: Tensor, tree_of: Tensor, num_trees: int) -> Tensor:
    """`[nodes, width]` to `[trees, width]`."""
    sums = values.new_zeros(num_trees, values.shape[1]).index_add(0, tree_of, values)
    counts = values.new_zeros(num_trees).index_add_(0, tree_of, values.new_ones(len(values)))
    return sums / counts[:, None]
