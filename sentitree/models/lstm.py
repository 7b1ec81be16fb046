"""The binary Tree-LSTM of Tai, Socher and Manning (2015). A state is `[h, c]`.

Gates lie one after the other, `[gates, nodes, dim]`, which keeps every operand contiguous. Their
order is the update u, the input gate, a forget gate for each child, and the output gate.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from sentitree.models.arrays import Array, as_tensor, column_sums, lend, library, tanh, transposed
from sentitree.models.cells import uniform
from sentitree.models.engine import DerivedCell, Tape, compose
from sentitree.models.fused import linear
from sentitree.models.helpers import shared_product
from sentitree.trees import TreeBatch


def _gate(totals: Array, memories: Array | None) -> tuple[Array, ...]:
    """States `[nodes, 2 * dim]`, then what `_gate_gradient` needs.

    Args:
        totals: `[gates, nodes, dim]`, which is overwritten.
        memories: The children's, `[2, nodes, dim]`. A leaf has none, and no forget gates.
    """
    totals[1:] *= 0.5  # a sigmoid is (1 + tanh(x / 2)) / 2, so one tanh serves all gates
    raw = tanh(totals)
    update, gates = raw[0], 0.5 * raw[1:]
    gates += 0.5
    memory, kept = gates[0] * update, None
    if memories is not None:
        kept = gates[1:3] * memories
        memory += kept[0]
        memory += kept[1]
    squashed = tanh(memory)
    hidden = gates[-1] * squashed
    return library(raw).concatenate([hidden, memory], 1), update, gates, kept, squashed, hidden


def _gate_gradient(of_states: Array, *saved: Array) -> tuple[Array, Array]:
    """By the totals and by the new memory."""
    update, gates, kept, squashed, hidden = saved
    dim = hidden.shape[1]
    of_hidden, of_memory = of_states[:, :dim], gates[-1] - hidden * squashed
    of_memory *= of_hidden
    of_memory += of_states[:, dim:]
    xp, shape = library(gates), (1 + len(gates), *hidden.shape)
    delta = xp.empty(shape, dtype=gates.dtype, device=gates.device)
    # A gate g has the slope (1 - g) g, and g times what it lets through is at hand.
    delta[1:] = 1 - gates
    admitted = gates[0] * update
    delta[0] = gates[0] - admitted * update
    delta[1] *= admitted
    if kept is not None:
        delta[2:4] *= kept
    delta[:-1] *= of_memory
    delta[-1] *= hidden * of_hidden
    return delta, of_memory


class _LeafStates(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, totals: Tensor) -> Tensor:
        admit, update, emit = lend(totals).reshape(len(totals), 3, -1).swapaxes(0, 1)
        states, *ctx.saved = _gate(library(admit).stack([update, admit, emit]), None)
        return as_tensor(states)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        delta, _ = _gate_gradient(lend(gradient), *ctx.saved)
        return as_tensor(library(delta).concatenate([delta[1], delta[0], delta[2]], 1))


class _LeafGates(nn.Linear):
    """Reads a word's input gate, update and output gate, in that order."""

    def forward(self, input: Tensor) -> Tensor:  # noqa: A002
        states: Tensor = _LeafStates.apply(linear(input, self.weight, self.bias))
        return states


class TreeLSTMCell(DerivedCell):
    """`c = i u + f_l c_l + f_r c_r` and `h = o tanh(c)`, with every gate read from `[h_l, h_r]`."""

    def __init__(self, dim: int) -> None:
        super().__init__(dim)
        self.matrix = nn.Parameter(uniform(2 * dim, 5 * dim))
        self.bias = nn.Parameter(torch.zeros(5 * dim))

    def leaf_layer(self, word_dim: int) -> nn.Module:
        return _LeafGates(word_dim, 3 * self.dim)

    def encode(self, leaves: Tensor, batch: TreeBatch) -> Tensor:
        return compose(self, leaves, batch)[:, : self.dim]

    def weights(self) -> tuple[Tensor, ...]:
        return self.matrix, self.bias

    def step(self, children: Array, *weights: Array) -> tuple[Array, ...]:
        matrix, bias = weights
        sides = children.reshape(-1, 2, 2, self.dim)
        inputs = sides[:, :, 0].reshape(len(sides), -1)
        totals = shared_product(inputs, matrix.reshape(-1, 5, self.dim).swapaxes(0, 1))
        totals += bias.reshape(5, 1, -1)
        parents, *saved = _gate(totals, sides[:, :, 1].swapaxes(0, 1))
        return parents, inputs, *saved

    def backward(self, tape: Tape, *weights: Array) -> tuple[Array, ...]:
        dim, inputs, xp = self.dim, tape.saved(0), library(tape.parents)
        to_inputs = transposed(weights[0])
        every = xp.empty((len(inputs), 5 * dim), dtype=inputs.dtype, device=inputs.device)
        by_gate = every.reshape(-1, 5, dim).swapaxes(0, 1)
        for rows, of_parents, of_children, (_, *saved) in tape.descend():
            by_gate[:, rows], of_memory = _gate_gradient(of_parents, *saved)
            of_sides = of_children.reshape(-1, 2, 2, dim)
            of_sides[:, :, 0] = shared_product(every[rows], to_inputs).reshape(-1, 2, dim)
            of_sides[:, :, 1] = (saved[1][1:3] * of_memory).swapaxes(0, 1)
        return shared_product(inputs.T, every), column_sums(every)
