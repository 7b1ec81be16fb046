"""The binary Tree-LSTM of Tai, Socher and Manning (2015). A state is `[h, c]`.

A sigmoid is `(1 + tanh(x / 2)) / 2`. The halving of x is left to the weights, so one tanh over all
five gates serves both kinds.
"""

import torch
from torch import Tensor, nn

from sentitree.models.activations import tanh_slope
from sentitree.models.arrays import Array, column_sums, library, tanh, transposed
from sentitree.models.cells import uniform
from sentitree.models.engine import DerivedCell, Tape, compose
from sentitree.models.fused import linear
from sentitree.trees import TreeBatch


class _LeafGates(nn.Linear):
    """A leaf has a word and no children, so it needs no forget gates."""

    def forward(self, input: Tensor) -> Tensor:  # noqa: A002
        admit, update, emit = linear(input, self.weight, self.bias).chunk(3, 1)
        memory = admit.sigmoid() * _tanh(update)
        return torch.cat([emit.sigmoid() * _tanh(memory), memory], 1)


def _tanh(x: Tensor) -> Tensor:
    """On a CPU, torch's sigmoid is several times faster than its tanh."""
    return 2 * (2 * x).sigmoid() - 1


class TreeLSTMCell(DerivedCell):
    """`c = i u + f_l c_l + f_r c_r` and `h = o tanh(c)`, with every gate read from `[h_l, h_r]`."""

    def __init__(self, dim: int) -> None:
        super().__init__(dim)
        # Columns: u, i, f_l, f_r, o.
        self.matrix = nn.Parameter(uniform(2 * dim, 5 * dim))
        self.bias = nn.Parameter(torch.zeros(5 * dim))

    def leaf_layer(self, word_dim: int) -> nn.Module:
        return _LeafGates(word_dim, 3 * self.dim)

    def encode(self, leaves: Tensor, batch: TreeBatch) -> Tensor:
        return compose(self, leaves, batch)[:, : self.dim]

    def weights(self) -> tuple[Tensor, ...]:
        halving = torch.full_like(self.bias, 0.5)
        halving[: self.dim] = 1
        return self.matrix * halving, self.bias * halving

    def step(self, children: Array, *weights: Array) -> tuple[Array, ...]:
        matrix, bias = weights
        size, dim = len(children), self.dim
        sides = children.reshape(size, 2, 2, dim)
        hidden = sides[:, :, 0].reshape(size, -1)
        total = hidden @ matrix
        total += bias
        raw = tanh(total).reshape(size, 5, dim)
        gates = 0.5 * raw
        gates += 0.5
        memory = gates[:, 1] * raw[:, 0]
        memory += gates[:, 2] * sides[:, 0, 1]
        memory += gates[:, 3] * sides[:, 1, 1]
        squashed = tanh(memory)
        parents = library(memory).concatenate([gates[:, 4] * squashed, memory], 1)
        return parents, hidden, raw, gates, squashed, sides[:, :, 1]

    def backward(self, tape: Tape, *weights: Array) -> tuple[Array, ...]:
        dim, to_hidden, deltas = self.dim, transposed(weights[0]), []
        for _, of_parents, of_children, (_, raw, gates, squashed, memories) in tape.descend():
            of_h, of_c = of_parents[:, :dim], of_parents[:, dim:]
            of_c = of_c + of_h * gates[:, 4] * tanh_slope(squashed)
            delta, half = tanh_slope(raw), 0.5 * of_c
            delta[:, 0] *= of_c * gates[:, 1]
            delta[:, 1] *= half * raw[:, 0]
            delta[:, 2:4] *= half[:, None] * memories
            delta[:, 4] *= 0.5 * of_h * squashed
            deltas.append(delta.reshape(-1, 5 * dim))
            of_sides = of_children.reshape(-1, 2, 2, dim)
            of_sides[:, :, 0] += (deltas[-1] @ to_hidden).reshape(-1, 2, dim)
            of_sides[:, :, 1] += gates[:, 2:4] * of_c[:, None]
        every = library(to_hidden).concatenate(deltas[::-1])
        return tape.saved(0).T @ every, column_sums(every)
