"""The four composition functions of Sharif and Karkeh Abadi, and of Socher et al. (2013).

Matrices are stored as `[inputs, outputs]`, and `x` is the two children side by side.
"""

import torch
from torch import Tensor, nn

from sentitree.models.activations import ACTIVATIONS, ActivationName
from sentitree.models.arrays import Array, column_sums, lend, library, product, take, transposed
from sentitree.models.engine import DerivedCell, Tape, compose
from sentitree.models.helpers import shared_product
from sentitree.trees import TreeBatch

_NODES_IN_CACHE = 512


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
            of_children[:, : self.dim] = of_children[:, self.dim :] = of_parents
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
        total = product(children, matrix)
        total += bias
        return (self.activation.apply(total),)

    def backward(self, tape: Tape, *weights: Array) -> tuple[Array, ...]:
        matrix, bias = weights
        to_children, deltas = transposed(matrix), self.activation.slope(tape.parents)
        for rows, of_parents, of_children, _ in tape.descend():
            delta = deltas[rows]
            delta *= of_parents
            product(delta, to_children, of_children)
        of_bias = column_sums(deltas) if bias.ndim == 1 else deltas
        return shared_product(tape.children.T, deltas), of_bias


class RNTNCell(RNNCell):
    """`f(x V x + x W + b)`, with a slice `V[:, :, k]` for each output k.

    Args:
        dim: Width of a node's vector.
        activation: The function f.
    """

    pair_rows: Tensor

    def __init__(self, dim: int, activation: ActivationName = "tanh") -> None:
        super().__init__(dim, activation)
        width = 2 * dim
        self.tensor = nn.Parameter(uniform(width, width, dim, scale=0.01))
        # Where `_tensor_gradient` finds the pair (i, j): by how far j is ahead of i, or i of j.
        i, j = torch.cartesian_prod(torch.arange(width), torch.arange(width)).T
        rows = torch.minimum((j - i) % width * width + i, (i - j) % width * width + j)
        self.register_buffer("pair_rows", rows, persistent=False)

    def weights(self) -> tuple[Tensor, ...]:
        # Only V's symmetric part acts. With S = V + V', the form is x S x / 2 and its gradient
        # is x S, so the way back needs no second product with the tensor.
        return self.matrix, self.bias, self.tensor + self.tensor.transpose(0, 1)

    def step(self, children: Array, *weights: Array) -> tuple[Array, ...]:
        matrix, bias, symmetric = weights
        slopes = shared_product(children, symmetric.reshape(2 * self.dim, -1))
        slopes = slopes.reshape(*children.shape, -1)
        total = product(children, matrix)
        total += bias
        total += 0.5 * (children[:, None] @ slopes)[:, 0]
        return self.activation.apply(total), slopes

    def backward(self, tape: Tape, *weights: Array) -> tuple[Array, ...]:
        to_children, deltas = transposed(weights[0]), self.activation.slope(tape.parents)
        for rows, of_parents, of_children, (slopes,) in tape.descend():
            delta = deltas[rows]
            delta *= of_parents
            product(delta, to_children, of_children)
            of_children += (slopes @ delta[:, :, None])[:, :, 0]
        children = tape.children
        return children.T @ deltas, column_sums(deltas), self._tensor_gradient(children, deltas)

    def _tensor_gradient(self, children: Array, deltas: Array) -> Array:
        """Of `x S x / 2` by S. Turning x by up to half its width meets each pair just once."""
        xp, dim, total = library(deltas), self.dim, 0
        size = _NODES_IN_CACHE if xp is not torch else len(deltas)
        for rows in (slice(start, start + size) for start in range(0, len(deltas), size)):
            # With the nodes along memory, the products of pairs are long, fast loops.
            ring = transposed(xp.concatenate([children[rows], children[rows, :dim]], 1))
            x, halves = ring[: 2 * dim], 0.5 * deltas[rows]
            turns = [(x * ring[turn : turn + 2 * dim]) @ halves for turn in range(dim + 1)]
            total = total + xp.concatenate(turns)
        return take(total, lend(self.pair_rows)).reshape(2 * dim, 2 * dim, dim)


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
        both = product(children, matrix)
        both += bias
        nested = self.activation.apply(both[:, self.dim :])
        total = product(nested, nested_out)
        total += both[:, : self.dim]
        return self.activation.apply(total), nested

    def backward(self, tape: Tape, *weights: Array) -> tuple[Array, ...]:
        to_children, to_nested = transposed(weights[0]), transposed(weights[2])
        nested, slope = tape.saved(0), self.activation.slope
        deltas, nested_slopes, xp = slope(tape.parents), slope(nested), library(nested)
        both = xp.empty((len(nested), len(to_children)), dtype=nested.dtype, device=nested.device)
        left, right = both[:, : self.dim], both[:, self.dim :]
        for rows, of_parents, of_children, _ in tape.descend():
            of_parents *= deltas[rows]
            of_nested = product(of_parents, to_nested)
            of_nested *= nested_slopes[rows]
            left[rows], right[rows] = of_parents, of_nested
            product(both[rows], to_children, of_children)
        return shared_product(tape.children.T, both), column_sums(both), nested.T @ left
