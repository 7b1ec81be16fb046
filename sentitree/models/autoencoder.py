"""The semi-supervised recursive autoencoder (Socher et al. 2011; Scheible and Schütze 2013)."""

from typing import Literal

import torch
from torch import Tensor, nn

from sentitree.models.activations import tanh, tanh_slope
from sentitree.models.engine import DerivedCell, Tape
from sentitree.models.greedy import greedy_merges
from sentitree.models.leaves import Leaves, frozen
from sentitree.models.network import Scores, TreeNetwork
from sentitree.trees import TreeBatch
from sentitree.trees.batch import pack
from sentitree.trees.tree import LABEL, node_table

Variant = Literal["program", "paper"]

_TINY = 1e-12


def _length(vectors: Tensor) -> Tensor:
    norm: Tensor = torch.linalg.vector_norm(vectors, dim=-1, keepdim=True)
    return norm.clamp_min(_TINY)


class AutoencoderCell(DerivedCell):
    """Encodes two children as `tanh(x A1 + b1)`, and decodes them again.

    Args:
        dim: Width of a node's vector.
        variant: `paper` decodes linearly. `program` follows the code that the paper ran: parents
            have unit length, and the decoder applies tanh and scales each half to unit length.
    """

    def __init__(self, dim: int = 50, variant: Variant = "program") -> None:
        super().__init__(dim)
        self.variant = variant
        bound = (6 / (2 * dim + 1)) ** 0.5
        self.matrix = nn.Parameter(torch.empty(2 * dim, dim).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(dim))
        self.decoder = nn.Parameter(torch.empty(dim, 2 * dim).uniform_(-bound, bound))
        self.decoder_bias = nn.Parameter(torch.zeros(2 * dim))

    def weights(self) -> tuple[Tensor, ...]:
        return self.matrix, self.bias

    def step(self, children: Tensor, *weights: Tensor) -> tuple[Tensor, ...]:
        matrix, bias = weights
        parents = tanh(torch.addmm(bias, children, matrix))
        if self.variant == "paper":
            return (parents,)
        length = _length(parents)
        return parents / length, length

    def backward(self, tape: Tape, *weights: Tensor) -> tuple[Tensor, ...]:
        transposed, parents = weights[0].T, tape.parents
        if self.variant == "paper":
            deltas = tanh_slope(parents)
        else:
            lengths = torch.cat(list(tape.saved[0]))
            deltas = tanh_slope(parents * lengths).div_(lengths)
        for of_parents, of_children, delta, parent in tape.descend(deltas, parents):
            if self.variant == "program":  # a unit vector cannot move along itself
                of_parents.addcmul_(parent, (of_parents * parent).sum(1, True), value=-1)
            of_children.addmm_(delta.mul_(of_parents), transposed)
        return tape.children.T @ deltas, deltas.sum(0)

    def reconstruction_error(self, children: Tensor, parents: Tensor) -> Tensor:
        """Half the squared distance between `[n, 2 * dim]` and what `[n, dim]` decodes to."""
        decoded = torch.addmm(self.decoder_bias, parents, self.decoder)
        if self.variant == "program":
            halves = tanh(decoded).view(-1, 2, self.dim)
            decoded = (halves / _length(halves)).view(-1, 2 * self.dim)
        difference = decoded - children
        return 0.5 * (difference * difference).sum(1)

    def try_merge(self, children: Tensor) -> tuple[Tensor, Tensor]:
        parents = self.forward(children)
        return parents, self.reconstruction_error(children, parents)


class RecursiveAutoencoder(TreeNetwork):
    """Builds its own trees, and labels a sentence from the mean of its node vectors.

    Args:
        max_level: Nodes above this level take no part in the loss or the features.
        use_root: Whether the root's vector is a second feature beside the mean.
    """

    builds_trees = True
    cell: AutoencoderCell

    def __init__(
        self,
        cell: AutoencoderCell,
        leaves: Leaves,
        max_level: int | None = None,
        use_root: bool = False,
    ) -> None:
        super().__init__(cell, leaves)
        self.max_level, self.use_root = max_level, use_root

    def _add_layers(self) -> None:
        super()._add_layers()
        # The final classifier is fitted to the finished features, not by the optimiser.
        width = self.dim * (2 if self.use_root else 1)
        self.sentence_weight = frozen(torch.zeros(width, len(self.labels)))
        self.sentence_bias = frozen(torch.zeros(len(self.labels)))

    def encode(self, batch: TreeBatch) -> tuple[TreeBatch, Tensor]:
        """The greedy trees, labelled at their roots, and their vectors `[nodes, dim]`."""
        leaves = self.leaf_states(batch).to(self.cell.matrix.dtype)
        lengths = batch.sentence_lengths
        with torch.autocast(leaves.device.type, enabled=False):
            table = node_table(lengths, greedy_merges(leaves, lengths, self.cell.try_merge))
        roots = (2 * lengths - 1).cumsum() - 1
        table[roots, LABEL] = batch.table[roots, LABEL]
        greedy = pack(batch.sentences, table, batch.words.cpu(), batch.weight).to(leaves.device)
        return greedy, self.cell.encode(leaves, greedy)

    def kept(self, batch: TreeBatch) -> int:
        """How many nodes survive the level cut. They come first in the batch."""
        return sum(batch.level_sizes[: self.max_level])

    def features(self, batch: TreeBatch, vectors: Tensor) -> Tensor:
        """`[trees, dim]`, or twice as wide with the root."""
        kept = self.kept(batch)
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
