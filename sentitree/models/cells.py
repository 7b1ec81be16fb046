"""The four composition functions of Sharif and Karkeh Abadi, and of Socher et al. (2013).

Matrices are stored as `[inputs, outputs]`, and `x` is the two children side by side.
"""

import torch
from torch import Tensor, nn

from sentitree.models.activations import ACTIVATIONS, ActivationName
from sentitree.models.arrays import Array, column_sums, library, transposed
from sentitree.models.engine import DerivedCell, Tape, compose
from sentitree.trees import TreeBatch


def uniform(*shape: int, scale: float = 1.0) -> Tensor:
    return torch.empty(shape).uniform_(-1, 1) * scale / shape[0] ** 0.5


def near_average(dim: int) -> Tensor:
    """`[2 * dim, dim]`. A parent starts as about the mean of its children, which trains fast."""
    return 0.5 * torch.eye(dim).repeat(2, 1) + uniform(2 * dim, dim, scale=0.1)


class VecAvgCell(DerivedCell):
    """A phrase is the mean of its word vectors."""

    def weights(self) -> tuple[Tensor, ...]:
        return ()

    def step(self, children: Array, *weights: Array) -> tuple[Array, ...]:
        return (children[:, : self.dim] + children[:, self.dim :],)

    def backward(self, tape: Tape, *weights: Array) -> tuple[Array, ...]:
        for _, of_parents, of_children, _ in tape.descend():
            of_children[:, : self.dim] += of_parents
            of_children[:, self.dim :] += of_parents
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
        self.matrix = nn.Parameter(near_average(dim))
        self.bias = nn.Parameter(torch.zeros(dim))

    def weights(self) -> tuple[Tensor, ...]:
        return self.matrix, self.bias

    def step(self, children: Array, *weights: Array) -> tuple[Array, ...]:
        matrix, bias = weights
        return (self.activation.apply(children @ matrix + bias),)

    def backward(self, tape: Tape, *weights: Array) -> tuple[Array, ...]:
        matrix, bias = weights
        to_children, deltas = transposed(matrix), self.activation.slope(tape.parents)
        for rows, of_parents, of_children, _ in tape.descend():
            delta = deltas[rows]
            delta *= of_parents
            of_children += delta @ to_children
        return tape.children.T @ deltas, column_sums(deltas) if bias.ndim == 1 else deltas


def _tensor_gradient(children: Array, deltas: Array) -> Array:
    """The gradient of `x S x / 2`, `[2 * dim, dim * 2 * dim]`, up to what symmetrising restores.

    Its right-left block is the transpose of its left-right block, which so counts twice.
    """
    xp, dim = library(deltas), deltas.shape[1]
    factors = 0.5 * children
    gradient = xp.zeros((2 * dim, dim, 2 * dim), dtype=deltas.dtype, device=deltas.device)
    for rows in (slice(start, start + 512) for start in range(0, len(deltas), 512)):
        x, half = children[rows], factors[rows]
        both = xp.concatenate([x[:, :dim], half[:, dim:]], 1)
        for side, factor in ((slice(dim), half[:, :dim]), (slice(dim, None), both)):
            # With the nodes along memory, the outer products are long, fast loops.
            outer = transposed(deltas[rows])[:, None] * transposed(x[:, side])
            block = outer.reshape(dim * dim, -1) @ factor
            gradient[: factor.shape[1], :, side] += block.T.reshape(-1, dim, dim)
    return gradient.reshape(2 * dim, -1)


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

    def step(self, children: Array, *weights: Array) -> tuple[Array, ...]:
        matrix, bias, symmetric = weights
        slopes = (children @ symmetric).reshape(len(children), self.dim, -1)
        quadratic = (slopes @ children[:, :, None])[:, :, 0]
        return self.activation.apply(0.5 * quadratic + children @ matrix + bias), slopes

    def backward(self, tape: Tape, *weights: Array) -> tuple[Array, ...]:
        to_children, deltas = transposed(weights[0]), self.activation.slope(tape.parents)
        for rows, of_parents, of_children, (slopes,) in tape.descend():
            delta = deltas[rows]
            delta *= of_parents
            of_children += delta @ to_children + (delta[:, None] @ slopes)[:, 0]
        children = tape.children
        return children.T @ deltas, column_sums(deltas), _tensor_gradient(children, deltas)


class RN3Cell(DerivedCell):
    """`f([x, m] W + b)`, where the nested layer is `m = f(x W1 + b1)`.

    Args:
        dim: Width of a node's vector.
        hidden: Width of the nested layer.
        activation: The function f.
    """

    def __init__(self, dim: int, hidden: int = 25, activation: ActivationName = "relu") -> None:
        super().__init__(dim)
        self.activation = ACTIVATIONS[activation]
        # W's rows for x lie beside W1, so that one product serves both layers.
        self.matrix = nn.Parameter(torch.cat([near_average(dim), uniform(2 * dim, hidden)], 1))
        self.bias = nn.Parameter(torch.zeros(dim + hidden))
        self.nested = nn.Parameter(uniform(hidden, dim, scale=0.1))  # W's rows for m

    def weights(self) -> tuple[Tensor, ...]:
        return self.matrix, self.bias, self.nested

    def step(self, children: Array, *weights: Array) -> tuple[Array, ...]:
        matrix, bias, nested_out = weights
        both = children @ matrix + bias
        nested = self.activation.apply(both[:, self.dim :])
        return self.activation.apply(nested @ nested_out + both[:, : self.dim]), nested

    def backward(self, tape: Tape, *weights: Array) -> tuple[Array, ...]:
        to_children, to_nested, nested = (
            transposed(weights[0]),
            transposed(weights[2]),
            tape.saved(0),
        )
        both = self.activation.slope(library(nested).concatenate([tape.parents, nested], 1))
        deltas, nested_deltas = both[:, : self.dim], both[:, self.dim :]
        for rows, of_parents, of_children, _ in tape.descend():
            delta, nested_delta = deltas[rows], nested_deltas[rows]
            delta *= of_parents
            nested_delta *= delta @ to_nested
            of_children += both[rows] @ to_children
        return tape.children.T @ both, column_sums(both), nested.T @ deltas
