"""The deep recursive network of Irsoy and Cardie (2014)."""

import torch
from torch import Tensor, nn

from sentitree.models.cells import RNNCell, uniform
from sentitree.models.dropout import Dropout
from sentitree.models.engine import Cell, compose
from sentitree.trees import TreeBatch


class _Layer(RNNCell):
    """An RNN whose bias differs from node to node, and so arrives as the engine's `drive`."""

    def __init__(self, dim: int) -> None:
        super().__init__(dim, "relu")
        del self.bias

    def weights(self) -> tuple[Tensor, ...]:
        return (self.matrix,)


class DeepRNNCell(Cell):
    """Stacked ReLU networks over one tree: `h_i = relu([l_i, r_i] W_i + h_(i-1) V_i + b_i)`.

    In the first layer a child that is a word is read by weights of its own.

    Args:
        dim: Width of each layer.
        layers: How many are stacked. The last one is classified.
        dropout: Between the layers.
    """

    def __init__(self, dim: int, layers: int = 3, dropout: float = 0.0) -> None:
        super().__init__(dim)
        self.layers = nn.ModuleList(_Layer(dim) for _ in range(layers))
        self.lifts = nn.ModuleList(nn.Linear(dim, dim) for _ in range(layers - 1))
        # The lowest layer starts by reading only the words beside a node, and those above by
        # averaging their children with it. That keeps ReLUs in range at any depth.
        with torch.no_grad():
            self.layers[0].get_parameter("matrix").copy_(uniform(2 * dim, dim, scale=0.1))
            for lift in self.lifts:
                nn.init.eye_(lift.get_parameter("weight")).mul_(0.5)
        self.bias = nn.Parameter(torch.zeros(dim))
        self.dropout = Dropout(dropout)

    def leaf_layer(self, word_dim: int) -> nn.Module:
        """A word as a left child, as a right child, and as a node in its own right."""
        layer = nn.Linear(word_dim, 3 * self.dim)
        with torch.no_grad():  # at first, a pair of words is their mean
            layer.weight[: 2 * self.dim] = 0.5 * layer.weight[2 * self.dim :].repeat(2, 1)
        return layer

    def encode(self, leaves: Tensor, batch: TreeBatch) -> Tensor:
        num_leaves = batch.num_leaves
        as_left, as_right, alone = leaves.chunk(3, 1)
        # A child that is a phrase reads the row of zeros after the last word.
        left, right = batch.children.clamp(max=num_leaves).T
        zeros = leaves.new_zeros(1, self.dim)
        drive = torch.cat([as_left, zeros]).index_select(0, left) + self.bias
        drive = drive + torch.cat([as_right, zeros]).index_select(0, right)
        first, *upper = (layer for layer in self.layers if isinstance(layer, _Layer))
        phrases = compose(first, torch.zeros_like(alone), batch, drive)[num_leaves:]
        states = torch.cat([alone.relu(), phrases])
        for layer, lift in zip(upper, self.lifts, strict=True):
            of_words, drive = lift(self.dropout(states)).split([num_leaves, len(phrases)])
            states = compose(layer, of_words.relu(), batch, drive)
        return states
