"""What a cell is, and the four of Sharif and Karkeh Abadi and of Socher et al. (2013).

Matrices are stored as `[inputs, outputs]`, and `x` is the two children side by side.
"""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from sentitree.models.description import Component

Activation = Literal["tanh", "relu"]

_ACTIVATIONS = {"tanh": torch.tanh, "relu": torch.relu}


class Cell(Component):
    """A composition function. Subclass it and write `forward`, in plain torch.

    A node's state is its vector, unless `start` makes it wider.

    Args:
        dim: Width of a node's vector.

    Example:
        >>> import torch
        >>> from sentitree.models import Cell
        >>> class MaxCell(Cell):
        ...     def forward(self, children):
        ...         left, right = children.chunk(2, 1)
        ...         return torch.maximum(left, right)
        >>> MaxCell(dim=2)(torch.tensor([[1.0, 5.0, 3.0, 2.0]]))
        tensor([[3., 5.]])
    """

    def __init__(self, dim: int) -> None:
        super().__init__()
        if dim < 1:
            raise ValueError(f"dim must be at least 1, not {dim}")
        self.dim = dim

    def forward(self, children: Tensor) -> Tensor:
        """States `[nodes, 2 * width]`, left child then right, to the parents' `[nodes, width]`."""
        raise NotImplementedError

    def leaf_layer(self, word_dim: int) -> nn.Module:
        """What word vectors pass through first."""
        return nn.Identity() if word_dim == self.dim else nn.Linear(word_dim, self.dim)

    def start(self, words: Tensor) -> Tensor:
        """What the leaf layer gave, to the leaves' states `[leaves, width]`."""
        return words

    def vector(self, states: Tensor) -> Tensor:
        """What is classified, `[nodes, dim]`."""
        return states[:, : self.dim]


def uniform(*shape: int, scale: float = 1.0) -> Tensor:
    return torch.empty(shape).uniform_(-1, 1) * scale / shape[0] ** 0.5


def near_average(dim: int) -> Tensor:
    """`[2 * dim, dim]`. A parent starts as about the mean of its children, which trains fast."""
    return 0.5 * torch.eye(dim).repeat(2, 1) + uniform(2 * dim, dim, scale=0.1)


class VecAvgCell(Cell):
    """A phrase is the mean of its word vectors. A state is their sum and their count.

    From Socher et al. (2013), *Recursive Deep Models for Semantic Compositionality Over a
    Sentiment Treebank*.

    Args:
        dim: Width of a node's vector.

    Example:
        >>> import torch
        >>> from sentitree.models import VecAvgCell
        >>> cell = VecAvgCell(dim=2)
        >>> left, right = cell.start(torch.tensor([[1.0, 0.0], [3.0, 4.0]])).chunk(2)
        >>> parent = cell(torch.cat([left, right], 1))
        >>> parent
        tensor([[4., 4., 2.]])
        >>> cell.vector(parent)
        tensor([[2., 2.]])
    """

    def forward(self, children: Tensor) -> Tensor:
        left, right = children.chunk(2, 1)
        return left + right

    def start(self, words: Tensor) -> Tensor:
        return functional.pad(words, (0, 1), value=1.0)

    def vector(self, states: Tensor) -> Tensor:
        return states[:, :-1] / states[:, -1:].detach()


class RNNCell(Cell):
    """The recursive neural network: `f(x W + b)`, where `x` is the two children side by side.

    From Socher et al. (2013), *Recursive Deep Models for Semantic Compositionality Over a
    Sentiment Treebank*.

    Args:
        dim: Width of a node's vector.
        activation: The function f.

    Example:
        >>> import torch
        >>> from sentitree.models import RNNCell
        >>> left, right = torch.randn(5, 30), torch.randn(5, 30)  # the children of five nodes
        >>> RNNCell(dim=30)(torch.cat([left, right], 1)).shape
        torch.Size([5, 30])
    """

    def __init__(self, dim: int, activation: Activation = "tanh") -> None:
        super().__init__(dim)
        self.activation = _ACTIVATIONS[activation]
        self.matrix = nn.Parameter(near_average(dim))
        self.bias = nn.Parameter(torch.zeros(dim))

    def forward(self, children: Tensor) -> Tensor:
        return self.activation(torch.addmm(self.bias, children, self.matrix))


class RNTNCell(RNNCell):
    """The recursive neural tensor network: `f(x V x + x W + b)`.

    `x` is the two children side by side, and the tensor has a slice `V[:, :, k]` for each output k.

    From Socher et al. (2013), *Recursive Deep Models for Semantic Compositionality Over a
    Sentiment Treebank*.

    Args:
        dim: Width of a node's vector.
        activation: The function f.

    Example:
        >>> import torch
        >>> from sentitree.models import RNTNCell
        >>> cell = RNTNCell(dim=25)
        >>> cell.tensor.shape
        torch.Size([50, 50, 25])
        >>> cell(torch.randn(5, 2 * 25)).shape  # the children of five nodes
        torch.Size([5, 25])
    """

    partners: Tensor
    entries: Tensor
    shares: Tensor

    def __init__(self, dim: int, activation: Activation = "tanh") -> None:
        super().__init__(dim, activation)
        width = 2 * dim
        self.tensor = nn.Parameter(uniform(width, width, dim, scale=0.01))
        # x_i x_j is x_j x_i, so half the products suffice: those of x with x turned by up to half
        # its width. The first and the last turn count their pairs twice.
        turn, i = torch.cartesian_prod(torch.arange(dim + 1), torch.arange(width)).T
        j = (i + turn) % width
        shares = torch.where(turn % dim == 0, 0.5, 1.0)[:, None]
        for name, values in {"partners": j, "entries": i * width + j, "shares": shares}.items():
            self.register_buffer(name, values, persistent=False)

    def forward(self, children: Tensor) -> Tensor:
        turned = children.index_select(1, self.partners).unflatten(1, (self.dim + 1, -1))
        pairs = (children[:, None] * turned).flatten(1)
        symmetric = (self.tensor + self.tensor.transpose(0, 1)).flatten(0, 1)
        quadratic = pairs @ (symmetric.index_select(0, self.entries) * self.shares)
        return self.activation(quadratic + torch.addmm(self.bias, children, self.matrix))


class RN3Cell(Cell):
    """The recursive nested neural network: `f([x, m] W + b)`.

    `x` is the two children side by side, and `m = f(x W1 + b1)` is the nested layer.

    From Sharif and Karkeh Abadi, *Recursive Nested Neural Network for Sentiment Analysis*.

    Args:
        dim: Width of a node's vector.
        hidden: Width of the nested layer.
        activation: The function f.

    Example:
        >>> import torch
        >>> from sentitree.models import RN3Cell
        >>> cell = RN3Cell(dim=40, hidden=25)
        >>> cell(torch.randn(5, 2 * 40)).shape  # the children of five nodes
        torch.Size([5, 40])
        >>> sum(weight.numel() for weight in cell.parameters())
        6265
    """

    def __init__(self, dim: int, hidden: int = 25, activation: Activation = "relu") -> None:
        super().__init__(dim)
        self.activation = _ACTIVATIONS[activation]
        # W's rows for x lie beside W1, so that one product serves both layers.
        self.matrix = nn.Parameter(torch.cat([near_average(dim), uniform(2 * dim, hidden)], 1))
        self.bias = nn.Parameter(torch.zeros(dim + hidden))
        self.nested = nn.Parameter(uniform(hidden, dim, scale=0.1))  # W's rows for m

    def forward(self, children: Tensor) -> Tensor:
        outer, inner = torch.addmm(self.bias, children, self.matrix).tensor_split([self.dim], 1)
        return self.activation(torch.addmm(outer, self.activation(inner), self.nested))
