"""The deep recursive network of Irsoy and Cardie (2014)."""

from collections.abc import Iterable
from typing import cast

import torch
from torch import Tensor, nn

from sentitree.models.cells import Cell, near_average, uniform
from sentitree.models.dropout import Dropout


class DeepRNNCell(Cell):
    """Stacked ReLU networks over one tree: `h_i = relu([l_i, r_i] W_i + h_(i-1) V_i + b_i)`.

    In the first layer a child that is a word is read by weights of its own. So a state has a word
    as a left and as a right child, then each layer as a parent reads it, and then the vector.

    From Irsoy and Cardie (2014), *Deep Recursive Neural Networks for Compositionality in Language*.

    Args:
        dim: Width of each layer.
        layers: How many are stacked. The last one is classified.
        dropout: Between the layers.

    Example:
        >>> import torch
        >>> from sentitree.models import DeepRNNCell
        >>> cell = DeepRNNCell(dim=8, layers=3)
        >>> words = cell.leaf_layer(50)(torch.randn(2, 50))  # from two word vectors
        >>> left, right = cell.start(words).chunk(2)
        >>> parent = cell(torch.cat([left, right], 1))
        >>> parent.shape, cell.vector(parent).shape
        (torch.Size([1, 48]), torch.Size([1, 8]))
    """

    def __init__(self, dim: int, layers: int = 3, dropout: float = 0.0) -> None:
        super().__init__(dim)
        matrices = [
            uniform(2 * dim, dim, scale=0.1),
            *(near_average(dim) for _ in range(1, layers)),
        ]
        self.layers = nn.ModuleList(nn.ParameterDict({"matrix": matrix}) for matrix in matrices)
        self.lifts = nn.ModuleList(nn.Linear(dim, dim) for _ in range(layers - 1))
        # The lowest layer starts by reading only the words beside a node, and those above by
        # averaging their children with it. That keeps ReLUs in range at any depth.
        with torch.no_grad():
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

    def start(self, words: Tensor) -> Tensor:
        as_child, alone = words.tensor_split([2 * self.dim], 1)
        layers = [alone.relu()]
        for lift in self.lifts:
            layers.append(lift(self.dropout(layers[-1])).relu())
        return torch.cat([as_child, torch.zeros_like(alone), *layers[1:], layers[-1]], 1)

    def forward(self, children: Tensor) -> Tensor:
        left, right = (child.split(self.dim, 1) for child in children.chunk(2, 1))
        below, layers = left[0] + right[1] + self.bias, list[Tensor]()
        for index, layer in enumerate(cast(Iterable[nn.ParameterDict], self.layers)):
            below = self.lifts[index - 1](self.dropout(layers[-1])) if layers else below
            pair = torch.cat([left[2 + index], right[2 + index]], 1)
            layers.append(torch.addmm(below, pair, layer["matrix"]).relu())
        return torch.cat([*[torch.zeros_like(below)] * 2, *layers, layers[-1]], 1)

    def vector(self, states: Tensor) -> Tensor:
        return states[:, -self.dim :]
