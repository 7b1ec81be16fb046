"""The four composition functions of Sharif and Karkeh Abadi, and of Socher et al. (2013).

Matrices are stored as `[inputs, outputs]`, and `x` is the two children side by side.
"""

import torch
from torch import Tensor, nn

from sentitree.models.activations import ACTIVATIONS, ActivationName
from sentitree.models.engine import DerivedCell, Tape, compose
from sentitree.trees import TreeBatch


def uniform(*shape: int, scale: float = 1.0) -> Tensor:
    return torch.empty(shape).uniform_(-1, 1) * scale / shape[0] ** 0.5


def near_average(dim: int) -> nn.Parameter:
    """`[2 * dim, dim]`. A parent starts as about the mean of its children, which trains fast."""
    return nn.Parameter(0.5 * torch.eye(dim).repeat(2, 1) + uniform(2 * dim, dim, scale=0.1))


class VecAvgCell(DerivedCell):
    """A phrase is the mean of its word vectors."""

    def weights(self) -> tuple[Tensor, ...]:
        return ()

    def step(self, children: Tensor, *weights: Tensor) -> tuple[Tensor, ...]:
        return (children[:, : self.dim] + children[:, self.dim :],)

    def backward(self, tape: Tape, *weights: Tensor) -> tuple[Tensor, ...]:
        for of_parents, of_children in tape.descend():
            of_children.add_(of_parents.repeat(1, 2))
        return ()

    def encode(self, leaves: Tensor, batch: TreeBatch) -> Tensor:
        return compose(self, leaves, batch) / batch.lengths[:, None]


class RNNCell(DerivedCell):
    """`f(x W + b)`.

    Args:
        dim: Width of a node's vector.
        activation: The function f.
    """

    def __init__(self, dim: int, activation: ActivationName = "tanh") -> None:
        super().__init__(dim)
        self.activation = ACTIVATIONS[activation]
        self.matrix = near_average(dim)
        self.bias = nn.Parameter(torch.zeros(dim))

    def weights(self) -> tuple[Tensor, ...]:
        return self.matrix, self.bias

    def step(self, children: Tensor, *weights: Tensor) -> tuple[Tensor, ...]:
        matrix, bias = weights
        return (self.activation.apply(torch.addmm(bias, children, matrix)),)

    def backward(self, tape: Tape, *weights: Tensor) -> tuple[Tensor, ...]:
        matrix, bias = weights
        transposed = matrix.T
        deltas = self.activation.slope(tape.parents)
        for of_parents, of_children, delta in tape.descend(deltas):
            of_children.addmm_(delta.mul_(of_parents), transposed)
        return tape.children.T @ deltas, deltas.sum_to_size(bias.shape)


class RNTNCell(RNNCell):
    """`f(x V x + x W + b)`, with one `[2 * dim, 2 * dim]` slice of V for each output.

    Args:
        dim: Width of a node's vector.
        activation: The function f.
    """

    def __init__(self, dim: int, activation: ActivationName = "tanh") -> None:
        super().__init__(dim, activation)
        self.tensor = nn.Parameter(uniform(2 * dim, dim, 2 * dim, scale=0.01))

    def weights(self) -> tuple[Tensor, ...]:
        # Only V's symmetric part acts. With S = V + V', the form is x S x / 2 and its gradient
        # is x S, so the way back needs no second product with the tensor.
        return self.matrix, self.bias, (self.tensor + self.tensor.transpose(0, 2)).flatten(1)

    def step(self, children: Tensor, *weights: Tensor) -> tuple[Tensor, ...]:
        matrix, bias, symmetric = weights
        slopes = (children @ symmetric).view(-1, self.dim, 2 * self.dim)
        linear = torch.addmm(bias, children, matrix)
        total = torch.baddbmm(linear[:, None], children[:, None], slopes.mT, alpha=0.5)
        return self.activation.apply(total[:, 0]), slopes

    def backward(self, tape: Tape, *weights: Tensor) -> tuple[Tensor, ...]:
        transposed = weights[0].T
        deltas = self.activation.slope(tape.parents)
        for of_parents, of_children, delta, slopes in tape.descend(deltas, *tape.saved):
            of_children.addmm_(delta.mul_(of_parents), transposed)
            of_children[:, None].baddbmm_(delta[:, None], slopes)
        children = tape.children
        outer = (0.5 * deltas[:, :, None] * children[:, None]).flatten(1)
        return children.T @ deltas, deltas.sum(0), children.T @ outer


class RN3Cell(RNNCell):
    """`f([x, m] W + b)`, where the nested layer is `m = f(x W1 + b1)`.

    Args:
        dim: Width of a node's vector.
        hidden: Width of the nested layer.
        activation: The function f.
    """

    def __init__(self, dim: int, hidden: int = 25, activation: ActivationName = "relu") -> None:
        super().__init__(dim, activation)
        self.nested_in = nn.Parameter(uniform(2 * dim, hidden))
        self.nested_bias = nn.Parameter(torch.zeros(hidden))
        self.nested_out = nn.Parameter(uniform(hidden, dim, scale=0.1))  # W's rows for m

    def weights(self) -> tuple[Tensor, ...]:
        return self.matrix, self.bias, self.nested_in, self.nested_bias, self.nested_out

    def step(self, children: Tensor, *weights: Tensor) -> tuple[Tensor, ...]:
        matrix, bias, nested_in, nested_bias, nested_out = weights
        nested = self.activation.apply(torch.addmm(nested_bias, children, nested_in))
        total = torch.addmm(bias, children, matrix).addmm_(nested, nested_out)
        return self.activation.apply(total), nested

    def backward(self, tape: Tape, *weights: Tensor) -> tuple[Tensor, ...]:
        matrix, _, nested_in, _, nested_out = weights
        nested = torch.cat(list(tape.saved[0]))
        # Both layers' deltas lie side by side, so that one product reaches the children.
        both = self.activation.slope(torch.cat([tape.parents, nested], 1))
        deltas, nested_deltas = both[:, : self.dim], both[:, self.dim :]
        to_nested, to_children = nested_out.T, torch.cat([matrix, nested_in], 1).T
        for of_parents, of_children, delta, nested_delta, joint in tape.descend(
            deltas, nested_deltas, both
        ):
            nested_delta.mul_(torch.mm(delta.mul_(of_parents), to_nested))
            of_children.addmm_(joint, to_children)
        widths = [self.dim, nested.shape[1]]
        of_matrix, of_nested_in = (tape.children.T @ both).split_with_sizes(widths, 1)
        of_bias, of_nested_bias = both.sum(0).split_with_sizes(widths)
        return of_matrix, of_bias, of_nested_in, of_nested_bias, nested.T @ deltas
